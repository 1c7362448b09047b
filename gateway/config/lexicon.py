"""A bot's own pronunciations."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator

from gateway.config.values import MayBeBlank

MOST_ENTRIES = 1000


def _regular(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _words(text: str) -> str:
    if not text.strip() or len(text) > 200:
        raise ValueError("must be words of up to 200 characters, as in `Nguyen: Win`")
    return _regular(text)


def _not_too_many(entries: dict[str, str]) -> dict[str, str]:
    if len(entries) > MOST_ENTRIES:
        raise ValueError(f"has more than {MOST_ENTRIES} entries")
    return entries


Words = Annotated[str, AfterValidator(_words)]
Lexicon = Annotated[dict[Words, Words], MayBeBlank, AfterValidator(_not_too_many)]


def entries_in(text: str, lexicon: dict[str, str]) -> tuple[tuple[str, str], ...]:
    """Those that may apply, so that a job for a worker stays small."""
    lower = _regular(text).lower()
    return tuple((written, spoken) for written, spoken in lexicon.items() if written.lower() in lower)
