"""Follows a call from question to question: which was open at the end, and which answers were not understood.

A flow names its questions in `asked` events. For any other bot, and in older records, the wording is all there is.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from gateway.config.phrases import FOLDER, phrasebook

LONGEST_WORDING = 200

_REPLY_ENDS = ("reply_ended", "interrupted", "reply_cut_off")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
# As language models tend to put it
_ANYTHING_ELSE = re.compile(r"anything else|(sonst|noch) (noch )?etwas|还有(别的|其他|什么)", re.IGNORECASE)


class StockPhrases(NamedTuple):
    apologies: tuple[str, ...]  # for not understanding; the longest first
    reminders: frozenset[str]
    closers: frozenset[str]


@cache
def stock_phrases() -> StockPhrases:
    """Of all built-in languages, as a record does not name its own. The first call blocks."""
    books = [phrasebook(file.stem) for file in FOLDER.glob("*.yaml")]
    apologies = {text for book in books for text in (book.say.not_understood, book.flow["not_understood"])}
    return StockPhrases(
        tuple(sorted(apologies, key=len, reverse=True)),
        frozenset(book.say.still_there for book in books),
        frozenset(book.flow["anything_else"] for book in books),
    )


class Question(NamedTuple):
    name: str  # the same in every call
    wording: str = ""  # in this one


GREETING, TRANSFER = Question("greeting"), Question("transfer")


class Miss(NamedTuple):
    at: float  # when the bot had the words that it did not understand
    question: Question


@dataclass
class Questions:
    are_named: bool  # by a flow, which also tells when a task is done
    last: Question = GREETING
    is_open: bool = True  # the caller's business was not over after it
    misses: list[Miss] = field(default_factory=list)


def follow_questions(events: Iterable[Mapping[str, Any]]) -> Questions:
    events = list(events)
    is_flow = any(event["event"] in ("asked", "task_done") for event in events)
    found = _of_flow(events) if is_flow else _of_wording(events)
    if last_transfer_event(events) == "transfer_started":
        found.last, found.is_open = TRANSFER, True
    return found


def apology_in(reply: str) -> str:
    """The built-in words for "not understood" that it begins with, if any."""
    return next((each for each in stock_phrases().apologies if reply.startswith(each)), "")


def last_transfer_event(events: Iterable[Mapping[str, Any]]) -> str | None:
    names = [event["event"] for event in events if event["event"] in ("transfer_started", "transfer_failed")]
    return names[-1] if names else None


def _of_flow(events: list[Mapping[str, Any]]) -> Questions:
    found, in_task, wordings = Questions(are_named=True), False, _wordings(events)

    def question(event: Mapping[str, Any]) -> Question:
        return Question(_name(event), wordings.get(_name(event), ""))

    for event in events:
        match event:
            # "Anything else?" is not where a task was given up.
            case {"event": "asked"} if "task" in event or (found.is_open and not in_task):
                found.last, found.is_open, in_task = question(event), True, "task" in event
            case {"event": "task_done"}:
                found.is_open = in_task = False
            case {"event": "understood", "commands": [] | ["off_topic"]}:
                found.misses.append(Miss(event["at"], question(event)))
    return found


def _wordings(events: list[Mapping[str, Any]]) -> dict[str, str]:
    """How each question was first put: in the reply after its `asked`, or else in the greeting."""
    found: dict[str, str] = {}
    awaited, greeting = None, ""
    for event in events:
        if event["event"] == "asked":
            awaited = _name(event)
        elif event["event"] in _REPLY_ENDS and event.get("reply") == "greeting":
            greeting = _question_in(_text(event)) or ""
        elif awaited and event["event"] in _REPLY_ENDS:
            found.setdefault(awaited, _question_in(_text(event)) or _text(event)[-LONGEST_WORDING:])
            awaited = None
        elif awaited and event["event"] in ("understood", "ended"):
            found, awaited = found or {awaited: greeting}, None
    return found


def _name(event: Mapping[str, Any]) -> str:
    return ".".join(str(event[key]) for key in ("task", "question") if key in event)


def _text(reply: Mapping[str, Any]) -> str:
    return " ".join(str(reply[key]) for key in ("text", "heard_text", "unheard_text") if reply.get(key))


def _of_wording(events: list[Mapping[str, Any]]) -> Questions:
    found, stock, heard_at, has_spoken = Questions(are_named=False), stock_phrases(), None, False
    for event in events:
        if event["event"] in ("turn_ended", "transcript", "keys_entered"):
            heard_at, has_spoken = event["at"], True
        elif event["event"] in _REPLY_ENDS:
            text = _text(event)
            if apology := apology_in(text):
                found.misses += [] if heard_at is None else [Miss(heard_at, found.last)]
            heard_at, rest = None, text.removeprefix(apology).strip()
            if (
                (apology and not rest)
                or rest in stock.reminders
                or (event["event"] == "reply_cut_off" and not has_spoken)
            ):
                continue
            wording = _question_in(rest)
            if wording and wording not in stock.closers and not _ANYTHING_ELSE.search(wording):
                found.last, found.is_open = Question(wording, wording), True
            elif has_spoken:
                found.is_open = False
    return found


def _question_in(text: str) -> str | None:
    sentences = _SENTENCE_END.split(text)
    return next((each[-LONGEST_WORDING:] for each in reversed(sentences) if each.endswith(("?", "？"))), None)
