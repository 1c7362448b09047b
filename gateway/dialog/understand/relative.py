"""Days and times that are given by way of another: "after three", "half an hour later", "the next day"."""

import re
from collections.abc import Callable
from datetime import date, time
from typing import Literal

from gateway.config.language import Language
from gateway.dialog.understand.numbers import NUMERAL_ZH, integer
from gateway.dialog.understand.tokens import Marker, Mention, Rule, Token

_IN_FRONT = (Marker.AFTER, Marker.BEFORE, Marker.FROM, Marker.UNTIL)
_BEHIND = {Marker.OR_LATER: Marker.FROM, Marker.OR_EARLIER: Marker.UNTIL}
_Read = Callable[[re.Match[str], date], Mention]


def bind(tokens: list[Token]) -> list[Token]:
    """Joins each bound to its value. One that has none only makes its clause less plain."""
    bound: list[Token] = []
    for token in tokens:
        match [*bound[-3:], token]:
            case [Marker.BETWEEN, Mention() as first, Marker.AND, Mention() as last]:
                first.bound, last.bound = Marker.FROM, Marker.UNTIL
                bound[-3:] = [first, last]
            case [*_, Marker() as bound_by, Mention(kind="day" | "days" | "time" | "number") as value] if (
                bound_by in _IN_FRONT
            ):
                value.bound = bound_by
                bound[-1] = value
            case [*_, Mention(kind="day" | "time" | "number") as value, Marker() as bound_by] if bound_by in _BEHIND:
                value.bound = _BEHIND[bound_by]
            case _:
                bound.append(token)
    return [Marker.HEDGE if token in (*_IN_FRONT, *_BEHIND, Marker.BETWEEN) else token for token in bound]


def _fixed(kind: Literal["day_shift", "time_shift", "minutes", "direction"], value: int) -> _Read:
    return lambda *_: Mention(kind, value)


def _hours(first: int, last: int) -> _Read:
    return lambda *_: Mention("times", (time(first), time(last - 1, 59)))


def _shifts(
    units: list[tuple[str, Literal["day_shift", "time_shift"], int]], later: list[str], earlier: list[str]
) -> list[Rule]:
    """A rule for each unit, at the {} of each way to say later or earlier."""

    def reader(kind: Literal["day_shift", "time_shift"], size: int) -> _Read:
        return lambda found, _: Mention(kind, size * integer(found.groupdict().get("count") or "1"))

    return [
        Rule(frame.replace("{}", f"(?:{unit})"), reader(kind, sign * size))
        for unit, kind, size in units
        for sign, frames in ((1, later), (-1, earlier))
        for frame in frames
    ]


_EN = r"(?:an?|(?P<count>\d{1,3}))"
_IS_FINE = "(?:s| is) (?:fine|ok|okay|good|right)"
_DE = r"(?:einen?|(?P<count>\d{1,3}))"
_ZH = rf"(?P<count>{NUMERAL_ZH})个?"
RULES: dict[Language, list[Rule]] = {
    "en": [
        *_shifts(
            [
                ("(?:a )?half (?:an )?hour", "time_shift", 30),
                ("(?:a )?quarter of an hour", "time_shift", 15),
                ("(?:an|1) hour and a half", "time_shift", 90),
                (f"{_EN} hours?", "time_shift", 60),
                (f"{_EN} min(?:ute)?s?", "time_shift", 1),
                (f"{_EN} days?", "day_shift", 1),
                (f"{_EN} weeks?", "day_shift", 7),
            ],
            later=[r"{} (?:later|after that|(?:after|on)(?=\W*$))", "(?:back|later) (?:by )?{}", r"by {}(?=\W*$)"],
            earlier=[r"{} (?:earlier|sooner|before that|before(?=\W*$))", "(?:forward|earlier) (?:by )?{}"],
        ),
        Rule(r"(?:the )?(?:next|following) day|the day after(?: that)?(?! \w+day)", _fixed("day_shift", 1)),
        Rule(r"the (?:previous day|day before(?: that)?)(?! \w+day)", _fixed("day_shift", -1)),
        Rule("the (?:following week|week after(?: that)?)", _fixed("day_shift", 7)),
        Rule("the (?:previous week|week before(?: that)?)", _fixed("day_shift", -7)),
        Rule(f"(?:the )?same (?:day|date)|keep the (?:day|date)|the (?:day|date){_IS_FINE}", _fixed("day_shift", 0)),
        Rule(f"(?:the )?same time|keep the time|the time{_IS_FINE}", _fixed("time_shift", 0)),
        Rule("half past", _fixed("minutes", 30)),
        Rule("(?:a )?quarter past", _fixed("minutes", 15)),
        Rule("later(?: on)?|(?<=too )(?:early|soon)", _fixed("direction", 1)),
        Rule("earlier|sooner|(?<=too )late", _fixed("direction", -1)),
        Rule(
            r"(?:as )?(?<!how )early(?: as possible)?(?! next| in the week)|1st thing(?= in the| on| \w+day)",
            _hours(0, 11),
        ),
        Rule(
            "(?:as )?(?<!running )(?<!be )(?<!im )(?<!how )late(?: as possible)?(?! next| in the week| morning)"
            "|after school|end of the day",
            _hours(15, 24),
        ),
        Rule("later(?: on)? in the day", _fixed("direction", 1)),
        Rule("earlier(?: on)? in the day", _fixed("direction", -1)),
        Rule("after work", _hours(16, 24)),
        Rule("before (?:work|school)|the earlier the better", _hours(0, 11)),
        Rule("the later the better|(?<!at )(?:the|your) latest|your last (?:slot|appointment)", _hours(15, 24)),
    ],
    "de": [
        *_shifts(
            [
                ("(?:eine )?halbe stunde", "time_shift", 30),
                ("(?:eine )?viertelstunde", "time_shift", 15),
                ("anderthalb stunden", "time_shift", 90),
                (f"{_DE} stunden?", "time_shift", 60),
                (f"{_DE} minuten?", "time_shift", 1),
                (f"{_DE} tage?", "day_shift", 1),
                (f"{_DE} wochen?", "day_shift", 7),
            ],
            later=["(?:um )?{} (?:später|danach|nach hinten)", "um {}(?= verschieben| verlegen)"],
            earlier=["(?:um )?{} (?:früher|eher|vorher|davor|nach vorne?)", "um {}(?= vorverlegen| vorziehen)"],
        ),
        Rule("(?:nächste|folgende)[nr] tag|tags? (?:darauf|danach)", _fixed("day_shift", 1)),
        Rule("vortag|tag (?:davor|vorher)", _fixed("day_shift", -1)),
        Rule("woche (?:darauf|danach)", _fixed("day_shift", 7)),
        Rule("(?:de[rn])?(?:selbe|gleiche)[nr]? tag", _fixed("day_shift", 0)),
        Rule("(?:die)?(?:selbe|gleiche)[nr]? (?:uhr)?zeit", _fixed("time_shift", 0)),
        Rule("später(?:e[nrs]?| am tag)?|(?<=zu )früh", _fixed("direction", 1)),
        Rule("früher(?:e[nrs]?| am tag)?|(?<=zu )spät", _fixed("direction", -1)),
        Rule("(?:so )?spät(?: wie möglich)?|nach der schule", _hours(15, 24)),
        Rule("nach (?:der arbeit|feierabend)", _hours(16, 24)),
        Rule(r"je später\W+(?:desto|umso) besser", _hours(15, 24)),
        Rule(r"vor der (?:arbeit|schule)|je früher\W+(?:desto|umso) besser", _hours(0, 11)),
    ],
    "zh": [
        *_shifts(
            [
                ("半个?(?:小时|钟头)", "time_shift", 30),
                (f"{_ZH}(?:小时|钟头)", "time_shift", 60),
                (f"{_ZH}分钟", "time_shift", 1),
                (f"{_ZH}天", "day_shift", 1),
                (f"{_ZH}(?:周|星期)", "day_shift", 7),
            ],
            later=["(?:晚|推迟|延后|往后推?){}"],
            earlier=["(?:早|提前){}"],
        ),
        Rule("第二天", _fixed("day_shift", 1)),
        Rule("同一天", _fixed("day_shift", 0)),
        Rule("同一个?时间|时间不变", _fixed("time_shift", 0)),
        Rule("晚一?[点些]", _fixed("direction", 1)),
        Rule("早一?[点些]", _fixed("direction", -1)),
    ],
}
