"""The keys of a result that no figure uses. Another tool may have put anything there."""

import json
from typing import Any, NamedTuple

from gateway.bench.results.record import Result


class Line(NamedTuple):
    at: str
    name: str
    text: str


class Extras:
    def __init__(self, result: Result) -> None:
        extra = dict(result.model_extra or {})
        self.conversation = [_said(line) for line in _take(extra, "transcript", "speaker", "text")]
        self.events = [_event(event) for event in _take(extra, "timeline", "event")]
        self.facts = [(key, _plain(value) if isinstance(value, list | dict) else value) for key, value in extra.items()]


def _take(extra: dict[str, Any], name: str, *keys: str) -> list[dict[str, Any]]:
    """Only if it is a list as our gateway writes it."""
    found = extra.get(name)
    fits = isinstance(found, list) and all(isinstance(each, dict) and each.keys() >= set(keys) for each in found)
    return list(extra.pop(name)) if fits else []


def _said(line: dict[str, Any]) -> Line:
    note = " [interrupted]" if line.get("interrupted") else " [keys]" if line.get("keys") else ""
    return Line(_time(line), _plain(line["speaker"]), _plain(line["text"]) + note)


def _event(event: dict[str, Any]) -> Line:
    details = (f"{key}: {_plain(value)}" for key, value in event.items() if key not in ("at", "event"))
    return Line(_time(event), _plain(event["event"]), ", ".join(details))


def _time(entry: dict[str, Any]) -> str:
    return f"{entry['at']:.2f} s" if isinstance(entry.get("at"), int | float) else ""


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
