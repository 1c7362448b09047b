"""A scripted chat endpoint on loopback that checks both directions against the `openai` package's types."""

import asyncio
import itertools
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from pydantic import BaseModel, TypeAdapter

_REQUEST = TypeAdapter(CompletionCreateParamsStreaming)
_ids = itertools.count(1)

BREAK = object()  # in a reply: the connection drops
HANG = object()  # nothing more comes


def tool(name, arguments=None, **values):
    return {"name": name, "arguments": json.dumps(values) if arguments is None else arguments}


def check_request(body):
    # Validation drops unknown keys, so nothing may be missing from its result.
    assert unrolled(_REQUEST.validate_python(body)) == body
    owed = []
    for message in body["messages"]:
        if message["role"] == "tool":
            assert message["tool_call_id"] == owed.pop(0)
        else:
            assert not owed
            assert message["content"] or message["tool_calls"]
            owed = [call["id"] for call in message.get("tool_calls", ())]
            assert all(
                isinstance(json.loads(it["function"]["arguments"]), dict) for it in message.get("tool_calls", ())
            )
    assert not owed
    assert body["messages"][-1]["role"] in ("user", "tool")


def unrolled(value):
    """Pydantic validates an Iterable only when it is read."""
    if isinstance(value, dict):
        return {key: unrolled(item) for key, item in value.items()}
    return [unrolled(item) for item in value] if isinstance(value, list | Iterator) else value


def _has_extras(value):
    if isinstance(value, BaseModel):
        return bool(value.model_extra) or any(_has_extras(item) for _, item in value)
    return isinstance(value, list) and any(map(_has_extras, value))


def event(delta, finish_reason=None, call_fields=()):
    choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
    chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": choices}
    assert not _has_extras(ChatCompletionChunk.model_validate(chunk, strict=True))
    for call in delta.get("tool_calls", ()):
        call.update(call_fields)
    return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode()


class ScriptedModel:
    """A reply is a whole response, or parts: text, a `tool`, seconds to wait, raw bytes, BREAK or HANG."""

    call_fields = ()  # a vendor's own, on each tool call

    def __init__(self):
        self.replies, self.requests, self.headers, self._faults = [], [], [], []
        self.refused = 0

    def routes(self):
        return [web.post("/v1/chat/completions", self._answer)]

    def check(self, body):
        check_request(body)

    def objection(self, body):
        """The response with which the service would refuse this request."""

    async def __aenter__(self):
        app = web.Application()
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()
        if self._faults:
            raise self._faults[0]

    def will(self, *replies):
        self.replies += replies

    @property
    def system(self):
        return self.requests[-1]["messages"][0]["content"]

    @property
    def told(self):
        return "\n".join(message["content"] or "" for message in self.requests[-1]["messages"])

    @property
    def history(self):
        """Without the gateway's notes on the call's state."""
        turns = [(message["role"], message["content"]) for message in self.requests[-1]["messages"][1:]]
        turns = [(role, re.sub(r"(?s)^\[.*\]\n", "", text) if role == "user" else text) for role, text in turns]
        return [turn for turn in turns if turn not in (("user", "[The call begins.]"), ("assistant", "..."))]

    @property
    def results(self):
        return [json.loads(content) for role, content in self.history if role == "tool"]

    async def _answer(self, request):
        self.requests.append(await request.json())
        self.headers.append(request.headers)
        with self.watching():
            self.check(self.requests[-1])
            if (refusal := self.objection(self.requests[-1])) is not None:
                self.refused += 1
                return refusal
            reply = self.replies.pop(0)
            return reply if isinstance(reply, web.Response) else await self._stream(request, reply)

    @contextmanager
    def watching(self):
        try:
            yield
        except (AssertionError, ValueError, LookupError) as fault:
            self._faults.append(fault)
            raise

    async def _stream(self, request, reply):
        response, calls = web.StreamResponse(headers={"Content-Type": "text/event-stream"}), 0
        await response.prepare(request)
        await response.write(b": keep-alive\n\n" + event({"role": "assistant", "content": ""}))
        for part in reply if isinstance(reply, list) else [reply]:
            if part is BREAK:
                await asyncio.sleep(0.05)  # lets the client read what came before
                request.transport.abort()
                return response
            if part is HANG or isinstance(part, float):
                await asyncio.sleep(30 if part is HANG else part)
            elif isinstance(part, bytes):
                await response.write(part)
            elif isinstance(part, str):
                await response.write(b"".join(event({"content": part[at : at + 5]}) for at in range(0, len(part), 5)))
            else:
                start = {"index": calls, "id": f"call_{next(_ids)}", "type": "function"}
                start["function"] = {"name": part["name"]}
                await response.write(event({"tool_calls": [start]}, call_fields=self.call_fields))
                for piece in (part["arguments"][:9], part["arguments"][9:]):
                    await response.write(event({"tool_calls": [{"index": calls, "function": {"arguments": piece}}]}))
                calls += 1
        await response.write(event({}, "tool_calls" if calls else "stop") + b"data: [DONE]\n\n")
        return response
