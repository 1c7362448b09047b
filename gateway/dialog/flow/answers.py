"""What an utterance gives to a task's fields, and which values a field takes."""

from dataclasses import dataclass, field
from datetime import date, time
from typing import Any, get_args

from gateway.config.flow import PARTS_OF_DAY, FlowField, Weekday
from gateway.dialog.dictation import IS_VALID
from gateway.dialog.flow.agenda import Values
from gateway.dialog.flow.commands import Begin, Clear, Command, Either, Set


@dataclass
class Answer:
    values: Values = field(default_factory=dict)  # that differ from the present ones
    forget: set[str] = field(default_factory=set)
    which: tuple[str, list[Any]] | None = None
    problem: tuple[str, str] | None = None  # a field, and the phrase that says what is wrong
    digits: str = ""  # too few so far, for the field to forget
    wishes: list[Command] = field(default_factory=list)  # that name no one value
    used: bool = False  # it is about this task, if only to repeat a value
    stray: bool = False  # it has a value that no field takes
    unsure: bool = False

    @property
    def commands(self) -> list[Command]:
        commands: list[Command] = [Set(name, value, self.unsure) for name, value in self.values.items()]
        for name in sorted(self.forget):
            problem = self.problem[1] if self.problem and self.problem[0] == name else None
            if self.which and self.which[0] == name:
                commands.append(Either(name, tuple(self.which[1])))
            else:
                commands.append(Clear(name, problem))
            if self.digits and (problem or not self.problem):
                commands.append(Begin(name, self.digits))
        return [*commands, *self.wishes]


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
