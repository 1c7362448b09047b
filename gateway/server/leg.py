"""A SIP session and its RTP, as the one connection that a call sees."""

import asyncio
from dataclasses import replace
from typing import Any

import structlog

from gateway.audio.sound import FRAME_S
from gateway.config.network import Trunk
from gateway.media.channel import RtpChannel
from gateway.media.dtmf import CannotSendDigits
from gateway.server.handoffs import HANDOFF_HEADER, Handoffs
from gateway.server.rtp import follow
from gateway.server.transfer import refer_target
from gateway.sip import Session

log = structlog.get_logger()


class SipLeg:
    def __init__(self, session: Session, channel: RtpChannel, handoffs: Handoffs, trunk: Trunk | None) -> None:
        self.rate, self.receive, self.send = channel.rate, channel.receive, channel.send
        self._session, self._channel, self._handoffs = session, channel, handoffs
        self._trunk = trunk
        self.keys = channel.keys
        self.on_hold = self._transferring = False
        session.on_dtmf = channel.key_signalled
        follow(session, channel, self._hold)

    @property
    def sending_digits(self) -> bool:
        return self._channel.sending_digits

    def send_digits(self, keys: str) -> None:
        try:
            self._channel.send_digits(keys)
        except CannotSendDigits as error:
            log.warning("keys_not_sent", call_id=self._session.call_id, cause=str(error))

    async def transfer(self, to: str, timeout_s: float, summary: dict[str, Any]) -> None:
        target = refer_target(to, self._session.dialog.remote_target, self._trunk)
        handoff = self._handoffs.store(self._session.call_id, summary)
        if target.scheme != "tel":  # which has no headers
            target = replace(target, headers=f"{HANDOFF_HEADER}={handoff}")
        self._transferring = True
        try:
            await self._session.refer(target, [(HANDOFF_HEADER, handoff)], timeout_s)
        finally:
            self._transferring = False

    async def falls_silent(self, timeout_s: float) -> None:
        """Returns once a peer that owes us media has sent none for that long."""
        while (silent_s := self._channel.silent_s if self._expects_media else 0) < timeout_s:  # noqa: ASYNC110
            await asyncio.sleep(max(timeout_s - silent_s, FRAME_S))

    @property
    def _expects_media(self) -> bool:
        media = self._session.media
        return media is not None and media.receives and not media.on_hold and not self._transferring

    def _hold(self, on_hold: bool) -> None:
        self.on_hold = on_hold
