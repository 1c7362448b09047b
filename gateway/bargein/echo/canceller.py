"""A partitioned frequency-domain Kalman filter that predicts the echo from what was played.

It needs no double-talk detector: the louder the caller, the less it trusts a frame. And it knows how unsure it is,
which says how much echo to expect in what it leaves behind.
"""

from typing import NamedTuple

import numpy as np

from gateway.audio.sound import Samples, silence
from gateway.bargein.batches import Batches
from gateway.bargein.echo.fourier import spectrum_of

PARTITIONS = 12  # frames of room that it can model
ROOM_DECAY = np.array([1, 0.1, *(0.03 * 0.7**n for n in range(PARTITIONS - 2))], np.float32)[:, None]
DRIFT = 0.002  # how much of the echo path may change in a frame
EAGER_FRAMES = 250  # from which it learns after each new doubt
LEARNS_EVERY = 3  # frames after those, when there is little left to learn

# What no linear filter removes (an overdriven speaker, a lossy codec), against the echo's energy.
DISTORTION_IN_BAND = 0.15
DISTORTION_SPREAD = 0.15


class Cancelled(NamedTuple):
    rest: Samples
    echo: Samples
    caller_share: float  # of the rest's energy: what residual echo cannot account for


class Canceller:
    def __init__(self, frame: int, gain: float) -> None:
        self._frame = frame
        self._played = np.zeros((PARTITIONS, frame + 1), np.complex64)
        self._path = np.zeros_like(self._played)
        self._doubt = np.zeros(self._played.shape, np.float32)
        self._noise = self._recent_echo = silence(frame + 1)
        self.doubt(gain)

    def doubt(self, gain: float) -> None:
        """Expect unmodelled echo of this energy, against what is played."""
        self._doubt = np.maximum(self._doubt, gain * ROOM_DECAY, dtype=np.float32)
        self._frames = 0

    def feed(self, heard: Samples | None, played: Samples) -> None:
        """`played` is the two frames that end where this frame's echo was played. A lost frame teaches nothing."""
        self._heard, self._latest = heard, played
        self._frames += 1
        self._learns = heard is not None and (self._frames <= EAGER_FRAMES or self._frames % LEARNS_EVERY == 0)
        _BATCHES.add(self._frame, self)

    def result(self) -> Cancelled:
        return _BATCHES.result(self._frame, self)

    @staticmethod
    def _process(frame: int, batch: list["Canceller"]) -> list[Cancelled]:
        """The axes are call, partition and frequency."""
        played = np.empty((len(batch), PARTITIONS, frame + 1), np.complex64)
        played[:, 0] = spectrum_of(np.array([each._latest for each in batch]), 2 * frame)
        np.stack([each._played[:-1] for each in batch], out=played[:, 1:])
        path, doubt = np.array([each._path for each in batch]), np.array([each._doubt for each in batch])

        padded = np.zeros((2, len(batch), 2 * frame), np.float32)
        rest, echo = padded[:, :, frame:]
        echo[:] = np.fft.irfft((path * played).sum(axis=1))[:, frame:]
        heard = [predicted if each._heard is None else each._heard for each, predicted in zip(batch, echo, strict=True)]
        rest[:] = heard - echo
        spectra = spectrum_of(padded, 2 * frame)
        rest_power, echo_power = _power(spectra)
        doubtful = doubt * _power(played)
        doubt_power = doubtful.sum(axis=1)

        noise = 0.5 * (np.array([each._noise for each in batch]) + rest_power)
        recent_echo = np.maximum(echo_power, 0.5 * np.array([each._recent_echo for each in batch]))
        if rows := [row for row, each in enumerate(batch) if each._learns]:
            caution = 1 / (doubt_power[rows] + 2 * noise[rows] + 1e-10)[:, None]
            learnt = _learn(path[rows], doubt[rows], played[rows], doubtful[rows], spectra[0, rows, None], caution)
            for row, *state in zip(rows, *learnt, strict=True):
                batch[row]._path, batch[row]._doubt = state

        distortion = DISTORTION_IN_BAND * recent_echo + DISTORTION_SPREAD * recent_echo.mean(axis=1, keepdims=True)
        unexplained = np.maximum(rest_power - doubt_power - distortion, 0)
        shares = unexplained.sum(axis=1) / (rest_power.sum(axis=1) + 1e-12)
        for each, its_played, its_noise, its_echo in zip(batch, played, noise, recent_echo, strict=True):
            each._played, each._recent_echo = its_played, its_echo
            if each._heard is not None:
                each._noise = its_noise
        return list(map(Cancelled, map(np.copy, rest), echo, shares.tolist()))


_BATCHES = Batches(Canceller._process, most=16)


def _learn(
    path: np.ndarray, doubt: Samples, played: np.ndarray, doubtful: Samples, error: np.ndarray, caution: Samples
) -> tuple[np.ndarray, Samples]:
    """The Kalman update. It uses up the arrays that it is given."""
    update = np.conjugate(played, out=played)
    update *= caution * error
    update *= doubt
    taps = np.fft.irfft(update, norm="ortho")
    taps[..., taps.shape[-1] // 2 :] = 0  # keeps the convolution linear
    path += np.fft.rfft(taps, norm="ortho")
    doubt *= (1 - DRIFT) - doubtful * (0.5 * (1 - DRIFT) * caution)
    doubt += DRIFT * _power(path)
    return path, doubt


def _power(spectrum: np.ndarray) -> Samples:
    parts = np.square(spectrum.view(np.float32))
    power: Samples = parts[..., ::2] + parts[..., 1::2]
    return power
