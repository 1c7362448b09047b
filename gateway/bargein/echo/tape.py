"""The last few seconds of a signal, addressed by sample position."""

from collections import deque

from gateway.audio.sound import Samples, silence


class Tape:
    """What was never written, or is too old, reads as silence.

    Most lines have no echo and their tapes are seldom read, so pieces are only joined for a reader.
    """

    __slots__ = ("pieces",)

    def __init__(self, most_pieces: int) -> None:
        self.pieces: deque[tuple[int, Samples]] = deque(maxlen=most_pieces)

    @property
    def end(self) -> int:
        return self.pieces[-1][0] + len(self.pieces[-1][1]) if self.pieces else 0

    def write(self, position: int, samples: Samples) -> None:
        """It replaces all from `position` on. `samples` must not be changed afterwards."""
        self.pieces.append((position, samples))

    def read(self, start: int, end: int) -> Samples:
        samples, until = silence(end - start), end
        for position, piece in reversed(self.pieces):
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
