"""How values are put into words."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from babel import Locale
from babel.dates import format_date, format_skeleton, format_time
from babel.numbers import get_decimal_symbol

from gateway.config.flow import DICTATED, PARTS_OF_DAY, FlowField
from gateway.config.language import Language, locale_of, with_rules
from gateway.config.phrases import Phrasebook
from gateway.dialog.dictation import emails, names, phones
from gateway.dialog.understand.days import MONTHS, WEEKDAYS
from gateway.dialog.understand.times import part_of

MOST_ITEMS = 3  # of a service's list; nobody keeps more in mind
LONGEST_VALUE = 300


def as_day(value: object) -> date | None:
    with suppress(ValueError):
        if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
            return date.fromisoformat(value)
    return None


@dataclass
class Spoken:
    book: Phrasebook
    today: date
    fields: Mapping[str, FlowField]  # a service's value is said like the field of the same name
    country: str | None = None
    spells_names: bool = False  # in a read-back

    @property
    def language(self) -> Language | None:
        """None where the forms of numbers, days and times are those of the Unicode CLDR."""
        return with_rules(self.book.language)

    @property
    def _locale(self) -> Locale:
        return locale_of(self.book.language)

    def value(self, value: Any, name: str = "") -> str:
        field = self.fields.get(name)
        if isinstance(value, list):
            return self.join([self.value(item, name) for item in value[:MOST_ITEMS]], "and")
        if isinstance(value, dict):
            return self.values(value)
        if isinstance(value, bool):
            return self.book.words["yes" if value else "no"]
        if isinstance(value, int | float) and not (field and field.type == "digits"):
            return f"{value:.15g}".replace(
                ".",
                "." if self.language in ("en", "zh") else "," if self.language else get_decimal_symbol(self._locale),
            )
        text = "" if value is None else str(value)[:LONGEST_VALUE]
        if field and field.options.get(text):
            return field.options[text][0]
        if field and field.type in DICTATED:
            return self._dictated(text, field)
        if field and field.type in ("digits", "choice", "text"):
            return " ".join(text) if field.type == "digits" else text.replace("_", " ")
        if day := as_day(text):
            return self._day(day)
        if re.fullmatch(r"([01]\d|2[0-3]):[0-5]\d(:00)?", text):
            return self._time(time.fromisoformat(text))
        return self.book.words[text] if text in PARTS_OF_DAY else text

    def values(self, values: Mapping[str, Any]) -> str:
        """A day and the part of it are one expression."""
        said = {name: self._labelled(value, name) for name, value in values.items() if value is not None}
        days = [(name, day) for name, value in values.items() if (day := as_day(value))]
        parts = [name for name, value in values.items() if value in PARTS_OF_DAY]
        if len(days) == len(parts) == 1:
            said[days[0][0]] = self._day(days[0][1], self.book.words["space"] + said.pop(parts[0]))
        return self.book.words["comma"].join(said.values())

    def join(self, items: Sequence[str], conjunction: str) -> str:
        first = self.book.words["comma"].join(items[:-1])
        return self.book.words[conjunction].join(filter(None, [first, *items[-1:]]))

    def weekday(self, day: date) -> str:
        return WEEKDAYS[self.language][day.weekday()] if self.language else format_date(day, "EEEE", self._locale)

    def calendar(self, day: date, *, with_year: bool = False) -> str:
        with_year |= not 0 <= (day - self.today).days < 270 and day.year != self.today.year
        year = day.year if with_year else ""
        if not self.language:
            return (
                format_date(day, "long", self._locale)
                if year
                else format_skeleton("MMMMd", datetime.combine(day, time()), locale=self._locale)
            )
        if self.language == "zh":
            return f"{year}{'年' if year else ''}{day.month}月{day.day}日"
        month = MONTHS[self.language][day.month - 1]
        if self.language == "de":
            return f"{day.day}. {month} {year}".strip()
        ending = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        return f"{month} {day.day}{ending} {year}".strip()

    def _dictated(self, text: str, field: FlowField) -> str:
        if field.type == "phone":
            return phones.read_back(text, self.country)
        if field.type == "name":
            return names.read_back(text) if self.spells_names else text
        if field.type == "email":
            return emails.read_back(text, self.book.words)
        return self.calendar(day, with_year=True) if (day := as_day(text)) else text

    def _day(self, day: date, part: str = "") -> str:
        """The weekday alone only where it can mean no other day."""
        weekday = self.weekday(day) + part
        if 0 < (day - self.today).days < 7:
            return weekday
        if self.language == "zh":
            return self.calendar(day) + weekday
        return f"{weekday}, {'den ' if self.language == 'de' else ''}{self.calendar(day)}"

    def _time(self, moment: time) -> str:
        hour = moment.hour % 12 or 12
        if not self.language:
            return format_time(moment, "short", locale=self._locale)
        if self.language == "de":
            return f"{moment.hour}:{moment:%M} Uhr"
        if self.language == "zh":
            return f"{self.book.words[part_of(moment)]}{hour if moment.hour else 0}:{moment:%M}"
        return f"{hour}{f':{moment:%M}' if moment.minute else ''} {'AM' if moment.hour < 12 else 'PM'}"

    def _labelled(self, value: Any, name: str) -> str:
        field, said = self.fields.get(name), self.value(value, name)
        if field and field.type in ("number", "digits", "yes_no"):
            return f"{field.called[0] if field.called else name.replace('_', ' ')}: {said}"
        return said
