"""Turns RTP of any packet time into an unbroken run of 20 ms frames, each with its place on the call's clock.

There is no jitter buffer: audio leaves as soon as it is in order, because every millisecond here delays a stop.
"""

from collections import deque
from collections.abc import Mapping

import numpy as np

from gateway.audio.sound import FRAME_S, Frame, Samples, frame_size, silence
from gateway.media.codecs import CLOCK_RATE, FRAME_UNITS, Decoder
from gateway.media.reorder import ReorderBuffer
from gateway.media.rtp import Packet, distance

PATIENCE_S = 0.05  # a packet that is this overdue is taken for silence
JUMP_S = 0.3  # a timestamp that skips further than this beyond the time has jumped
LONGEST_FILL_S = 1  # after a stall, older silence is of no use to anyone

OFF_CLOCK_FRAMES = 3  # early or late, before the stream is moved back onto the call's clock
LATE_FOR_S = 0.15  # less may be jitter

HISTORY_PACKETS = 3  # to conceal a loss from: 30 ms, even of the shortest
SHORTEST_PITCH_S, LONGEST_PITCH_S = 0.005, 0.015
FADE_S = 0.06


class Depacketizer:
    def __init__(self, codecs: Mapping[int, Decoder], rate: int) -> None:
        """`codecs`, by payload type, decode to `rate`. They may be replaced at any time."""
        self.packets = 0
        self.codecs = codecs
        self._rate, self._frame = rate, frame_size(rate)
        self._samples_per_unit = rate // CLOCK_RATE  # of the RTP timestamp
        self._reorder = ReorderBuffer()
        self._frames: list[Frame] = []
        self._pending = silence(0)  # less than a frame
        self._position = 0  # of `_pending`
        self._slip = 0  # that no frame has reported yet
        self._lateness: list[tuple[float, int]] = []  # in frames, at each arrival since the stream became late
        # The latest packet with audio:
        self._last: Packet | None = None
        self._last_arrival = 0.0
        self._last_start = self._last_end = 0
        self._history: deque[Samples] = deque(maxlen=HISTORY_PACKETS)
        self._lost_before = 0

    @property
    def lost(self) -> int:
        return self._reorder.lost

    def push(self, packet: Packet, now: float) -> None:
        self.packets += 1
        for ordered in self._reorder.push(packet, now):
            self._decode(ordered, now)

    def pull(self, now: float) -> list[Frame]:
        if self._reorder.early:
            for ordered in self._reorder.expire(now):
                self._decode(ordered, now)
        if self._last_arrival == now:
            self._follow_clock(now)
        else:
            packet_s = max((self._last_end - self._last_start) / self._rate, FRAME_S)
            overdue_frames = int((now - self._last_arrival - packet_s - PATIENCE_S) / FRAME_S + 1)
            self._fill_to(self._last_end + overdue_frames * self._frame, lost=False)
        frames, self._frames = self._frames, []
        return frames

    def _follow_clock(self, now: float) -> None:
        """The sender's clock drifts, and may even stand still. A network that is catching up moves nothing."""
        late = round((now * self._rate - self._last_end) / self._frame)
        if late < OFF_CLOCK_FRAMES:
            self._lateness.clear()
            if late <= -OFF_CLOCK_FRAMES:
                self._move(late * self._frame)
            return
        self._lateness.append((now, late))
        since, late_at_first = self._lateness[0]
        if now - since >= LATE_FOR_S:
            if late >= late_at_first - 1:
                self._move(min(frames for _, frames in self._lateness) * self._frame)
            self._lateness.clear()

    def _move(self, samples: int) -> None:
        self._slip += samples
        self._position += samples
        self._last_start += samples
        self._last_end += samples

    def _decode(self, packet: Packet, now: float) -> None:
        codec = self.codecs.get(packet.payload_type)
        if codec is None or not packet.payload:
            return  # comfort noise, key presses, keep-alives
        samples, lost, last, start = codec.decode(packet.payload), self._reorder.lost, self._last, self._position
        length = len(samples)
        follows = last and packet.timestamp == last.timestamp + FRAME_UNITS and packet.ssrc == last.ssrc
        if follows and length == self._frame and start == self._last_end == self._last_start + length:
            self._emit(samples, True)
        else:
            start = self._place(packet, length, now)
            self._fill_to(start, lost=lost > self._lost_before)
            self._position = start - len(self._pending)  # steps back if silence already stood in for this audio
            self._append(samples, True)
        self._last, self._last_arrival, self._lost_before = packet, now, lost
        self._last_start, self._last_end = start, start + length
        self._history.append(samples)

    def _place(self, packet: Packet, length: int, now: float) -> int:
        """Where the packet belongs: where its timestamp says, unless that cannot be true."""
        last = self._last
        if last and last.ssrc == packet.ssrc:
            start = self._last_start + distance(last.timestamp, packet.timestamp, 32) * self._samples_per_unit
            if start == self._last_end or self._last_end < start <= (now + JUMP_S) * self._rate - length:
                return start
        unbroken = last and self._end == self._last_end
        return self._end if unbroken else max(self._end, round(now * self._rate) - length)

    @property
    def _end(self) -> int:
        return self._position + len(self._pending)

    def _fill_to(self, position: int, *, lost: bool) -> None:
        if (gap := position - self._end) <= 0:
            return
        count = min(gap, LONGEST_FILL_S * self._rate)
        audible = lost and self._last and self._end == self._last_end
        self._position += gap - count
        self._append(_conceal(np.concatenate(self._history), count, self._rate) if audible else silence(count), False)

    def _append(self, samples: Samples, received: bool) -> None:
        size = self._frame
        if len(self._pending):
            samples, self._pending = np.concatenate((self._pending, samples)), silence(0)
        while len(samples) > size:
            self._emit(samples[:size], received)
            samples = samples[size:]
        if len(samples) == size:
            self._emit(samples, received)
        else:
            self._pending = samples

    def _emit(self, samples: Samples, received: bool) -> None:
        self._frames.append(Frame(self._position, samples, received, self._slip))
        self._position += self._frame
        self._slip = 0


def _conceal(history: Samples, count: int, rate: int) -> Samples:
    """Stands in for lost audio: the last pitch period, repeated and fading."""
    shortest, longest = round(SHORTEST_PITCH_S * rate), round(LONGEST_PITCH_S * rate)
    if len(history) < 2 * longest:
        return silence(count)
    likeness = np.correlate(history[-2 * longest : -shortest], history[-longest:])
    period = longest - int(likeness.argmax())
    fade = np.maximum(1 - np.arange(count, dtype=np.float32) / (FADE_S * rate), 0)
    return (np.resize(history[-period:], count) * fade).astype(np.float32)
