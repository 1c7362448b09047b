"""G.711 by table: one lookup a sample, each way."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gateway.audio.sound import TELEPHONE_RATE, Samples, frame_size, silent_frame

_BYTE, _HALF, _FLOAT = np.dtype("u1"), np.dtype("<u2"), np.dtype("<f4")
_SILENT_FRAME = silent_frame(frame_size(TELEPHONE_RATE))


@dataclass(frozen=True, eq=False)
class Codec:
    levels: Samples  # by code
    codes: NDArray[np.uint8]  # by the upper half of a float32: its 8 digits are twice what G.711 keeps
    silent_payload: bytes

    @classmethod
    def from_levels(cls, pcm: NDArray[np.int64]) -> Self:
        by_level = np.argsort(pcm, kind="stable")
        borders = (pcm[by_level][:-1] + pcm[by_level][1:]) / 2
        with np.errstate(invalid="ignore"):
            every_sample = (np.arange(1 << 16, dtype=np.uint32) << 16 | 1 << 15).view(np.float32).astype(np.float64)
        nearest = by_level[np.searchsorted(borders, np.round(np.nan_to_num(every_sample * 32768)), side="right")]
        return cls((pcm / 32768).astype(np.float32), nearest.astype(np.uint8), bytes([nearest[0]]) * len(_SILENT_FRAME))

    def decode(self, payload: bytes) -> Samples:
        return self.levels.take(np.frombuffer(payload, _BYTE), mode="clip")  # which checks no bounds

    def encode(self, samples: Samples) -> bytes:
        if samples is _SILENT_FRAME:
            return self.silent_payload
        return self._encode_floats(samples.astype(_FLOAT, copy=False).tobytes())

    def encode_frames(self, frames: list[Samples]) -> list[bytes]:
        """Several in little more time than one takes."""
        codes = self._encode_floats(b"".join([samples.astype(_FLOAT, copy=False).tobytes() for samples in frames]))
        end = 0
        return [codes[end : (end := end + len(samples))] for samples in frames]

    def _encode_floats(self, floats: bytes) -> bytes:
        return self.codes.take(np.frombuffer(floats, _HALF)[1::2], mode="clip").tobytes()


def _mu_law() -> NDArray[np.int64]:
    bits = np.arange(256) ^ 0xFF
    segment, step = bits >> 4 & 7, bits & 15
    magnitude = 4 * (((2 * step + 33) << segment) - 33)
    return np.asarray(np.where(bits & 0x80, -magnitude, magnitude))


def _a_law() -> NDArray[np.int64]:
    bits = np.arange(256) ^ 0x55
    segment, step = bits >> 4 & 7, bits & 15
    magnitude = np.where(segment, 4 * ((2 * step + 33) << segment), 8 * (2 * step + 1))
    return np.asarray(np.where(bits & 0x80, magnitude, -magnitude))


PCMU = Codec.from_levels(_mu_law())
PCMA = Codec.from_levels(_a_law())
CODECS = {"PCMU": PCMU, "PCMA": PCMA}
