"""Finds a mailbox's beep: one steady, pure tone that ends."""

from typing import NamedTuple

import numpy as np

from gateway.audio.sound import FRAME_S, Samples, dbfs, frame_size

QUIETEST_DBFS = -42
LOWEST_HZ, HIGHEST_HZ = 300, 2600
PURITY = 0.9  # the share of a frame's energy at its peak; a key's two tones and most vowels have less
PEAK_WIDTH_HZ = 100  # to each side: the main lobe of a Hann window of one frame
DRIFT_HZ = 12  # a voice or a whistle wanders further
SHORTEST_S, LONGEST_S = 0.12, 2.5
GAP_FRAMES = 3  # a lost packet or two do not end it
PADDING = 8


class Beep(NamedTuple):
    hz: float
    seconds: float


class BeepDetector:
    def __init__(self, rate: int) -> None:
        size = frame_size(rate)
        self._window, self._size, self._bin_hz = np.hanning(size), size * PADDING, rate / (size * PADDING)
        self._hz = 0.0
        self._frames = self._gap_frames = 0

    @property
    def sounding(self) -> bool:
        return self._frames * FRAME_S >= SHORTEST_S

    def hear(self, samples: Samples) -> Beep | None:
        """Returns the beep that has just ended."""
        hz = self._tone_in(samples)
        if hz and self._frames and abs(hz - self._hz) <= DRIFT_HZ:
            self._frames, self._gap_frames = self._frames + 1, 0
            return None
        self._gap_frames += 1
        if self.sounding and self._gap_frames < GAP_FRAMES:
            return None
        beep = Beep(self._hz, self._frames * FRAME_S)
        self._hz, self._frames, self._gap_frames = hz or 0, int(hz is not None), 0
        return beep if SHORTEST_S <= beep.seconds <= LONGEST_S else None

    def _tone_in(self, samples: Samples) -> float | None:
        if dbfs(samples) < QUIETEST_DBFS:
            return None
        power = np.abs(np.fft.rfft(samples * self._window, self._size)) ** 2
        peak, width = int(power.argmax()), round(PEAK_WIDTH_HZ / self._bin_hz)
        hz = peak * self._bin_hz
        is_pure = LOWEST_HZ <= hz <= HIGHEST_HZ and power[peak - width : peak + width + 1].sum() > PURITY * power.sum()
        return hz if is_pure else None
