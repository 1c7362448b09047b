"""Puts a reply together from the server-sent events of a language model. No I/O."""

import secrets
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from gateway.dialog.llm.thinking import ThinkingFilter
from gateway.link import has_too_many_values

LONGEST_TEXT = 4000  # about four minutes of speech
MOST_TOOL_CALLS = 128
LONGEST_STREAM = 8_000_000  # bytes; each token comes in an envelope of some 250


@dataclass
class ToolCall:
    name: str = ""
    arguments: str = ""
    id: str = field(
        default_factory=lambda: secrets.token_hex(5)[:9]
    )  # some servers send none; Mistral wants nine signs
    # What the vendor wants back with the call, and with the message that holds it.
    call_fields: dict[str, Any] = field(default_factory=dict, repr=False)
    message_fields: dict[str, Any] = field(default_factory=dict, repr=False)


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _ToolDelta(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: Any = None  # Gemini's signature of its reasoning


class _Part(BaseModel):
    type: str
    text: str = ""


class _Delta(BaseModel):
    content: str | list[_Part] | None = None  # Mistral's parts may be of the type `thinking`
    reasoning_content: str | None = None  # DeepSeek, llama.cpp
    reasoning_details: list[Any] | None = None  # OpenRouter
    refusal: str | None = None
    tool_calls: list[_ToolDelta] | None = None


class _Choice(BaseModel):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None
    error: Any = None


class StreamedReply(ABC):
    def __init__(self, *, begins_thinking: bool = False) -> None:
        self.thinking = ThinkingFilter(begins_inside=begins_thinking)
        self.events = 0  # keep-alive comments do not count
        self.finish_reason: str | None = None
        self.error: Any = None
        self._calls: list[ToolCall] = []
        self._buffer = bytearray()  # a line that has not ended
        self._data: list[bytes] = []
        self._bytes = self._characters = 0

    @property
    def tool_calls(self) -> list[ToolCall]:
        """None of a reply that the server cut short."""
        return [] if self.finish_reason in (None, "length", "content_filter") else self._calls

    def feed(self, data: bytes) -> str:
        """Returns the new text. Raises ValueError if this is not a model's reply."""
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
                if event and not self.finish_reason and not self.error:
                    if has_too_many_values(event):
                        raise ValueError("too many values")
                    self.events += 1
                    text += self._event(event)
                    text += self.thinking.finish() if self.finish_reason and self.finish_reason != "length" else ""
        return text

    @abstractmethod
    def _event(self, data: bytes) -> str: ...

    def _speech(self, content: str) -> str:
        text = self.thinking.feed(content)
        self._characters += len(text)
        if self._characters > LONGEST_TEXT:
            self.finish_reason = "length"
        return text

    def _end_of_speech(self) -> str:
        """The last sentence is complete, and need not wait for a tool's arguments."""
        return "\n" if self._characters else ""


class Completion(StreamedReply):
    """Of the chat completions API."""

    def __init__(self, *, begins_thinking: bool = False) -> None:
        super().__init__(begins_thinking=begins_thinking)
        self._by_index: dict[int | None, ToolCall] = {}
        self._reasoning: dict[str, Any] = {}

    def _event(self, data: bytes) -> str:
        if data == b"[DONE]":
            self.finish_reason = "stop"
            return ""
        chunk = _Chunk.model_validate_json(data)
        choice = (chunk.choices or [_Choice()])[0]
        delta = choice.delta or _Delta()
        self.error = chunk.error or choice.finish_reason == "error"
        self.finish_reason = choice.finish_reason
        for name, more in (
            ("reasoning_content", delta.reasoning_content),
            ("reasoning_details", delta.reasoning_details),
        ):
            if more:
                self._reasoning.setdefault(name, more[:0])
                self._reasoning[name] += more
        content = delta.content or delta.refusal or ""
        text = self._speech(
            content if isinstance(content, str) else "".join(it.text for it in content if it.type == "text")
        )
        if delta.tool_calls and not self._calls:
            text += self._end_of_speech()
        for part in delta.tool_calls or ():
            self._extend(part)
        return text

    def _extend(self, part: _ToolDelta) -> None:
        call, function = self._by_index.get(part.index), part.function or _Function()
        # Some servers give all calls the same index, or none.
        if not call or (function.name and call.name and part.id != call.id and (part.id or part.index is None)):
            if len(self._calls) == MOST_TOOL_CALLS:
                raise ValueError("too many tool calls")
            call = self._by_index[part.index] = ToolCall(message_fields=self._reasoning)
            if part.id and all(part.id != other.id for other in self._calls):
                call.id = part.id
            self._calls.append(call)
        call.name = call.name or function.name or ""
        call.arguments += function.arguments or ""
        if part.extra_content:
            call.call_fields["extra_content"] = part.extra_content
