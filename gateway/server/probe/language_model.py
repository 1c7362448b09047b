"""The check's conversation with the model of an `llm` dialog, and its question to that of a flow."""

import json
import time

import aiohttp

from gateway.backends.base import CallInfo
from gateway.config import Bot, LlmDialog
from gateway.config.llm import LlmUnderstanding
from gateway.dialog.llm import Endpoint, Tools, prompting
from gateway.dialog.llm.history import History
from gateway.dialog.llm.stream import ToolCall
from gateway.errors import GatewayError
from gateway.server.probe.script import HELLO, RESULT, TEST_TOOL, Answer, ModelUnderTest, Report

_COMMANDS = {"type": "array", "items": {"type": "string", "enum": ["repeat"]}}
_SCHEMA = {
    "type": "object",
    "properties": {"commands": _COMMANDS},
    "required": ["commands"],
    "additionalProperties": False,
}


async def ask_for_json(settings: LlmUnderstanding, http: aiohttp.ClientSession, report: Report) -> None:
    endpoint, pieces = Endpoint(settings, http), list[str]()
    request = {
        "messages": [{"role": "user", "content": 'Answer with this JSON: {"commands": ["repeat"]}'}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "test", "strict": True, "schema": _SCHEMA}},
    }
    await endpoint.loaded()
    began = time.monotonic()
    async with report.during("", settings.timeout_s):
        await endpoint.complete(request, pieces.append)
    try:
        json.loads("".join(pieces))
    except (ValueError, RecursionError):
        raise GatewayError("the model's answer is not JSON, so its server seems to ignore `response_format`") from None
    report.timed("a whole answer in", time.monotonic() - began)


class LanguageModel(ModelUnderTest):
    output = "words"

    def __init__(
        self, settings: LlmDialog, bot: Bot, info: CallInfo, http: aiohttp.ClientSession, report: Report, limit_s: float
    ) -> None:
        super().__init__(report, limit_s)
        self._endpoint = Endpoint(settings, http)
        self._system = {"role": "system", "content": prompting.instructions(settings.prompt, bot, info, bot.now())}
        self._tools = [*Tools(bot).definitions, {"type": "function", "function": TEST_TOOL}]
        self._history = History(settings.max_history_chars)
        self._history.bot((bot.greeting and bot.greeting.text) or "")

    async def run(self) -> None:
        await self._endpoint.loaded()
        await self.converse(None)
        if (dialect := self._endpoint.dialect).api == "responses":
            self._report.figures.append("through the Responses API")
        elif dialect.effort:
            self._report.figures.append(f"with `reasoning_effort: {dialect.effort}`")
        if self._endpoint.begins_thinking:
            self._report.doubts.append("it reasons without an opening tag, which the first caller will hear")

    def hear_hello(self) -> None:
        self._history.caller(HELLO)

    def note(self, text: str) -> None:
        self._history.caller(f"[{text}]")

    def give_results(self, calls: list[ToolCall]) -> None:
        self._history.bot("", [(call, RESULT) for call in calls])

    async def answer(self) -> Answer:
        answer, pieces = Answer(), list[str]()

        def speak(text: str) -> None:
            pieces.append(text)
            if text.strip():
                answer.begins()

        request = {"messages": [self._system, *self._history.for_request("")], "tools": self._tools}
        answer.calls = await self._endpoint.complete(request, speak)
        self._history.bot("".join(pieces))
        return answer
