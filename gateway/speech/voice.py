"""What all voices share: a text is read sentence by sentence, trimmed, levelled and timed."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from gateway.audio import Audio, Samples, Word, amplitude, dbfs, silence
from gateway.config.language import primary
from gateway.speech.clause import sentences
from gateway.speech.spelling import Spelling, spell

LEVEL_DBFS = -20
PEAK = 0.95
AUDIBLE_DB = -40  # against the peak
MARGIN_S = 0.01
SENTENCE_PAUSE_S = 0.2
CLAUSE_PAUSE_S = 0.1


class Voice(ABC):
    @abstractmethod
    def read(self, words: list[Spelling], language: str, speed: float) -> Audio:
        """One sentence at any rate and level, with a time for each word."""

    def __call__(
        self, text: str, language: str, speed: float, rate: int, lexicon: Sequence[tuple[str, str]] = ()
    ) -> Audio:
        parts = [silence(0)]
        timed: list[Word] = []
        for sentence in sentences(text):
            if not (words := spell(sentence, language, dict(lexicon))):
                continue
            audio = _trim(self.read(words, language, speed).at_rate(rate))
            if len(audio.samples):
                start_s = sum(map(len, parts)) / rate
                timed += [Word(word.text, start_s + word.start_s, start_s + word.end_s) for word in audio.words]
                # Clauses are played back to back, so each brings its own pause.
                pause_s = CLAUSE_PAUSE_S if sentence[-1] in ",;:，；：、" else SENTENCE_PAUSE_S
                parts += [_level(audio.samples), silence(round(pause_s / speed * rate))]
        return Audio(np.concatenate(parts), rate, tuple(timed))


def joined(words: list[Spelling], language: str) -> str:
    if primary(language) not in ("zh", "yue", "ja"):
        return " ".join(word.spoken for word in words)
    return "".join(f" {word.spoken} " if word.spoken.isascii() else word.spoken for word in words)


def _trim(audio: Audio) -> Audio:
    size = np.abs(audio.samples)
    audible = np.flatnonzero(size > size.max(initial=0) * amplitude(AUDIBLE_DB))
    if not len(audible):
        return Audio(silence(0), audio.rate)
    margin = round(MARGIN_S * audio.rate)
    first = max(int(audible[0]) - margin, 0)
    samples = audio.samples[first : audible[-1] + margin]

    def moved(time_s: float) -> float:
        return min(max(time_s * audio.rate - first, 0), len(samples)) / audio.rate

    return Audio(samples, audio.rate, tuple(Word(text, moved(start), moved(end)) for text, start, end in audio.words))


def _level(samples: Samples) -> Samples:
    return samples * np.float32(min(amplitude(LEVEL_DBFS - dbfs(samples)), PEAK / np.abs(samples).max()))
