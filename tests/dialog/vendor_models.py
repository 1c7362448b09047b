"""Chat endpoints that refuse what their services refuse, by these reports. None was compared with a live one.

| service | source |
| OpenAI | BerriAI/litellm PR 34569, bolna-ai/bolna PR 1019, and the `openai` package's types |
| Gemini | 0xsline/OpenChatCut issue 6, earendil-works/pi PR 3234 |
| Mistral | zed-industries/zed PR 31736, charmbracelet/crush issue 279 |
| Ollama | ollama/ollama issue 8006 |
"""

import asyncio
import itertools
import json
import time

from aiohttp import web
from openai.types.responses import ResponseStreamEvent
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from pydantic import TypeAdapter

from tests.dialog.scripted_model import ScriptedModel, check_request, unrolled

_REQUEST, _EVENT = TypeAdapter(ResponseCreateParamsStreaming), TypeAdapter(ResponseStreamEvent)
_numbers = itertools.count(1)


def refusal(message, status=400):
    return web.json_response({"error": {"message": message, "type": "invalid_request_error"}}, status=status)


class OpenAi(ScriptedModel):
    """With the Responses API, whose requests are in `requests` too."""

    def __init__(self):
        super().__init__()
        self._reasoning = {}  # what came before each call

    def routes(self):
        return [*super().routes(), web.post("/v1/responses", self._respond)]

    def objection(self, body):
        model, effort = body["model"], body.get("reasoning_effort")
        if model.endswith("-pro"):
            return refusal("This model is only supported in v1/responses and not in v1/chat/completions.", 404)
        if model == "gpt-5":
            return refusal("The model `gpt-5` does not exist or you do not have access to it.", 404)
        if "astra" in model and effort == "none":
            return refusal(
                "Unsupported value: 'reasoning_effort' does not support 'none' with this model. "
                "Supported values are: 'low', 'medium', 'high', and 'xhigh'."
            )
        if model.startswith(("gpt-5.6", "gpt-6")) and body.get("tools") and effort != "none":
            return refusal(
                f"Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions. "
                "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
            )
        return None

    async def _respond(self, request):
        self.requests.append(body := await request.json())
        with self.watching():
            self._check_input(body)
            reply = self.replies.pop(0)
            response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
            await response.prepare(request)
            for number, event in enumerate(self._events(reply if isinstance(reply, list) else [reply])):
                _EVENT.validate_python(event := event | {"sequence_number": number}, strict=True)
                await response.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
            return response

    def _check_input(self, body):
        assert unrolled(_REQUEST.validate_python(body)) == body
        assert body["store"] is False
        assert not any(tool["strict"] for tool in body.get("tools", ()))  # that refuses optional parameters
        effort = body.get("reasoning", {}).get("effort")
        assert effort not in (("none", "low") if body["model"].endswith("-pro") else ("none",))
        items, owed = body["input"], set()
        for at, item in enumerate(items):
            if item.get("type") == "function_call":
                owed.add(item["call_id"])
                assert self._reasoning[item["call_id"]] in items[:at]
            elif item.get("type") == "function_call_output":
                owed.remove(item["call_id"])
        assert not owed

    def _events(self, parts):
        """Besides text and a `tool`, a part may be how the response ends, such as `{"status": "failed"}`."""
        whole = {"id": "resp", "created_at": 1.0, "model": "m", "object": "response", "output": [], "tools": []}
        whole |= {"parallel_tool_calls": True, "tool_choice": "auto", "status": "completed"}
        thought = {"type": "reasoning", "id": f"rs_{next(_numbers)}", "summary": [], "encrypted_content": "x" * 9000}
        yield {"type": "response.created", "response": whole | {"status": "in_progress"}}
        yield {"type": "response.output_item.done", "output_index": 0, "item": thought}
        for index, part in enumerate(parts, 1):
            if isinstance(part, str):
                place = {"item_id": "msg", "output_index": index, "content_index": 0, "logprobs": []}
                for at in range(0, len(part), 5):
                    yield {"type": "response.output_text.delta", "delta": part[at : at + 5], **place}
                message = {"type": "message", "id": "msg", "role": "assistant", "status": "completed", "content": []}
                yield {"type": "response.output_item.done", "output_index": index, "item": message}
            elif "status" in part:
                whole |= part
            else:
                call = {"type": "function_call", "call_id": f"call_{next(_numbers)}", **part}
                self._reasoning[call["call_id"]] = thought
                yield {"type": "response.output_item.added", "output_index": index, "item": call | {"arguments": ""}}
                yield {"type": "response.output_item.done", "output_index": index, "item": call}
        yield {"type": f"response.{whole['status']}", "response": whole}


class Gemini(ScriptedModel):
    call_fields = {"extra_content": {"google": {"thought_signature": "c2lnbmVk"}}}  # noqa: RUF012

    def objection(self, body):
        calls = [call for message in body["messages"] for call in message.get("tool_calls", ())]
        if not body["model"].startswith("gemini-"):
            return self._refusal(f"models/{body['model']} is not found for API version v1main", 404)
        if any(call.get("extra_content") != self.call_fields["extra_content"] for call in calls):
            return self._refusal("Function call is missing a thought_signature in functionCall parts.", 400)
        return None

    def check(self, body):
        plain = json.loads(json.dumps(body), object_hook=lambda it: {k: it[k] for k in it if k != "extra_content"})
        check_request(plain)

    def _refusal(self, message, code):
        return web.json_response([{"error": {"code": code, "message": message}}], status=code)


class Mistral(ScriptedModel):
    """Bedrock and Gemma's template ask for the same order."""

    def objection(self, body):
        messages = body["messages"][1:]
        roles = [it["role"] for it in messages if it["role"] != "tool" and not it.get("tool_calls")]
        if any(role != ("user", "assistant")[at % 2] for at, role in enumerate(roles)):
            message = "After the optional system message, conversation roles must alternate user and assistant roles."
            return web.json_response({"object": "error", "message": message}, status=400)
        return None


class Ollama(ScriptedModel):
    """Loads its model for a request, and gives that up if the client leaves."""

    def __init__(self, load_s):
        super().__init__()
        self.load_s, self.loads, self.keep_s, self._loaded_until = load_s, 0, 300, 0

    @property
    def is_loaded(self):
        return time.monotonic() < self._loaded_until

    def unload(self):
        self._loaded_until = 0

    def routes(self):
        return [*super().routes(), web.get("/api/version", self._version), web.post("/api/generate", self._generate)]

    async def _version(self, _):
        return web.json_response({"version": "0.12.0"})

    async def _generate(self, request):
        body = await request.json()
        self.keep_s = body.get("keep_alive", self.keep_s)
        await self._load()
        return web.json_response({"model": body["model"], "response": "", "done": True, "done_reason": "load"})

    async def _answer(self, request):
        await self._load()
        return await super()._answer(request)

    async def _load(self):
        if not self.is_loaded:
            self.loads += 1
            await asyncio.sleep(self.load_s)
        self._loaded_until = time.monotonic() + self.keep_s
