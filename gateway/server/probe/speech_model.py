"""The check's conversation with a speech-to-speech model, through the session that a call would use."""

import itertools
from typing import Any

from gateway.audio.sound import Audio
from gateway.backends.base import CallInfo
from gateway.backends.realtime import notes
from gateway.backends.realtime.history import Entry
from gateway.backends.realtime.session import SessionConfig, SessionMaker
from gateway.bargein.turns import Turn
from gateway.config import Bot
from gateway.config.realtime import Realtime
from gateway.dialog.llm import Tools
from gateway.dialog.llm.stream import ToolCall
from gateway.errors import GatewayError
from gateway.server.probe.script import RESULT, TEST_TOOL, Answer, ModelUnderTest, Report, hello


class SpeechModel(ModelUnderTest):
    """Implements `SessionEvents`."""

    output = "audio"

    def __init__(
        self, settings: Realtime, bot: Bot, info: CallInfo, make: SessionMaker, report: Report, limit_s: float
    ) -> None:
        super().__init__(report, limit_s)
        instructions = notes.instructions(settings.prompt, bot.model_copy(update={"greeting": None}), info)
        tools = [*(each["function"] for each in Tools(bot, announces_transfer=False).definitions), TEST_TOOL]
        config = SessionConfig(instructions, tools, bot.language, None, bot.vocabulary, quotes_vendor=True)
        self._session = make(config, self)
        self._ids = (f"check{number}" for number in itertools.count(1))
        self._answer, self._is_done = Answer(), False

    async def run(self) -> None:
        try:
            await self._session.open()
            await self.converse(notes.GREET)
        finally:
            await self._session.close()

    def hear_hello(self) -> None:
        audio = hello().at_rate(self._session.rate)
        self._session.send_audio(audio.samples)
        self._session.end_turn(Turn(0, audio.rate, [audio.samples]))

    def note(self, text: str) -> None:
        self._session.send_text(Entry("system", text))

    def give_results(self, calls: list[ToolCall]) -> None:
        for call in calls:
            self._session.send_text(Entry("system", RESULT, call=call))

    async def answer(self) -> Answer:
        self._answer, self._is_done = Answer(), False
        self._session.request_response(next(self._ids), tools=True)
        while not self._is_done:
            await self._session.read()
        return self._answer

    def unrequested_response(self) -> str:
        return next(self._ids)

    def response_audio(self, reply_id: str, audio: Audio) -> None:
        if len(audio.samples):
            self._answer.begins()

    def response_done(self, reply_id: str, calls: list[ToolCall]) -> None:
        self._answer.calls, self._is_done = calls, True

    def warn(self, event: str, **details: Any) -> None:
        """A call would survive these, and log them."""
        if event == "backend_error":
            raise GatewayError(details["cause"])
        if (doubt := f"{event}: {details.get('cause') or details.get('hint')}") not in self._report.doubts:
            self._report.doubts.append(doubt)

    def response_text(self, reply_id: str, text: str) -> None: ...

    def calls_cancelled(self, call_ids: list[str]) -> None: ...

    def turn_transcribed(self, turn: Turn, text: str) -> None: ...

    def handle_updated(self) -> None: ...

    def closing_soon(self) -> None: ...
