"""A transfer, as the one who asks for it (RFC 3515, RFC 5589)."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace

from gateway.sip.channel import Channel
from gateway.sip.errors import CallFailed, FailureReason
from gateway.sip.headers import NameAddr, parse_parameters
from gateway.sip.message import Fields, Request, Response
from gateway.sip.uri import Uri

_STATUS_LINE = re.compile(r"\s*SIP/2\.0 +([1-6][0-9][0-9])\b *([^\r\n]{0,80})")


class Transfer:
    """Sends the REFER. `outcome` gets None for success, or the failure."""

    def __init__(self, channel: Channel, target: Uri, headers: Fields, on_report: Callable[[int], None]) -> None:
        self.outcome: asyncio.Future[CallFailed | None] = asyncio.get_running_loop().create_future()
        self.accepted = False
        self._target, self._on_report = replace(target, headers=""), on_report
        self._first_sequence = channel.dialog.local_sequence + 1
        fields = [("Refer-To", f"<{target}>"), *headers]
        if not any(name.lower() in ("referred-by", "b") for name, _ in fields):
            fields.append(("Referred-By", f"<{NameAddr.parse(channel.dialog.local).uri}>"))
        self._exchange = channel.exchange("REFER", self._on_response, fields)
        channel.send(self._exchange)

    def on_notify(self, notify: Request) -> None:
        """It may overtake the response to the REFER."""
        event_id = parse_parameters(notify.headers.get("Event")).get("id", "")
        if re.fullmatch(r"[0-9]{1,10}", event_id) and int(event_id) < self._first_sequence:
            return  # news of a transfer that we have given up on
        self.accepted = True
        line = _STATUS_LINE.match(notify.body.decode(errors="replace"))
        self._on_report(int(line[1]) if line else 100)
        if line and (status := int(line[1])) >= 300:
            self.fail(f"{status} {line[2]}", status)
        elif line and status >= 200:
            if not self.outcome.done():
                self.outcome.set_result(None)
        elif notify.headers.get("Subscription-State").lower().startswith("terminated"):
            self.fail("the peer stopped reporting before there was an answer", reason="no_answer")

    def fail(self, cause: str, status: int | None = None, reason: FailureReason | None = None) -> None:
        self._exchange.cancel()
        if not self.outcome.done():
            self.outcome.set_result(CallFailed(f"transfer to {self._target} failed: {cause}", status, reason))

    def _on_response(self, response: Response | None) -> None:
        if response is None:
            self.fail(self._exchange.failure)
        elif response.status >= 300:
            self.fail(f"the REFER got {response.status} {response.reason}", response.status)
        elif response.status >= 200:
            self.accepted = True
            self._on_report(100)
