"""G.711 by table: one lookup a sample, each way."""

from dataclasses import dataclass
from io import BytesIO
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
        return self.levels.take(np.frombuffer(payload, _BYTE))

    def encode(self, samples: Samples) -> bytes:
        if samples is _SILENT_FRAME:
            return self.silent_payload
        halves = np.frombuffer(samples.astype(_FLOAT, copy=False).tobytes(), _HALF)
        return self.codes.take(halves[1::2]).tobytes()

    def encode_frames(self, frames: list[Samples]) -> list[bytes]:
        """Several in little more time than one takes."""
        if len(frames) == 1:
            return [self.encode(frames[0])]
        sounding = [samples for samples in frames if samples is not _SILENT_FRAME]
        read = BytesIO(self.encode(np.concatenate(sounding)) if sounding else b"").read
        return [self.silent_payload if samples is _SILENT_FRAME else read(len(samples)) for samples in frames]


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
