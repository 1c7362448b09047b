"""Turns the times that a voice reports, for its own words or for characters, into those of the written words."""

import unicodedata
from collections import deque
from collections.abc import Iterable, Mapping

from gateway.audio.sound import WORD, Word
from gateway.speech.expressions import with_lexicon


class Alignment:
    """It goes by letters and digits alone, since voices differ in where they split and what punctuation they keep.

    It stops where the voice reports something other than the text, such as "seven" for "7".
    """

    def __init__(self, text: str, lexicon: Mapping[str, str]) -> None:
        written = WORD.findall(text)
        spoken = with_lexicon("\n".join(written), lexicon).split("\n")  # which keeps a line for each word
        self._untimed = deque(zip(written, map(_letters, spoken), strict=False))
        self._reported: list[Word] = []  # letters that do not make a whole word yet
        self._end_s = 0.0

    def feed(self, pieces: Iterable[Word]) -> list[Word]:
        """The written words that these pieces complete."""
        if self._untimed:
            self._reported += (Word(letter, start, end) for text, start, end in pieces for letter in _letters(text))
        words = []
        while self._untimed and len(self._untimed[0][1]) <= len(self._reported):
            written, letters = self._untimed.popleft()
            own, self._reported = self._reported[: len(letters)], self._reported[len(letters) :]
            if "".join(letter.text for letter in own) != letters:
                self._untimed.clear()
                break
            start_s = max(own[0].start_s, 0) if own else self._end_s
            self._end_s = max(self._end_s, start_s, *(letter.end_s for letter in own))
            words.append(Word(written, start_s, self._end_s))
        return words


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
