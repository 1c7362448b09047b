"""The last few seconds of a signal, addressed by sample position."""

from collections import deque

from gateway.audio.sound import Samples, silence


class Tape:
    """What was never written, or is too old, reads as silence.

    Most lines have no echo and their tapes are seldom read, so pieces are only joined for a reader.
    """

    def __init__(self, frames: int, frame_size: int) -> None:
        self._pieces: deque[tuple[int, Samples]] = deque(maxlen=frames)
        self._length = frames * frame_size

    @property
    def end(self) -> int:
        return self._pieces[-1][0] + len(self._pieces[-1][1]) if self._pieces else 0

    def write(self, position: int, samples: Samples) -> None:
        """It replaces all from `position` on. `samples` must not be changed afterwards."""
        self._pieces.append((position, samples))

    def write_long(self, position: int, samples: Samples) -> None:
        """The same for a piece of many frames."""
        self.write(position, samples)
        while len(self._pieces) > 1 and self._pieces[1][0] < position - self._length:
            self._pieces.popleft()

    def read(self, start: int, end: int) -> Samples:
        samples, until = silence(end - start), end
        for position, piece in reversed(self._pieces):
            if position >= until:
                continue
            if position <= start:
                part = piece[start - position : until - position]
                samples[: len(part)] = part
                break
            part = piece[: until - position]
            samples[position - start : position - start + len(part)] = part
            until = position
        return samples
