"""Gives the values in a caller's clauses to the fields of one task."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time, timedelta
from typing import Any

from gateway.config.flow import FlowField
from gateway.config.language import Language
from gateway.dialog.flow.agenda import Run
from gateway.dialog.flow.answers import Answer, options, problem_with
from gateway.dialog.flow.commands import Offer, Prefer, Shift
from gateway.dialog.flow.wishes import PARTS, Kind, Limit, in_same_week, kind_of, shifted, weekday_of
from gateway.dialog.understand import Act, Clause, Marker, Mention
from gateway.dialog.understand.days import day_of_month
from gateway.dialog.understand.numbers import quantities
from gateway.dialog.understand.times import clock, part_of

_CLOCK = ("time", "part_of_day")
# The types of field that take each kind of mention, the best first.
_TAKERS = {
    "day": ("day",),
    "days": ("day",),
    "day_shift": ("day",),
    "part": ("part_of_day", "time"),
    "time": _CLOCK,
    "times": _CLOCK,
    "time_shift": _CLOCK,
    "minutes": ("time",),
    "direction": (*_CLOCK, "day"),
    "number": ("number", "digits"),
}
_NAMED = {Marker.DAY_FIELD: ("day",), Marker.TIME_FIELD: _CLOCK}
_POSITIONS = {Marker.FIRST: 0, Marker.SECOND: 1, Marker.LAST: -1}


def position_in(clauses: list[Clause]) -> int | None:
    """Of "the second one"."""
    picks = [index for marker, index in _POSITIONS.items() if any(clause.has(marker) for clause in clauses)]
    return picks[0] if len(picks) == 1 and all(each.plain and not each.negated for each in clauses) else None


def limit_of(mention: Mention, *, negated: bool = False) -> Limit | None:
    """The days or times that a mention covers."""
    value, kind = mention.value, mention.kind
    if kind == "number" and re.fullmatch(r"\d\d?", value):
        value, kind = clock(int(value)).value, "time"
    if not value or kind not in ("day", "days", "time", "times", "part"):
        return None
    if mention.weekday_only and not mention.bound:
        return Limit("weekday", weekday_of(value), weekday_of(value), negated)
    ends = PARTS[value] if kind == "part" else [value] if kind == "day" else value[:1] if kind == "time" else value
    first, last = (f"{end:%H:%M}" if isinstance(end, time) else str(end) for end in (ends[0], ends[-1]))
    of: Kind = "day" if kind in ("day", "days") else "time"
    match mention.bound:
        case Marker.AFTER:  # three o'clock will do for "after three", but Monday will not for "after Monday"
            return Limit(of, shifted(last, int(of == "day" or negated)), None, negated)
        case Marker.BEFORE:
            return Limit(of, None, shifted(first, -1), negated)
        case Marker.FROM:
            return Limit(of, first, None, negated)
        case Marker.UNTIL:
            return Limit(of, None, last, negated)
    return Limit(of, first, last, negated)


def _asks_when(clause: Clause) -> bool:
    return clause.has(Marker.QUESTION) and clause.has(*_NAMED) and clause.act is None


@dataclass
class Reading:
    clauses: list[Clause]
    run: Run
    asked: str | None
    language: Language
    today: date

    def answer(self, *, names_fields: bool = False) -> Answer:
        """With `names_fields`, a field that is named without a value is one to change."""
        answer = Answer(unsure=not all(clause.plain for clause in self.clauses))
        by_field = self._assign(answer)
        for name, mentions in by_field.items():
            self._settle(answer, name, mentions)
        if self._asks_for_offer(answer, by_field):
            answer.wishes.append(Offer())
        elif names_fields:
            named = [name for clause in self.clauses for name in clause.fields]
            types = [kind for marker, kinds in _NAMED.items() if self._has(marker) for kind in kinds]
            for name, each in self.run.task.fields.items():
                if name not in by_field and (name in named or (each.type in types and not by_field)):
                    answer.forget |= {name} & self.run.values.keys()
        answer.used = bool(by_field or answer.commands)
        return answer

    def pick(self) -> Answer | None:
        """One of the options that the question listed, by its position."""
        is_indifferent = self.run.which and self._has(Marker.ANY) and not self._mentions
        if not self.asked or (position := 0 if is_indifferent else position_in(self.clauses)) is None:
            return None
        choices = self.run.which[1] if self.run.which else options(self.run.task.fields[self.asked])
        return Answer({self.asked: choices[position]}, used=True, unsure=True) if choices[position:] else None

    @property
    def _mentions(self) -> list[Mention]:
        return [mention for clause in self.clauses for mention in clause.mentions]

    def _has(self, *markers: Marker) -> bool:
        return any(clause.has(*markers) for clause in self.clauses)

    # Which field

    def _assign(self, answer: Answer) -> dict[str, list[Mention]]:
        by_field: dict[str, list[Mention]] = defaultdict(list)
        has_time = any(mention.kind in ("time", "number") and not mention.bound for mention in self._mentions)
        for mention in self._mentions:
            names = self._takers(mention)
            if mention.kind == "part" and has_time and not any(self._type(name) == "part_of_day" for name in names):
                continue  # it only says which three o'clock
            if len(names) > 1:
                answer.unsure |= mention.label not in names and self.asked not in names
                names = self._narrow(mention, names, by_field)
            if names:
                by_field[names[0]].append(mention)
            else:
                answer.stray = True
        return by_field

    def _type(self, name: str) -> str:
        return self.run.task.fields[name].type

    def _takers(self, mention: Mention) -> list[str]:
        fields = self.run.task.fields
        if mention.kind == "option":
            return [name for name, field in fields.items() if mention.value in field.options]
        types: tuple[str, ...] = _TAKERS[mention.kind]
        if mention.kind == "number":
            asked = self._type(self.asked) if self.asked else None
            has_day = any(other.kind == "day" for other in self._mentions)
            is_clear = not any(clause.unknown for clause in self.clauses if mention in clause.mentions)
            if asked == "day" and not (mention.label or mention.bound or has_day):
                types = ("day",)
            elif (asked == "time" and not mention.label) or (
                not any(field.type in types for field in fields.values()) and (is_clear or asked == "part_of_day")
            ):
                types = _CLOCK
        names = [name for kind in types for name, field in fields.items() if field.type == kind]
        if mention.kind == "direction":  # than what is under discussion
            if self._has(Marker.DAY_FIELD):
                names = [name for name in names if self._type(name) == "day"]
            elif self.asked in names and self._type(self.asked) in _CLOCK:
                names = [self.asked]
            return [name for name in names if self._present(name)][:1] or names[:1]
        if mention.kind == "part":
            return [name for name in names if self._type(name) == self._type(names[0])]
        return names

    def _narrow(self, mention: Mention, names: list[str], taken: dict[str, list[Mention]]) -> list[str]:
        """Of several fields of one type, such as the first and the last day of a stay."""
        holding = [name for name in names if self.run.values.get(name) in self._values(mention, name)]
        replaced = [name for name in names if name in taken and (self._has(Marker.OR) or taken[name][-1].negated)]
        free = [name for name in names if name not in taken]
        free = [name for name in free if self._fits(mention, name)] or free
        if mention.bound and not self.run.task.offer:
            mention.bound = None  # "from Friday until Sunday" fills both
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

    def _fits(self, mention: Mention, name: str) -> bool:
        field = self.run.task.fields[name]
        return any(not problem_with(value, field, self.today) for value in self._values(mention, name))

    # Which value

    def _settle(self, answer: Answer, name: str, mentions: list[Mention]) -> None:
        match mentions:
            case [Mention("day", date() as day, negated=True), Mention("day_shift", days, negated=False)] if days:
                mentions = [Mention("day", day + timedelta(days))]  # "not tomorrow, the day after"
        exact = [mention for mention in mentions if self._is_exact(mention, name)]
        if wanted := [mention for mention in exact if not mention.negated]:
            self._take(answer, name, wanted)
            return
        present = self.run.values.get(name)
        if any(mention.problem or present in self._values(mention, name) for mention in exact):
            answer.forget |= {name} & self.run.values.keys()
        for mention in mentions:
            self._wish(answer, name, mention)

    def _is_exact(self, mention: Mention, name: str) -> bool:
        if mention.kind == "part":
            return self._type(name) == "part_of_day"
        return mention.kind in ("day", "time", "number", "option", "minutes") and not mention.bound

    def _take(self, answer: Answer, name: str, wanted: list[Mention]) -> None:
        field, present = self.run.task.fields[name], self.run.values.get(name)
        if len(wanted) == 2 and wanted[1].goal and not self._has(Marker.OR):
            del wanted[0]  # "from Friday to Saturday"
        if len(wanted) == 1 and wanted[0].weekday_only and self.run.task.amends and not self.run.found:
            answer.wishes.append(Shift(name, weekday=wanted[0].value.weekday()))
            return
        values = list(dict.fromkeys(value for mention in wanted for value in self._values(mention, name)))
        if self._has(Marker.ANY) and name in self.run.task.slot:  # "Tuesday or Wednesday, either is fine"
            del values[1:]
        answer.unsure |= any(mention.unsure or (mention.kind == "number" and name != self.asked) for mention in wanted)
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

    def _wish(self, answer: Answer, name: str, mention: Mention) -> None:
        present = self._present(name)
        if name not in self.run.task.slot:
            if mention.bound:  # "up to five" is no number
                answer.forget.add(name)
                answer.problem = answer.problem or (name, "vague")
        elif mention.kind in ("day_shift", "time_shift") and not mention.negated:
            answer.wishes.append(Shift(name, by=mention.value))
        elif mention.kind == "direction" and (kind := kind_of(present)):
            first, last = PARTS.get(present) or (present, present)
            ends = (shifted(last, 1), None) if mention.value > 0 else (None, shifted(first, -1))
            answer.wishes.append(Prefer(Limit(kind, *ends)))
        elif mention.kind == "direction" and name == self.asked and self._type(name) in _CLOCK:
            answer.wishes.append(Prefer(Limit("time", *PARTS["afternoon" if mention.value > 0 else "morning"])))
        elif limit := limit_of(mention, negated=mention.negated):
            answer.wishes.append(Prefer(limit))
        elif mention.kind in ("day_shift", "time_shift"):  # "not the same day"
            answer.forget |= {name} & self.run.values.keys()

    def _asks_for_offer(self, answer: Answer, by_field: dict[str, list[Mention]]) -> bool:
        """By asking, by leaving the choice to the bot, or by a wish that many slots would meet."""
        slot, offer = self.run.task.slot, self.run.task.offer
        if not slot or answer.problem or answer.which:
            return False
        if all(name in by_field and (name in answer.values or not answer.wishes) for name in slot):
            return False
        is_settled = all(name in self.run.values or name in answer.values for name in slot)
        if is_settled and self.asked in answer.values and not answer.wishes:  # "Have you got anything at ten?"
            return False
        is_about_slot = self.asked in slot or not by_field.keys().isdisjoint(slot)
        indifferent = any(
            each.has(Marker.ANY)
            and not (each.negated and not each.mentions)
            and (is_about_slot or (by_field and each.plain))
            for each in self.clauses
        )
        indifferent |= self.asked in slot and any(map(_asks_when, self.clauses)) and not by_field
        indifferent |= self.asked in slot and [clause.act for clause in self.clauses] == [Act.DONT_KNOW] and bool(offer)
        if indifferent or any(clause.act is Act.ASK_OPTIONS for clause in self.clauses):
            return True
        if self.asked in slot and self._has(Marker.FIRST):
            return True
        # With a day in hand, "next week" may mean that day next week, so the caller is asked.
        has_day = any(kind_of(self.run.values.get(name)) == "day" for name in slot) and self.run.ask != "offer"
        return any(
            not self._is_exact(mention, name)
            and not mention.kind.endswith("shift")
            and (mention.kind != "days" or not has_day)
            for name in slot
            if name not in answer.values
            for mention in by_field.get(name, ())
        )

    def _present(self, name: str) -> Any:
        return self.run.values.get(name) or (self.run.agreed or {}).get(name)

    def _values(self, mention: Mention, name: str) -> list[Any]:
        """Those that it may mean for this field."""
        field = self.run.task.fields[name]
        if mention.value is None or mention.kind in ("option", "part"):
            return [mention.value] if mention.value else []
        if mention.kind == "minutes":
            return [f"{present[:2]}:{mention.value}"] if (present := self._present(name)) else []
        if mention.kind not in ("day", "time", "number"):
            return []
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
        if mention.follows and kind_of(present := self._present(name)) == "day":
            return [shifted(present, (mention.value - date.fromisoformat(present)).days % 7 or 7)]
        return [self._weekday(mention.value, name) if mention.weekday_only else mention.value.isoformat()]

    def _weekday(self, coming: date, name: str) -> str:
        """A bare weekday is one that was listed or named a moment ago, or else in the week under discussion."""
        run, weekday = self.run, coming.weekday()
        listed = run.which[1] if run.which and run.which[0] == name else []
        wished = next((each.first for each in run.limits if each.kind == "day" and not each.negated), None)
        discussed = next(iter(listed), None) or run.values.get(name) or wished or self._present(name)
        if kind_of(discussed) != "day":
            return coming.isoformat()
        nearby = (
            day for day in run.named if kind_of(day) == "day" and shifted(discussed, -7) < day < shifted(discussed, 7)
        )
        if same := [day for day in (*listed, *nearby) if date.fromisoformat(day).weekday() == weekday]:
            return str(same[0])
        day = in_same_week(weekday, discussed, self.today)
        return shifted(day, 7) if discussed == wished and day < discussed else day

    def _times(self, mention: Mention, field: FlowField) -> list[time]:
        """Of 2:30 and 14:30, the one that the caller's other words or the field's limits leave, or else the usual."""
        moments: tuple[time, ...] = mention.value
        if mention.kind == "number":
            digits = re.fullmatch(r"(\d\d?)([0-5]\d)?", mention.value)  # "230" is how a recogniser writes two thirty
            moments = clock(int(digits[1]), int(digits[2] or 0)).value if digits else ()
        parts = {other.value for other in self._mentions if other.kind == "part" and not other.negated}
        if len(parts) == 1:
            return [moment for moment in moments if (moment.hour < 12) == (parts == {"morning"})]
        allowed = [
            moment
            for moment in moments
            if field.type != "time" or not problem_with(f"{moment:%H:%M}", field, self.today)
        ]
        mention.unsure |= len(allowed) > 1
        return [*allowed, *moments][:1]
