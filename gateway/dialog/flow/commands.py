"""All that a caller's turn can ask of a flow. An interpreter gives a list of these, and the executor carries it out.

A command about a field is for the task under discussion, which a `Start` or a `Resume` before it may have changed.
An empty list means that the turn was not understood.
"""

import json
import re
from dataclasses import MISSING, dataclass, fields
from typing import Any

from gateway.dialog.flow.wishes import Limit


@dataclass(frozen=True)
class Command:
    def __str__(self) -> str:
        """As the timeline has it: `set day "2027-01-08" unsure`."""
        words = [re.sub("(?<=.)(?=[A-Z])", "_", type(self).__name__).lower()]
        for each in fields(self):
            value = getattr(self, each.name)
            if each.name in ("value", "values", "text"):
                words.append(json.dumps(value, ensure_ascii=False))
            elif each.default is MISSING:
                words.append(str(value))
            elif value != each.default:
                words.append(each.name if value is True else f"{each.name}={value}")
        return " ".join(words)


# Tasks and records


@dataclass(frozen=True)
class Start(Command):
    task: str
    unsure: bool = False  # it acts only after a read-back, even where the task goes without


@dataclass(frozen=True)
class Resume(Command):
    key: str  # of a task that this call has begun


@dataclass(frozen=True)
class Pick(Command):
    """Says which of the records that a look-up found is meant."""

    limit: Limit | None = None
    position: int | None = None


@dataclass(frozen=True)
class Cancel(Command):
    """A record of this call; or a task, if that has made none yet."""

    key: str | None
    unsure: bool = False


@dataclass(frozen=True)
class Drop(Command):
    """Forgets what has not been confirmed: "never mind"."""

    key: str | None


# Fields


@dataclass(frozen=True)
class Set(Command):
    field: str
    value: Any
    unsure: bool = False


@dataclass(frozen=True)
class Prefill(Command):
    """A value for a step that is yet to come: "My name is Miller, and I need a check-up"."""

    step: str
    field: str
    value: Any


@dataclass(frozen=True)
class Begin(Command):
    """The first part of a value that is being dictated."""

    field: str
    text: str


@dataclass(frozen=True)
class Either(Command):
    field: str
    values: tuple[Any, ...]


@dataclass(frozen=True)
class Clear(Command):
    field: str
    problem: str | None = None  # the phrase that says why the caller's value will not do


@dataclass(frozen=True)
class Shift(Command):
    """From the value in question, which may be that of a record that is yet to be looked up."""

    field: str
    by: int | None = None  # days, or minutes
    weekday: int | None = None  # in the same week


@dataclass(frozen=True)
class Prefer(Command):
    limit: Limit


@dataclass(frozen=True)
class Offer(Command):
    """Asks for something that is free."""


# The conversation


@dataclass(frozen=True)
class Confirm(Command):
    pass


@dataclass(frozen=True)
class Deny(Command):
    pass


@dataclass(frozen=True)
class Acknowledge(Command):
    """Neither a yes, nor a wish for anything to be different."""


@dataclass(frozen=True)
class Keep(Command):
    """The record stays as it was confirmed."""


@dataclass(frozen=True)
class Wait(Command):
    pass


@dataclass(frozen=True)
class Revise(Command):
    """Something is to be different, and the caller has not said what."""


@dataclass(frozen=True)
class Repeat(Command):
    pass


@dataclass(frozen=True)
class OffTopic(Command):
    """A question that no task answers."""


@dataclass(frozen=True)
class Person(Command):
    refused: bool = False
    by_key: bool = False


@dataclass(frozen=True)
class Goodbye(Command):
    pass


FIELD_COMMANDS = (Set, Begin, Either, Clear, Shift, Prefer, Offer)


@dataclass(frozen=True)
class Interpretation:
    commands: list[Command]
    sure: bool = True  # if not, a language model may know better
    by: str = "rules"
