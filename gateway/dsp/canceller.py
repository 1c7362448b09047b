"""A partitioned frequency-domain Kalman filter that predicts the echo from what was played.

It needs no double-talk detector: the louder the caller, the less it trusts a frame. And it knows how unsure it is,
which says how much echo to expect in what it leaves behind. The axes are call, partition and frequency.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gateway.dsp.arrays import Floats, Integers, Mask, Spectra, power_of, spectrum_of

PARTITIONS = 12  # frames of room that it can model
ROOM_DECAY = np.array([1, 0.1, *(0.03 * 0.7**n for n in range(PARTITIONS - 2))], np.float32)[:, None]
PROCESS_NOISE = 0.002  # how much of the echo path may change in a frame

# What no linear filter removes (an overdriven speaker, a lossy codec), against the echo's energy.
DISTORTION_IN_BAND = 0.15
DISTORTION_SPREAD = 0.15


class Cancelled(NamedTuple):
    residual: Floats
    echo: Floats
    caller_share: Floats  # of the residual's energy: what leftover echo cannot account for


class Canceller:
    def __init__(self, rows: int, frame: int) -> None:
        self._frame = frame
        shape = rows, PARTITIONS, frame + 1
        self._reference, self._path = np.zeros(shape, np.complex64), np.zeros(shape, np.complex64)
        self._covariance = np.zeros(shape, np.float32)
        self._noise, self._recent_echo = np.zeros((2, rows, frame + 1), np.float32)

    def start(self, row: int, gain: float) -> None:
        for state in (self._reference, self._path, self._covariance, self._noise, self._recent_echo):
            state[row] = 0
        self.expect(row, gain)

    def expect(self, row: int, gain: float) -> None:
        """There is unmodelled echo of this energy, against what is played."""
        self._covariance[row] = np.maximum(self._covariance[row], gain * ROOM_DECAY)

    def seek(self, rows: Integers, reference: Floats) -> None:
        """The next frame does not follow the last. `reference` is the PARTITIONS + 1 frames before its own."""
        blocks = sliding_window_view(reference, 2 * self._frame, axis=1)[:, :: self._frame]
        self._reference[rows] = spectrum_of(blocks[:, ::-1], 2 * self._frame)

    def cancel(self, rows: Integers, heard: Floats, received: Mask, reference: Floats) -> Cancelled:
        """`reference` is the two frames that end where this frame's echo was played. A lost frame teaches nothing."""
        frame = self._frame
        played = np.concatenate((spectrum_of(reference, 2 * frame)[:, None], self._reference[rows, :-1]), axis=1)
        self._reference[rows] = played
        path, covariance = self._path[rows], self._covariance[rows]

        padded = np.zeros((2, len(rows), 2 * frame), np.float32)
        residual, echo = padded[:, :, frame:]
        echo[:] = np.fft.irfft((path * played).sum(axis=1))[:, frame:]
        residual[:] = (heard - echo) * received[:, None]
        spectra = spectrum_of(padded, 2 * frame)
        residual_power, echo_power = power_of(spectra)
        misadjustment = covariance * power_of(played)
        expected_error = misadjustment.sum(axis=1)

        noise = 0.5 * (self._noise[rows] + residual_power)
        self._noise[rows[received]] = noise[received]
        inverse_innovation_variance = (received[:, None] / (expected_error + 2 * noise + 1e-10))[:, None]
        self._path[rows] = path = path + _linear(
            played.conj() * (inverse_innovation_variance * spectra[0, :, None]) * covariance
        )
        covariance *= (1 - PROCESS_NOISE) * (1 - 0.5 * misadjustment * inverse_innovation_variance)
        self._covariance[rows] = covariance + PROCESS_NOISE * power_of(path)

        recent_echo = self._recent_echo[rows] = np.maximum(echo_power, 0.5 * self._recent_echo[rows])
        distortion = DISTORTION_IN_BAND * recent_echo + DISTORTION_SPREAD * recent_echo.mean(axis=1, keepdims=True)
        unexplained = np.maximum(residual_power - expected_error - distortion, 0)
        return Cancelled(residual, echo, unexplained.sum(axis=1) / (residual_power.sum(axis=1) + 1e-12))


def _linear(update: Spectra) -> Spectra:
    """Without the second half of each partition's taps, which would make the convolution circular."""
    taps = np.fft.irfft(update, norm="ortho")
    taps[..., taps.shape[-1] // 2 :] = 0
    return np.fft.rfft(taps, norm="ortho").astype(np.complex64, copy=False)
