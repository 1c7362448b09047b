"""Takes and places SIP calls."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

import structlog

from gateway.audio.sound import TELEPHONE_RATE
from gateway.backends.base import CallInfo
from gateway.call.call import Call
from gateway.call.pending import PendingCall
from gateway.errors import GatewayError
from gateway.media.channel import RtpChannel
from gateway.media.codecs import SAMPLE_RATES
from gateway.media.ports import NoPortLeft, PortPool, RtpSockets
from gateway.server.handoffs import Handoffs
from gateway.server.leg import SipLeg
from gateway.server.outbound import OutboundRequest, resolve, ring
from gateway.server.refusal import RETRY_AFTER, Refused
from gateway.server.signalling import media_host, open_agent
from gateway.server.switchboard import Switchboard
from gateway.server.transfer import TransferLines, Transferor
from gateway.sip import CallFailed, Invitation, NotAcceptable, Registration, Session, Traced, Uri

SILENT_WAIT_S = 0.15  # a backend that is this quick needs no ring tone
UNREGISTER_S = 1

log = structlog.get_logger()


class SipCalls:
    def __init__(self, board: Switchboard, handoffs: Handoffs) -> None:
        self._board, self._handoffs = board, handoffs
        self.registration: Registration | None = None
        self._former_registrars: frozenset[str] = frozenset()

    async def open(self, trace: Callable[[Traced], None] | None) -> None:
        board, config = self._board, self._board.config
        shed = partial(board.metrics.refused, "sip_limits")
        self.agent = await open_agent(config, self._on_invite, self._admits, lambda: board.has_room, shed, trace)
        addresses = (listener.address for listener in self.agent.listeners)
        self._ports = PortPool(media_host(addresses, config.trunk), config.media.ports)

    def try_ports(self) -> None:
        """So that a range which cannot be bound is found at the start, and not by the first caller."""
        try:
            self._ports.open().close()
        except NoPortLeft as error:
            raise GatewayError(f"media.ports: {error}") from error

    def register(self) -> None:
        if (trunk := self._board.config.trunk) and trunk.registers and trunk.username:
            self.registration = self.agent.register(Uri.parse(trunk.server), trunk.username, expires_s=trunk.expires_s)
            self._board.metrics.follow(self.registration)

    async def unregister(self) -> None:
        if self.registration:
            self._former_registrars |= self.registration.hosts  # after a 503 they try elsewhere, but not after a 403
            await self.registration.unregister(UNREGISTER_S)

    async def place(
        self, request: OutboundRequest, call_id: str, before_ringing: Callable[[PendingCall], Awaitable[None]]
    ) -> asyncio.Task[None]:
        """Returns once it is answered, with the task that ends in its record. Raises Refused or CallFailed."""
        config, trunk = self._board.config, self._board.config.trunk
        try:
            if not config.outbound.allows(request.to):
                raise Refused(403, "`to` matches nothing in outbound.allow")
            if (bot := request.bot or config.default_bot) is None or bot not in config.bots:
                raise Refused(400, f"`bot` must be one of {', '.join(config.bots)}")
            try:
                target = resolve(request.to, Uri.parse(trunk.server) if trunk else None)
            except GatewayError as error:
                raise Refused(400, str(error)) from error
            info = CallInfo(call_id, bot, target.user, request.to, "outbound", request.parameters)
            with ExitStack() as held:
                pending, line = self._seize(info, held)
                await before_ringing(pending)
                session = await ring(self.agent, trunk, request, target, line.port, info.id)
                held.callback(session.hang_up)
                if self._board.closing.done():
                    raise CallFailed("the gateway is shutting down", reason="ended")
                return self._board.spawn(info.id, self._conduct(pending, session, line, held.pop_all()))
        except (Refused, CallFailed) as error:
            log.warning("call_not_placed", status=error.status, cause=str(error))
            raise

    def _admits(self, host: str) -> bool:
        return self._board.config.sip.admits(host) or host in self._former_registrars

    def _on_invite(self, invitation: Invitation) -> None:
        config = self._board.config
        try:
            if (bot := config.bot_for(invitation.dialled, invitation.user)) is None:
                raise self._board.refusal("unknown_bot", "no such bot", 404)
            try:
                if invitation.has_offer:
                    invitation.negotiate()
            except NotAcceptable as error:
                raise self._board.refusal("no_codec", str(error), 488) from error
            headers = {name: value for name in config.bots[bot].sip_headers if (value := invitation.header(name))}
            info = CallInfo(invitation.call_id, bot, invitation.caller, invitation.dialled, "inbound", headers)
            with ExitStack() as held:
                pending, line = self._seize(info, held)
                self._board.spawn(info.id, self._answer(pending, invitation, line, held.pop_all()))
        except Refused as error:
            about = {"call_id": invitation.call_id, "dialled": invitation.dialled}
            log.warning("call_refused", **about, status=error.status, cause=str(error))
            invitation.reject(error.status, error.headers)

    def _seize(self, info: CallInfo, held: ExitStack) -> tuple[PendingCall, RtpSockets]:
        """The ports come first, so that no backend is called for a call that has none."""
        self._board.check(info.bot)
        try:
            line = held.enter_context(closing(self._ports.open()))
        except NoPortLeft as error:
            raise self._board.refusal("ports", str(error)) from error
        pending = self._board.admit(info)
        held.callback(self._board.release, pending)
        return pending, line

    async def _answer(self, pending: PendingCall, invitation: Invitation, line: RtpSockets, held: ExitStack) -> None:
        """Lets it ring while the backend connects."""
        with held:
            held.callback(invitation.reject, 503, [RETRY_AFTER])  # unless it gets answered
            news: list[asyncio.Future[Any]] = [pending.connecting, invitation.cancelled, self._board.closing]
            ring_s = pending.bot.ring_s
            if not await _any_of(news, min(ring_s, SILENT_WAIT_S)) and ring_s > SILENT_WAIT_S:
                invitation.ring()
                await _any_of(news, ring_s - SILENT_WAIT_S)
            if invitation.cancelled.done() or self._board.closing.done():
                log.info("call_abandoned", call_id=invitation.call_id)
                return
            session = invitation.answer(line.port)
            held.callback(session.hang_up)
            await self._conduct(pending, session, line, held)

    async def _conduct(self, pending: PendingCall, session: Session, line: RtpSockets, held: ExitStack) -> None:
        """An answered call, whoever dialled, up to its record."""
        with held:
            if session.media is None:  # after an INVITE without SDP, the ACK names the codec
                agreed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
                session.on_media = lambda _: None if agreed.done() else agreed.set_result(None)
                await _any_of([agreed, session.ended, self._board.closing], None)
            rate = SAMPLE_RATES[session.media.codec] if session.media else TELEPHONE_RATE
            channel = RtpChannel(line, rate if rate in pending.prompts else TELEPHONE_RATE)
            held.callback(channel.close)
            lines = TransferLines(self.agent, self._ports, self._board.config.trunk, self._handoffs)
            brief = self._board.admission.admitted[pending].brief
            leg = SipLeg(session, channel, Transferor(lines, session, pending.info, pending.bot.transfer, brief))
            call = Call(pending, leg)
            session.ended.add_done_callback(lambda ended: call.end(ended.result()))
            if timeout_s := self._board.config.media.timeout_s:
                silence = asyncio.create_task(leg.falls_silent(timeout_s))
                silence.add_done_callback(lambda _: None if silence.cancelled() else call.end("media_timeout"))
                held.callback(silence.cancel)
            outcome = await self._board.run(call)
        await self._board.save_record(call, outcome, {**_describe_media(session), **channel.statistics()})


async def _any_of(news: list[asyncio.Future[Any]], timeout_s: float | None) -> bool:
    done, _ = await asyncio.wait(news, timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED)
    return bool(done)


def _describe_media(session: Session) -> dict[str, object]:
    media = session.media
    return {
        "codec": media.codec if media else None,
        "srtp": bool(media and media.srtp),
        "transport": session.channel.peer.transport,
    }
