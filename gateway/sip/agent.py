"""The user agent, as the application sees it."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from typing import Self

from gateway.net import Address
from gateway.sip.core import Core
from gateway.sip.dialling import DialArguments
from gateway.sip.digest import Credentials
from gateway.sip.dispatch import Dispatcher
from gateway.sip.errors import CallFailed, TransportError
from gateway.sip.headers import extra_fields
from gateway.sip.invitation import Invitation
from gateway.sip.message import Fields
from gateway.sip.options import Listener, Options
from gateway.sip.registration import Registration, Registrations
from gateway.sip.session import Session
from gateway.sip.timers import Timers
from gateway.sip.transaction import TransactionLayer
from gateway.sip.transport import TransportLayer
from gateway.sip.uri import Uri

CLOSE_TIMEOUT_S = 1.0


class UserAgent:
    """`listeners` are the sockets as bound, with their real ports; `address` is that of the first."""

    def __init__(self, core: Core, dispatcher: Dispatcher) -> None:
        self.listeners = tuple(core.transport.listeners)
        self.address = self.listeners[0].address
        self._core, self._dispatcher = core, dispatcher
        self._calls, self._registrations = dispatcher.calls, dispatcher.registrations

    @classmethod
    async def open(
        cls,
        listen: Address | Listener | Sequence[Listener],
        on_invite: Callable[[Invitation], None] | None = None,
        *,
        admits: Callable[[str], bool] = lambda host: True,
        available: Callable[[], bool] = lambda: True,
        options: Options | None = None,
        t1: float = 0.5,
    ) -> Self:
        """Listen; a bare address means UDP. Calling out over TCP or TLS needs no listener of that kind.

        A request that belongs to no call passes if `admits` says so of its source's IP address, or if that is a
        registrar's that we are registered with. Otherwise it is challenged if there are `options.inbound_credentials`,
        and gets 403 if not. `available` answers OPTIONS. Raises TransportError if an address, a certificate or a key
        cannot be used, and ValueError for a malformed local network.
        """
        listen = Listener(listen) if isinstance(listen, Address) else listen
        if not (listeners := [listen] if isinstance(listen, Listener) else listen):
            raise ValueError("a user agent needs a listener")
        options = options or Options()
        transport, registrations = TransportLayer(options), Registrations()
        transactions = TransactionLayer(Timers(asyncio.get_running_loop().call_later, t1), transport.send)
        core = Core(options, transport, transactions, registrations.credentials_for)
        dispatcher = Dispatcher(core, registrations, on_invite, admits, available)
        async with AsyncExitStack() as on_failure:
            on_failure.push_async_callback(transport.close)
            await transport.start(listeners, dispatcher)
            on_failure.pop_all()
        return cls(core, dispatcher)

    async def dial(
        self,
        target: Uri,
        rtp_port: int,
        *,
        user: str = "caller",
        domain: str | None = None,
        headers: Fields = (),
        credentials: Credentials | None = None,
        proxy: Uri | None = None,
        timeout_s: float = 30,
        call_id: str | None = None,
    ) -> Session:
        """Call `target`; sips: or ";transport=tcp" or ";transport=tls" in it chooses the transport.

        From is `user` at `domain`, which is our address unless given; a provider wants the account and its own domain
        there. `headers` go on the INVITE. `credentials` and `proxy` replace those of the options. The session has its
        `media`. Raises CallFailed, whose `reason` says why; ValueError for a header that is unsafe to send; and
        ParseError for such a target or domain. Cancelling this, or its time-out, cancels the call.
        """
        target = Uri.parse(str(target))
        if target.scheme != "tel":
            target = replace(target, userinfo=target.userinfo.partition(":")[0])  # a password is never sent
        domain = Uri.parse(str(Uri("sip", "", domain))).host if domain else None
        proxy = proxy or self._core.options.proxy
        arguments = DialArguments(target, rtp_port, user, domain, extra_fields(headers), credentials, proxy, call_id)
        dialling = session = None
        try:
            async with asyncio.timeout(timeout_s):
                hops = await self._core.first_hops(target, proxy)
                if self._dispatcher.closing:
                    raise TransportError("the user agent is closed")
                dialling = self._calls.dial(arguments, hops)
                session = await dialling.answered
        except TransportError as error:
            raise CallFailed(f"call to {target} failed: {error}") from error
        except TimeoutError:
            cause = "no answer" if dialling else f"cannot resolve {(proxy or target).host}"
            message = f"call to {target} failed: {cause} within {timeout_s:g} s"
            raise CallFailed(message, reason="no_answer" if dialling and dialling.peer else "unreachable") from None
        finally:
            if dialling and not session:
                dialling.abandon()
        return session

    def register(
        self,
        registrar: Uri,
        user: str,
        credentials: Credentials | None = None,
        *,
        expires_s: int = 300,
        contact_user: str | None = None,
        proxy: Uri | None = None,
    ) -> Registration:
        """Register `user` at `registrar`, such as sip:pbx.example;transport=tls, and stay registered.

        Returns at once; `await registration.wait()` gives the first outcome. Calls then come for `contact_user`, which
        is `user` unless given. While we are registered, the registrar's addresses (or its proxy's) are admitted, and
        `credentials` also answer their challenges in calls.
        """
        if expires_s < 1:
            raise ValueError("a registration must last at least a second")
        options = self._core.options
        credentials, proxy = credentials or options.credentials, proxy or options.proxy
        registration = Registration(self._core, registrar, user, credentials, expires_s, contact_user or user, proxy)
        self._registrations.add(registration)
        return registration

    async def close(self) -> None:
        """End every call and registration, and give the peers a moment to confirm it."""
        core, self._dispatcher.closing = self._core, True
        self._calls.end_all()
        try:
            await asyncio.gather(self._calls_ended(), *(r.unregister(CLOSE_TIMEOUT_S) for r in self._registrations))
        finally:
            self._calls.abort_all()
            core.transactions.close()
            await core.transport.close()

    async def _calls_ended(self) -> None:
        if self._calls.awaits_peers:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._dispatcher.quiet.wait(), CLOSE_TIMEOUT_S)
