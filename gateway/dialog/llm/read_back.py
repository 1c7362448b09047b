"""The words in which the gateway reads a model's values to the caller, and the answers that count as a yes."""

import re
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

from babel.dates import format_date, format_time
from babel.numbers import get_decimal_symbol

from gateway.bargein.phrases import only_agrees, tokens
from gateway.config import Bot
from gateway.config.actions import PLACEHOLDER
from gateway.config.flow import PARTS_OF_DAY
from gateway.config.language import locale_of, with_rules
from gateway.dialog.dictation import emails
from gateway.dialog.understand import Act, Marker, understand

_AGREEING = {Act.YES, Act.APPROVE, Act.PROCEED}
_HARMLESS = {Marker.PAUSE, Marker.OPENING, Marker.AND, Marker.THAT}
_MOMENTS = (
    (r"\d{4}-\d\d-\d\d", date),
    (r"\d\d:\d\d(:\d\d.*)?", time),
    (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*", datetime),
)


class ReadBack:
    def __init__(self, bot: Bot) -> None:
        """Blocks while it loads what the first call would otherwise wait for."""
        self._bot, self._book, self._locale = bot, bot.phrasebook, locale_of(bot.language)
        self.is_yes("1 十", {"day": date.today().isoformat()})

    def statement(self, name: str, values: dict[str, Any]) -> str:
        action = self._bot.actions[name]
        if action.read_back:
            return PLACEHOLDER.sub(lambda found: self._spoken(values.get(found[1], "")), action.read_back)
        listed = self._listed(values, action.tool_schema["properties"]) or name.replace("_", " ")
        return self._book.say.read_back.format(values=listed)

    def question(self, *, again: bool) -> str:
        say = self._book.say
        return f"{say.say_yes_or_no} {say.is_that_correct}" if again else say.is_that_correct

    def is_yes(self, text: str, values: dict[str, Any]) -> bool:
        """Nothing but a yes: any word that is not understood could be a correction or a condition."""
        if text.rstrip().endswith(("?", "？")):
            return False
        repeated = [word for word in tokens(self._spoken(list(values.values()))) if word.isalpha()]
        if only_agrees(text, self._book, repeated):
            return True
        if not (language := with_rules(self._book.language)):
            return False
        clauses = understand(text, language, date.today())
        acts = {clause.act for clause in clauses} - {None, Act.THANKS}
        is_plain = all(not (each.unknown or each.mentions) and each.markers <= _HARMLESS for each in clauses)
        return is_plain and bool(acts) and acts <= _AGREEING

    def _listed(self, values: dict[str, Any], schemas: dict[str, Any]) -> str:
        """The only day, time or choice among the values needs no name."""
        names = [name for name in schemas if name in values]
        kinds = {name: _kind(values[name], schemas[name]) for name in names}
        counts, parts = Counter(kinds.values()), []
        for name in names:
            is_obvious = kinds[name] and counts[kinds[name]] == 1
            label = schemas[name].get("title", "" if is_obvious else name.replace("_", " "))
            parts.append(f"{label} {self._spoken(values[name])}".strip())
        return self._book.words["comma"].join(parts)

    def _spoken(self, value: Any) -> str:
        words = self._book.words
        match _moment(value) or value:
            case bool():
                return words["yes" if value else "no"]
            case int() | float():
                return str(value).removesuffix(".0").replace(".", get_decimal_symbol(self._locale))
            case list():
                return words["comma"].join(map(self._spoken, value))
            case dict():
                return self._listed(value, {name: {} for name in value})
            case datetime() as moment:
                return self._spoken([moment.date().isoformat(), moment.time().isoformat()])
            case date() as day:  # with its weekday and year, which are what models get wrong
                return format_date(day, "full", self._locale)
            case time() as moment:
                return " ".join(format_time(moment.replace(tzinfo=None), "short", locale=self._locale).split())
            case str() if re.fullmatch(r"\+?\d{4,}", value):
                return " ".join(value).replace("+", words["plus"])
            case str() if re.fullmatch(r"[^@\s]+@[^@\s]+", value):
                return emails.read_back(value, words)
            case str():
                return words[value] if value in PARTS_OF_DAY else " ".join(value.replace("_", " ").split())
        return ""


def _moment(value: Any) -> date | time | None:
    for pattern, kind in _MOMENTS:
        if isinstance(value, str) and re.fullmatch(pattern, value):
            with suppress(ValueError):
                return kind.fromisoformat(value)
    return None


def _kind(value: Any, schema: dict[str, Any]) -> type | None:
    """None for a value that does not say what it is."""
    if moment := _moment(value):
        return type(moment)
    return str if isinstance(value, str) and "enum" in schema else None
