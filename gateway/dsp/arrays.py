"""The types and the few operations that all of this package uses. The first axis is always the call."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Spectra = NDArray[np.complex64]


def dbfs_of(frames: Floats) -> Floats:
    """Digital silence reads -100."""
    levels: Floats = 10 * np.log10(np.vecdot(frames, frames) / frames.shape[-1] + 1e-10)
    return levels


def spectrum_of(signals: Floats, size: int) -> Spectra:
    spectra = np.fft.rfft(signals, size, norm="forward")  # without a norm, numpy works in double precision
    spectra *= size
    return spectra.astype(np.complex64, copy=False)


def power_of(spectra: Spectra) -> Floats:
    parts = np.square(spectra.view(np.float32))
    power: Floats = parts[..., ::2] + parts[..., 1::2]
    return power
