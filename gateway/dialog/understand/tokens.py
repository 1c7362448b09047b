"""What an utterance is made of."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from typing import Any, Literal, NamedTuple


class Act(Enum):
    """What a clause does."""

    # Set phrases, each a clause of its own
    YES = auto()
    NO = auto()
    THANKS = auto()
    GREETING = auto()
    BYE = auto()
    FINISHED = auto()  # "that's all"
    NEVER_MIND = auto()
    DONT_KNOW = auto()
    REPEAT = auto()
    WRONG_NUMBER = auto()
    # Verbs
    CANCEL = auto()
    KEEP = auto()
    WAIT = auto()
    CHANGE = auto()
    ASK_OPTIONS = auto()  # "what have you got?"
    PROCEED = auto()
    # Judgements, which are about whatever else is in their clause
    REJECT = auto()
    ATTEND = auto()  # "I can make it", which agrees to a day, but not to cancelling it
    APPROVE = auto()


VERBS = (Act.CANCEL, Act.KEEP, Act.WAIT, Act.CHANGE, Act.ASK_OPTIONS, Act.PROCEED)
JUDGEMENTS = (Act.REJECT, Act.ATTEND, Act.APPROVE)


class Marker(Enum):
    """A word of the grammar."""

    # Between clauses
    PAUSE = auto()  # punctuation
    OPENING = auto()  # where a clause begins although the recogniser wrote no comma
    BUT = auto()
    AND = auto()
    OR = auto()
    REPAIR = auto()  # "I mean", "rather"
    THEREFORE = auto()  # what comes before it is only the reason
    # Negations
    NOT = auto()  # of what follows
    CANNOT = auto()  # of its clause, on whichever side the value stands
    # The mood of a clause
    HEDGE = auto()
    QUESTION = auto()
    PAST = auto()  # "I was in"
    HAVE = auto()  # "I've got"
    # Which one
    THAT = auto()
    MINE = auto()
    OTHER = auto()
    NEW = auto()  # "the one we just made"
    ANOTHER = auto()
    ANY = auto()
    FIRST = auto()
    SECOND = auto()
    LAST = auto()
    DAY_FIELD = auto()
    TIME_FIELD = auto()
    # Bounds, before or behind a day or a time
    AFTER = auto()
    BEFORE = auto()
    FROM = auto()
    UNTIL = auto()
    BETWEEN = auto()
    OR_LATER = auto()
    OR_EARLIER = auto()
    # Neither
    IDIOM = auto()  # only looks like something else, and is left out
    UNKNOWN = auto()


class Term(NamedTuple):
    """A word of the bot's own."""

    kind: Literal["task", "field", "option"]
    name: str


@dataclass(frozen=True)
class Trigger:
    task: str
    verb: Act | None = None  # that it has in it, as "cancel my visit" does
    denied: bool = False  # "it's not an emergency"
    definite: bool = False  # "my appointment" speaks of one, and asks for none


@dataclass
class Mention:
    """A value, or a wish about one.

    | kind                  | value                                       |
    | day, week             | a date; weeks ahead                         |
    | part, time            | the part's name; the times that it may mean |
    | number, option        | digits as spoken; the option's name         |
    | days, times           | the first and the last                      |
    | day_shift, time_shift | days or minutes from the value in question  |
    | minutes               | past the hour in question                   |
    | direction             | 1 for later, -1 for earlier                 |
    """

    kind: Literal[
        "day", "week", "part", "time", "number", "option", "days", "times", "day_shift", "time_shift", "minutes",
        "direction",
    ]  # fmt: skip
    value: Any
    problem: Literal["past_day", "no_such_day", "vague"] | None = None
    weekday_only: bool = False  # "Friday" may mean a Friday that is under discussion
    follows: bool = False  # so may "the following Friday" count from a day that is
    unsure: bool = False
    negated: bool = False
    goal: bool = False  # "to Friday"
    bound: Marker | None = None  # AFTER, BEFORE, FROM or UNTIL
    label: str | None = None  # a field named just before


Token = Act | Marker | Term | Trigger | Mention


class Rule(NamedTuple):
    pattern: str
    read: Callable[[re.Match[str], date], Token]
