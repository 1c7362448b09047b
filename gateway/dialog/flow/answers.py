"""Gives the values in an utterance to a task's fields, and checks them against the fields' limits."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, time
from typing import Any, get_args

from gateway.config.flow import PARTS_OF_DAY, FlowField, Weekday
from gateway.config.schema import Language
from gateway.dialog.dictation import IS_VALID
from gateway.dialog.flow.agenda import Run, Values
from gateway.dialog.understand import Cue, Meaning, Mention
from gateway.dialog.understand.days import day_of_month
from gateway.dialog.understand.numbers import quantities
from gateway.dialog.understand.times import clock, part_of

_TYPES = {"day": ("day",), "part": ("part_of_day",), "time": ("time", "part_of_day"), "number": ("number", "digits")}
_NAMED = {Cue.DAY_FIELD: ("day",), Cue.TIME_FIELD: ("time", "part_of_day")}


@dataclass
class Answer:
    """What an utterance would do to a task."""

    values: Values = field(default_factory=dict)  # that differ from the present ones
    forget: set[str] = field(default_factory=set)
    which: tuple[str, list[Any]] | None = None
    problem: tuple[str, str] | None = None  # a field, and the phrase that says what is wrong
    digits: str = ""
    used: bool = False  # it is about this task, if only to repeat a value
    stray: bool = False  # it has a value that no field takes
    unsure: bool = False

    @property
    def changes(self) -> bool:
        return bool(self.values or self.forget)


def options(field: FlowField) -> list[str]:
    return list(field.options or (PARTS_OF_DAY if field.type == "part_of_day" else ()))


def problem_with(value: Any, field: FlowField, today: date) -> str | None:
    """None if the field takes this value, which may be a service's."""
    size = 0.0
    try:
        if field.type == "day":
            day = date.fromisoformat(value)
            size = (day - today).days
            if size < (field.min or 0) and size < 0:
                return "past_day"
            if field.weekdays and get_args(Weekday)[day.weekday()] not in field.weekdays:
                return "invalid"
        elif field.type == "date":
            earliest, latest = field.days_from_today
            return None if earliest <= (date.fromisoformat(value) - today).days <= latest else "invalid"
        elif field.type in IS_VALID:
            return None if IS_VALID[field.type](value) else "invalid"
        elif field.type == "time":
            if not (field.earliest or time.min) <= time.fromisoformat(value) <= (field.latest or time.max):
                return "invalid"
        elif field.type in ("number", "digits"):
            size = len(value) if field.type == "digits" else float(value)
        elif options(field) and value not in options(field):
            return "invalid"
    except (TypeError, ValueError):
        return "invalid"
    within = (field.min is None or size >= field.min) and (field.max is None or size <= field.max)
    return None if within else "invalid"


@dataclass
class Reading:
    meaning: Meaning
    run: Run
    asked: str | None
    language: Language
    today: date

    def answer(self, *, names_fields: bool) -> Answer:
        """With `names_fields`, a field that is named without a value is one to change."""
        answer = Answer(unsure=not self.meaning.plain)
        by_field = self._assign(answer)
        for name, mentions in by_field.items():
            self._settle(answer, name, mentions)
        if names_fields:
            types = [kind for cue, kinds in _NAMED.items() if self.meaning.has(cue) for kind in kinds]
            for name, each in self.run.task.fields.items():
                if name not in by_field and (name in self.meaning.fields or (each.type in types and not by_field)):
                    answer.forget |= {name} & self.run.values.keys()
        answer.used = bool(by_field or answer.forget)
        return answer

    def _assign(self, answer: Answer) -> dict[str, list[Mention]]:
        by_field: dict[str, list[Mention]] = defaultdict(list)
        for mention in self.meaning.mentions:
            names = self._takers(mention)
            if len(names) > 1:
                answer.unsure |= mention.label not in names and self.asked not in names
                names = self._narrow(mention, names, by_field)
            if names:
                by_field[names[0]].append(mention)
            elif not (mention.kind == "part" and any(other.kind == "time" for other in self.meaning.mentions)):
                answer.stray = True
        return by_field

    def _takers(self, mention: Mention) -> list[str]:
        fields = self.run.task.fields
        if mention.kind == "option":
            return [name for name, field in fields.items() if mention.value in field.options]
        types = _TYPES[mention.kind]
        if mention.kind == "number":
            asked = fields[self.asked].type if self.asked else None
            numeric = any(field.type in types for field in fields.values())
            if asked in ("time", "day") and not mention.label:
                types = (asked,)
            elif not numeric and (asked == "part_of_day" or not self.meaning.unknown):
                types = ("time", "part_of_day")
        return [name for kind in types for name, field in fields.items() if field.type == kind]

    def _narrow(self, mention: Mention, names: list[str], taken: dict[str, list[Mention]]) -> list[str]:
        """Of several fields of one type, such as the first and the last day of a stay."""
        holding = [name for name in names if self.run.values.get(name) in self._readings(mention, name)]
        replaced = [name for name in names if name in taken and (self.meaning.has(Cue.OR) or taken[name][-1].negated)]
        free = [name for name in names if name not in taken]
        for choice in (
            [name for name in names if name == mention.label],
            holding if mention.negated else replaced,
            [name for name in free if name == self.asked],
            holding,
            [name for name in free if name not in self.run.values],
        ):
            if choice:
                return choice
        return free if len(free) == 1 else []

    def _settle(self, answer: Answer, name: str, mentions: list[Mention]) -> None:
        field, present = self.run.task.fields[name], self.run.values.get(name)
        wanted = [mention for mention in mentions if not mention.negated]
        if not wanted:
            if any(mention.problem or present in self._readings(mention, name) for mention in mentions):
                answer.forget |= {name} & self.run.values.keys()
            return
        values = list(dict.fromkeys(value for mention in wanted for value in self._readings(mention, name)))
        answer.unsure |= any(mention.unsure or (mention.kind == "number" and name != self.asked) for mention in wanted)
        if len(values) == 2 and values[0] == present and self.meaning.has(Cue.CHANGE) and not self.meaning.has(Cue.OR):
            del values[0]  # "move it from Friday to Saturday"
        problems: list[str] = [
            mention.problem
            for mention in wanted
            if mention.problem and not (mention.problem == "past_day" and (field.min or 0) < 0)
        ]
        if not problems and len(values) == 1 and (problem := problem_with(values[0], field, self.today)):
            if field.type == "digits" and len(values[0]) < (field.min or 0):
                answer.digits = values[0]
            problems.append(problem)
        if problems or len(values) != 1:
            answer.forget.add(name)
            if problems or not values:
                answer.problem = answer.problem or (name, problems[0] if problems else "vague")
            else:
                answer.which = answer.which or (name, values[:3])
        elif values[0] != present:
            answer.values[name] = values[0]

    def _readings(self, mention: Mention, name: str) -> list[Any]:
        """The values that it may mean for this field."""
        field = self.run.task.fields[name]
        if mention.value is None or mention.kind in ("option", "part"):
            return [mention.value] if mention.value else []
        if field.type == "day":
            return self._days(mention, name)
        if field.type == "number":
            return list(quantities(mention.value, self.language))
        if field.type == "digits":
            digits = re.sub(r"\D", "", mention.value)
            goes_on = (
                self.run.digits and problem_with(digits, field, self.today) and not digits.startswith(self.run.digits)
            )
            return [self.run.digits + digits if goes_on else digits]
        moments = self._times(mention, field)
        return [f"{moment:%H:%M}" if field.type == "time" else part_of(moment) for moment in moments]

    def _days(self, mention: Mention, name: str) -> list[str]:
        if mention.kind == "number":
            with suppress(ValueError):
                return [day_of_month(int(mention.value), self.today).isoformat()]
            return []
        if mention.weekday_only:
            discussed = (
                self.run.which[1] if self.run.which and self.run.which[0] == name else [self.run.values.get(name)]
            )
            same = [day for day in discussed if day and date.fromisoformat(day).weekday() == mention.value.weekday()]
            if same:
                return same
        return [mention.value.isoformat()]

    def _times(self, mention: Mention, field: FlowField) -> list[time]:
        """Of 2:30 and 14:30, the one that the caller's other words or the field's limits leave, or else the usual."""
        moments: tuple[time, ...] = mention.value
        if mention.kind == "number":
            moments = clock(int(mention.value)).value if re.fullmatch(r"\d\d?", mention.value) else ()
        parts = {other.value for other in self.meaning.mentions if other.kind == "part" and not other.negated}
        if len(parts) == 1:
            return [moment for moment in moments if (moment.hour < 12) == (parts == {"morning"})]
        allowed = [
            moment
            for moment in moments
            if field.type != "time" or not problem_with(f"{moment:%H:%M}", field, self.today)
        ]
        mention.unsure |= len(allowed) > 1
        return [*allowed, *moments][:1]
