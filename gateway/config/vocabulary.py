"""The words that a recogniser is told to expect."""

import unicodedata
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, Field

from gateway.config.section import Section
from gateway.config.values import MayBeOne

MOST_TERMS = 500
LONGEST_TERM = 60


def _term(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if "," in text or "，" in text:
        raise ValueError("has a comma; write each term by itself, as in [Okafor, Invisalign]")
    if len(text) > LONGEST_TERM:
        raise ValueError(f"must be a name or a short phrase, of {LONGEST_TERM} characters at most")
    if not any(map(str.isalpha, text)) or "<" in text or ">" in text:
        raise ValueError("must have a letter, and neither < nor >")
    return text


def usable_terms(phrases: Iterable[str]) -> Iterable[str]:
    for phrase in phrases:
        try:
            yield _term(phrase)
        except ValueError:
            continue


class TakesHints(Section):
    vocabulary: Annotated[tuple[Annotated[str, AfterValidator(_term)], ...], MayBeOne] = Field(
        (), max_length=MOST_TERMS, description="Names and products that callers say, the most important first."
    )
    flow_options: bool = Field(True, description="Adds the options of a flow's choices to the vocabulary.")
