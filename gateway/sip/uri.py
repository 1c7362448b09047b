"""SIP URIs (RFC 3261 §19.1) and tel URIs (RFC 3966)."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Self
from urllib.parse import quote, unquote

from gateway.sip.errors import ParseError, UnsupportedScheme
from gateway.sip.trace import mask

DEFAULT_PORT = 5060
DEFAULT_TLS_PORT = 5061

_ABSOLUTE_URI = re.compile(r'([A-Za-z][A-Za-z0-9+.-]*):([^\x00-\x20\x7f<>"]+)')
_HOSTPORT = re.compile(r"(?:\[([0-9A-Fa-f:.]+)\]|([A-Za-z0-9_.-]+))(?:[ \t]*:[ \t]*([0-9]{1,5}))?")
_SUBSCRIBER = re.compile(r"(\+?[0-9*#().-]+)(;.*)?")


def ip_literal(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def parse_hostport(text: str) -> tuple[str, int | None]:
    if not (match := _HOSTPORT.fullmatch(text)):
        raise ParseError(f"{text!r} is not a host with an optional port")
    reference, name, port = match.groups()
    if reference and not isinstance(ip_literal(reference), IPv6Address):
        raise ParseError(f"{reference!r} is not an IPv6 address")
    if port and not 0 < int(port) < 65536:
        raise ParseError(f"port {port} is out of range")
    return reference or name, int(port) if port else None


def format_hostport(host: str, port: int | None) -> str:
    return (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")


def escape_user(user: str) -> str:
    return quote(user, safe="!*'()&=+$,")


@dataclass(frozen=True, slots=True)
class Uri:
    """Escapes are kept as they came, so that a peer gets its own URI back."""

    scheme: str
    userinfo: str
    host: str
    port: int | None = None
    parameters: tuple[str, ...] = ()
    headers: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _ABSOLUTE_URI.fullmatch(text)):
            raise ParseError(f"{text!r} is not a URI such as sip:user@host:5060")
        scheme, rest = match[1].lower(), match[2]
        if scheme == "tel":
            number, *parameters = rest.split(";")
            if not number:
                raise ParseError(f"{text!r} has no number")
            return cls(scheme, number, "", None, tuple(parameters))
        if scheme not in ("sip", "sips"):
            raise UnsupportedScheme(f"{text!r} is not a SIP URI such as sip:user@host:5060")
        # The user part may hold ";" and "?", so it comes off first.
        userinfo, _, rest = rest.rpartition("@")
        rest, _, headers = rest.partition("?")
        hostport, *parameters = rest.split(";")
        return cls(scheme, userinfo, *parse_hostport(hostport), tuple(parameters), headers)

    @property
    def user(self) -> str:
        """Unescaped and without a password; the number of a tel URI; empty if there is none."""
        return unquote(self.userinfo.partition(":")[0])

    @property
    def number(self) -> str:
        """`user`, but a telephone number loses its parameters, such as ";npdi", and its punctuation (RFC 3966)."""
        if not (match := _SUBSCRIBER.fullmatch(self.user)):
            return self.user
        is_phone = self.scheme == "tel" or match[1][0] == "+" or (self.parameter("user") or "").lower() == "phone"
        return re.sub(r"[().-]", "", match[1]) if is_phone else match[1]

    def parameter(self, name: str) -> str | None:
        pairs = (parameter.partition("=") for parameter in self.parameters)
        return next((unquote(value) for key, _, value in pairs if key.lower() == name), None)

    def __repr__(self) -> str:
        return f"Uri({mask(str(self))!r})"

    def __str__(self) -> str:
        address = "@".join(filter(None, (self.userinfo, format_hostport(self.host, self.port))))
        return ";".join((f"{self.scheme}:{address}", *self.parameters)) + (f"?{self.headers}" if self.headers else "")
