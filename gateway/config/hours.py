"""When a business is open. All times are those on its own clock."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import TYPE_CHECKING, Annotated, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, PlainValidator, model_validator

from gateway.config.section import Section
from gateway.config.values import MayBeBlank

if TYPE_CHECKING:
    from holidays import HolidayBase

HORIZON_DAYS = 400  # that the next opening is looked for
HOURS_PARTS = ("open", "closed", "holiday", "opens", "opens.day", "opens.time", "closes")

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_TO = r" *(?:[-–—]|\bto\b) *"
_TIME = re.compile(r"(\d\d?)(?:[:.]([0-5]\d))? ?(?:([ap])\.?m\.?)?")
_DATE = r"(?:\d{4}-)?\d\d-\d\d"
_DAY = timedelta(days=1)
_LEAP_YEAR = 2000


class Span(NamedTuple):
    """From midnight; one that runs through the night ends after 24 hours."""

    opens: timedelta
    closes: timedelta


class Period(NamedTuple):
    opens: datetime
    closes: datetime


def _time_of_day(text: str) -> timedelta:
    if found := _TIME.fullmatch(text):
        hour = int(found[1]) % 12 + 12 * (found[3] == "p") if found[3] else int(found[1])
        moment = timedelta(hours=hour, minutes=int(found[2] or 0))
        if moment <= _DAY and (int(found[1]) <= 12 or not found[3]):
            return moment
    raise ValueError("must be times such as 08:00-12:30, 14:00-17:30, or `closed`")


def _span(text: str) -> Span:
    first, last = [*re.split(_TO, text, maxsplit=1), ""][:2]
    opens, closes = _time_of_day(first), _time_of_day(last)
    if closes > opens:
        return Span(opens, closes)
    is_plain = re.match(r"0\d|.*m", last) or opens >= timedelta(hours=13)
    if not is_plain or opens == _DAY:
        raise ValueError("closes before it opens; write 09:00-17:00 or 9am-5pm, and 22:00-06:00 for a night")
    return Span(opens, closes + _DAY)


def _spans(value: object) -> tuple[Span, ...]:
    parts = value if isinstance(value, list | tuple) else [value]
    text = " ".join(", ".join(map(str, parts)).lower().split())
    return () if text == "closed" else tuple(sorted(map(_span, re.split(r" *(?:[,;]|\band\b) *", text))))


def _as_text(spans: tuple[Span, ...]) -> str:
    def clock(moment: timedelta) -> str:
        return f"{datetime.min + moment:%H:%M}"

    return ", ".join(f"{clock(opens)}-{clock(closes)}" for opens, closes in spans) or "closed"


def _weekday(name: str) -> int:
    for number, weekday in enumerate(_WEEKDAYS):
        if len(name) > 1 and weekday.startswith(name.rstrip(".")):
            return number
    raise ValueError("must be days of the week, such as `saturday`, `monday-friday` or `mon, wed`")


@cache
def _weekdays(text: str) -> frozenset[int]:
    days: set[int] = set()
    for part in re.split(r" *, *", " ".join(text.lower().split())):
        ends = [_weekday(name) for name in re.split(_TO, part, maxsplit=1)]
        days |= {(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)}
    return frozenset(days)


@cache
def _first_and_last(text: str) -> tuple[str, str]:
    found = re.fullmatch(rf"({_DATE})(?:{_TO}({_DATE}))?", " ".join(text.split()))
    if not found or len(found[1]) != len(found[2] or found[1]):
        raise ValueError("must be a date such as 2027-12-24, 12-24 for every year, or a range: 12-27 to 12-31")
    first, last = found[1], found[2] or found[1]
    for each in (first, last):
        *year, month, day = map(int, each.split("-"))
        if not (1 <= month <= 12 and 1 <= day <= calendar.monthrange(year[0] if year else _LEAP_YEAR, month)[1]):
            raise ValueError("is no date; the month comes before the day")
    if first > last and len(first) > len("12-24"):
        raise ValueError("ends before it begins")
    return first, last


def _covers(dates: str, day: date) -> bool:
    first, last = _first_and_last(dates)
    written = day.isoformat()[-len(first) :]
    return first <= written <= last if first <= last else not last < written < first  # over the new year


@cache
def _public_holidays(region: str, language: str | None = None) -> "HolidayBase":
    import holidays  # slow to import, and few bots need it

    country, _, part = region.partition("-")
    try:
        known = holidays.country_holidays(country)
    except NotImplementedError:
        raise ValueError("must be a country such as US, or a part of one such as GB-ENG or DE-BY") from None
    if part and part not in known.subdivisions:
        raise ValueError(f"names no part of {country}; known: {', '.join(known.subdivisions) or 'none'}")
    names_in = next((code for code in known.supported_languages if language and code.startswith(language)), None)
    return holidays.country_holidays(country, part or None, language=names_in)


def _region(text: str) -> str:
    _public_holidays(region := text.strip().upper())
    return region


def _checked_weekdays(text: str) -> str:
    _weekdays(text)
    return text


def _checked_dates(text: str) -> str:
    _first_and_last(text)
    return text


def _closed_if_listed(value: object) -> object:
    return dict.fromkeys(map(str, value), "closed") if isinstance(value, list) else value


Spans = Annotated[tuple[Span, ...], PlainValidator(_spans), PlainSerializer(_as_text)]


class Hours(Section):
    weekly: Annotated[dict[Annotated[str, AfterValidator(_checked_weekdays)], Spans], MayBeBlank] = Field(
        min_length=1, description="Times by days of the week; a later line overrides an earlier one."
    )
    holidays: Annotated[str, AfterValidator(_region)] | None = Field(
        None, description="A country or a part of one, such as GB-ENG, whose public holidays are closed."
    )
    dates: Annotated[
        dict[Annotated[str, AfterValidator(_checked_dates)], Spans], MayBeBlank, BeforeValidator(_closed_if_listed)
    ] = Field({}, description="Times on particular dates, which override the week and the holidays.")

    @model_validator(mode="after")
    def _ever_opens(self) -> Self:
        if not any(self.weekly.values()):
            raise ValueError("`weekly` has no day on which it is open")
        return self

    def on(self, day: date) -> tuple[Span, ...]:
        special = [spans for dates, spans in self.dates.items() if _covers(dates, day)]
        usual = [spans for days, spans in self.weekly.items() if day.weekday() in _weekdays(days)]
        return (special or ([] if self.holiday(day) else usual) or [()])[-1]

    def holiday(self, day: date, language: str | None = None) -> str | None:
        """Its name, in that language if the library has it."""
        name: str | None = _public_holidays(self.holidays, language).get(day) if self.holidays else None
        return name

    def is_open(self, now: datetime) -> bool:
        now = now.replace(tzinfo=None)
        return any(opens <= now < closes for opens, closes in self._periods(now.date() - _DAY, 2))

    def next_opening(self, now: datetime) -> datetime | None:
        """After the present period, if it is open."""
        now, closed_from = now.replace(tzinfo=None), datetime.min
        for opens, closes in self._periods(now.date() - _DAY, HORIZON_DAYS):
            if opens > max(now, closed_from):
                return opens
            closed_from = max(closed_from, closes)
        return None

    def next_closing(self, now: datetime) -> datetime | None:
        """None while it is closed, and if it does not close within a week."""
        until = now = now.replace(tzinfo=None)
        for opens, closes in self._periods(now.date() - _DAY, 9):
            until = closes if opens <= until < closes else until
        return until if now < until < now + 7 * _DAY else None

    def _periods(self, first: date, days: int) -> Iterator[Period]:
        for day in (first + step * _DAY for step in range(days)):
            midnight = datetime.combine(day, time.min)
            yield from (Period(midnight + opens, midnight + closes) for opens, closes in self.on(day))
