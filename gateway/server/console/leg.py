"""A browser's RTP as a call's leg: G.711 at 8 kHz, through the same depacketizer as a SIP call's."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import structlog

from gateway.audio.sound import TELEPHONE_RATE, Frame, Samples
from gateway.errors import GatewayError
from gateway.media.codecs import decoder_for
from gateway.media.depacketizer import Depacketizer
from gateway.media.dtmf import DigitDetector
from gateway.media.route import Route
from gateway.media.rtp import MalformedPacket, Packet
from gateway.media.send_stream import RtpSendStream

WAITING_PACKETS = 50  # between two ticks
LOST_S = 10  # a browser sends its silence too

log = structlog.get_logger()


class BrowserLeg:
    rate = TELEPHONE_RATE
    on_hold = False
    sending_digits = False

    def __init__(self, route: Route, transmit: Callable[[bytes], None]) -> None:
        self.on_lost: Callable[[], None] = lambda: None
        self._route, self._transmit = route, transmit
        self._depacketizer = Depacketizer({route.payload_type: decoder_for(route.codec, self.rate)}, self.rate)
        self._sender, self._detector = RtpSendStream(self.rate), DigitDetector()
        self._arrived: deque[bytes] = deque(maxlen=1)  # what was said while it rang is not for the bot
        self._packet = b""
        self.keys: deque[str] = deque()
        self._heard_at = 0.0
        self._sent = 0

    @property
    def ssrc(self) -> int:
        return self._sender.ssrc

    def arrive(self, data: bytes) -> None:
        self._arrived.append(data)

    def receive(self) -> None:
        """There is no socket to read: the transport has called `arrive`."""

    def decode(self, now: float) -> list[Frame]:
        arrived, self._arrived = self._arrived, deque(maxlen=WAITING_PACKETS)
        for data in arrived:
            with suppress(MalformedPacket):
                self._take(Packet.parse(data), now)
        if now - self._heard_at > LOST_S:
            self.on_lost()
        return self._depacketizer.pull(now)

    def encode(self, position: int, samples: Samples) -> None:
        self._packet = self._sender.packet(position, samples, self._route)

    def send(self) -> None:
        self._transmit(self._packet)
        self._sent += 1

    def send_digits(self, keys: str) -> None:
        log.warning("keys_not_sent", cause="a browser takes no key presses")

    async def transfer(self, to: str, summary: dict[str, Any]) -> NoReturn:
        raise GatewayError("a call from the console cannot be transferred")

    def statistics(self) -> dict[str, Any]:
        counts = {"sent": self._sent, "received": self._depacketizer.packets, "lost": self._depacketizer.lost}
        return {"codec": self._route.codec, **counts}

    def _take(self, packet: Packet, now: float) -> None:
        self._heard_at = now
        self._depacketizer.push(packet, now)
        if packet.payload_type == self._route.dtmf_payload_type and (key := self._detector.push(packet)):
            self.keys.append(key)
