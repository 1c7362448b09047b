"""Samples, their rate and their level."""

import math
import re
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import soxr
from numpy.typing import NDArray

Samples = NDArray[np.float32]

FRAME_S = 0.02
TELEPHONE_RATE = 8000
WIDEBAND_RATE = 16000
WORD = re.compile(r"[\u4e00-\u9fff][^\w\s]*|[^\s\u4e00-\u9fff]+")  # in Chinese, a character


class Word(NamedTuple):
    """A word as it is written, with its punctuation, and when it sounds."""

    text: str
    start_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class Audio:
    samples: Samples
    rate: int
    words: tuple[Word, ...] = ()
    words_estimated: bool = False

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def worded(self, text: str) -> Self:
        """For a recording whose wording is known, but not its timing: spreads the words over its audible part."""
        audible = np.flatnonzero(np.abs(self.samples) > 0.05 * np.abs(self.samples).max(initial=0))
        if not len(audible) or not (words := spread(text, audible[0] / self.rate, audible[-1] / self.rate)):
            return self
        return replace(self, words=words, words_estimated=True)

    def at_rate(self, rate: int) -> Self:
        if rate == self.rate:
            return self
        return replace(self, samples=soxr.resample(self.samples, self.rate, rate), rate=rate)


@dataclass(slots=True, eq=False)
class Frame:
    """20 ms of the caller. `position` counts the sender's samples, so jitter and loss do not shift it."""

    position: int
    samples: Samples
    received: bool = True  # else it stands in for audio that was lost or not sent
    slip: int = 0  # samples by which the count has just been moved, to keep it on the call's clock


def spread(text: str, start_s: float, end_s: float) -> tuple[Word, ...]:
    """Each word gets a share of the time by its length."""
    pieces = WORD.findall(text)
    shares = np.cumsum([0, *map(len, pieces)]) / max(sum(map(len, pieces)), 1)
    times = (start_s + shares * (end_s - start_s)).tolist()
    return tuple(map(Word, pieces, times, times[1:]))


def is_unspaced(characters: str) -> bool:
    """Whether they are all Chinese or Japanese. Korean comes after those in Unicode, and has spaces."""
    return all(char >= "\u2e80" and not "\uac00" <= char <= "\ud7af" for char in characters)


def frame_size(rate: int) -> int:
    return round(FRAME_S * rate)


def silence(count: int) -> Samples:
    return np.zeros(count, np.float32)


@cache
def silent_frame(size: int) -> Samples:
    """Always the same read-only array, so that `is` tells that there is nothing to measure or encode."""
    samples = silence(size)
    samples.flags.writeable = False
    return samples


def dbfs(samples: Samples) -> float:
    """The RMS level; digital silence reads -100."""
    return 10 * math.log10(float(samples.dot(samples)) / (len(samples) or 1) + 1e-10)


def amplitude(db: float) -> float:
    return math.pow(10, db / 20)


def to_pcm16(samples: Samples) -> NDArray[np.int16]:
    return (samples * 32768).clip(-32768, 32767).astype(np.int16)
