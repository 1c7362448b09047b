"""Silero VAD: how likely a frame is speech."""

import numpy as np

from gateway.audio.sound import TELEPHONE_RATE, WIDEBAND_RATE, frame_size
from gateway.dsp.arrays import Floats, Integers, Mask
from gateway.dsp.silero.network import HIDDEN, network_for

# The model doubts soft speech, so that is turned up. Turning up everything would make it believe more noises.
TARGET_DBFS = -26
MOST_GAIN_DB = 12
RELEASE_DB = 0.1  # a frame


def load_model() -> None:
    """So that no call has to wait for it."""
    for rate in (TELEPHONE_RATE, WIDEBAND_RATE):
        network_for(rate)


class Silero:
    """The model expects a step of 32 ms. Stepping by one frame instead gives an answer with every packet."""

    def __init__(self, rows: int, rate: int) -> None:
        self._rate = rate
        self._previous = np.zeros((rows, frame_size(rate)), np.float32)
        self._state = np.zeros((rows, 2 * HIDDEN), np.float32)
        self._peak_dbfs = np.zeros(rows, np.float32)
        self._ran = np.zeros(rows, np.bool_)  # on the previous frame; else it starts afresh

    def clear(self, row: int) -> None:
        self._previous[row], self._ran[row] = 0, False

    def probabilities(self, rows: Integers, frames: Floats, levels_dbfs: Floats, wanted: Mask) -> Floats:
        """0 for the rows that are not `wanted`, which cost next to nothing."""
        probabilities = np.zeros(len(rows), np.float32)
        if len(running := rows[wanted]):
            network, fresh = network_for(self._rate), running[~self._ran[running]]
            self._state[fresh], self._peak_dbfs[fresh] = 0, -100
            peaks = self._peak_dbfs[running] = np.maximum(levels_dbfs[wanted], self._peak_dbfs[running] - RELEASE_DB)
            gains = 10 ** (np.minimum(np.maximum(TARGET_DBFS - peaks, 0), MOST_GAIN_DB)[:, None] / 20)
            windows = np.concatenate((self._previous[running], frames[wanted]), axis=1)[:, -network.window :]
            probabilities[wanted], self._state[running] = network(gains * windows, self._state[running])
        self._previous[rows], self._ran[rows] = frames, wanted
        return probabilities
