"""Cuts text where a speaker would pause."""

import re
from collections.abc import AsyncIterable, AsyncIterator

MAX_LENGTH = 200
MIN_BEFORE_COMMA = 10  # a lone "Well," sounds chopped, and saves little time

_CLOSERS = r"""["'”’“»«)\]*]*"""
# Western marks count only before a space, which spares 3.5, 1,000 and 14:30.
_BREAK = re.compile(
    rf"(?P<stop>[.!?…؟।]+{_CLOSERS}(?=\s)|(?:[。！？]+|[!?]+(?=[一-鿿]))[”’」』）]*|\n)"
    rf"|[,;:]{_CLOSERS}(?=\s)|[,;:](?=[一-鿿])|\s[–—](?=\s)|[，；、]|(?<!\d)：|：(?=\D)"
)
_ABBREVIATION = re.compile(
    r"(?<![\w'’])"
    r"(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Ave|vs|approx|Hr|Fr|Nr|Str|Tel|bzw|ca|ggf|inkl|evtl|Mio|Mrd|Tsd|Sra|Srta|Dra|Sig|Dott|[Dd]hr|[Mm]evr|"
    r"[A-Za-z])\.$"
)
MONTHS_DE = "Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember"
_ORDINAL = re.compile(r"(?:^\s*|\b(?i:am|im|vom|zum|zur|beim|der|die|das|den|dem|des) )\d{1,2}\.$")


async def clauses(pieces: AsyncIterable[str]) -> AsyncIterator[str]:
    """Regroups streamed text, so that speech can start as soon as the first clause is complete."""
    rest = ""
    async for piece in pieces:
        complete, rest = _split(rest + piece, at_commas=True)
        for clause in complete:
            yield clause
    if rest.strip():
        yield rest.strip()


def sentences(text: str) -> list[str]:
    complete, rest = _split(text, at_commas=False)
    return [*complete, rest.strip()] if rest.strip() else complete


def _split(text: str, *, at_commas: bool) -> tuple[list[str], str]:
    parts = []
    while end := _first_break(text, at_commas):
        parts.append(text[:end].strip())
        text = text[end:]
    return [part for part in parts if part], text


def _first_break(text: str, at_commas: bool) -> int:
    """0 if more text is needed."""
    comma = 0
    for mark in _BREAK.finditer(text, 0, MAX_LENGTH):
        before, after = text[: mark.end()], text[mark.end() :]
        if mark["stop"]:
            if not _is_inner_dot(before, after):
                return mark.end()
        elif len(before.strip().encode()) >= MIN_BEFORE_COMMA:  # in bytes, a Chinese syllable weighs three letters
            if at_commas:
                return mark.end()
            comma = mark.end()
    if len(text) <= MAX_LENGTH:
        return 0
    return comma or text.rfind(" ", 0, MAX_LENGTH) + 1 or MAX_LENGTH


def _is_inner_dot(before: str, after: str) -> bool:
    if _ABBREVIATION.search(before) or _ORDINAL.search(before):
        return True
    if re.search(r"\b(?:Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.$", before) and re.match(r" (?:$|\d)", after):
        return True
    if re.search(r"\b[IVX]+\.$", before) and re.match(r" [a-zäöü]", after):  # "Ludwig XIV. war"
        return True
    # "3. Mai" is a date, and only the next word tells.
    return bool(re.search(r"\b\d{1,2}\.$", before) and re.match(rf" (?:\w*$|(?:{MONTHS_DE})\b)", after))
