"""Drives a conversation from the media clock. It knows neither its transport nor its kind of backend."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import structlog

from gateway.audio.sound import FRAME_S, Frame, Samples, frame_size
from gateway.backends.transcriber import Transcriber
from gateway.bargein.phrases import phrases_for
from gateway.bargein.turns import Turn
from gateway.call.conversation import Conversation
from gateway.call.ending import HandOver, HangUp
from gateway.call.leg import Leg
from gateway.call.pending import PendingCall
from gateway.call.steps import ACT, PREPARE, SORT, SPEAK
from gateway.call.transcript import plain, transcript
from gateway.errors import GatewayError
from gateway.media.clock import MediaClock
from gateway.media.cruise import Cruise
from gateway.speech import Transcript
from gateway.timeline import Event

WIND_UP_S = 1.5
ROUTINE = ("reply_started", "turn_ended")  # as log lines they say nothing, and cost a twentieth of a busy gateway

# Told on each tick: its position in samples, the caller's frames as they came, and what was sent. It must be quick.
Tap = Callable[[int, list[Frame], Samples], None]


class Call:
    def __init__(self, pending: PendingCall, leg: Leg) -> None:
        info, bot, backend, transcriber = pending.info, pending.bot, pending.backend, pending.transcriber
        self.info, self.bot, self.rate, self.timeline = info, bot, leg.rate, pending.timeline
        self.started_at = time.time()
        self.taps: list[Tap] = []
        self._pending, self._frame_size = pending, frame_size(leg.rate)
        self.timeline.listeners.append(self._log_event)
        self._log = structlog.get_logger().bind(call_id=info.id)
        self._backend, self._leg = backend, leg
        self._transcriber = transcriber
        self._words: asyncio.Task[Transcript] | None = None
        ask_words = (
            partial(self._ask_words, transcriber) if transcriber and bot.barge_in.verdict != "acoustic" else None
        )
        self._conversation = Conversation(bot, pending.prompts[leg.rate], backend, leg.rate, self.timeline, ask_words)
        self._cruise: Cruise | None = None
        self._on_hold = False
        self._handing_over: tuple[HandOver, asyncio.Task[None]] | None = None
        self._outcome: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    async def run(self, clock: MediaClock) -> str:
        """Returns why the call ended."""
        self._clock, origin = clock, clock.join(self)
        self.timeline.clock = lambda: max(time.monotonic() - origin, 0)
        self.started_at = time.time() + origin - time.monotonic()
        self.timeline.add("answered", bot=self.info.bot, caller=self.info.caller)
        self._serving = asyncio.create_task(self._serve())
        try:
            return await self._outcome
        finally:
            clock.leave(self)
            if self._handing_over:
                self._handing_over[1].cancel()
            self._conversation.voice.call_ended()
            self._stop_backend()

    async def result(self, hurry: asyncio.Future[None]) -> dict[str, Any]:
        """After `run`: lets the backend wind up, and returns what it adds to the record."""
        await asyncio.wait([self._serving], timeout=WIND_UP_S)
        try:
            return await self._backend.result(hurry)
        finally:
            self._serving.add_done_callback(lambda _: self._conversation.release())

    def end(self, reason: str) -> None:
        if reason == "remote_bye" and self._handing_over:  # a PBX may hang up before it reports the success
            self._handed_over(self._handing_over[0])
        if not self._outcome.done():
            self._outcome.set_result(reason)

    def set_sensitivity(self, sensitivity: float) -> None:
        """For this call only, from its next frame."""
        if self._outcome.done():
            return
        self._conversation.retune(self.bot.barge_in.model_copy(update={"sensitivity": sensitivity}))
        self.timeline.add("sensitivity_changed", sensitivity=sensitivity)

    def tick(self, index: int) -> Iterator[int] | None:
        """Most ticks need no listening, and their packet is ready."""
        conversation, cruise = self._conversation, self._cruise
        if cruise and cruise.dozes() and conversation.playout.as_foreseen and cruise.send(index * self._frame_size):
            conversation.skip(index * FRAME_S)
            return None
        return self._tick_in_full(index)

    def fail(self, error: Exception) -> None:
        self._log.error("call_crashed", exc_info=error)
        self.end("internal_error")

    def _tick_in_full(self, index: int) -> Iterator[int]:
        now, position = index * FRAME_S, index * self._frame_size
        conversation, leg = self._conversation, self._leg
        frames = leg.receive(now)
        yield SORT
        if self._words and self._words.done():
            self._collect_words(self._words)
        if conversation.away:
            self._follow_presence()  # a caller who is back may press a key at once
        while leg.keys:
            conversation.key_pressed(leg.keys.popleft())
        yield from conversation.hear(now, frames[-self._clock.most_frames :])
        yield ACT
        if leg.on_hold != self._on_hold or self._handing_over:
            self._follow_presence()  # only now, as the frames may be from before a hold
        if self._cruise and conversation.playout.as_foreseen and self._cruise.send(position):
            conversation.skip(now)
        else:
            yield from self._speak(position, frames)
        if self._transcriber and (turn := conversation.turn) and (interim := self._transcriber.follow(turn)):
            conversation.overheard(interim.text, interim.confidence)
        if self._cruise:
            self._cruise.doze(*conversation.leeway)

    def _speak(self, position: int, frames: list[Frame]) -> Iterator[int]:
        yield SPEAK
        conversation, leg, self._cruise = self._conversation, self._leg, None
        samples = conversation.speak()
        leg.send(position, samples)
        for tap in self.taps:
            tap(position, frames, samples)
        if conversation.keys_to_send:
            leg.send_digits(conversation.keys_to_send)
            conversation.keys_to_send = ""
        if conversation.ending.planned:
            self._depart()
        elif not self.taps:
            yield PREPARE
            self._cruise = leg.cruise(conversation.foresee)

    def _follow_presence(self) -> None:
        if self._leg.on_hold != self._on_hold:
            self._on_hold = self._leg.on_hold
            self.timeline.add("held" if self._on_hold else "resumed")
        self._conversation.caller_away(self._on_hold or self._handing_over is not None)

    def _depart(self) -> None:
        ending = self._conversation.ending
        if ending.backend_gone:
            self._stop_backend()
        match None if self._handing_over or self._leg.sending_digits else ending.due:
            case HangUp(outcome):
                self.end(outcome)
            case HandOver() as hand_over:
                self._handing_over = hand_over, asyncio.create_task(self._hand_over(hand_over))

    async def _serve(self) -> None:
        structlog.contextvars.bind_contextvars(call_id=self.info.id)
        try:
            await self._pending.serve(self._conversation)
        except* GatewayError as errors:
            self._conversation.ending.backend_failed(str(errors.exceptions[0]))
        except* Exception as errors:  # noqa: BLE001 - a bug in a backend still owes the caller an apology
            self._log.exception("backend_crashed")
            self._conversation.ending.backend_failed(repr(errors.exceptions[0]))
        else:
            self._conversation.ending.backend_finished()

    async def _hand_over(self, hand_over: HandOver) -> None:
        self.timeline.add("transfer_started", to=hand_over.to, cause=hand_over.cause)
        about = {"call_id": self.info.id, "bot": self.info.bot, "caller": self.info.caller, "cause": hand_over.cause}
        summary = {**about, "fields": {}, **plain(self._backend.so_far()), "transcript": transcript(self.timeline)}
        try:
            await self._leg.transfer(hand_over.to, self.bot.transfer.timeout_s, summary)
        except GatewayError as error:
            self._handing_over = None
            if not self._outcome.done():
                self._conversation.ending.hand_over_failed(hand_over, str(error))
        else:
            self._handed_over(hand_over)

    def _handed_over(self, hand_over: HandOver) -> None:
        if not self._outcome.done():
            self._backend.transfer_ended(hand_over.to, None)
            self._outcome.set_result("transferred")

    def _ask_words(self, transcriber: Transcriber, turn: Turn) -> None:
        self._words = transcriber.words_for_verdict(turn, phrases_for(self.bot.language, self.bot.barge_in))

    def _collect_words(self, words: asyncio.Task[Transcript]) -> None:
        self._words = None
        if words.cancelled():
            return
        if error := words.exception():
            self.timeline.warn("words_failed", cause=str(error))
            self._conversation.recognized(None, 0)
        else:
            self._conversation.recognized(words.result().text, words.result().confidence)

    def _stop_backend(self) -> None:
        if not self._serving.cancelling():  # a second cancellation would cut its farewell short
            self._serving.cancel()

    def _log_event(self, event: Event) -> None:
        self._log.log(logging.DEBUG if event.name in ROUTINE else event.level, event.name, at=event.at, **event.details)
