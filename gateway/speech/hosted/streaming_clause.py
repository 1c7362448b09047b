"""One clause's audio, which is played while it still arrives, and when its words sound."""

import numpy as np

from gateway.audio.sound import WORD, Audio, Samples, Word, amplitude, silence, spread

AUDIBLE = amplitude(-40)


class StreamingClause:
    def __init__(self, text: str, rate: int, expected_s: float | None) -> None:
        """`expected_s` places the words until the audio is complete. It is None for a voice that reports them."""
        self.text, self.rate, self.expected_s = text, rate, expected_s
        self.whole: Audio | None = None
        self._words_sent = 0  # words that have been handed out
        self.start_over()

    def start_over(self) -> None:
        """After a broken answer. A synthesiser never says a thing the same way twice, so it cannot be continued."""
        self._chunks = [silence(0)]
        self.timed: list[Word] = []  # the first words of the text, as far as the voice has reported their times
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
        """Words that the voice has not reported are spread over the audio that is left."""
        if not self.timed:
            return self.finish_as(Audio(self._joined(), self.rate).worded(self.text))
        rest = " ".join(WORD.findall(self.text)[len(self.timed) :])
        words = (*self.timed, *spread(rest, min(self.timed[-1].end_s, self.seconds), self.seconds))
        return self.finish_as(Audio(self._joined(), self.rate, words, words_estimated=bool(rest)))

    def finish_as(self, whole: Audio) -> Audio:
        self.whole, self._chunks, self._length = whole, [whole.samples], len(whole.samples)
        return whole

    def cut(self, most_s: float) -> Audio:
        """The next piece, with the words that end in it. They may begin in an earlier piece."""
        # The last sample waits for the end, so that there is a piece to carry the last words.
        end = max(min(self._position + round(most_s * self.rate), self._length - 1), self._position)
        known = self.timed if self.expected_s is None else self._guess(self.expected_s)[:-1]
        words = [word for word in known[self._words_sent :] if word.end_s <= end / self.rate]
        return self._piece(end, words if end > self._position else [], estimated=self.expected_s is not None)

    def rest(self) -> Audio:
        assert self.whole
        return self._piece(self._length, list(self.whole.words[self._words_sent :]), self.whole.words_estimated)

    def _piece(self, end: int, words: list[Word], estimated: bool) -> Audio:
        start, self._position = self._position, end
        self._words_sent += len(words)
        moved = (Word(text, begins - start / self.rate, ends - start / self.rate) for text, begins, ends in words)
        return Audio(self._joined()[start:end], self.rate, tuple(moved), estimated)

    def _guess(self, expected_s: float) -> tuple[Word, ...]:
        audible = np.flatnonzero(np.abs(self._joined()) > AUDIBLE)
        onset_s = (int(audible[0]) if len(audible) else self._length) / self.rate
        return spread(self.text, onset_s, onset_s + expected_s)

    def _joined(self) -> Samples:
        if len(self._chunks) > 1:
            self._chunks = [np.concatenate(self._chunks)]
        return self._chunks[0]
