"""Follows a transcript through a vocabulary while it is being decoded. It goes by letters, so any tokens will do."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Match(NamedTuple):
    tail: str = " "  # the end of the transcript, as far back as it is the beginning of a term
    earned: int = 0  # letters of the terms that are complete
    pending: int = 0  # letters of the one that has begun; they are lost if it goes on differently


class Terms:
    def __init__(self, terms: Iterable[str]) -> None:
        self._whole = {_folded(f" {term} ") for term in terms}
        self._pending = {"": 0, " ": 0}
        for term in self._whole:
            letters = 0
            for end, character in enumerate(term, 1):
                letters = 0 if term[:end] in self._whole else letters + (character != " ")
                self._pending[term[:end]] = letters

    def advance(self, match: Match, text: str) -> Match:
        tail, earned, _ = match
        for character in _folded(text):
            if character == " " and tail.endswith(" "):
                continue
            tail += character
            while tail not in self._pending:
                _, space, rest = tail[1:].partition(" ")
                tail = space + rest
            if tail in self._whole:
                earned += self._pending[tail[:-1]]
        return Match(tail, earned, self._pending[tail])


def _folded(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text.lower())
