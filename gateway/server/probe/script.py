"""The short conversation that the check holds with a model, and what it reports of one."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from gateway.audio.sound import Audio
from gateway.audio.wav import read_wav
from gateway.dialog.llm.stream import ToolCall
from gateway.errors import GatewayError

HELLO = "Hello, can you hear me?"
TEST_TOOL = {
    "name": "test_line",
    "description": "Tests the phone line. Call it only when the phone system asks for that.",
    "parameters": {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
}
CALL_THE_TOOL = 'This is a test by the phone system. Call the tool test_line now, with the word "hello".'
RESULT = '{"result": "This is a test, and nothing was done. Tell the caller that the line works."}'
MOST_TOOL_ROUNDS = 3


@cache
def hello() -> Audio:
    """Spoken by Piper's `en_US-ljspeech-medium`, which was trained on the public-domain LJ Speech Dataset."""
    return read_wav(Path(__file__).with_name("hello.wav"))


@dataclass
class Report:
    figures: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # a call may well work, but the check could not show it
    step: str = ""  # that is under way

    @asynccontextmanager
    async def during(self, step: str, limit_s: float) -> AsyncIterator[None]:
        self.step = step
        try:
            async with asyncio.timeout(limit_s):
                yield
        except TimeoutError:
            raise GatewayError(f"no whole answer in {limit_s:g} s") from None
        self.step = ""

    def timed(self, what: str, seconds: float) -> None:
        self.figures.append(f"{what} {seconds:.2f} s")


@dataclass
class Answer:
    asked_at: float = field(default_factory=time.monotonic)
    delay_s: float | None = None  # until its first audio or words
    calls: list[ToolCall] = field(default_factory=list)

    def begins(self) -> None:
        if self.delay_s is None:
            self.delay_s = time.monotonic() - self.asked_at


class ModelUnderTest(ABC):
    """It has the bot's instructions and tools, and `TEST_TOOL`. What it calls gets `RESULT`, and reaches nothing."""

    output: str  # what its answers are made of

    def __init__(self, report: Report, limit_s: float) -> None:
        self._report, self._limit_s, self._has_called = report, limit_s, False

    @abstractmethod
    def hear_hello(self) -> None: ...

    @abstractmethod
    def note(self, text: str) -> None: ...

    @abstractmethod
    def give_results(self, calls: list[ToolCall]) -> None: ...

    @abstractmethod
    async def answer(self) -> Answer: ...

    async def converse(self, ask_to_greet: str | None) -> None:
        if ask_to_greet:
            self.note(ask_to_greet)
            await self._until_it_speaks("the greeting")
        self.hear_hello()
        await self._until_it_speaks("a turn")
        self.note(CALL_THE_TOOL)
        async with self._report.during("the tool call", self._limit_s):
            calls = (await self.answer()).calls
        if calls:
            self.give_results(calls)
            await self._until_it_speaks("the turn after the tool")
        elif not self._has_called:
            self._report.doubts.append("the model called no tool when it was asked to")

    async def _until_it_speaks(self, step: str) -> None:
        async with self._report.during(step, self._limit_s):
            delays = []
            for _ in range(MOST_TOOL_ROUNDS):
                answer = await self.answer()
                delays += [] if answer.delay_s is None else [answer.delay_s]
                if not answer.calls:
                    break
                self._has_called = True
                self.give_results(answer.calls)
            if not delays:
                raise GatewayError("the model keeps calling tools" if answer.calls else "the model said nothing")
        self._report.timed(step if self._report.figures else f"first {self.output} of {step}", delays[0])
