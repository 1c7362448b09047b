"""Separates the words in a recogniser's output from its stage directions, its loops and what it makes of noises."""

import re
from difflib import SequenceMatcher
from statistics import fmean

from gateway.speech.interface import Transcript

ALIKE = 0.45  # the share of letters that two spellings of the same sounds have in common
_INTERJECTION = re.compile(r"[aäeou]+h+m*|h*m+h?m*|um|huh|yeah|whoa|wow")
_TAG = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|（[^）]*）?|【[^】]*】?|\*[^*]*\*?|♪[^♪]*♪?|>>|\ufffd")


def without_tags(text: str) -> str:
    """Empty unless a word remains."""
    text = " ".join(_TAG.sub(" ", text).split()).lstrip("–.,… ").removeprefix("- ")
    return text if any(map(str.isalnum, text)) else ""


def describes_speech(tag: str) -> bool:
    """As in "(speaking in foreign language)"."""
    return bool(re.search(r"speak|foreign|language|non-english|spricht|sprache|英[语語文]", tag, re.IGNORECASE))


def only_interjects(text: str) -> bool:
    return all(map(_INTERJECTION.fullmatch, re.findall(r"\w+", text.lower())))


def respells(plain: str, hinted: str, vocabulary: tuple[str, ...]) -> bool:
    """Whether `hinted` brings in a term, and still has much the same letters."""
    before, after, *terms = ("".join(filter(str.isalnum, text.lower())) for text in (plain, hinted, *vocabulary))
    gains = any(term in after and term not in before for term in terms)
    return gains and SequenceMatcher(None, before, after, autojunk=False).ratio() >= ALIKE


def joined(parts: list[Transcript]) -> Transcript:
    """Of audio that was too long for one window."""
    heard = [part for part in parts if part.text]
    return Transcript(
        " ".join(part.text for part in heard),
        fmean(part.confidence for part in heard) if heard else 0,
        min(part.no_speech for part in parts),
    )


def without_loop(tokens: list[int], min_period: int = 1) -> list[int]:
    """Cuts a repetition that runs to the end back to its first round."""
    keep = len(tokens)
    for period in range(min_period, len(tokens) // 2 + 1):
        start = len(tokens) - period
        while start and tokens[start - 1] == tokens[start - 1 + period]:
            start -= 1
        if len(tokens) - start >= max(2 * period, 4):
            keep = min(keep, start + period)
    return tokens[:keep]
