"""What happened in a call, in order. Logs, call records and the demo all read it."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NamedTuple

KEPT_FIRST = 500
KEPT_LAST = 1500
LONGEST_TEXT = 2000
SPOKEN = frozenset({"transcript", "keys_entered", "reply_started", "reply_ended", "interrupted", "reply_cut_off"})
# Characters, against a bot that floods its call. With each event's surcharge it is about ten hours of brisk talk.
MOST_SPOKEN = 8_000_000
EVENT_SURCHARGE = 400  # allows 20,000 events, which go into a record within a few ticks


class Event(NamedTuple):
    at: float  # seconds since the answer
    name: str
    details: dict[str, Any]
    level: int = logging.INFO


class Timeline:
    """Bounded: an endless call keeps its beginning and its end, and counts what it left out.

    The events that make the transcript are also kept apart, in `spoken`, with their whole text.
    """

    def __init__(self, clock: Callable[[], float] = lambda: 0) -> None:
        self.listeners: list[Callable[[Event], object]] = []
        self.left_out = 0
        self.spoken: list[Event] = []
        self.spoken_left_out = 0
        self.clock = clock
        self._room_for_spoken = MOST_SPOKEN
        self._first: list[Event] = []
        self._last: deque[Event] = deque(maxlen=KEPT_LAST)

    def __iter__(self) -> Iterator[Event]:
        return chain(self._first, self._last)

    def add(self, name: str, /, **details: Any) -> None:
        self._append(name, details, logging.INFO)

    def warn(self, name: str, /, **details: Any) -> None:
        self._append(name, details, logging.WARNING)

    def _append(self, name: str, details: dict[str, Any], level: int) -> None:
        tidy = {key: _tidy(value) for key, value in details.items() if value is not None}
        event = Event(round(self.clock(), 3), name, tidy, level)
        self.left_out += len(self._last) == KEPT_LAST
        (self._first if len(self._first) < KEPT_FIRST else self._last).append(event)
        if name in SPOKEN:
            self._keep_spoken(
                event, {key: details[key] for key in ("reply", "text", "heard_text", "keys") if key in tidy}
            )
        for listener in self.listeners:
            listener(event)

    def _keep_spoken(self, event: Event, words: dict[str, Any]) -> None:
        size = EVENT_SURCHARGE + sum(len(str(value)) for value in words.values())
        if size > self._room_for_spoken:
            self.spoken_left_out += 1
        else:
            self._room_for_spoken -= size
            self.spoken.append(event._replace(details=words))


def _tidy(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 3)
    return value[:LONGEST_TEXT] if isinstance(value, str) else value
