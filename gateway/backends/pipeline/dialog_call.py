"""A live call, as its dialog sees it."""

import asyncio
from collections.abc import AsyncIterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gateway.actions.interface import Actions
from gateway.backends.base import CallInfo, Line
from gateway.backends.dialog_ending import DialogEnding
from gateway.backends.pipeline.speech_input import SpeechInput
from gateway.backends.pipeline.speech_output import SpeechOutput, close
from gateway.bargein.expectation import Expect
from gateway.dialog.base import Handoff, Said, Utterance


@dataclass
class LiveCall:
    """Implements `DialogCall`."""

    _info: CallInfo
    language: str
    greeting: Said | None
    actions: Actions
    fields: dict[str, Any]
    _line: Line
    _input: SpeechInput
    _output: SpeechOutput
    _ending: DialogEnding
    _fallback: str | None
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def id(self) -> str:
        return self._info.id

    @property
    def caller(self) -> str:
        return self._info.caller

    @property
    def dialled(self) -> str:
        return self._info.dialled

    @property
    def parameters(self) -> Mapping[str, str]:
        return self._info.parameters

    @property
    def answered_by(self) -> str | None:
        return self._info.answered_by

    @property
    def handoff(self) -> Handoff:
        return self._ending.handoff

    async def say(self, text: str | AsyncIterable[str], *, interruptible: bool = True) -> Said:
        async with self._one_at_a_time:
            if interruptible and await self._input.caller_spoke():
                await close(text)
                return Said(text if isinstance(text, str) else "", "", interrupted=True)
            said = await self._output.say(self._line.voice, self._line.rate, text, interruptible=interruptible)
        self._line.owe_answer(True)
        return replace(said, interrupted=said.interrupted or self._input.has_waiting)

    async def listen(self, timeout_s: float | None = None, *, expect: Expect | None = None) -> Utterance | None:
        self._line.expect(expect)
        self._input.judged()
        self._line.owe_answer(False)
        try:
            return self._input.take() if await self._input.arrives_within(timeout_s) else None
        finally:
            self._line.expect(None)
            self._line.owe_answer(True)

    async def transfer(self, to: str | None = None) -> bool:
        return await self._ending.transfer(self._line, to or self._fallback)

    def note(self, event: str, /, **details: Any) -> None:
        self._line.timeline.add(event, **details)

    def press(self, keys: str) -> None:
        self._line.press(keys)

    async def hang_up(self, outcome: str = "completed") -> bool:
        return await self._ending.hang_up(self._line, outcome)
