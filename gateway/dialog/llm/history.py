"""The conversation as the model is shown it: valid at every moment, and bounded."""

import json
from collections.abc import Sequence
from typing import Any

from gateway.dialog.llm.stream import ToolCall

Message = dict[str, Any]

# Mistral, Gemma and Bedrock insist that the user begins, and that the assistant answers a tool before the user goes on.
OPENING = {"role": "user", "content": "[The call begins.]"}
NO_WORDS = {"role": "assistant", "content": "..."}
KEPT_SHARE = 0.75  # of the limit, once it is reached: each cut costs the server its cache


class History:
    """It grows only at its end, so that a server can reuse its work on the request before."""

    def __init__(self, max_chars: int) -> None:
        self.messages: list[Message] = []
        self._max_chars = max_chars

    def for_request(self, state: str, aside: str = "") -> list[Message]:
        """`state` and `aside` join the caller's words, if those come last; `state` only if it has changed."""
        if self._continues("user"):
            known = _latest_state(self.messages[:-1])
            self.messages[-1] |= {"state": state if state != known else "", "aside": aside}
        shown, previous = [], "system"
        for message in self.messages:
            if (previous, message["role"]) == ("system", "assistant"):
                shown.append(OPENING)
            elif (previous, message["role"]) == ("tool", "user"):
                shown.append(NO_WORDS)
            shown.append(_shown(message))
            previous = message["role"]
        return shown

    def caller(self, text: str) -> None:
        self._add("user", text)

    def bot(self, heard: str, results: Sequence[tuple[ToolCall, str]] = ()) -> None:
        """A tool call enters only together with its result."""
        self._add("assistant", heard)
        if results:
            if not self._continues("assistant"):
                self.messages.append({"role": "assistant", "content": None})
            self.messages[-1]["calls"] = [call for call, _ in results]
            self.messages += ({"role": "tool", "tool_call_id": call.id, "content": result} for call, result in results)
            self._trim()

    def _add(self, role: str, text: str) -> None:
        if not (text := " ".join(text.split())):
            return
        if self._continues(role):  # many chat templates insist that the roles alternate
            text = f"{self.messages.pop()['content']} {text}"[-self._max_chars :]
        self.messages.append({"role": role, "content": text})
        self._trim()

    def _continues(self, role: str) -> bool:
        return bool(self.messages) and self.messages[-1]["role"] == role

    def _trim(self) -> None:
        """Whole turns go, so that no result loses its call. The current turn always stays."""
        if _size(self.messages) <= self._max_chars:
            return
        while _size(self.messages) > KEPT_SHARE * self._max_chars:
            turns = (index for index, message in enumerate(self.messages) if index and message["role"] == "user")
            if not (second := next(turns, 0)):
                return
            self.messages[second]["state"] = _latest_state(self.messages[: second + 1])
            del self.messages[:second]


def _latest_state(messages: list[Message]) -> str:
    return next((message["state"] for message in reversed(messages) if message.get("state")), "")


def _size(messages: list[Message]) -> int:
    """Without the notes and the vendors' own fields, of which one may be longer than the whole conversation."""
    said = [
        (it["role"], it["content"], [(call.name, call.arguments) for call in it.get("calls", ())]) for it in messages
    ]
    return len(json.dumps(said, ensure_ascii=False))


def _shown(message: Message) -> Message:
    if calls := message.get("calls"):
        requests = list(map(_request, calls))
        return {"role": "assistant", "content": message["content"], "tool_calls": requests, **calls[0].message_fields}
    if message["role"] == "user":
        note = " ".join(filter(None, (message.get("state"), message.get("aside"))))
        return {"role": "user", "content": f"[{note}]\n{message['content']}" if note else message["content"]}
    return message


def _request(call: ToolCall) -> Message:
    # A server that parses the history rejects the whole request over one broken call.
    try:
        arguments = call.arguments if isinstance(json.loads(call.arguments), dict) else "{}"
    except (ValueError, RecursionError):
        arguments = "{}"
    function = {"name": call.name or "unnamed", "arguments": arguments}
    return {"id": call.id, "type": "function", "function": function, **call.call_fields}
