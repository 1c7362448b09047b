"""Which messages are read, and which requests get a transaction. A refusal here keeps no state."""

import time
import zlib
from collections.abc import Callable
from typing import Literal

import structlog

from gateway.sip.calls import CallTable
from gateway.sip.core import Core
from gateway.sip.digest import DigestServer, Verdict
from gateway.sip.errors import Refusal
from gateway.sip.hop import Hop
from gateway.sip.limits import RateLimiter
from gateway.sip.message import Fields, Request
from gateway.sip.registration import Registrations
from gateway.sip.skim import call_id_of, count_headers, has_credentials, skim
from gateway.sip.transaction import response_hop

log = structlog.get_logger()

RETRY_AFTER = (("Retry-After", "1"),)


class Admission:
    def __init__(
        self, core: Core, calls: CallTable, registrations: Registrations, admits: Callable[[str], bool]
    ) -> None:
        options = core.options
        self._core, self._admits, self._limits = core, admits, options.limits
        self._calls, self._registrations = calls, registrations
        self._digest: DigestServer | None = None
        if options.inbound_credentials:
            self._digest = DigestServer(options.realm, options.inbound_credentials, options.digest_algorithms)
        self._new_calls = RateLimiter(self._limits.calls_per_second, self._limits.call_burst)
        self._guesses = RateLimiter(self._limits.calls_per_second, self._limits.call_burst)
        self._log_lines = RateLimiter(1, 20)  # a flood of requests must not become one of log lines
        self._epoch = time.monotonic()  # a nonce shows its time, which need not be the machine's uptime

    def standing(self, host: str) -> Literal["admitted", "may_authenticate", "refused"]:
        if self._admits(host) or any(host in registration.hosts for registration in self._registrations):
            return "admitted"
        return "may_authenticate" if self._digest else "refused"

    def screen(self, data: bytes, source: Hop, refusal: int | None) -> bool:
        """Whether the message is worth parsing. If not, it has been refused. `refusal` is the transport's."""
        host, limits = source.address.host, self._limits
        try:
            if (standing := self.standing(host)) != "admitted" and not self._is_known(data[: limits.message_bytes]):
                if standing == "refused" or not has_credentials(data[: limits.message_bytes]):
                    raise self._turn_away(host)
                if not self._guesses.allows(host, self._now()):
                    raise Refusal(503, "too many attempts to authenticate", RETRY_AFTER)
            if refusal:
                raise Refusal(refusal, "the message is too large, or its length cannot be read")
            if len(data) > limits.message_bytes:
                raise Refusal(513, f"a message of {len(data)} bytes")
            if count_headers(data) > limits.headers:
                raise Refusal(513, f"more than {limits.headers} header lines")
        except Refusal as error:
            if request := skim(data):
                self.refuse(request.received_from(source.address), source, error)
            return False
        return True

    def admit(self, request: Request, source: Hop, in_call: bool) -> str | None:
        """Returns the username that the request proved, if it had to. Raises Refusal."""
        core, limits, host, account = self._core, self._limits, source.address.host, None
        if not in_call and self.standing(host) != "admitted":
            account = self._authenticate(request, host)
        # Requests that end calls have room in reserve.
        if len(core.transactions) >= limits.transactions * (2 if request.method in ("BYE", "CANCEL") else 1):
            raise Refusal(503, "too many transactions", RETRY_AFTER)
        if request.method == "INVITE" and not request.to.tag:
            if self._calls.half_open >= limits.half_open_calls:
                raise Refusal(503, "too many half-open calls", RETRY_AFTER)
            if not self._new_calls.allows(host, self._now()):
                raise Refusal(503, "too many calls a second", RETRY_AFTER)
        return account

    def refuse(self, request: Request, source: Hop, refusal: Refusal) -> None:
        if request.method == "ACK":
            return
        if refusal.status == 503 and request.method == "INVITE":
            self._core.options.on_shed()
        if refusal.status != 401 and self._log_lines.allows(str(refusal.status), self._now()):
            event = {403: "sip_source_not_admitted", 503: "sip_overloaded"}.get(refusal.status, "sip_malformed")
            call_id = request.headers.get("Call-ID")[:200]
            log.warning(event, call_id=call_id, source=str(source.address), cause=str(refusal)[:200])
        tag = f"{zlib.crc32(bytes(request)):08x}"  # a retransmission must get the same tag (RFC 3261 §8.2.7)
        if not source.reliable or self._core.transport.is_connected(source):  # never worth a new connection
            response = request.response(refusal.status, tag, refusal.headers)
            self._core.transport.send(bytes(response), response_hop(request, source))

    def _now(self) -> float:
        return time.monotonic() - self._epoch

    def _is_known(self, data: bytes) -> bool:
        call_id = call_id_of(data)
        return self._calls.has_session(call_id) or self._core.transactions.knows(call_id)

    def _turn_away(self, host: str, stale: bool = False) -> Refusal:
        if not self._digest:
            return Refusal(403, "the source is not admitted")
        challenge: Fields = self._digest.challenge(host, self._now(), stale)
        return Refusal(401, "credentials are needed", challenge)

    def _authenticate(self, request: Request, host: str) -> str:
        if not self._digest:
            raise self._turn_away(host)
        verdict, account = self._digest.verify(request, host, self._now())
        if verdict is Verdict.WRONG:
            raise Refusal(403, "wrong username or password")
        if verdict is not Verdict.ACCEPTED:
            raise self._turn_away(host, stale=verdict is Verdict.STALE)
        return account
