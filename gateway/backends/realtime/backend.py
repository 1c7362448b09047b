"""A speech-to-speech model as a backend."""

import asyncio
from dataclasses import asdict
from typing import Any

from gateway.actions.call_actions import CallActions
from gateway.backends.base import Backend, CallInfo, Line
from gateway.backends.dialog_ending import DialogEnding
from gateway.backends.realtime import notes
from gateway.backends.realtime.exchange import SpokenExchange
from gateway.backends.realtime.scheduler import ResponseScheduler
from gateway.backends.realtime.session import Session, SessionConfig, SessionEvents, SessionMaker
from gateway.backends.realtime.state import SessionState
from gateway.backends.realtime.tools import ToolExecutor, first_completed
from gateway.backends.transcriber import Transcriber
from gateway.bargein.turns import Turn
from gateway.config import realtime
from gateway.config.schema import Bot
from gateway.config.values import public_url
from gateway.dialog.llm import prompting
from gateway.dialog.llm.confirmation import Wording
from gateway.dialog.llm.tools import Tools
from gateway.media.reply import Reply
from gateway.speech import Synthesizer


class Realtime(Backend):
    def __init__(
        self,
        settings: realtime.Realtime,
        bot: Bot,
        info: CallInfo,
        actions: CallActions,
        make: SessionMaker,
        transcriber: Transcriber | None = None,
        synthesizer: Synthesizer | None = None,
        read_back: Wording | None = None,
    ) -> None:
        """The model gets a turn only when it is over, so `turns.mode: adaptive` needs a transcriber of its own.

        A `read_back` needs both speech engines.
        """
        tools = Tools(bot, announces_transfer=False)
        functions = [definition["function"] for definition in tools.definitions]

        def session(handle: str | None, events: SessionEvents) -> Session:
            instructions = notes.instructions(settings.prompt, bot, info)
            return make(SessionConfig(instructions, functions, bot.language, handle, bot.vocabulary), events)

        self._settings, self._actions, self._info = settings, actions, info
        self._transcriber = transcriber if bot.turns.mode == "adaptive" else None
        self._state = SessionState(settings, bot.barge_in.stale_ms / 1000, actions, session)
        self._tools, self._ending = ToolExecutor(tools, actions, settings.slow_s), DialogEnding(self._state.input)
        self._scheduler = ResponseScheduler(settings, bot, self._state, self._tools, self._ending)
        self._exchange: SpokenExchange | None = None
        if read_back:
            assert synthesizer and transcriber
            self._exchange = SpokenExchange(self._state.input, synthesizer, transcriber, settings.silence_s)
            self._tools.confirm_through(self._exchange, read_back)

    @property
    def answers_turns(self) -> bool:
        return True

    async def connect(self) -> None:
        await self._state.connection.open()

    async def close(self) -> None:
        try:
            await self._state.connection.session.close()
        finally:
            self._state.forget_audio()

    async def run(self, line: Line) -> None:
        state, settings = self._state, self._settings
        state.attach(line)
        if self._exchange:
            self._exchange.attach(line)
        if self._info.answered_by:  # the instructions went out while it rang
            state.history.note(prompting.placed(self._info.answered_by))
        line.timeline.add("backend_connected", url=public_url(settings.base_url), model=settings.model)
        try:
            await first_completed(
                state.connection.keep(line.timeline, state.connection_lost, state.connection_restored),
                self._scheduler.run(line),
            )
        finally:
            state.detach()

    async def result(self, hurry: asyncio.Future[None]) -> dict[str, Any]:
        actions = await self._actions.close(hurry)
        return {"dialog_outcome": self._ending.outcome, "fields": self._tools.fields, "actions": actions}

    def so_far(self) -> dict[str, Any]:
        actions = [asdict(action) for action in self._actions.all()]
        return {**vars(self._ending.handoff), "fields": self._tools.fields, "actions": actions}

    def caller_away(self, away: bool) -> None:
        self._state.input.away(away)

    def key_pressed(self, key: str) -> None:
        self._state.input.key_pressed()

    def keys_entered(self, keys: str) -> None:
        self._state.keys_entered(keys, unreached=self._ending.take_unreached())

    def transfer_ended(self, to: str, failure: str | None) -> None:
        self._ending.transfer_ended(failure)

    def caller_sounding(self, sounding: bool) -> None:
        self._state.input.sounding(sounding)

    def turn_may_end(self, turn: Turn) -> None:
        self._state.turn_may_end(turn)
        if self._transcriber:
            self._transcriber.anticipate(turn)
        elif self._exchange:
            self._exchange.turn_may_end(turn)

    def turn_ended(self, turn: Turn) -> None:
        self._state.turn_ended(turn)

    def interrupted(self, reply: Reply) -> None:
        self._scheduler.interrupted()
        self.played(reply)

    def played(self, reply: Reply) -> None:
        if self._exchange:
            self._exchange.output.ended(reply)
        self._state.reply_ended(reply)
