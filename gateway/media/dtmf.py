"""Key presses as telephone events (RFC 4733)."""

import struct
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple, Self

from gateway.errors import GatewayError
from gateway.media.codecs import CLOCK_RATE
from gateway.media.rtp import MalformedPacket, Packet, distance

DIGITS = "0123456789*#ABCD"  # by event code
PAUSE = ","
LONGEST_SEGMENT = 0xFFFF
REMEMBERED = 16  # presses whose late packets are still known for what they are
MOST_QUEUED = 256
VOLUME = 10  # -dBm0
END_PACKETS = 3
# In timestamp units:
PRESS = CLOCK_RATE // 10
GAP = CLOCK_RATE // 10
PAUSE_LENGTH = CLOCK_RATE // 2

_EVENT = struct.Struct("!BBH")


class CannotSendDigits(GatewayError):
    pass


class TelephoneEvent(NamedTuple):
    event: int
    end: bool
    duration: int

    @classmethod
    def parse(cls, payload: bytes) -> Self:
        if len(payload) < _EVENT.size:
            raise MalformedPacket("shorter than a telephone event")
        event, flags, duration = _EVENT.unpack_from(payload)
        return cls(event, bool(flags & 0x80), duration)

    def serialize(self) -> bytes:
        return _EVENT.pack(self.event, self.end << 7 | VOLUME, self.duration)


@dataclass(slots=True)
class _Segment:
    ssrc: int
    timestamp: int
    event: int
    duration: int = 0
    end_sequence: int | None = None


class DigitDetector:
    """A press is known by its timestamp, not by the marker or end bit, so any one of its packets is enough."""

    def __init__(self) -> None:
        self._segments: deque[_Segment] = deque(maxlen=REMEMBERED)  # the newest first

    def push(self, packet: Packet) -> str | None:
        """The digit, if this is the first packet to arrive of its press."""
        report = TelephoneEvent.parse(packet.payload)
        if report.event >= len(DIGITS):
            return None
        alike = [known for known in self._segments if (known.ssrc, known.event) == (packet.ssrc, report.event)]
        segment = next((known for known in alike if known.timestamp == packet.timestamp), None)
        pressed = False
        if segment is None or _begins_again(segment, packet, report):
            pressed = not (alike and _prolongs(alike[0], packet, report))
            segment = _Segment(packet.ssrc, packet.timestamp, report.event)
            self._segments.appendleft(segment)
        segment.duration = max(segment.duration, report.duration)
        if report.end:
            segment.end_sequence = packet.sequence
        return DIGITS[report.event] if pressed else None


def _begins_again(segment: _Segment, packet: Packet, report: TelephoneEvent) -> bool:
    """A sender without audio may leave its timestamp standing between presses."""
    if segment.end_sequence is None or report.end or not packet.marker:
        return False
    return distance(segment.end_sequence, packet.sequence, 16) > 0


def _prolongs(segment: _Segment, packet: Packet, report: TelephoneEvent) -> bool:
    """The next segment of a long event (section 2.5.1.3), or a relay that stamps each packet anew."""
    step = distance(segment.timestamp, packet.timestamp, 32)
    if packet.marker:
        return False
    if segment.end_sequence is not None:
        return report.end and 0 < step < segment.duration
    return 0 < step <= segment.duration or step == LONGEST_SEGMENT


class EventPacket(NamedTuple):
    timestamp: int
    payload: bytes
    marker: bool


class DigitSender:
    """Plays queued digits, one packet a frame."""

    def __init__(self) -> None:
        self.queue: deque[str] = deque()
        self._start: int | None = None  # of the press at the head of the queue
        self._ends = self._not_before = 0

    def enqueue(self, text: str) -> None:
        keys = text.upper()
        if not set(keys) <= set(DIGITS + PAUSE):  # the message leaves them out: they may be a PIN
            raise CannotSendDigits("digits are 0 to 9, *, #, A to D, and a comma for a pause")
        if len(self.queue) + len(keys) > MOST_QUEUED:
            raise CannotSendDigits(f"at most {MOST_QUEUED} digits can wait to be sent")
        self.queue += keys

    def next_packet(self, timestamp: int, length: int) -> EventPacket | None:
        """What goes out in place of the audio from `timestamp` on, if anything does."""
        if not self.queue or timestamp < self._not_before:
            return None
        if self.queue[0] == PAUSE:
            self.queue.popleft()
            self._not_before = timestamp + PAUSE_LENGTH
            return None
        first = self._start is None
        start = self._start = timestamp if self._start is None else self._start
        duration = min(timestamp + length - start, PRESS)
        report = TelephoneEvent(DIGITS.index(self.queue[0]), duration == PRESS, duration)
        self._ends += report.end
        if self._ends == END_PACKETS:
            self.queue.popleft()
            self._start, self._ends = None, 0
            self._not_before = max(start + PRESS + GAP, timestamp + length)
        return EventPacket(start, report.serialize(), first)
