"""Calendar days. Weeks begin on Monday."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta

from gateway.config.language import Language
from gateway.dialog.understand.numbers import NUMERAL_ZH, integer
from gateway.dialog.understand.tokens import Act, Marker, Mention, Rule, Token

WEEKDAYS = {
    "en": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    "de": ["Montag", "Dienstag", "Mittwoch", "Donnerstag", "Freitag", "Samstag", "Sonntag"],
    "zh": ["周一", "周二", "周三", "周四", "周五", "周六", "周日"],
}
MONTHS = {
    "en": "January February March April May June July August September October November December".split(),  # noqa: SIM905
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split(),  # noqa: SIM905
}
RECENT = timedelta(days=90)  # a date this lately past is a slip, not a wish for next year

_WEEKDAY = {name.lower(): index for names in WEEKDAYS.values() for index, name in enumerate(names)}
_WEEKDAY |= {"sonnabend": 5, "天": 6} | {
    name: i for names in ("一二三四五六日", "1234567") for i, name in enumerate(names)
}
_MONTH = {name.lower(): index for names in MONTHS.values() for index, name in enumerate(names, 1)} | {"jänner": 1}
_SHORT_MONTH = {name[:3].lower(): index for index, name in enumerate(MONTHS["en"], 1)} | {"sept": 9}
_MONTH |= _SHORT_MONTH


def _day(day: date, today: date, *, unsure: bool = False) -> Mention:
    return Mention("day", day, problem="past_day" if day < today else None, unsure=unsure)


def _in_week(weekday: int, weeks: int, today: date) -> date:
    return today + timedelta(weeks=weeks, days=weekday - today.weekday())


def _coming(found: re.Match[str], today: date) -> Mention:
    """Whoever means today says so; but "this Friday" can be today."""
    ahead = (_WEEKDAY[found["weekday"]] - today.weekday()) % 7
    if found.groupdict().get("this"):
        return _day(today + timedelta(ahead), today)
    return Mention("day", today + timedelta(ahead or 7), weekday_only=True, unsure=not ahead)


def _of_week(weeks: int, *, unsure: bool = False) -> Callable[[re.Match[str], date], Mention]:
    return lambda found, today: _day(_in_week(_WEEKDAY[found["weekday"]], weeks, today), today, unsure=unsure)


def _week_later(found: re.Match[str], today: date) -> Mention:
    weeks = int(found.groupdict().get("count") or 1)
    return _day(_coming(found, today).value + timedelta(weeks=weeks), today, unsure=True)


def _following(found: re.Match[str], today: date) -> Mention:
    return replace(_week_later(found, today), follows=True)


def _feast(month: int, day: int) -> Callable[[re.Match[str], date], Mention]:
    return lambda _, today: _day(_of_year(month, day, today), today)


def _of_year(month: int, day: int, today: date) -> date:
    """The next such, unless the last was recent. Raises ValueError if there is none."""
    last = today.year - ((month, day) >= (today.month, today.day))
    recent = today - date(last, month, 1) - timedelta(day - 1) <= RECENT
    return date(last if recent else last + 1, month, day)


def _next_days(found: re.Match[str], today: date) -> Mention:
    return Mention("days", (today, today + timedelta(6)))


def _ahead(days: int) -> Callable[[re.Match[str], date], Mention]:
    """Times the count, if the pattern has one."""

    def read(found: re.Match[str], today: date) -> Mention:
        return _day(today + timedelta(days * integer(found.groupdict().get("count") or "1")), today)

    return read


def _weeks(count: int | None) -> Callable[[re.Match[str], date], Mention]:
    return lambda found, _: Mention("week", integer(found["count"] or "1") if count is None else count)


def _next_month(today: date) -> date:
    return (today.replace(day=1) + timedelta(31)).replace(day=1)


def day_of_month(day: int, start: date) -> date:
    """In this month, or in the next if it has passed. Raises ValueError if that month has no such day."""
    if not 1 <= day <= 31:
        raise ValueError(day)
    return (start if day >= start.day else _next_month(start)).replace(day=day)


def _date(found: re.Match[str], today: date) -> Mention:
    parts = found.groupdict()
    day, year, named = integer(parts["day"]), parts.get("year"), parts.get("month")
    try:
        if not named:
            start = _next_month(today) if parts.get("next") else today.replace(day=1) if parts.get("this") else today
            return _day(day_of_month(day, start), today)
        month = _MONTH.get(named) or integer(named)
        if year:
            return _day(date(integer(year), month, day), today)
        return _day(_of_year(month, day, today), today)
    except ValueError:
        return Mention("day", None, problem="no_such_day")


def _nth_weekday(found: re.Match[str], today: date) -> Mention:
    """Such as the first Monday in March."""
    first, last = _month(found, today).value
    weekday = _WEEKDAY[found["weekday"]]
    if not found["count"]:
        return _day(last - timedelta((last.weekday() - weekday) % 7), today)
    return _day(first + timedelta((weekday - first.weekday()) % 7, weeks=int(found["count"]) - 1), today)


def _end_of_week(found: re.Match[str], today: date) -> Mention:
    weeks = int(bool(found["next"]) or today.weekday() > 4)
    return Mention("days", (_in_week(3, weeks, today), _in_week(6, weeks, today)))


def _start_of_week(found: re.Match[str], today: date) -> Mention:
    weeks = int(today.weekday() > 0)
    return Mention("days", (_in_week(0, weeks, today), _in_week(2, weeks, today)))


def _weekend(found: re.Match[str], today: date) -> Mention:
    saturday = _in_week(5, bool(found.groupdict().get("next")), today)
    return Mention("days", (saturday, saturday + timedelta(1)))


def _month(found: re.Match[str], today: date) -> Mention:
    """The named one, or else the next."""
    month = _MONTH.get(found.groupdict().get("month") or "")
    first = date(today.year + (month < today.month), month, 1) if month else _next_month(today)
    return Mention("days", (first, _next_month(first) - timedelta(1)))


def _vague(found: re.Match[str], today: date) -> Mention:
    return Mention("day", None, problem="vague")


def _names(names: list[str]) -> str:
    return "|".join(names).lower()


_ISO = Rule(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)", _date)
_YEAR = r"(?:,? (?P<year>(?:19|20)\d\d))?"
_EN = rf"(?P<weekday>{_names(WEEKDAYS['en'])})s?"
_EN_MONTH = rf"(?P<month>{_names([*MONTHS['en'], *_SHORT_MONTH])})"
_DE = rf"(?P<weekday>{_names(WEEKDAYS['de'])}|sonnabend)s?"
_DE_MONTH = rf"(?P<month>{_names(MONTHS['de'])}|jänner)"
_DE_ON = "(?:am|den|der|dem|zum|vom)"
_WEEK_ZH = "个?(?:周|星期|礼拜)"
_ZH = rf"{_WEEK_ZH}(?P<weekday>[一二三四五六日天1-7])"

RULES: dict[Language, list[Rule]] = {
    "en": [
        _ISO,
        Rule(rf"(?P<this>this )?(?:coming )?{_EN}", _coming),
        Rule(rf"next {_EN}", _of_week(1, unsure=True)),
        Rule(rf"{_EN} after next", _of_week(2, unsure=True)),
        Rule(rf"last {_EN}", _of_week(-1)),
        Rule(rf"(?:a|(?P<count>\d)) weeks? (?:from|on|after) {_EN}", _week_later),
        Rule(rf"the following {_EN}", _following),
        Rule(rf"{_EN} (?P<count>\d) weeks(?=\W*$| at)", _week_later),
        Rule(rf"{_EN} week", _week_later),
        Rule(rf"{_EN} after(?: that)?(?=\W*$|,)", _following),
        Rule(r"today|this(?= morning| afternoon| evening)|tonight", _ahead(0)),
        Rule("tomorrow", _ahead(1)),
        Rule("(?:the )?day after tomorrow", _ahead(2)),
        Rule("(?:the day before )?yesterday", _ahead(-1)),
        Rule(r"in (?P<count>\d{1,3}) days?", _ahead(1)),
        Rule(r"(?P<count>\d{1,3}) days? from (?:now|today)", _ahead(1)),
        Rule(r"(?:in )?(?:a|(?P<count>\d\d?)) weeks? from (?:now|today)", _ahead(7)),
        Rule(r"(?:with)?in the next (?:few|\d) days", _next_days),
        Rule("christmas eve", _feast(12, 24)),
        Rule("(?<=after )christmas|(?<=before )christmas|christmas day", _feast(12, 25)),
        Rule("new years eve", _feast(12, 31)),
        Rule("(?:(?<=after )|(?<=before ))(?:the )?new year|new years day", _feast(1, 1)),
        # Only where the order of the day and the month is plain.
        Rule(r"(?P<day>1[3-9]|[23]\d)/(?P<month>0?\d|1[012])(?:/(?P<year>\d{4}))?(?!/)", _date),
        Rule(r"(?P<month>0?\d|1[012])/(?P<day>1[3-9]|[23]\d)(?:/(?P<year>\d{4}))?(?!/)", _date),
        Rule("this week", _weeks(0)),
        Rule("next week", _weeks(1)),
        Rule("last week", _weeks(-1)),
        Rule("(?:the )?week after next", _weeks(2)),
        Rule(r"in (?:a|(?P<count>\d\d?)) weeks?", _weeks(None)),
        Rule(rf"{_EN_MONTH} (?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)?(?![:.]\d){_YEAR}", _date),
        Rule(rf"(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?{_EN_MONTH}{_YEAR}", _date),
        Rule(r"(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th) (?:of )?(?:(?P<next>next)|(?P<this>this)) month", _date),
        Rule(
            r"(?:the |^|(?<=day )|(?<=day, ))(?P<day>\d\d?)(?:st|nd|rd|th)"
            r"(?! thing| option| floor| time|(?<=\b1st) (?:available|free))",
            _date,
        ),
        Rule(rf"(?:the )?(?:(?P<count>[1-4])(?:st|nd|rd|th)|last) {_EN} (?:in|of) {_EN_MONTH}", _nth_weekday),
        Rule("(?:end of|later?(?: in)?) (?:the|this|(?P<next>next)) week", _end_of_week),
        Rule("(?:early in|(?:start|beginning) of) the week", _start_of_week),
        Rule("(?:this |(?P<next>next ))?weekends?", _weekend),
        Rule(rf"(?:in |of |(?<=my )){_EN_MONTH}(?! (?:the )?\d)|next month", _month),
        Rule(rf"(?:\w+ weeks (?:from|on)|the day (?:after|before)) (?:next )?{_EN}", _vague),
        Rule(r"the day (?:after|before) (?:christmas|new years)(?: eve| day)?", _vague),
        Rule(r"\d\d?/\d\d?(?:/\d+)?|next year", _vague),
    ],
    "de": [
        _ISO,
        Rule(rf"(?P<this>diese[nmr] )?(?:kommende[nmr] )?{_DE}", _coming),
        Rule(rf"nächste[nmr] {_DE}", _of_week(1, unsure=True)),
        Rule(rf"übernächste[nmr] {_DE}", _of_week(2, unsure=True)),
        Rule(rf"(?:letzte|vorige|vergangene)[nmr] {_DE}", _of_week(-1)),
        Rule(rf"{_DE} in 8 tagen", _week_later),
        Rule(rf"{_DE} (?:darauf|danach)", _following),
        Rule("heute", _ahead(0)),
        Rule("(?<!tag )(?<!woch )(?<!abend )(?<!heute )(?<!morgen )morgen", _ahead(1)),
        Rule("übermorgen", _ahead(2)),
        Rule("(?:vor)?gestern", _ahead(-1)),
        Rule(r"in (?P<count>\d{1,3}) tagen", _ahead(1)),
        Rule(r"heute in (?:einer|(?P<count>\d\d?)) wochen?", _ahead(7)),
        Rule("(?:in den nächsten|dieser) tagen?", _next_days),
        Rule("heiligabend", _feast(12, 24)),
        Rule("(?:(?<=nach )|(?<=vor ))weihnachten", _feast(12, 25)),
        Rule("silvester", _feast(12, 31)),
        Rule("neujahr", _feast(1, 1)),
        Rule("dieser? woche", _weeks(0)),
        Rule("(?:nächste|kommende)[nr]? woche", _weeks(1)),
        Rule("letzte[nr]? woche", _weeks(-1)),
        Rule("übernächste[nr]? woche", _weeks(2)),
        Rule(r"in (?:einer|(?P<count>\d\d?)) wochen?", _weeks(None)),
        Rule(rf"(?:{_DE_ON} )?(?P<day>\d\d?)\.? ?{_DE_MONTH}{_YEAR}", _date),
        Rule(rf"{_DE_ON} (?P<day>\d\d?)\.(?: ?(?P<month>\d\d?)(?:\.(?P<year>\d{{4}})?|(?=\W*$)))?", _date),
        # 8.10. alone may be a time at the end of a sentence.
        Rule(r"(?<!um )(?P<day>\d\d?)\.(?!(?:05|10)\.(?!\d))(?P<month>0?\d|1[012])\.(?P<year>\d{4})?", _date),
        Rule(rf"(?:{_DE_ON} )?(?:(?P<count>[1-4])\.|letzte[nr]) {_DE} im {_DE_MONTH}", _nth_weekday),
        Rule("anfang der woche", _start_of_week),
        Rule("ende (?:der|dieser|(?P<next>nächster)) woche", _end_of_week),
        Rule("(?P<next>nächste[ns] )?wochenende", _weekend),
        Rule(rf"(?:im|anfang) {_DE_MONTH}|nächste[nm] monats?", _month),
        Rule(rf"(?:mitte|ende) {_DE_MONTH}|nächste[ns] jahr", _vague),
    ],
    "zh": [
        _ISO,
        Rule(_ZH, _coming),
        Rule(rf"[这本]{_ZH}", _of_week(0)),
        Rule(rf"下{_ZH}", _of_week(1)),
        Rule(rf"下下{_ZH}", _of_week(2)),
        Rule(rf"上{_ZH}", _of_week(-1)),
        Rule("今[天日]|今(?=[早晚])", _ahead(0)),
        Rule("明[天日]|明(?=[早晚])", _ahead(1)),
        Rule("后天", _ahead(2)),
        Rule("大后天", _ahead(3)),
        Rule("[昨前]天", _ahead(-1)),
        Rule(rf"(?P<count>{NUMERAL_ZH})天[以之]?后", _ahead(1)),
        Rule(rf"[这本]{_WEEK_ZH}", _weeks(0)),
        Rule(rf"下{_WEEK_ZH}", _weeks(1)),
        Rule(rf"下下{_WEEK_ZH}", _weeks(2)),
        Rule(rf"(?:(?P<year>{NUMERAL_ZH})年)?(?P<month>{NUMERAL_ZH})月(?P<day>{NUMERAL_ZH})[日号]?", _date),
        Rule(rf"(?:(?P<next>下个?月)|(?P<this>[这本]个?月))?(?P<day>{NUMERAL_ZH})[日号](?![码楼])", _date),
        Rule("(?:(?P<next>下)|[这本])?个?周末", _weekend),
        Rule("下个?月", _month),
        Rule("月[底初]|明年|过[两几]天", _vague),
    ],
}


def reconcile(tokens: list[Token], today: date) -> list[Token]:
    """Joins the parts of a day that were said apart: "Friday afternoon next week", "Friday, the 15th"."""
    mentions = [token for token in tokens if isinstance(token, Mention)]
    weekdays = [mention for mention in mentions if mention.weekday_only]
    weeks = [mention for mention in mentions if mention.kind == "week"]
    dates = [mention for mention in mentions if mention.kind == "day" and mention.value and not mention.weekday_only]
    # In "next week, but not Wednesday" the week stays a wish of its own.
    apart = any(token in (Marker.NOT, Marker.CANNOT, Act.REJECT) for token in tokens) and len(weekdays) == 1
    for mention in weekdays:
        same = [other.value for other in dates if other.value.weekday() == mention.value.weekday()]
        if (len(weeks) == 1 and not apart) or len(same) == 1:
            mention.value = same[0] if same else _in_week(mention.value.weekday(), weeks[0].value, today)
            mention.problem = _day(mention.value, today).problem
            mention.weekday_only, mention.unsure = False, bool(weeks)
    if weekdays and len(weeks) == 1 and not apart:
        return [token for token in tokens if token is not weeks[0]]
    for week in weeks:
        week.kind, week.value = "days", (_in_week(0, week.value, today), _in_week(6, week.value, today))
    return tokens
