"""OpenAI's Responses API, for the models that take tools only there. No I/O.

The rest of the gateway speaks chat completions, so a request is translated. Nothing is stored at OpenAI.
"""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from gateway.dialog.llm.stream import StreamedReply, ToolCall

Json = dict[str, Any]

_RENAMED = {"max_tokens": "max_output_tokens", "max_completion_tokens": "max_output_tokens"}
_REASONING = "reasoning_items"  # in a call of the history: what the model thought before it, encrypted


def as_responses_request(chat: Json) -> Json:
    body = {_RENAMED.get(name, name): value for name, value in chat.items()}
    body["input"] = [item for message in body.pop("messages") for item in _items(message)]
    if tools := body.get("tools"):  # here they are strict unless told otherwise, which forbids optional parameters
        body["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in tools]
    if effort := body.pop("reasoning_effort", None):
        body["reasoning"] = {"effort": effort, **body.get("reasoning", {})}
    if verbosity := body.pop("verbosity", None):
        body["text"] = {"verbosity": verbosity, **body.get("text", {})}
    if answer := body.pop("response_format", None):
        body["text"] = {"format": {"type": answer["type"], **answer.get("json_schema", {})}, **body.get("text", {})}
    return {"store": False, "include": ["reasoning.encrypted_content"], **body}


def _items(message: Json) -> Iterator[Json]:
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        return
    yield from message.get(_REASONING, ())
    calls = message.get("tool_calls", ())
    if message["content"]:
        yield {"role": message["role"], "content": message["content"], **({"phase": "commentary"} if calls else {})}
    for call in calls:
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}


class _Item(BaseModel):
    type: str
    id: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None
    summary: list[Json] | None = None
    encrypted_content: str | None = None


class _Response(BaseModel):
    error: Any = None


class _Event(BaseModel):
    type: str = "error"
    delta: Any = None
    item: _Item | None = None
    response: _Response = _Response()
    error: Any = None
    message: str | None = None


class ResponseStream(StreamedReply):
    def __init__(self, *, begins_thinking: bool = False) -> None:
        super().__init__(begins_thinking=begins_thinking)
        self._reasoning: list[Json] = []

    def _event(self, data: bytes) -> str:
        event = _Event.model_validate_json(data)
        match event.type:
            case "response.output_text.delta" | "response.refusal.delta" if isinstance(event.delta, str):
                return self._speech(event.delta)
            case "response.output_item.done" if event.item:
                return self._take(event.item)
            case "response.completed":
                self.finish_reason = "stop"
            case "response.incomplete":
                self.finish_reason = "length"
            case "response.failed" | "error":
                self.error = event.response.error or event.error or event.message or True
        return ""

    def _take(self, item: _Item) -> str:
        if item.type == "reasoning" and item.encrypted_content:
            self._reasoning.append({"summary": [], **item.model_dump(exclude_none=True)})
        elif item.type == "function_call" and item.call_id and isinstance(item.arguments, str):
            fields = {_REASONING: self._reasoning}
            self._calls.append(ToolCall(item.name or "", item.arguments, item.call_id, message_fields=fields))
        return self._end_of_speech() if item.type == "message" else ""
