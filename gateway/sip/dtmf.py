"""Key presses in the body of an INFO request."""

import re

from gateway.sip.body import media_type
from gateway.sip.errors import ParseError, Refusal
from gateway.sip.message import Request

KEYS = "0123456789*#ABCD"  # in the order of their event codes (RFC 4733 §3.2)
RELAY, PLAIN = "application/dtmf-relay", "application/dtmf"
NORTEL = "application/vnd.nortelnetworks.digits"

_SIGNALS = {key: key for key in KEYS} | {str(code): key for code, key in enumerate(KEYS)}
_SIGNAL = re.compile(r"^[ \t]*+(?:signal|d)[ \t]*=[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)


def key_in(info: Request) -> str | None:
    """None for an empty INFO, which is a keep-alive, and for a hook flash. Raises Refusal or ParseError."""
    if not (text := info.body.decode(errors="replace").strip()):
        return None
    if (kind := media_type(info.headers)) not in (RELAY, PLAIN, NORTEL):
        raise Refusal(415, f"INFO with {kind!r}", [("Accept", f"{RELAY}, {PLAIN}")])
    signal = (match[1] if (match := _SIGNAL.search(text)) else text).upper()
    if signal not in _SIGNALS and signal not in ("16", "!"):
        raise ParseError("the INFO names no key")
    return _SIGNALS.get(signal)
