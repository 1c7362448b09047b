"""Placeholders and conditions. What is filled in is never searched for placeholders again."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gateway.config.flow import DAY_FORMS, PLACEHOLDER, TEST, Line
from gateway.dialog.base import Said
from gateway.dialog.flow.spoken import Spoken, as_day

Scope = Mapping[str, Any]

_COMPARE = {
    "is": operator.eq,
    "is not": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_GIST = 0.6  # of a sentence without values


def _length(text: str) -> int:
    return sum(map(str.isalnum, text))


@dataclass(frozen=True)
class Speech:
    text: str
    interruptible: bool
    values_end: int  # in letters

    def reached(self, said: Said, *, gist: bool = False) -> bool:
        """Whether the caller has heard every value; and most of the words, if there are none or `gist` is set."""
        most = _GIST * _length(self.text) if gist or not self.values_end else 0
        return _length(said.heard) >= max(self.values_end, most)


def find(path: str, scope: Scope) -> Any:
    value: Any = scope
    for step in path.split("."):
        if isinstance(value, Mapping):
            value = value.get(step)
        elif isinstance(value, list):
            value = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
        elif step == "closed" and as_day(value):
            return value in (find("hours.closed_days", scope) or ())
        elif not (step in DAY_FORMS and as_day(value)):
            return None
    return value


def holds(condition: str | None, scope: Scope) -> bool:
    tests = (TEST.fullmatch(part) for part in (condition or "").split(" and "))
    return all(
        _compare(find(test["path"], scope), test["operator"], test["value"]) != bool(test["negated"])
        for test in tests
        if test
    )


def _compare(value: Any, sign: str | None, other: str) -> bool:
    if not sign:
        return bool(value)
    if value is None:
        return sign == "is not"
    if isinstance(value, bool):
        return bool(_COMPARE[sign](value, other.lower() in ("yes", "true")))
    try:
        if isinstance(value, int | float) or not sign.startswith("is"):
            return bool(_COMPARE[sign](float(value), float(other)))
    except (TypeError, ValueError):
        pass  # days and times compare well as text
    return bool(_COMPARE[sign](str(value).casefold(), other.casefold()))


def fill(template: str, scope: Scope) -> Any:
    """A value for a request. A placeholder alone keeps its JSON type."""
    if alone := PLACEHOLDER.fullmatch(template):
        return find(alone[1], scope)
    return PLACEHOLDER.sub(lambda found: "" if (value := find(found[1], scope)) is None else str(value), template)


def render(line: Line, scope: Scope, spoken: Spoken) -> Speech | None:
    """None if the line's condition does not hold, or one of its values is missing."""
    if not holds(line.when, scope):
        return None
    text, position, values_end = "", 0, 0
    for found in PLACEHOLDER.finditer(line.text):
        value, name = find(found[1], scope), found[1].rpartition(".")[2]
        if value in (None, "", [], {}):
            return None
        if (
            "." in found[1]
            and name in DAY_FORMS
            and (day := as_day(value))
            and as_day(find(found[1].rpartition(".")[0], scope))
        ):
            words = spoken.weekday(day) if name == "weekday" else spoken.calendar(day)
        elif found[1] in ("values", "old", "options", "task"):
            words = value
        else:
            is_number = found[1] in ("caller", "dialled") and value[1:].isdecimal()
            words = " ".join(value) if is_number else spoken.value(value, name)
        text += line.text[position : found.start()] + words
        position, values_end = found.end(), _length(text)
    return Speech(text + line.text[position:], line.interruptible, values_end)
