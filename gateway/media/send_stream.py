"""Our RTP stream: audio and key presses under one SSRC, sequence and timestamp."""

import secrets
from collections import deque

from gateway.audio.sound import Samples
from gateway.media.codecs import CLOCK_RATE, FRAME_UNITS, Encoder, encoder_for
from gateway.media.dtmf import DigitSender
from gateway.media.route import Route
from gateway.media.rtcp import SenderInfo, ntp_timestamp
from gateway.media.rtp import HEADER, PLAIN


class RtpSendStream:
    def __init__(self, rate: int) -> None:
        self.digits = DigitSender()
        self._rate, self._samples_per_unit = rate, rate // CLOCK_RATE
        self._encoder: tuple[str, Encoder] | None = None
        self._first_timestamp = secrets.randbits(31)
        self.restart()

    def restart(self) -> None:
        """Go on as a new source."""
        self.ssrc, self._first_sequence = secrets.randbits(32), secrets.randbits(15)
        self._packets = self._octets = 0
        self._reported = deque((0, 0), maxlen=2)  # the packet counts at the last two reports
        self._next_timestamp = -1

    def packet(self, position: int, samples: Samples, route: Route) -> bytes:
        timestamp = self._first_timestamp + position // self._samples_per_unit
        event_type = route.dtmf_payload_type
        if self.digits.queue and event_type is not None and (event := self.digits.next_packet(timestamp, FRAME_UNITS)):
            payload_type, (timestamp, payload, marker) = event_type, event
        else:
            if self._encoder is None or self._encoder[0] != route.codec:
                self._encoder = route.codec, encoder_for(route.codec, self._rate)
            payload_type, payload = route.payload_type, self._encoder[1].encode(samples)
            marker, self._next_timestamp = timestamp != self._next_timestamp, timestamp + FRAME_UNITS
        kind, sequence = marker << 7 | payload_type, self._first_sequence + self._packets
        self._packets += 1
        self._octets += len(payload)
        return HEADER.pack(PLAIN, kind, sequence & 0xFFFF, timestamp & 0xFFFFFFFF, self.ssrc) + payload

    def info(self, unix_time: float, position: int) -> SenderInfo | None:
        """For the next report; None once two have passed without a packet (RFC 3550, section 6.4)."""
        active = self._packets > self._reported[0]
        self._reported.append(self._packets)
        timestamp = self._first_timestamp + position // self._samples_per_unit
        return SenderInfo(ntp_timestamp(unix_time), timestamp, self._packets, self._octets) if active else None
