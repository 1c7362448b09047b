"""One side of a test call, on the call's own time axis."""

import numpy as np

from gateway.audio.sound import FRAME_S, Samples, amplitude, frame_size, silence

AUDIBLE_DBFS = -50
STOP_S = 0.5  # a shorter silence is a pause between words


class Track:
    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._buffer = silence(0)
        self._length = 0

    @property
    def samples(self) -> Samples:
        return self._buffer[: self._length]

    def write(self, position: int, samples: Samples) -> None:
        end = position + len(samples)
        if end > len(self._buffer):
            self._buffer = np.concatenate((self._buffer, silence(2 * end - len(self._buffer))))
        self._buffer[position:end] = samples
        self._length = max(self._length, end)

    def read(self, position: int, count: int) -> Samples:
        known = self._buffer[position : position + count]
        return np.concatenate((known, silence(count - len(known))))

    def talkspurts(self) -> list[tuple[float, float]]:
        """When it was talking: from a first audible frame to the next silence of `STOP_S`."""
        size = frame_size(self.rate)
        frames = self.samples[: self._length // size * size].reshape(-1, size)
        audible = np.flatnonzero(np.sqrt(np.square(frames).mean(axis=1)) > amplitude(AUDIBLE_DBFS))
        runs = np.split(audible, np.flatnonzero(np.diff(audible) * FRAME_S > STOP_S) + 1)
        return [(float(run[0] * FRAME_S), float((run[-1] + 1) * FRAME_S)) for run in runs if len(run)]
