"""Is this sound an echo? 80 ms of it are enough to tell.

Correlation alone cannot: two voices at the same pitch correlate well for a moment. So it only proposes a delay, and a
short filter then has to explain the sound from what was played at that delay.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gateway.dsp.arrays import Floats, spectrum_of

BAND_HZ = (250, 3400)
SMOOTHING_HZ = 20
WHITENING_RANGE = 0.01  # deeper valleys of the spectrum hold distortion and noise, not echo
FILTER_S = 0.004
SIZE_STEP = 2048  # its small multiples are quick to transform
LOUDEST_ECHO = 2  # in energy, against what was played


class Match(NamedTuple):
    delay: int  # in samples
    explained: float  # the share of the sound's energy, less what chance would explain
    gain: float  # in energy


def best_match(heard: Floats, played: Floats, rate: int) -> Match:
    """Both end at the same moment. `played` is longer, by the longest delay to try."""
    count, longest = len(heard), len(played) - len(heard)
    size = (len(played) // SIZE_STEP + 1) * SIZE_STEP
    heard_spectrum, played_spectrum = spectrum_of(heard, size), spectrum_of(played, size)
    weights = _whitening(heard_spectrum, rate)
    heard_spectrum *= weights
    played_spectrum *= weights
    white_heard = np.fft.irfft(heard_spectrum)[:count]
    white_played = np.fft.irfft(played_spectrum)[: len(played)]

    heard_energy = float(white_heard @ white_heard) + 1e-12
    running = np.concatenate(([0], np.cumsum(np.square(white_played), dtype=np.float64)))
    played_energy = np.maximum(running[count:] - running[:-count], heard_energy / LOUDEST_ECHO)
    correlation = np.fft.irfft(played_spectrum * heard_spectrum.conj())[: longest + 1]
    start = int((np.square(correlation) / played_energy).argmax())

    taps = round(FILTER_S * rate)
    around = np.pad(white_played, taps)[start + taps // 4 :][: count + taps - 1]
    delayed = np.ascontiguousarray(sliding_window_view(around, taps))
    ridge = np.eye(taps, dtype=np.float32) * (0.04 * heard_energy / LOUDEST_ECHO)
    rest = white_heard - delayed @ np.linalg.solve(delayed.T @ delayed + ridge, delayed.T @ white_heard)
    explained = 1 - float(rest @ rest) / heard_energy / (1 - taps / count)
    return Match(longest - start, explained, heard_energy / float(played_energy[start]))


def _whitening(spectrum: np.ndarray, rate: int) -> np.ndarray:
    hz_per_bin = rate / 2 / (len(spectrum) - 1)
    power = np.convolve(np.square(np.abs(spectrum)), np.ones(round(SMOOTHING_HZ / hz_per_bin), np.float32), "same")
    weights: np.ndarray = 1 / np.sqrt(power + WHITENING_RANGE * power.max() + 1e-12)
    weights[: round(BAND_HZ[0] / hz_per_bin)] = weights[round(BAND_HZ[1] / hz_per_bin) :] = 0
    return weights
