"""Key presses as tones in the audio (ITU-T Q.23 and Q.24), for a peer that has not agreed to telephone-event."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gateway.audio.sound import Frame, Samples, amplitude, frame_size, silent_frame

ROWS_HZ, COLUMNS_HZ = (697, 770, 852, 941), (1209, 1336, 1477, 1633)
KEYPAD = ("123A", "456B", "789C", "*0#D")
DETUNINGS = (0.984, 0.992, 1, 1.008, 1.016)  # a sender may be 1.5% off
QUIETEST = amplitude(-35) ** 2  # the power of both tones, each at -32 dBm0
MOST_TWIST = amplitude(10) ** 2  # of one tone's power to the other's
# The two tones' share of a window's power: amid a press, at its edges, and where one may be beginning. Two harmonics
# of a voice can reach the second.
CLEAN, PURE, SUSPECT = 0.9, 0.75, 0.4
# A window is one frame long, and the next begins 5 ms later.
WINDOWS_PER_FRAME = 4
PRESS_WINDOWS = 5  # which a tone of 40 ms fills, and one of 25 ms does not
CLEAN_WINDOWS = 2  # among those
GAP_WINDOWS = 8  # so that a dropout of 10 ms makes no second press
MOST_HELD = 2  # frames


class ToneDetector:
    """Reports each press and puts silence in its place. Frames that may be its beginning wait until that is known."""

    def __init__(self, rate: int, on_key: Callable[[str], None]) -> None:
        self.key: str | None = None  # that is down
        self._on_key, self._basis = on_key, _basis(rate)
        size = frame_size(rate)
        self._previous = self._silence = silent_frame(size)
        self._windows = np.arange(size) + np.arange(1, WINDOWS_PER_FRAME + 1)[:, None] * (size // WINDOWS_PER_FRAME)
        self._candidate: str | None = None
        self._run = self._clean = self._gap = 0  # in windows
        self._held: list[Frame] = []

    def filter(self, frames: list[Frame]) -> list[Frame]:
        passed: list[Frame] = []
        for frame in frames:
            self._held.append(frame)
            pressed, suspect = self.key is not None, False
            if frame.received or not pressed or not frame.samples.any():  # a concealed loss does not end a press
                for key, share in self._measure(frame.samples):
                    self._follow(key if share >= PURE else None, share)
                    pressed, suspect = pressed or self.key is not None, share >= SUSPECT
            if pressed:
                self._held = [replace(each, samples=self._silence, received=False) for each in self._held]
            while len(self._held) > (MOST_HELD if suspect and not pressed else 0):
                passed.append(self._held.pop(0))
        return passed

    def _measure(self, samples: Samples) -> list[tuple[str | None, float]]:
        """For each window that ends in this frame, the likeliest key and its share of the power."""
        both, self._previous = np.concatenate((self._previous, samples)), samples
        if both.dot(both) < QUIETEST * len(samples):
            return [(None, 0)] * WINDOWS_PER_FRAME
        windows = both[self._windows]
        tones = np.square(windows @ self._basis).reshape(WINDOWS_PER_FRAME, 2, len(DETUNINGS), -1).sum(1).max(1)
        return list(map(_likeliest, tones.tolist(), windows.var(axis=1).tolist()))

    def _follow(self, key: str | None, share: float) -> None:
        if key != self._candidate:
            self._candidate, self._run, self._clean = key, 0, 0
        self._run += 1
        self._clean += share >= CLEAN
        self._gap = 0 if key == self.key else self._gap + 1
        if key and key != self.key and self._run >= PRESS_WINDOWS and self._clean >= CLEAN_WINDOWS:
            self.key, self._gap = key, 0
            self._on_key(key)
        elif self._gap >= GAP_WINDOWS:
            self.key = None


def _likeliest(tones: list[float], power: float) -> tuple[str | None, float]:
    rows, columns = tones[: len(ROWS_HZ)], tones[len(ROWS_HZ) :]
    low, high = max(rows), max(columns)
    if power < QUIETEST or max(low, high) > MOST_TWIST * min(low, high):
        return None, 0
    return KEYPAD[rows.index(low)][columns.index(high)], (low + high) / power


@cache
def _basis(rate: int) -> NDArray[np.float32]:
    """Cosines and then sines, scaled so that the squares of a pair add up to the power of that tone."""
    size = frame_size(rate)
    phases = 2 * np.pi / rate * np.outer(np.arange(size), np.outer(DETUNINGS, ROWS_HZ + COLUMNS_HZ))
    return np.array(np.hstack((np.cos(phases), np.sin(phases))) * 2**0.5 / size, np.float32)
