"""One thing that the bot says: its audio, its words, and how much of it the caller has heard."""

from collections import deque
from math import inf

import numpy as np

from gateway.audio.sound import Audio, Samples, Word, amplitude, frame_size, is_unspaced, silence, spread

KEPT_S = 1  # of audio already sent, to resume from
LONGEST_REWIND_S = 0.6
SILENT_PEAK = amplitude(-36)
DIP = 0.03  # of the loudest frame's energy: 15 dB down
FASTEST_BYTES_PER_S = 18  # of UTF-8, which suits Chinese too


class Reply:
    def __init__(self, reply_id: str | None, rate: int, now: float, *, own: bool = False) -> None:
        self.id = reply_id
        self.own = own  # the gateway's prompt, not the backend's audio
        self.created_at = now
        self.worded_at: float | None = None
        self.started_at: float | None = None  # when its first audio went out
        self.last_played_at = -inf
        self.announced = False  # the backend said that it is coming, and will say when it is complete
        self.complete = True
        self.interruptible = True
        self.interrupted = False
        self.marks: deque[tuple[int, str]] = deque()
        self.length = 0
        self.position = 0
        self._rate = rate
        self._furthest = 0
        self._words: list[Word] = []
        self._caption = ""
        self._words_are_timed = True
        self._audio = silence(0)  # with room to grow. What is written never changes, so frames are views of it
        self._first = 0  # the position of its first sample

    @property
    def heard_s(self) -> float:
        return self._furthest / self._rate

    @property
    def position_s(self) -> float:
        return self.position / self._rate

    @property
    def remaining_s(self) -> float:
        return (self.length - self.position) / self._rate

    @property
    def words(self) -> list[Word]:
        if not self._caption:
            return self._words
        least_s = 0 if self.complete else len(self._caption.encode()) / FASTEST_BYTES_PER_S  # text may run ahead
        return list(spread(self._caption, 0, max(self.length / self._rate, least_s)))

    @property
    def text(self) -> str:
        return join_words(self.words)

    @property
    def heard_words(self) -> list[Word]:
        """Those that went out whole."""
        return [word for word in self.words if word.end_s <= self.heard_s + 1e-3]

    @property
    def heard_text(self) -> str:
        return join_words(self.heard_words)

    @property
    def unheard_text(self) -> str:
        return join_words(self.words[len(self.heard_words) :])

    def caption(self, text: str) -> None:
        """The whole wording so far, for audio that comes without words."""
        if not self.interrupted:
            self._caption, self._words_are_timed = text, False

    def append(self, audio: Audio) -> None:
        if audio.words:
            offset = self.length / self._rate
            end = offset + audio.seconds
            self._words += (Word(text, offset + start, min(offset + stop, end)) for text, start, stop in audio.words)
        self._words_are_timed &= not audio.words_estimated
        if (count := len(audio.samples)) > self._first + len(self._audio) - self.length:
            self._reallocate(count + max((self.length - self._oldest) // 4, self._rate // 4))
        self._audio[self.length - self._first :][:count] = audio.samples
        self.length += count

    def peek(self, count: int) -> Samples:
        return self._slice(self.position, self.position + count)

    def read(self, count: int) -> Samples:
        start, end = self.position, min(self.position + count, self.length)
        samples, self.position = self._audio[start - self._first : end - self._first], end
        if end > self._furthest:
            self._furthest = end
            if end - self._first > self.length - end + 1.25 * KEPT_S * self._rate:  # most of it is of no more use
                self._reallocate(0)
        return samples

    def was_over_at(self, at_s: float) -> bool:
        """Whether only silence follows, as at the end of most synthesised speech."""
        start = round(max(at_s, 0) * self._rate)
        if self.interrupted or not self.complete or start < self._oldest or self.length - start > 2 * self._rate:
            return False
        return bool(np.abs(self._slice(start, self.length)).max(initial=0) < SILENT_PEAK)

    def discard(self) -> None:
        self._words, self._caption = self.words, ""
        self._audio = silence(0)
        self.length = self.position = self._first = self._furthest

    def rewind(self) -> None:
        """Go back to the start of the word that was cut or, where that is unknown, to the last dip in energy."""
        timed = self.words if self._words_are_timed else []
        word = next((word for word in timed if word.start_s <= self.position_s < word.end_s), None)
        if word and (start := round(word.start_s * self._rate)) >= self._oldest:
            self.position = start
        elif word or not timed:
            self.position = self._last_dip()

    def _last_dip(self) -> int:
        size = frame_size(self._rate)
        frames = min(self.position - self._oldest, round(LONGEST_REWIND_S * self._rate)) // size
        if frames == 0:
            return self.position
        recent = self._slice(self.position - frames * size, self.position).reshape(frames, size)
        energies = np.square(recent).sum(axis=1)[::-1]
        dips = np.flatnonzero(energies <= DIP * energies.max())
        if not len(dips) and self.position - frames * size < size:
            return self._oldest  # still in its first word
        return self.position - size * (1 + int(dips[0] if len(dips) else energies.argmin()))

    @property
    def _oldest(self) -> int:
        return max(self._furthest - KEPT_S * self._rate, self._first)

    def _slice(self, start: int, end: int) -> Samples:
        return self._audio[start - self._first : min(end, self.length) - self._first]

    def _reallocate(self, room: int) -> None:
        oldest = self._oldest
        self._audio, self._first = np.concatenate((self._slice(oldest, self.length), silence(room))), oldest


def join_words(words: list[Word]) -> str:
    """With spaces, except in Chinese and Japanese."""
    text = ""
    for word in words:
        text += word.text if not text or is_unspaced(text[-1] + word.text[:1]) else f" {word.text}"
    return text
