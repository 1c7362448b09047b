"""The gateway's own words in each language: the files in `languages/`, and what a bot lays over them."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, ValidationInfo, field_validator

from gateway.config.document import parse
from gateway.config.flow import PLACEHOLDER
from gateway.config.language import primary
from gateway.config.problems import Problem, Unreadable
from gateway.config.section import Section
from gateway.config.values import MayBeBlank, MayBeOne

FOLDER = Path(__file__).with_name("languages")
VERSION = 1
MOST_PHRASES = 300  # of a list, which is searched on the media clock
LISTS, TABLES = ("acknowledgements", "interruptions", "yes_words", "no_words"), ("say", "flow", "words")

_List = Annotated[tuple[Annotated[str, Field(max_length=100)], ...], MayBeOne, Field(max_length=MOST_PHRASES)]
_Table = Annotated[dict[str, Annotated[str, Field(max_length=1000)]], MayBeBlank]


class Sentences(NamedTuple):
    apology: str
    hand_over: str
    takeover: str
    not_understood: str
    you_said: str
    you_pressed: str
    star: str
    still_there: str
    one_moment: str
    goodbye: str
    give_up: str
    no_answer: str
    done: str
    cancelled: str
    failed: str
    unknown: str
    transferring: str
    transfer_failed: str
    read_back: str
    is_that_correct: str
    say_yes_or_no: str
    offer_call: str
    briefing_caller: str
    briefing_task: str
    briefing_request: str
    briefing_not_understood: str
    briefing_backend_failure: str


class OwnPhrases(Section):
    version: int = Field(VERSION, ge=1, le=VERSION, description="Of the format.")
    acknowledgements: _List | None = Field(None, description="Words that do not interrupt a statement.")
    interruptions: _List | None = Field(None, description="Words that always interrupt.")
    yes_words: _List | None = Field(None, description="Whole answers that agree.")
    no_words: _List | None = Field(None, description="Whole answers that do not.")
    say: _Table = Field({}, description="What the gateway, the parrot and the `llm` dialog say.")
    flow: _Table = Field({}, description="What a flow says unless it has words of its own.")
    words: _Table = Field({}, description="Of which a flow puts values together.")

    @field_validator(*LISTS)
    @classmethod
    def _are_phrases(cls, phrases: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if not all(any(map(str.isalnum, phrase)) for phrase in phrases or ()):
            raise ValueError("has an entry without a word")
        if phrases and len(phrases) == 1 and "," in phrases[0]:
            raise ValueError("must be a list, in square brackets")
        return phrases

    @field_validator(*TABLES)
    @classmethod
    def _fit_the_english(cls, table: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        for name, text in table.items():
            english, key = _built_in("en")[str(info.field_name)], f"{info.field_name}.{name}"
            if name not in english:
                near = "".join(f"; did you mean `{each}`?" for each in get_close_matches(name, english, 1))
                raise ValueError(f"{key} is no built-in phrase{near}")
            if info.field_name != "words" and not text.strip():
                raise ValueError(f"{key} must not be empty")
            needed = {found[0] for found in PLACEHOLDER.finditer(english[name])}
            if {found[0] for found in PLACEHOLDER.finditer(text)} != needed or {"{", "}"} & {
                *PLACEHOLDER.sub("", text)
            }:
                raise ValueError(f"{key} must have {' and '.join(sorted(needed)) or 'nothing'} in braces, and no more")
        return table


@dataclass(frozen=True)
class Phrasebook:
    language: str
    acknowledgements: tuple[str, ...]
    interruptions: tuple[str, ...]
    yes_words: tuple[str, ...]
    no_words: tuple[str, ...]
    say: Sentences
    flow: Mapping[str, str]
    words: Mapping[str, str]
    missing: tuple[str, ...]  # keys that neither file has. Such a list is empty, and such a phrase is English


def phrasebook(language: str, own: OwnPhrases | None = None) -> Phrasebook:
    """Reads a file the first time. A bot's list replaces the built-in one, and each of its phrases the built-in one."""
    own, built_in, english = own or OwnPhrases(), _built_in(primary(language)), _built_in("en")
    lists = {key: built_in.get(key) if getattr(own, key) is None else getattr(own, key) for key in LISTS}
    tables = {key: {**built_in.get(key, {}), **getattr(own, key)} for key in TABLES}
    missing = [key for key in LISTS if lists[key] is None]
    missing += [f"{key}.{name}" for key in TABLES for name in english[key] if name not in tables[key]]
    say, flow, words = ({**english[key], **tables[key]} for key in TABLES)
    acknowledgements, interruptions, yes, no = (tuple(lists[key] or ()) for key in LISTS)
    return Phrasebook(language, acknowledgements, interruptions, yes, no, Sentences(**say), flow, words, tuple(missing))


@cache
def _built_in(language: str) -> Mapping[str, Any]:
    def refuse(problem: Problem) -> None:
        raise Unreadable(problem.place.line, f"{language}.yaml: {problem.message}")

    file = FOLDER / f"{language}.yaml"
    return parse(file.read_bytes(), refuse) if file.is_file() else {}
