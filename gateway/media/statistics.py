"""Loss, jitter and round trip: what we report, and what the peer does (RFC 3550, section 6.4 and appendix A).

Times here are Unix times.
"""

from collections import deque

from gateway.media.codecs import CLOCK_RATE
from gateway.media.reorder import LARGEST_STEP
from gateway.media.rtcp import Report, ReportBlock, SenderInfo, middle_bits, ntp_timestamp
from gateway.media.rtp import Packet, distance

MAX_DROPOUT = 3000
_LARGEST_JITTER = 1 * CLOCK_RATE  # more than a second is a jump of the timestamp or of the clock
LONGEST_ROUND_TRIP_S = 10


class ReceptionStatistics:
    def __init__(self) -> None:
        self.ssrc: int | None = None  # the peer's
        self.packets = 0
        self.jitter = 0.0  # in timestamp units
        self.round_trip_s: float | None = None
        self.peer_block: ReportBlock | None = None  # the latest about our stream
        self._lost_earlier = 0  # in streams that have ended
        self._base = self._received = self._expected_prior = self._received_prior = 0
        self._highest = -1
        self._last_timestamp: int | None = None  # of audio
        self._last_arrival = 0.0
        self._last_sr: tuple[int, int, float] | None = None  # its SSRC, LSR and arrival
        self._our_srs: deque[int] = deque(maxlen=8)

    @property
    def lost(self) -> int:
        return self._lost_earlier + max(self._expected - self._received, 0)

    @property
    def _expected(self) -> int:
        return self._highest - self._base + 1

    def count(self, packet: Packet, arrival: float, *, audio: bool) -> None:
        if packet.sequence == (self._highest + 1) & 0xFFFF and packet.ssrc == self.ssrc:
            self._highest += 1
        else:
            self._follow_jump(packet)
        self.packets += 1
        self._received += 1
        if not audio:
            return  # the packets of a key press all have the timestamp of its start
        if self._last_timestamp is not None:
            units = packet.timestamp - self._last_timestamp  # the one packet at which it wraps is left out
            if (difference := abs((arrival - self._last_arrival) * CLOCK_RATE - units)) < _LARGEST_JITTER:
                self.jitter += (difference - self.jitter) / 16
        self._last_timestamp, self._last_arrival = packet.timestamp, arrival

    def _follow_jump(self, packet: Packet) -> None:
        step = distance(self._highest, packet.sequence, 16)
        if packet.ssrc != self.ssrc or not -LARGEST_STEP <= step <= MAX_DROPOUT:
            self._lost_earlier = self.lost
            self.ssrc, self._base, self._highest = packet.ssrc, packet.sequence, packet.sequence
            self._received = self._expected_prior = self._received_prior = 0
            self._last_timestamp = None
        elif step > 0:
            self._highest += step

    def read(self, report: Report, our_ssrc: int, arrival: float) -> None:
        if report.sender_info:
            self._last_sr = report.ssrc, middle_bits(report.sender_info.ntp_timestamp), arrival
        for block in report.blocks:
            if block.ssrc != our_ssrc:
                continue
            self.peer_block = block
            if block.lsr in self._our_srs:
                seconds = distance(block.lsr + block.dlsr, middle_bits(ntp_timestamp(arrival)), 32) / 65536
                if abs(seconds) < LONGEST_ROUND_TRIP_S:
                    self.round_trip_s = max(seconds, 0)  # a peer's coarse clock can make it negative

    def report(self, our_ssrc: int, info: SenderInfo | None, now: float) -> Report:
        """Ends a reporting interval."""
        if info:
            self._our_srs.append(middle_bits(info.ntp_timestamp))
        expected, received = self._expected - self._expected_prior, self._received - self._received_prior
        if self.ssrc is None or not received:
            return Report(our_ssrc, info)
        self._expected_prior, self._received_prior = self._expected, self._received
        fraction = (expected - received) * 256 // expected if expected > received else 0
        lsr = dlsr = 0
        if self._last_sr and self._last_sr[0] == self.ssrc:
            lsr, dlsr = self._last_sr[1], max(round((now - self._last_sr[2]) * 65536), 0)
        lost = self._expected - self._received
        block = ReportBlock(self.ssrc, fraction, lost, self._highest, round(self.jitter), lsr, dlsr)
        return Report(our_ssrc, info, (block,))
