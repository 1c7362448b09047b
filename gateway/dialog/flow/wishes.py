"""Limits that a caller sets on a day or a time. Both are ISO text, which compares as they do."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, Literal, get_args

from gateway.config.flow import Weekday

PARTS = {"morning": ("00:00", "11:59"), "afternoon": ("12:00", "17:59"), "evening": ("18:00", "23:59")}
Kind = Literal["day", "weekday", "time"]


@dataclass(frozen=True)
class Limit:
    kind: Kind
    first: str | None
    last: str | None
    negated: bool = False

    def __str__(self) -> str:
        span = self.first if self.first == self.last else f"{self.first or ''}..{self.last or ''}"
        return f"{self.kind} {'not ' * self.negated}{span}"

    def allows(self, value: Any) -> bool:
        """True of a value of another kind. Of a part of the day, some will do."""
        kind = kind_of(value)
        if kind == "day" and self.kind == "weekday":
            return (weekday_of(date.fromisoformat(value)) == self.first) != self.negated
        if kind != self.kind:
            return True
        start, end = PARTS.get(value) or (value[:5] if kind == "time" else value,) * 2
        first, last = self.first or start, self.last or end
        return not (first <= start and end <= last) if self.negated else first <= end and start <= last


def kind_of(value: Any) -> Kind | None:
    if not isinstance(value, str):
        return None
    if re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])", value):
        return "day"
    return "time" if value in PARTS or re.fullmatch(r"\d\d:\d\d(:\d\d)?", value) else None


def weekday_of(day: date) -> str:
    return str(get_args(Weekday)[day.weekday()])


def allowed(values: Mapping[str, Any], limits: Iterable[Limit]) -> bool:
    return all(limit.allows(value) for limit in limits for value in values.values())


def shifted(value: str, by: int) -> str:
    """A day by days, a time by minutes."""
    if kind_of(value) == "day":
        return (date.fromisoformat(value) + timedelta(by)).isoformat()
    return f"{datetime.combine(date(2000, 1, 1), time.fromisoformat(value)) + timedelta(minutes=by):%H:%M}"


def in_same_week(weekday: int, as_day: str | None, today: date) -> str:
    """With Friday booked, "Saturday" is the day after it, however far off. One that has passed is the next such.

    Within the coming days a weekend is no border: beside the coming Monday, "Saturday" is two days before it.
    """
    discussed = date.fromisoformat(as_day) if as_day else today
    day = discussed + timedelta(weekday - discussed.weekday())
    coming = today + timedelta((weekday - today.weekday()) % 7 or 7)
    is_nearer = (discussed - today).days <= 7 and abs(coming - discussed) < abs(day - discussed)
    return (coming if is_nearer or (day <= today and day.isoformat() != as_day) else day).isoformat()
