"""A SIP session and its RTP, as the one connection that a call sees."""

import asyncio
from typing import Any

import structlog

from gateway.audio.sound import FRAME_S, Samples
from gateway.call.leg import TransferOutcome
from gateway.media.channel import RtpChannel
from gateway.media.dtmf import CannotSendDigits
from gateway.server.consultation import ringback
from gateway.server.rtp import follow
from gateway.server.transfer import Transferor
from gateway.sip import Session

log = structlog.get_logger()


class SipLeg:
    def __init__(self, session: Session, channel: RtpChannel, transferor: Transferor) -> None:
        self.rate, self.receive, self.decode, self.send = channel.rate, channel.read, channel.decode, channel.write
        self._session, self._channel, self._transferor = session, channel, transferor
        self._waited = 0  # samples of ringback
        self.keys = channel.keys
        self.on_hold = self._transferring = False
        session.on_dtmf = channel.key_signalled
        follow(session, channel, self._hold)

    @property
    def sending_digits(self) -> bool:
        return self._channel.sending_digits

    def encode(self, position: int, samples: Samples) -> None:
        if self._transferring:
            if self._transferor.caller_waits:
                samples = ringback(self._waited, self.rate)
                self._waited += len(samples)
            if self._transferor.consultation:
                self._transferor.consultation.tick(position / self.rate)
        self._channel.encode(position, samples)

    def send_digits(self, keys: str) -> None:
        try:
            self._channel.send_digits(keys)
        except CannotSendDigits as error:
            log.warning("keys_not_sent", call_id=self._session.call_id, cause=str(error))

    async def transfer(self, to: str, summary: dict[str, Any]) -> TransferOutcome:
        self._transferring, self._waited = True, 0
        try:
            return await self._transferor.transfer(to, summary)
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
