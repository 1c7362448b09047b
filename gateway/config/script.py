"""The file of `gateway chat --script`: calls by text, and what has to come of each."""

import re
import unicodedata
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, field_validator, model_validator

from gateway.config.document import parse
from gateway.config.explain import explain
from gateway.config.limits import LARGEST_FILE
from gateway.config.problems import ConfigError, Place, Problem, Unreadable
from gateway.config.section import Section
from gateway.config.values import MayBeBlank
from gateway.files import read_at_most

VERSION = "1"


def moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise ValueError("must be a date and time such as 2027-01-04T09:30") from None


def composed(text: str) -> str:
    """Some editors save ü as u and two dots."""
    return unicodedata.normalize("NFC", text)


def as_pattern(wording: str) -> re.Pattern[str]:
    """Words in any case, where 9 is not found in 19; or a regular expression between slashes."""
    wording = composed(wording)
    if len(wording) > 2 and wording[0] == wording[-1] == "/":
        return re.compile(wording[1:-1])
    words = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, wording.split())))
    before, after = (r"\b" if re.fullmatch(r"[^\W一-鿿]", char) else "" for char in (wording[0], wording[-1]))
    return re.compile(before + words + after, re.IGNORECASE)


def _wording(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    try:
        as_pattern(text.strip())
    except re.error as error:
        raise ValueError(f"is no regular expression: {error.msg}") from None
    return text.strip()


Wordings = Annotated[
    tuple[Annotated[str, AfterValidator(_wording)], ...],
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
]
Moment = Annotated[datetime, BeforeValidator(lambda value: moment(str(value)))]
Values = Annotated[dict[str, Any], MayBeBlank]


class Replies(Section):
    says: Wordings = Field((), description="All of these are heard.")
    never_says: Wordings = Field((), description="None of these is heard.")


class Turn(Replies):
    caller: str = Field(description="A line as it is typed in a chat.")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        return {"caller": value} if isinstance(value, str) else value


class Circumstances(Section):
    caller: str | None = None
    dialled: str | None = None
    parameters: Annotated[dict[str, str], MayBeBlank] = Field({}, description="SIP headers or a call's parameters.")
    now: Moment | None = None


class Case(Replies, Circumstances):
    name: str = Field(min_length=1)
    turns: tuple[Turn, ...] = ()
    fields: Values = Field({}, description="Values that the call's fields have at the end.")
    records: Annotated[dict[str, Values], MayBeBlank] | None = Field(
        None, description="By action, values of each record that stands at the end. There may be no other."
    )
    transfer: str | None = Field(None, description="The target that is rung, or `none`.")
    outcome: str | None = None

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        replies: list[Replies] = [self, *self.turns]
        worded = any(each.says or each.never_says for each in replies)
        if not (worded or self.fields or self.records is not None or self.transfer or self.outcome):
            raise ValueError("checks nothing; add `says`, `never_says`, `fields`, `records`, `transfer` or `outcome`")
        return self


class Script(Circumstances):
    version: str
    cases: tuple[Case, ...] = Field(min_length=1)

    @field_validator("version")
    @classmethod
    def _is_known(cls, version: str) -> str:
        if version != VERSION:
            raise ValueError(f"must be {VERSION}; a later one needs a newer gateway")
        return version


def load_script(path: Path) -> tuple[Script, list[int]]:
    """With the line on which each case begins."""
    problems: list[Problem] = []
    try:
        document = parse(read_at_most(path, LARGEST_FILE), problems.append, needs="`version:` and `cases:`")
        script = Script.model_validate({key: value for key, value in document.items() if not key.startswith("x-")})
    except OSError as error:
        problems.append(Problem(Place(0), f"cannot be read: {error.strerror}"))
    except Unreadable as error:
        problems.append(error.problem)
    except ValidationError as error:
        found = [explain(details, document, Script) for details in error.errors()]
        is_other_version = [problem for problem in found if problem.place.key == "version" and "version" in document]
        # A list whose every item is faulty is also reported as empty.
        problems += is_other_version or [problem for problem in found if problem.place.key != "cases"] or found
    if problems:
        raise ConfigError(path, problems)
    return script, [place.line for place in document["cases"].places.values()]
