"""Keeping our address registered (RFC 3261 §10.2)."""

import asyncio
import random
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal

import structlog

from gateway.sip.connection import KEEP_ALIVE_S
from gateway.sip.core import Core, route_through
from gateway.sip.dialog import MAX_FORWARDS
from gateway.sip.digest import Credentials
from gateway.sip.errors import ParseError, TransportError
from gateway.sip.exchange import Exchange
from gateway.sip.framing import PING
from gateway.sip.headers import Headers, NameAddr, seconds
from gateway.sip.hop import Hop
from gateway.sip.message import ALLOW, PRODUCT, Request, Response
from gateway.sip.timers import Timer
from gateway.sip.transaction import new_via
from gateway.sip.uri import Uri, escape_user

log = structlog.get_logger()

RegistrationState = Literal["registering", "registered", "failed", "unregistered"]

FIRST_RETRY_S = 2
MAX_RETRY_S = 300
REFUSED_RETRY_S = 60  # a wrong password that is tried often gets the address banned
MAX_EXPIRES_S = 86_400
RECONNECT_S = 1


class Registration:
    """Refreshes itself, and after a failure tries again for ever, ever more slowly.

    state      "registering" until the first outcome, then "registered" or "failed"; at last "unregistered".
    error      Why it failed, or None.
    expires_s  The lifetime that the registrar granted last.
    on_change  Set it to get each new state.
    """

    def __init__(
        self,
        core: Core,
        registrar: Uri,
        user: str,
        credentials: Credentials | None,
        expires_s: int,
        contact_user: str,
        proxy: Uri | None,
    ) -> None:
        self.state: RegistrationState = "registering"
        self.error: str | None = None
        self.expires_s: int | None = None
        self.on_change: Callable[[RegistrationState], None] | None = None
        self.address_of_record = Uri.parse(str(Uri(registrar.scheme, escape_user(user), registrar.host)))
        self.credentials, self.contact_user = credentials, contact_user
        self.hosts: frozenset[str] = frozenset()  # the registrar's, while it holds our binding
        self.peer: Hop | None = None
        self._core, self._proxy, self._wanted_s = core, proxy, expires_s
        self._registrar = Uri.parse(
            str(Uri(registrar.scheme, "", registrar.host, registrar.port, registrar.parameters))
        )
        self._call_id, self._tag, self._sequence = secrets.token_hex(12), secrets.token_hex(8), 0
        self._contact: Uri | None = None  # in our last request
        self._bound: Uri | None = None  # the one that the registrar has
        self._failures = 0
        self._exchange: Exchange | None = None
        self._timers: dict[str, Timer] = {}
        self._settled = asyncio.Event()
        self._begin()

    async def wait(self) -> bool:
        """Wait for the first outcome. True if we are registered."""
        await self._settled.wait()
        return self.state == "registered"

    async def unregister(self, timeout_s: float = 2) -> None:
        """Remove the binding and stop. `UserAgent.close` does this too."""
        if self.state == "unregistered":
            return
        for timer in self._timers.values():
            timer.cancel()
        peer, done = self.peer, asyncio.Event()
        if self._exchange:  # it may yet make a binding
            self._exchange.cancel()
            peer = peer or getattr(self._exchange, "hop", None)
        self._exchange, self.peer, self.hosts, self._wanted_s = None, None, frozenset(), 0
        self._enter("unregistered")
        if peer:

            def on_response(response: Response | None) -> None:
                if response is None or response.status >= 200:
                    done.set()

            Exchange(self._core, self._build, on_response, self.credentials).start([peer])
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), timeout_s)

    def on_connection_lost(self, hop: Hop) -> None:
        """For the agent. Behind NAT, that connection was the registrar's only way to us."""
        if hop == self.peer and self.state == "registered" and not self._exchange:
            self._schedule("attempt", RECONNECT_S * random.uniform(1, 2), self._begin)

    def _begin(self) -> None:
        self._core.transport.spawn(self._attempt())

    async def _attempt(self) -> None:
        try:
            hops = await self._core.first_hops(self._registrar, self._proxy)
        except TransportError as error:
            if self.state != "unregistered":
                self._fail(str(error))
            return
        if self.state == "unregistered" or self._exchange:
            return
        hops.sort(key=lambda hop: hop != self.peer)  # stay with the server that has our binding
        hosts = frozenset(hop.address.host for hop in hops)
        exchange: Exchange = Exchange(
            self._core, self._build, lambda response: self._on_response(exchange, hosts, response), self.credentials
        )
        self._exchange = exchange
        exchange.start(hops)

    def _build(self, local: Hop) -> Request:
        self._sequence += 1
        self._contact = local.uri(self.contact_user, secure=self._registrar.scheme == "sips")
        outdated = [("Contact", f"<{self._bound}>;expires=0")] if self._bound not in (None, self._contact) else []
        fields = (
            ("Via", str(new_via(local))),
            MAX_FORWARDS,
            *route_through(self._proxy),
            ("From", f"<{self.address_of_record}>;tag={self._tag}"),
            ("To", f"<{self.address_of_record}>"),
            ("Call-ID", self._call_id),
            ("CSeq", f"{self._sequence} REGISTER"),
            ("Contact", f"<{self._contact}>"),
            *outdated,
            ("Expires", str(self._wanted_s)),
            ALLOW,
            ("User-Agent", PRODUCT),
        )
        return Request("REGISTER", str(self._registrar), headers=Headers(fields))

    def _on_response(self, exchange: Exchange, hosts: frozenset[str], response: Response | None) -> None:
        if exchange is not self._exchange or (response and response.status < 200):
            return
        minimum = seconds(response.headers.get("Min-Expires")) if response and response.status == 423 else None
        if minimum and self._wanted_s < minimum <= MAX_EXPIRES_S:
            self._wanted_s = minimum
            exchange.repeat()
            return
        self._exchange = None
        if response is None:
            self._fail(exchange.failure)
        elif response.status >= 300:
            floor = REFUSED_RETRY_S if response.status in (401, 403, 407) else 0
            self._fail(f"{response.status} {response.reason}", seconds(response.headers.get("Retry-After")) or floor)
        elif granted := self._granted(response):
            self.peer, self.hosts, self.expires_s = exchange.hop, hosts, granted
            self._bound, self._failures = self._contact, 0
            # Early enough for a whole transaction to time out first.
            self._schedule("attempt", max(granted / 2, granted - 60, 1), self._begin)
            self._schedule("expiry", granted, self._expire)
            self._schedule("keep-alive", KEEP_ALIVE_S, self._keep_alive)
            self._enter("registered")
        else:
            self._fail("the registrar did not keep the binding")

    def _granted(self, response: Response) -> int:
        """§10.2.4. A registrar may rewrite a Contact from behind NAT, so our user alone is the second-best match."""
        found: list[tuple[bool, int]] = []
        with suppress(ParseError):
            for contact in map(NameAddr.parse, response.headers.values("Contact")):
                uri, expires = Uri.parse(contact.uri), seconds(contact.parameters.get("expires", ""))
                if self._contact and uri.user == self.contact_user and expires is not None:
                    ours = (uri.host, uri.port) == (self._contact.host, self._contact.port)
                    if ours or expires:
                        found.append((not ours, expires))
        granted = min(found)[1] if found else seconds(response.headers.get("Expires"))
        return min(self._wanted_s if granted is None else granted, MAX_EXPIRES_S)

    def _fail(self, cause: str, at_least_s: float = 0) -> None:
        back_off = min(MAX_RETRY_S, FIRST_RETRY_S * 2 ** min(self._failures, 16)) * random.uniform(0.5, 1)
        delay = max(back_off, min(at_least_s, 3600))
        self._failures += 1
        log.warning("sip_register_failed", aor=str(self.address_of_record), cause=cause, retry_in_s=round(delay, 1))
        self._schedule("attempt", delay, self._begin)
        self._enter("failed", cause)

    def _expire(self) -> None:
        self.hosts, self.peer = frozenset(), None
        if self.state == "registered":
            self._enter("failed", "the binding expired before the registrar confirmed its refresh")

    def _keep_alive(self) -> None:
        if self.peer and not self.peer.reliable:  # a connection keeps itself alive
            self._core.transport.send(PING, self.peer)
            self._schedule("keep-alive", KEEP_ALIVE_S, self._keep_alive)

    def _schedule(self, purpose: str, delay: float, callback: Callable[[], None]) -> None:
        if timer := self._timers.get(purpose):
            timer.cancel()
        self._timers[purpose] = self._core.transactions.timers.call_later(delay, callback)

    def _enter(self, state: RegistrationState, error: str | None = None) -> None:
        changed, self.state, self.error = state != self.state, state, error
        self._settled.set()
        if changed:
            log.info("sip_registration", aor=str(self.address_of_record), state=state)
            if self.on_change:
                asyncio.get_running_loop().call_soon(self.on_change, state)


class Registrations:
    """One agent's, until they are unregistered."""

    def __init__(self) -> None:
        self._all: list[Registration] = []

    def __iter__(self) -> Iterator[Registration]:
        return (registration for registration in self._all if registration.state != "unregistered")

    def add(self, registration: Registration) -> None:
        self._all = [*self, registration]

    def credentials_for(self, host: str) -> Credentials | None:
        return next((each.credentials for each in self if each.credentials and host in each.hosts), None)
