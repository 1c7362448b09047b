"""All that the model should know, in order: the outbox of this session, and what the next one has to be told."""

import json
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from gateway.bargein.turns import Turn
from gateway.dialog.llm import prompting
from gateway.dialog.llm.stream import ToolCall

KEPT_ENTRIES = 200
KEPT_TURNS = 8  # with their audio, for want of a transcript
LONGEST_TEXT = 8000
VOID = json.dumps({"error": "Nothing was done: the caller spoke first. Call it again if it is still wanted."})


@dataclass(eq=False)
class Entry:
    role: Literal["caller", "bot", "system"]
    text: str = ""
    turn: Turn | None = None
    call: ToolCall | None = None  # `text` is its result
    sent: bool = False
    saved: bool = False  # a resumed session knows it

    @property
    def prose(self) -> str:
        """For a model that no longer waits for the result."""
        if self.call is None:
            return self.text
        return f"Your call of {self.call.name} with {self.call.arguments[:LONGEST_TEXT]} had this result: {self.text}"


class History:
    def __init__(self) -> None:
        self._entries: deque[Entry] = deque(maxlen=KEPT_ENTRIES)

    def add(self, entry: Entry) -> Entry:
        self._entries.append(entry)
        if entry.turn:
            for old in [each for each in self._entries if each.turn][:-KEPT_TURNS]:
                old.turn = None
        return entry

    def forget_audio(self) -> None:
        for entry in self._entries:
            entry.turn = None

    def note(self, text: str) -> None:
        self.add(Entry("system", text))

    def add_result(self, call: ToolCall, result: dict[str, Any]) -> None:
        self.add(Entry("system", prompting.as_text(result), call=call))

    def void(self, calls: list[ToolCall]) -> None:
        """They will not be carried out, but each is owed a result."""
        for call in calls:
            self.add(Entry("system", VOID, call=call))

    def add_transcript(self, turn: Turn, text: str) -> None:
        if entry := next((each for each in reversed(self._entries) if each.turn is turn), None):
            entry.text = f"{entry.text} {text}".strip()[:LONGEST_TEXT]

    def take_unsent(self) -> Iterator[Entry]:
        for entry in [each for each in self._entries if not each.sent]:
            entry.sent = True
            yield entry

    def save(self, up_to: Entry) -> None:
        if up_to in self._entries:
            for entry in self._entries:
                entry.saved = entry.sent
                if entry is up_to:
                    return

    def rewind(self, *, resumed: bool) -> None:
        """A new session begins."""
        for entry in self._entries:
            entry.sent = entry.saved = entry.saved and resumed
