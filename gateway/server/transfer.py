"""Hands a SIP call over (RFC 5589): blind, or attended, once the person has heard a briefing and accepted."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Any

from gateway.audio.sound import Audio
from gateway.backends.base import CallInfo
from gateway.call.leg import TransferFailed, TransferOutcome
from gateway.config.network import Trunk
from gateway.config.transfer import Transfer
from gateway.media.channel import RtpChannel
from gateway.media.ports import PortPool
from gateway.server.consultation import Consultation
from gateway.server.handoffs import HANDOFF_HEADER, Handoffs
from gateway.server.outbound import OutboundRequest, resolve, ring
from gateway.server.rtp import follow
from gateway.sip import CallFailed, Session, Uri, UserAgent

JOIN_S = 5  # for the peer to report that it has joined two calls which are both up
LONGEST_RING_S = 300

_NUMBER = re.compile(r"\+?[0-9*#]{1,63}")
_PUBLIC_NUMBER = re.compile(r"\+[0-9]+|[0-9]{7,}")


@dataclass(frozen=True)
class TransferLines:
    """What all calls' transfers share."""

    agent: UserAgent
    ports: PortPool
    trunk: Trunk | None
    handoffs: Handoffs


class Transferor:
    """The gateway's part in one call's transfers, which come one at a time."""

    def __init__(
        self,
        lines: TransferLines,
        session: Session,
        info: CallInfo,
        settings: Transfer,
        brief: Callable[[dict[str, Any]], Awaitable[Audio]],
    ) -> None:
        self.caller_waits = False  # while the person is rung and briefed
        self.consultation: Consultation | None = None  # for the caller's leg to tick
        self._lines, self._session, self._info, self._settings, self._brief = lines, session, info, settings, brief

    async def transfer(self, to: str, summary: dict[str, Any]) -> TransferOutcome:
        """See `Leg.transfer`."""
        handoff_id = self._lines.handoffs.store(self._session.call_id, summary)
        try:
            if self._settings.mode == "attended":
                return await self._attended(to, handoff_id, summary)
            return await self._blind(to, handoff_id)
        except CallFailed as error:
            raise TransferFailed(
                str(error), error.reason if error.reason in ("busy", "no_answer") else "failed"
            ) from error

    async def _blind(self, to: str, handoff_id: str) -> TransferOutcome:
        target = refer_target(to, self._session.dialog.remote_target, self._lines.trunk)
        if target.scheme != "tel":  # which has no headers
            target = replace(target, headers=f"{HANDOFF_HEADER}={handoff_id}")
        reports = await self._refer(target, handoff_id, self._settings.timeout_s)
        # Asterisk can report success before it has dialled, so only an answer that follows ringing is believed.
        return "answered" if 200 in reports and any(180 <= status < 200 for status in reports) else "unconfirmed"

    async def _attended(self, to: str, handoff_id: str, summary: dict[str, Any]) -> TransferOutcome:
        with ExitStack() as held:
            consulting = asyncio.create_task(self._consult(to, handoff_id, summary, held))
            self.caller_waits = True
            try:
                either: list[asyncio.Future[Any]] = [consulting, self._session.ended]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            finally:
                self.caller_waits = False
                consulting.cancel()
                await asyncio.gather(consulting, return_exceptions=True)
            if self._session.ended.done():
                raise TransferFailed("the caller hung up", "abandoned")
            await self._refer(consulting.result().dialog.replacing_uri, handoff_id, JOIN_S)
        return "accepted"

    async def _consult(self, to: str, handoff_id: str, summary: dict[str, Any], held: ExitStack) -> Session:
        """Returns the person's call once they have accepted. `held` ends it."""
        lines, info = self._lines, self._info
        home = Uri.parse(lines.trunk.server) if lines.trunk else self._session.dialog.remote_target
        target = resolve(to, home)
        # A carrier shows only numbers that are ours.
        shown = info.dialled if _PUBLIC_NUMBER.fullmatch(target.user) and info.direction == "inbound" else info.caller
        request = OutboundRequest(
            to=to,
            caller=shown if _NUMBER.fullmatch(shown) else None,
            timeout_s=min(self._settings.timeout_s, LONGEST_RING_S),
        )
        briefing = await self._brief(summary)
        channel = held.enter_context(closing(RtpChannel(lines.ports.open(), briefing.rate)))
        person = await ring(lines.agent, lines.trunk, request, target, channel.port, handoff_id)
        held.callback(person.hang_up)
        person.on_dtmf = channel.key_signalled
        follow(person, channel)
        self.consultation = consultation = Consultation(channel, briefing)
        held.callback(setattr, self, "consultation", None)
        either: list[asyncio.Future[Any]] = [consultation.decision, person.ended]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if person.ended.done() or consultation.decision.result() == "declined":
            raise TransferFailed(f"{to} declined the call", "declined")
        if consultation.decision.result() == "no_answer":
            raise TransferFailed(f"{to} answered, but nobody pressed a key", "no_answer")
        return person

    async def _refer(self, target: Uri, handoff_id: str, timeout_s: float) -> list[int]:
        """Returns what the peer has reported by the time that it took the call."""
        reports: list[int] = []
        try:
            await self._session.refer(target, [(HANDOFF_HEADER, handoff_id)], timeout_s, on_report=reports.append)
        except CallFailed as error:
            if error.reason != "ended":
                raise
            if not reports:  # else it has accepted the REFER, after which a PBX may hang up at once
                raise TransferFailed("the caller hung up", "abandoned") from error
        return reports


def refer_target(to: str, peer: Uri, trunk: Trunk | None) -> Uri:
    """A carrier's Contact is one of its private addresses, at which it knows no number. Raises a GatewayError."""
    form = trunk.refer_to if trunk else "peer"
    if form == "tel" and _NUMBER.fullmatch(to):
        return Uri.parse(f"tel:{to.replace('#', '%23')}")
    at_server = form == "server" or (form == "auto" and _PUBLIC_NUMBER.fullmatch(to))
    home = Uri.parse(trunk.server) if trunk and at_server else peer
    return resolve(to, Uri(home.scheme, "", home.host, home.port))
