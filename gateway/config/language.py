"""A bot's language, as a BCP 47 tag."""

from collections.abc import Collection
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Annotated, Literal, cast, get_args

from pydantic import AfterValidator

if TYPE_CHECKING:
    from babel import Locale

# The languages in which the gateway reads a caller's words, and writes out numbers, by rules of its own.
Language = Literal["en", "de", "zh"]

_NO_LANGUAGE = ("und", "mul", "mis", "zxx", "x", "i")
_OTHER_CODE = {"nb": "no", "nn": "no", "fil": "tl", "jv": "jw"}  # by which some engines know a language


def _standard(tag: str) -> str:
    """`fr_ca` becomes fr-CA, and `deu` becomes de."""
    if tag in get_args(Language):
        return tag
    import langcodes  # a slow import

    tag = tag.strip()
    if len(tag) > 35 or not langcodes.tag_is_valid(tag) or primary(tag).lower() in _NO_LANGUAGE:
        raise ValueError("must be a BCP 47 language tag, such as en, fr or pt-BR")
    return langcodes.standardize_tag(tag, macro=True)


LanguageTag = Annotated[str, AfterValidator(_standard)]


def primary(tag: str) -> str:
    """Without its script and region."""
    return tag.partition("-")[0]


def with_rules(tag: str) -> Language | None:
    return cast(Language, primary(tag)) if primary(tag) in get_args(Language) else None


def code_among(tag: str, known: Collection[str]) -> str | None:
    """The closest of an engine's own codes, if it has the language."""
    language, *more = tag.split("-")
    codes = (tag, *(f"{language}-{subtag}" for subtag in reversed(more)), language, _OTHER_CODE.get(language))
    return next((code for code in codes if code in known), None)


@cache
def locale_of(tag: str) -> "Locale":
    """For the forms of days, times and numbers."""
    from babel import Locale, UnknownLocaleError  # a slow import

    for known in (tag, primary(tag)):
        with suppress(ValueError, UnknownLocaleError):
            return Locale.parse(known, sep="-")
    return Locale("en")


@cache
def name_of(tag: str) -> str:
    """In English, for a message or for a model's instructions."""
    if tag in get_args(Language):
        return {"en": "English", "de": "German", "zh": "Mandarin Chinese"}[tag]
    from babel import Locale  # a slow import

    english, (language, *more) = Locale("en"), tag.split("-")
    details = [name for subtag in more if (name := english.territories.get(subtag) or english.scripts.get(subtag))]
    name = str(english.languages.get(language, language))
    return f"{name} ({', '.join(details)})" if details else name
