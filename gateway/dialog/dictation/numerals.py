"""Digits as people dictate them."""

import re

from gateway.config.language import Language
from gateway.dialog.understand.spelling import normalise

_RESPELL = {
    "en": [
        (r"\b(?:nought|naught|nil)\b", "zero"),
        (r"\btreble\b", "triple"),
        (r"\b(double|triple)[ -]oh?\b", r"\1 zero"),
    ],
    "de": [
        (r"\bzwo", "zwei"),
        (r"\b(?:doppel|zwei ?mal)[ -]?(?:die )?(null|eins|zwei|drei|vier|fünf|sechs|sieben|acht|neun|\d)\b", r"\1 \1"),
        (r"\bdrei ?mal (?:die )?(null|eins|zwei|drei|vier|fünf|sechs|sieben|acht|neun|\d)\b", r"\1 \1 \1"),
    ],
    "zh": [],
}
# What follows one of these replaces what came before it.
_SLIP = {
    "en": r"\b(?:no|sorry|i mean|i meant|or rather|correction)\b",
    "de": r"\b(?:nein|nee|quatsch|entschuldigung|ich meine|ich meinte)\b",
    "zh": "不对|错了",
}


def with_numerals(text: str, language: Language) -> str:
    text = text.lower()
    for pattern, replacement in _RESPELL[language]:
        text = re.sub(pattern, replacement, text)
    words = normalise(text, language)
    return re.sub(r"\b(?=o*\d)[o\d]+\b", lambda digits: digits[0].replace("o", "0"), words)  # "O2O762"


def attempts(text: str, language: Language) -> list[str]:
    """The parts between a caller's slips, the last first: "the 3rd of May, sorry, the 4th of May" has two."""
    return [part for part in reversed(re.split(_SLIP[language], text, flags=re.I)) if any(map(str.isalnum, part))]
