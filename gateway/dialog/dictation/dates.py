"""Dates with a year, as of a birth: "14th of March '85", "fourteen three eighty-five", "14.03.1985", keys 140385."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import accumulate, product

from gateway.config.language import Language
from gateway.dialog.dictation.numerals import attempts, with_numerals
from gateway.dialog.dictation.result import Dictated
from gateway.dialog.understand.days import MONTHS
from gateway.dialog.understand.numbers import integer

_MONTH = {
    word.lower(): number
    for names in MONTHS.values()
    for number, name in enumerate(names, 1)
    for word in (name, name[:3])
}
# Germans say Juno and Julei to keep the two apart on the telephone.
_MONTH |= {"sept": 9, "jänner": 1, "feber": 2, "juno": 6, "julei": 7}
_MONTH_FIRST_COUNTRIES = ("US", "PH", "PR", "GU", "VI", "AS", "MP")
_NUMERAL_ZH = r"[\d零〇幺一二两三四五六七八九十]{1,4}"
_MOST_DIGITS = 8


def read(
    text: str, language: Language, country: str | None, latest: date, *, asked: bool = True, beginning: str = ""
) -> Dictated | None:
    """A year of two digits is the last one that does not put the date after `latest`."""
    orders = _orders(language, country)
    parts = attempts(text, language)
    found = next(filter(None, (_read(part, language, orders, latest, asked) for part in parts)), None)
    if beginning and not (found and found.values):
        return _read(f"{beginning}, {text}", language, orders, latest, asked) if found else None
    return found


def _orders(language: Language, country: str | None) -> tuple[str, ...]:
    """In which order day, month and year may come, where all are numbers."""
    if language == "zh":
        return ("ymd",)
    if language == "en" and country in (None, "CA"):
        return ("dmy", "mdy")
    return ("mdy",) if language == "en" and country in _MONTH_FIRST_COUNTRIES else ("dmy",)


def _read(text: str, language: Language, orders: tuple[str, ...], latest: date, asked: bool) -> Dictated | None:
    words = _normalised(text, language)
    groups = re.findall(r"[0-9]+", words)
    months = {_MONTH[word] for word in re.findall(r"[^\W\d]+", words) if word in _MONTH}
    digits = "".join(groups)
    if not (groups or months) or len(months) > 1 or len(digits) > _MOST_DIGITS:
        return None
    if not asked and not re.search(r"\b(?:19|20) ?\d\d\b" if months else r"\d[./-]\d\d?[./-]\d\d|年.+月", words):
        return None
    if months:
        days = _dates(groups, ("dy",), latest, *months) or _dates(groups, ("yd",), latest, *months)
        is_whole = len(digits) > 2 and not re.fullmatch(r"(?:19|20)\d\d", digits)
        if re.search(r"(?<!\d)(?:19 ?\d\d|20\d\d)(?!\d)", words) and len(digits) == 4:
            days = []  # "March nineteen eighty-five" is not the 19th
    else:
        if re.search(r"(?:st|nd|rd|th) of", words):
            orders = ("dmy",)
        tried = (_dates(groups, each, latest) for each in (orders, ("ymd",), ("dmy", "mdy")) if _suits(each, groups))
        days = next(filter(None, tried), [])
        is_whole = len(digits) > 5 or (len(groups) > 2 and len(digits) > 3)
    if days or is_whole:
        return Dictated(tuple(day.isoformat() for day in days))
    return Dictated(beginning=words) if asked else None


def _suits(orders: tuple[str, ...], groups: list[str]) -> bool:
    """Outside Mandarin a year comes first only with all its digits."""
    return orders != ("ymd",) or len(groups[0]) in (4, 8) or len(groups) > 3 or groups[0] > "31"


def _normalised(text: str, language: Language) -> str:
    if language == "zh":
        words = with_numerals(text, language)
        words = re.sub(rf"({_NUMERAL_ZH})", lambda numeral: _arabic(numeral[0]), words)
        return re.sub(r"(?<!\d)(\d\d)年", lambda year: f"{19 if year[1] > '31' else 20}{year[1]}年", words)
    # These would be read as one number: "March twenty two thousand", "May twenty, five".
    text = re.sub(r"\b(twenty|thirty)[ -](?=two thousand)", r"\1, ", text, flags=re.I)
    words = with_numerals(text, language)
    return re.sub(r"\bmay (?=i\b|be\b|have\b)|\b1 (?:moment|second)", "", words)


def _arabic(numeral: str) -> str:
    return "".join(str(integer(char)) for char in numeral) if "十" not in numeral else str(integer(numeral))


def _dates(groups: list[str], orders: tuple[str, ...], latest: date, month: int = 0) -> list[date]:
    """Recognisers group digits at random, so every cut is tried. Those that follow the groups best are kept."""
    digits, gaps = "".join(groups), set(accumulate(map(len, groups)))
    found: dict[date, int] = {}
    for order in orders:
        for parts, cuts in _cuts(digits, order):
            misfit = 2 * len(cuts - gaps) + len(gaps - cuts - _within_year(parts, order))
            if cuts <= gaps or len(digits) > 4 or month:
                with suppress(ValueError):
                    day = _date(parts["y"], month or int(parts["m"]), int(parts["d"]), latest)
                    found[day] = min(misfit, found.get(day, misfit))
    # Where the caller's groups are plainly a day, a month and a year, no other cut may rescue an impossible date.
    is_plain = len(groups) == len(orders[0]) and any(gaps == cuts for _, cuts in _cuts(digits, orders[0]))
    best = 0 if is_plain else min(found.values(), default=0)
    return [day for day, misfit in found.items() if misfit == best]


def _cuts(digits: str, order: str) -> Iterator[tuple[dict[str, str], set[int]]]:
    for lengths in product(*((2, 4) if part == "y" else (1, 2) for part in order)):
        ends = list(accumulate(lengths))
        parts = {part: digits[end - length : end] for part, length, end in zip(order, lengths, ends, strict=True)}
        if ends[-1] == len(digits) and (len(parts["y"]) == 2 or parts["y"].startswith(("19", "20"))):
            yield parts, set(ends)


def _within_year(parts: dict[str, str], order: str) -> set[int]:
    """The gap in "nineteen eighty-five"."""
    start = sum(len(parts[part]) for part in order.partition("y")[0])
    return {start + 2} if len(parts["y"]) == 4 else set()


def _date(year: str, month: int, day: int, latest: date) -> date:
    if len(year) == 4:
        return date(int(year), month, day)
    full = latest.year - (latest.year - int(year)) % 100
    return date(full - 100 * ((full, month, day) > (latest.year, latest.month, latest.day)), month, day)
