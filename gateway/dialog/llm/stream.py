"""Puts a reply together from the server-sent events of a chat completion. No I/O."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

LONGEST_TEXT = 4000  # about four minutes of speech
LONGEST_STREAM = 8_000_000  # bytes; each token comes in an envelope of some 250


@dataclass
class ToolCall:
    name: str = ""
    arguments: str = ""
    id: str = field(default_factory=lambda: f"call_{secrets.token_hex(8)}")  # some servers send none


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _ToolDelta(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Delta(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolDelta] | None = None


class _Choice(BaseModel):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None
    error: Any = None


class Completion:
    def __init__(self) -> None:
        self.events = 0  # keep-alive comments do not count
        self.finish_reason: str | None = None
        self.error: Any = None
        self._calls: list[ToolCall] = []
        self._by_index: dict[int | None, ToolCall] = {}
        self._buffer = bytearray()  # a line that has not ended
        self._data: list[bytes] = []
        self._bytes = self._characters = 0

    @property
    def tool_calls(self) -> list[ToolCall]:
        """None of a reply that the server cut short."""
        return [] if self.finish_reason in (None, "length", "content_filter") else self._calls

    def feed(self, data: bytes) -> str:
        """Returns the new text. Raises ValueError if this is not a chat completion."""
        self._bytes += len(data)
        if self._bytes > LONGEST_STREAM:
            raise ValueError("too long")
        *lines, rest = data.split(b"\n")
        if lines:
            lines[0], self._buffer = bytes(self._buffer) + lines[0], bytearray()
        self._buffer += rest
        text = ""
        for line in lines:
            if line.startswith(b"data:"):
                self._data.append(line[5:].strip())
            elif line in (b"", b"\r"):
                event, self._data = b"\n".join(self._data), []
                text += self._event(event) if event and not self.finish_reason and not self.error else ""
        return text

    def _event(self, event: bytes) -> str:
        self.events += 1
        if event == b"[DONE]":
            self.finish_reason = "stop"
            return ""
        chunk = _Chunk.model_validate_json(event)
        choice = (chunk.choices or [_Choice()])[0]
        delta = choice.delta or _Delta()
        text = delta.content or delta.refusal or ""
        self._characters += len(text)
        self.error = chunk.error or choice.finish_reason == "error"
        self.finish_reason = "length" if self._characters > LONGEST_TEXT else choice.finish_reason
        if delta.tool_calls and self._characters and not self._calls:
            text += "\n"  # the last sentence is complete, and need not wait for the arguments
        for part in delta.tool_calls or ():
            self._extend(part)
        return text

    def _extend(self, part: _ToolDelta) -> None:
        call, function = self._by_index.get(part.index), part.function or _Function()
        # Some servers give all calls the same index, or none.
        if not call or (function.name and call.name and part.id != call.id and (part.id or part.index is None)):
            call = self._by_index[part.index] = ToolCall()
            if part.id and all(part.id != other.id for other in self._calls):
                call.id = part.id
            self._calls.append(call)
        call.name = call.name or function.name or ""
        call.arguments += function.arguments or ""
