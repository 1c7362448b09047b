"""Runs a dialog on a call."""

import asyncio
from dataclasses import asdict
from typing import Any

from gateway.actions.call_actions import CallActions
from gateway.backends.base import Backend, CallInfo, Line
from gateway.backends.dialog_ending import DialogEnding
from gateway.backends.pipeline.dialog_call import LiveCall
from gateway.backends.pipeline.early_start import EarlyStart
from gateway.backends.pipeline.speech_input import SpeechInput
from gateway.backends.pipeline.speech_output import SpeechOutput, said_of
from gateway.backends.transcriber import Transcriber
from gateway.bargein.turns import Turn
from gateway.config.schema import Bot
from gateway.dialog.base import Dialog, Utterance
from gateway.dialog.caller_input import DialogActions
from gateway.dialog.draft import StartsEarly
from gateway.media.reply import Reply
from gateway.speech import Synthesizer


class Pipeline(Backend):
    def __init__(
        self,
        info: CallInfo,
        bot: Bot,
        transcriber: Transcriber,
        dialog: Dialog,
        synthesizer: Synthesizer,
        actions: CallActions,
    ) -> None:
        self._info, self._bot, self._transcriber, self._dialog, self._actions = info, bot, transcriber, dialog, actions
        self._input, self._output = SpeechInput(actions), SpeechOutput(synthesizer)
        self._greeting: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._fields: dict[str, Any] = {}
        self._ending = DialogEnding(self._input)
        self._dialog_started = False
        self._early_start: EarlyStart | None = None

    @property
    def answers_turns(self) -> bool:
        return True

    async def connect(self) -> None:
        await self._output.connect()

    async def close(self) -> None:
        self._early_start = None
        self._output.drop_prepared()

    async def run(self, line: Line) -> None:
        async with asyncio.TaskGroup() as tasks:
            recognizing = tasks.create_task(self._input.run(line))
            greeting = said_of(self._bot.greeting.text or "", await self._greeting) if self._bot.greeting else None
            call = LiveCall(
                self._info,
                self._bot.language,
                greeting,
                DialogActions(self._actions, self._input),
                self._fields,
                line,
                self._input,
                self._output,
                self._ending,
                self._bot.transfer.fallback,
            )
            line.owe_answer(True)
            self._dialog_started = True
            if isinstance(self._dialog, StartsEarly):
                self._early_start = EarlyStart(self._dialog, self._output, line)
            await self._dialog.run(call)
            self._ending.dialog_returned()
            recognizing.cancel()

    async def result(self, hurry: asyncio.Future[None]) -> dict[str, Any]:
        actions = await self._actions.close(hurry)
        return {"dialog_outcome": self._ending.outcome, "fields": self._fields, "actions": actions}

    def so_far(self) -> dict[str, Any]:
        actions = [asdict(action) for action in self._actions.all()]
        return {**vars(self._ending.handoff), "fields": self._fields, "actions": actions}

    def caller_away(self, away: bool) -> None:
        self._input.away(away)

    def key_pressed(self, key: str) -> None:
        self._input.key_pressed()

    def keys_entered(self, keys: str) -> None:
        self._input.keys_entered(Utterance(keys, keys=True, unreached=self._ending.take_unreached()))

    def transfer_ended(self, to: str, failure: str | None) -> None:
        if self._dialog_started:  # else the dialog has no outcome
            self._ending.transfer_ended(failure)

    def caller_sounding(self, sounding: bool) -> None:
        self._input.sounding(sounding)

    def turn_may_end(self, turn: Turn) -> None:
        self._transcriber.anticipate(turn)
        if self._early_start:
            self._early_start.turn_paused(turn)

    def flush(self) -> None:
        if self._early_start and self._input.has_only_open_turn:
            self._early_start.tick()

    def turn_ended(self, turn: Turn) -> None:
        self._input.turn_ended(turn, self._transcriber.transcribe(turn))
        if self._early_start:
            self._early_start.turn_ended()

    def interrupted(self, reply: Reply) -> None:
        self.played(reply)

    def played(self, reply: Reply) -> None:
        if not reply.own:
            self._output.ended(reply)
        elif not self._greeting.done():
            self._greeting.set_result(reply)
