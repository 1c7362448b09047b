"""The last frames of each call's signal."""

import numpy as np

from gateway.dsp.arrays import Floats, Integers

NEVER = np.iinfo(np.int64).min


class SampleHistory:
    """A ring for each row. What was never written, or is too old, reads as silence."""

    def __init__(self, rows: int, frames: int, frame_size: int) -> None:
        self._frames, self._size = frames, frame_size
        self._ring = np.zeros((rows, frames, frame_size), np.float32)
        self._numbers = np.full((rows, frames), NEVER)  # of the frame that each place holds

    def clear(self, row: int) -> None:
        self._numbers[row] = NEVER

    def write(self, rows: Integers, numbers: Integers, frames: Floats) -> None:
        """Frame n begins at the sample n times the frame size."""
        places = rows, numbers % self._frames
        self._ring[places], self._numbers[places] = frames, numbers

    def read(self, rows: Integers, starts: Integers, count: int) -> Floats:
        """So many samples of each row, from any sample on."""
        firsts, offsets = np.divmod(starts, self._size)
        numbers = firsts[:, None] + np.arange(-(-count // self._size) + 1)
        places = rows[:, None], numbers % self._frames
        frames = self._ring[places]
        frames[self._numbers[places] != numbers] = 0
        joined = frames.reshape(len(rows), -1)
        return np.array([row[offset : offset + count] for row, offset in zip(joined, offsets.tolist(), strict=True)])

    def read_row(self, row: int, start: int, end: int) -> Floats:
        samples: Floats = self.read(np.array([row]), np.array([start]), end - start)[0]
        return samples
