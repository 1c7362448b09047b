"""Brings the many ways in which a recogniser writes the same words to one."""

import re
import unicodedata
from functools import cache

from opencc import OpenCC
from text_to_num import alpha2digit  # type: ignore[import-untyped]

from gateway.config.language import Language

_DIGIT = r"(?:\d+|zero|oh|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_NO_HOUR = r"(?! ?(?:o ?clock|[ap]m|fifteen|twenty|thirty|forty|fifty))"
# Mostly number words that are no numbers.
_RESPELL = {
    "en": [
        (r"(?<![a-z])([ap])\. ?m\b\.?", r"\1m"),
        (r"\bo\.k\b\.?", "ok"),
        (r"\b(?:a|one) (?:second|sec|minute|moment)\b(?! [a-z]*(?:ment|ing)\b)", "a moment"),
        (r"\b(this|that|another|other|which|first|second|last|no|new|old|next|earliest) one\b", r"\1 thing"),
        (r"\bthe one after(?: that)?\b", "something else"),
        (rf"\b(the(?: \w+day| same| only)?|earlier|later|wrong) one\b{_NO_HOUR}", r"\1 thing"),
        (rf"\b((?:the|an?) (?:morning|afternoon)) one\b{_NO_HOUR}", r"\1 thing"),
        (r"\b(original|existing|previous|different) one\b", r"\1 thing"),
        (r"\b(prefer (?:the )?\w+) (?:to|over)(?= (?:the )?(?:\w+day|morning|afternoon))", r"\1, not"),
        (r"\bre (?=schedul|arrang|book)", "re"),
        (r"\b(?:a )?fortnight\b", "two weeks"),
        (r"\ba couple of\b", "two"),
        (rf"\b({_DIGIT}|thirty)n?-?ish\b", r"\1"),
        (r"\bmourning\b", "morning"),
        (r"\ba (hundred|thousand)\b", r"one \1"),
        (rf"\bdouble ({_DIGIT})\b", r"\1 \1"),
        (rf"\btriple ({_DIGIT})\b", r"\1 \1 \1"),
        (rf"\b(?:oh|o)(?= {_DIGIT}\b)", "zero"),
        (rf"\b({_DIGIT},?) oh\b", r"\1 zero"),
    ],
    "de": [
        (r"(tag|mittwoch|sonnabend)s?(vormittag|nachmittag|morgen|mittag|abend|früh)", r"\1 \2"),
        (r"\bein\b(?! uhr| ?und| ?hundert| ?tausend)", "einen"),
        (r"\bzwo\b", "zwei"),
        (r"\bdrei viertel\b", "dreiviertel"),
        (r"\bo\.k\b\.?", "ok"),
    ],
    "zh": [(r"(?<=[一-鿿]) | (?=[一-鿿])", ""), ("[。、]", ",")],
}


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


def normalise(text: str, language: Language) -> str:
    """Lower case, no apostrophes, simplified characters; in English and German, numbers as numerals."""
    text = re.sub("['’`´]", "", text.encode(errors="ignore").decode())
    text = unicodedata.normalize("NFKC", text).casefold()
    text = " ".join(re.sub(r"(?<=[^\W\d])-(?=[^\W\d])|[\x00-\x1f]", " ", text).split())
    for pattern, replacement in _RESPELL[language]:
        text = re.sub(pattern, replacement, text)
    # Chinese numerals stay, since they are also the names of the weekdays.
    return str(_simplifier().convert(text) if language == "zh" else alpha2digit(text, language, 0))
