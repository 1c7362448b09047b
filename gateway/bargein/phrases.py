"""Which words only say "I am listening", and which say yes or no."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from gateway.config.phrases import Phrasebook
from gateway.config.schema import BargeIn

Tokenized = frozenset[tuple[str, ...]]

# Callers of every language say these. The other lists are in config/languages.
_ANYWHERE = "mm, hm, mhm, mm-hm, m-hm, hm-hm, uh-huh, ah-ha, aha, ah, oh, uh, um, ok, okay, o.k."
# \w lacks the combining marks, which are the vowels of Hindi or Thai.
_TOKEN = re.compile(r"[\u2e80-\u9fff](?<=\w)|(?:[^\W\u2e80-\u9fff]|[\u0300-\u036f\u0900-\u0963\u0966-\u0e4e])+")


def tokens(text: str) -> list[str]:
    """Words, or Chinese characters, with "Mmmm" and "hmm" cut down to one m."""
    plain = re.sub(r"['’]", "", unicodedata.normalize("NFKC", text).casefold())
    return [re.sub(r"([mh])\1+", r"\1", token) for token in _TOKEN.findall(plain)]


class Phrases:
    def __init__(self, book: Phrasebook, settings: BargeIn) -> None:
        self._own = _tokenized(settings.acknowledgements)
        self._acknowledgements = _tokenized((*_ANYWHERE.split(", "), *book.acknowledgements)) | self._own
        self._interruptions = _tokenized((*book.interruptions, *settings.interruptions))

    def only_acknowledges(self, text: str) -> bool:
        return _consists_of(text, self._own if self.demands_stop(text) else self._acknowledgements)

    def may_acknowledge(self, beginning: str) -> bool:
        """Whether these are no words yet, an acknowledgement, or the start of one."""
        endings = {" ".join(phrase[cut:]) for phrase in self._acknowledgements for cut in range(len(phrase) + 1)}
        return not tokens(beginning) or any(self.only_acknowledges(f"{beginning} {ending}") for ending in endings)

    def demands_stop(self, text: str) -> bool:
        return _has_any(text, self._interruptions)


def agreement(text: str, book: Phrasebook) -> bool | None:
    """True or False if the words are nothing but a yes or a no."""
    for answer, phrases in ((True, book.yes_words), (False, book.no_words)):
        if _consists_of(text, _tokenized(phrases)):
            return answer
    return None


def may_agree(text: str, book: Phrasebook) -> bool:
    """Whether there is a yes among the words, and nothing that objects."""
    return _has_any(text, _tokenized(book.yes_words)) and not _has_any(
        text, _tokenized(book.no_words + book.interruptions)
    )


def only_agrees(text: str, book: Phrasebook, repeated: Iterable[str]) -> bool:
    """Whether there is a yes, and beside it only acknowledgements and words that are `repeated` from the question."""
    harmless = _tokenized((*book.yes_words, *book.acknowledgements)) | {(word,) for word in repeated}
    return may_agree(text, book) and _consists_of(text, harmless)


def _consists_of(text: str, phrases: Tokenized) -> bool:
    words, reached = tuple(tokens(text)), {0}
    for start in range(len(words)):
        if start in reached:
            reached |= {start + len(phrase) for phrase in phrases if words[start : start + len(phrase)] == phrase}
    return bool(words) and len(words) in reached


def _has_any(text: str, phrases: Tokenized) -> bool:
    spaced = f" {' '.join(tokens(text))} "
    return any(f" {' '.join(phrase)} " in spaced for phrase in phrases)


@lru_cache(256)  # each call needs them
def _tokenized(phrases: tuple[str, ...]) -> Tokenized:
    return frozenset(tuple(tokens(phrase)) for phrase in phrases)
