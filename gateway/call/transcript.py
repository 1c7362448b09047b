"""What was said in a call, for its record and for whoever takes it over."""

import json
from collections.abc import Iterable
from typing import Any

from gateway.timeline import Event


def transcript(events: Iterable[Event]) -> list[dict[str, Any]]:
    """Of the bot, only what the caller heard."""
    lines: list[dict[str, Any]] = []
    places: dict[str | None, int] = {}  # of each reply's line
    for event in events:
        reply = event.details.get("reply")
        if event.name == "reply_started":
            places.pop(reply, None)  # a bot may use an id again
        elif line := _line(event):
            if reply and reply in places:  # a ducked reply can end before the verdict that interrupts it
                lines[places[reply]] = {"at": event.at, **line}
            else:
                places[reply] = len(lines)
                lines.append({"at": event.at, **line})
    return lines


def plain(values: dict[str, Any]) -> dict[str, Any]:
    """A JSON copy: a user's dialog may have put anything into its fields."""
    copy: dict[str, Any] = json.loads(json.dumps(values, default=str, skipkeys=True), parse_constant=lambda _: None)
    return copy


def _line(event: Event) -> dict[str, Any] | None:
    match event.name, event.details:
        case "transcript", {"text": text} if text:
            return {"speaker": "caller", "text": text}
        case "keys_entered", {"keys": keys}:
            return {"speaker": "caller", "text": keys, "keys": True}
        case "reply_ended", {"text": text}:
            return {"speaker": "bot", "text": text}
        case "interrupted" | "reply_cut_off", {"heard_text": text}:
            return {"speaker": "bot", "text": text, "interrupted": True}
    return None
