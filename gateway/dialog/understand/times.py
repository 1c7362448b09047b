"""Parts of the day and times on the clock."""

import re
from collections.abc import Callable
from datetime import date, time

from gateway.config.language import Language
from gateway.dialog.understand.numbers import NUMERAL_ZH, integer
from gateway.dialog.understand.tokens import Mention, Rule

_MINUTES = {"half": 30, "halb": 30, "半": 30, "quarter": 15, "viertel": 15, "一刻": 15, "三刻": 45}


def part_of(moment: time) -> str:
    return "morning" if moment.hour < 12 else "afternoon" if moment.hour < 18 else "evening"


def clock(hour: int, minutes: int = 0, half: str | None = None) -> Mention:
    """`minutes` may be negative. Without `half` ("am" or "pm"), an hour up to 12 has two readings, the usual first."""
    if not (0 <= hour <= 24 and abs(minutes) < 60) or (half == "am" and hour > 12):
        return Mention("time", (), problem="vague")
    if hour > 12 or (hour == 0 and not half):
        hours = [hour]
    elif half:
        hours = [hour % 12 + 12 * (half == "pm")]
    else:
        hours = [hour, (hour + 12) % 24] if hour >= 7 else [hour + 12, hour]
    return Mention("time", tuple(time(*divmod((60 * each + minutes) % 1440, 60)) for each in hours))


def _time(offset: int = 0) -> Callable[[re.Match[str], date], Mention]:
    def read(found: re.Match[str], today: date) -> Mention:
        parts = found.groupdict()
        spoken = parts.get("minutes") or "0"
        minutes = _MINUTES.get(spoken) or integer(spoken)
        if minutes < 0:
            return clock(-1)
        half = parts.get("half") or ("am" if re.fullmatch(r"0\d", parts["hour"]) else None)
        return clock(integer(parts["hour"]), offset + (-minutes if parts.get("to") else minutes), half)

    return read


def _part(pattern: str, name: str) -> Rule:
    return Rule(pattern, lambda *_: Mention("part", name))


def _noon(pattern: str) -> Rule:
    return Rule(pattern, lambda *_: Mention("time", (time(12),), unsure=True))


_HOUR = r"(?P<hour>\d\d?)"
_HALF = r"(?: ?(?P<half>[ap]m))"
_AT = "(?:(?:at|around|about) )"
_UM = "(?:(?:um|gegen) )"
_PAUSE = r"(?:[.,]|\.\.\.) ?"  # as a recogniser writes one between the hour and its minutes
_MINUTES_AFTER_PAUSE = r"(?P<minutes>0[05]|1[35-9]|[2-5]\d)(?![ ,.:-]*\d)"  # in "10, 11" the second is an hour
_HOUR_ZH = rf"(?P<hour>{NUMERAL_ZH})点钟?"

PARTS: dict[Language, list[Rule]] = {
    "en": [
        _part("mornings?|forenoon|before (?:noon|lunch)|(?<!i )am(?! i)", "morning"),
        _part("after ?noons?|after lunch|pm", "afternoon"),
        _part("evenings?|night", "evening"),
    ],
    "de": [
        _part("vormittags?|vor dem (?:mittag)?essen|morgens|(?<!zu )frühe?", "morning"),
        _part(
            "(?:am |(?<=tag )|(?<=woch )|(?<=abend )|(?<=heute )|(?<=morgen ))morgen",
            "morning",
        ),
        _part("nachmittags?|nach de[mr] (?:(?:mittag)?essen|mittag(?:spause)?)", "afternoon"),
        _part("abends?", "evening"),
    ],
    "zh": [
        _part("上午|早上|早晨|一早|(?<=[今明])早", "morning"),
        _part("下午|午后", "afternoon"),
        _part("晚上|傍晚|(?<=[今明])晚", "evening"),
    ],
}
RULES: dict[Language, list[Rule]] = {
    "en": [
        Rule(rf"{_AT}?{_HOUR}[:. -](?P<minutes>\d\d)(?![ ,.-]*\d){_HALF}?", _time()),
        Rule(rf"{_AT}?{_HOUR}{_PAUSE}{_MINUTES_AFTER_PAUSE}{_HALF}?", _time()),
        Rule(rf"{_AT}?{_HOUR}(?P<minutes>\d\d)??(?: o ?clock)?{_HALF}", _time()),
        Rule(rf"{_AT}?{_HOUR}(?: o ?clock|(?= in the (?:morning|afternoon|evening)))", _time()),
        Rule(rf"{_AT}{_HOUR}(?P<minutes>[0-5]\d)??(?![:.]\d)", _time()),
        Rule(
            rf"{_AT}?(?:a )?(?P<minutes>half|quarter|5|10|15|20|25|\d\d?(?= minutes))(?: minutes)? "
            rf"(?:past|after|(?P<to>to|till|(?<=quarter )of)) {_HOUR}{_HALF}?",
            _time(),
        ),
        Rule(rf"{_AT}?half {_HOUR}", _time(30)),
        _noon("(?:12 )?(?:noon|midday|lunchtime)"),
    ],
    "de": [
        Rule(rf"{_UM}?{_HOUR}[:.](?P<minutes>\d\d)(?: uhr)?", _time()),
        Rule(rf"{_UM}?{_HOUR} ?uhr(?: (?P<minutes>\d\d?))?", _time()),
        Rule(rf"{_UM}?{_HOUR} ?uhr{_PAUSE}{_MINUTES_AFTER_PAUSE}(?! uhr)", _time()),
        Rule(rf"{_UM}{_HOUR}(?: (?P<minutes>\d\d))?", _time()),
        Rule(rf"{_UM}?(?:(?P<minutes>\d\d?) (?:nach|(?P<to>vor)) )?halb {_HOUR}(?: uhr)?", _time(-30)),
        Rule(rf"{_UM}?(?P<minutes>viertel|\d\d?)(?: minuten)? (?:nach|(?P<to>vor)) {_HOUR}(?: uhr)?", _time()),
        Rule(rf"{_UM}?dreiviertel {_HOUR}", _time(-15)),
        Rule(rf"{_UM}?viertel {_HOUR}", _time(-45)),
        _noon("mittags?"),
    ],
    "zh": [
        Rule(r"(?P<hour>\d\d?)[:.](?P<minutes>\d\d)", _time()),
        Rule(rf"(?:中午)?{_HOUR_ZH}(?:(?P<to>差)?(?P<minutes>半|[一三]刻|{NUMERAL_ZH})分?)?", _time()),
        Rule(rf"{_HOUR_ZH}{_PAUSE}(?P<minutes>半|[一三]刻|{NUMERAL_ZH})分?(?=\W*$)", _time()),
        Rule(rf"(?P<to>差)(?P<minutes>一刻|{NUMERAL_ZH})分?{_HOUR_ZH}", _time()),
        _noon("中午"),
    ],
}
