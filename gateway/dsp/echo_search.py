"""Is this sound an echo? Two comparisons with what was played.

The spectrogram survives what real devices do: reverberation, gain control, a clock of their own, a mobile codec. But
another voice can resemble it for a moment. The waveform of another voice never matches, and only a clean echo's does.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gateway.dsp.arrays import Floats, power_of, spectrum_of

BAND_HZ = (220, 3400)
LOUDEST_ECHO = 2  # in energy, against what was played

WINDOW_S = 0.032  # long enough to show a voice's harmonics
STEP_S = 0.01  # between the delays that are tried. What was heard is looked at every second step
COMPRESSION = 0.3  # the power's exponent, so that the weak harmonics count too
GAIN_BANDS = 9  # in each, the echo may be louder or softer
NOISE_MARGIN = 1.5
LATEST_SPECTRA = 4  # in which a caller may have joined in
LATEST_WEIGHT = 1.5

SMOOTHING_HZ = 20
WHITENING_RANGE = 0.01  # deeper valleys of the spectrum hold distortion and noise, not echo
FILTER_S = 0.004
SIZE_STEP = 1024  # its small multiples are quick to transform


class Match(NamedTuple):
    delay: int  # in samples
    explained: float  # the share of the sound, from 0 to 1
    gain: float  # in energy


def match_spectrogram(heard: Floats, played: Floats, noise_power: float, rate: int) -> Match:
    """Both end at the same moment. `played` is longer, by the longest delay to try."""
    step = round(STEP_S * rate)
    heard_power = np.maximum(_spectrogram(heard, 2 * step, rate) - NOISE_MARGIN * noise_power, 0)
    played_power = _spectrogram(played, step, rate)
    sound, source = heard_power**COMPRESSION, played_power**COMPRESSION
    bands, delays = _gain_bands(sound.shape[1]), len(source) - 2 * (len(sound) - 1)
    moments = [slice(2 * number, 2 * number + delays) for number in range(len(sound))]

    # Least squares, for each delay and band.
    source_energy = np.square(source) @ bands
    overlap = sum(source[moment] * spectrum for moment, spectrum in zip(moments, sound, strict=True)) @ bands
    energy = sum(source_energy[moment] for moment in moments)
    gains = np.minimum(overlap / (energy + 1e-12), LOUDEST_ECHO**COMPRESSION)
    explained = np.vecdot(gains, 2 * overlap - gains * energy) / (np.square(sound).sum() + 1e-12)
    best = int(explained.argmax())
    at_best = slice(best, best + 2 * len(sound), 2)

    latest, fitted = sound[-LATEST_SPECTRA:], source[at_best][-LATEST_SPECTRA:] * (bands @ gains[best])
    excess = np.square(np.maximum(latest - fitted, 0)).sum() / (np.square(latest).sum() + 1e-12)
    share = min(explained[best], 1 - LATEST_WEIGHT * excess)
    gain = min((heard_power.sum() + 1e-12) / (played_power[at_best].sum() + 1e-12), LOUDEST_ECHO)
    return Match((delays - 1 - best) * step, float(share), float(gain))


def _spectrogram(samples: Floats, step: int, rate: int) -> Floats:
    """It ends with the last sample. White noise reads its own power in every bin."""
    window = _window(rate)
    cuts = sliding_window_view(samples, len(window))[(len(samples) - len(window)) % step :: step]
    low, high = (round(hz * WINDOW_S) for hz in BAND_HZ)
    return power_of(spectrum_of(cuts * window, len(window)))[:, low:high]


@cache
def _window(rate: int) -> Floats:
    window = np.hanning(round(WINDOW_S * rate))
    return (window / np.linalg.norm(window)).astype(np.float32)


@cache
def _gain_bands(bins: int) -> Floats:
    """Triangles that overlap, a column each."""
    places = np.linspace(0, GAIN_BANDS - 1, bins, dtype=np.float32)[:, None]
    bands: Floats = np.maximum(1 - np.abs(places - np.arange(GAIN_BANDS, dtype=np.float32)), 0)
    return bands


def match_waveform(heard: Floats, played: Floats, rate: int) -> Match:
    """As `match_spectrogram`, to the sample. Correlation proposes a delay; a short filter has to explain the sound."""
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
