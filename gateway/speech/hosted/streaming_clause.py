"""One clause's audio, which is played while it still arrives, and the best guess at when its words sound."""

import numpy as np

from gateway.audio.sound import Audio, Samples, Word, amplitude, silence, spread

AUDIBLE = amplitude(-40)


class StreamingClause:
    def __init__(self, text: str, rate: int, expected_s: float) -> None:
        """`expected_s` places the words until the audio is complete."""
        self.text, self.rate, self.expected_s = text, rate, expected_s
        self.whole: Audio | None = None
        self._words_sent = 0  # words that have been handed out
        self.start_over()

    def start_over(self) -> None:
        """After a broken answer. A synthesiser never says a thing the same way twice, so it cannot be continued."""
        self._chunks = [silence(0)]
        self._length = self._position = 0

    @property
    def seconds(self) -> float:
        return self._length / self.rate

    @property
    def waiting_s(self) -> float:
        return (self._length - self._position) / self.rate

    def add(self, samples: Samples) -> None:
        self._chunks.append(samples)
        self._length += len(samples)

    def finish(self) -> Audio:
        self.whole = Audio(self._joined(), self.rate).worded(self.text)
        return self.whole

    def cut(self, most_s: float) -> Audio:
        """The next piece, with the words that end in it. They may begin in an earlier piece."""
        # The last sample waits for the end, so that there is a piece to carry the last words.
        end = max(min(self._position + round(most_s * self.rate), self._length - 1), self._position)
        words = [word for word in self._guess()[self._words_sent : -1] if word.end_s <= end / self.rate]
        return self._piece(end, words if end > self._position else [])

    def rest(self) -> Audio:
        assert self.whole
        return self._piece(self._length, list(self.whole.words[self._words_sent :]))

    def _piece(self, end: int, words: list[Word]) -> Audio:
        start, self._position = self._position, end
        self._words_sent += len(words)
        moved = (Word(text, begins - start / self.rate, ends - start / self.rate) for text, begins, ends in words)
        return Audio(self._joined()[start:end], self.rate, tuple(moved), words_estimated=True)

    def _guess(self) -> tuple[Word, ...]:
        audible = np.flatnonzero(np.abs(self._joined()) > AUDIBLE)
        onset_s = (int(audible[0]) if len(audible) else self._length) / self.rate
        return spread(self.text, onset_s, onset_s + self.expected_s)

    def _joined(self) -> Samples:
        if len(self._chunks) > 1:
            self._chunks = [np.concatenate(self._chunks)]
        return self._chunks[0]
