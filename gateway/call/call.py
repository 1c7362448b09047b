"""Joins a conversation to its leg and its backend, and knows the kind of neither. The engine calls its steps."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import structlog

from gateway.audio.sound import FRAME_S, Frame, Samples, frame_size, silent_frame
from gateway.backends.base import AnsweredBy
from gateway.backends.transcriber import Transcriber
from gateway.bargein.phrases import Phrases
from gateway.bargein.turns import Turn
from gateway.call.conversation import Conversation
from gateway.call.ending import HandOver, HangUp
from gateway.call.leg import Leg, TransferFailed
from gateway.call.outbound.conversation import OutboundConversation
from gateway.call.pending import PendingCall
from gateway.call.response_time import ResponseTimer
from gateway.call.transcript import plain, transcript
from gateway.dsp.analyzer import Features
from gateway.errors import GatewayError
from gateway.speech import Transcript
from gateway.timeline import Event

WIND_UP_S = 1.5
WAITING_FRAMES = 250  # at most; a peer that sends more at once loses the oldest
ROUTINE = ("reply_started", "turn_ended")  # as log lines they say nothing, and cost a twentieth of a busy gateway

# Told on each tick: its position in samples, the caller's frames as they came, and what was sent. It must be quick.
Tap = Callable[[int, list[Frame], Samples], None]


class Tick(NamedTuple):
    number: int  # on the engine's clock
    late: int  # by so many ticks it follows its time


class Call:
    def __init__(self, pending: PendingCall, leg: Leg) -> None:
        info, bot, backend, transcriber = pending.info, pending.bot, pending.backend, pending.transcriber
        self.info, self.bot, self.rate, self.timeline = info, bot, leg.rate, pending.timeline
        self.started_at = time.time()
        self.taps: list[Tap] = []
        self.transfers: list[dict[str, str]] = []  # each that was tried, for the record
        self.waiting: deque[Frame] = deque(maxlen=WAITING_FRAMES)  # received, for the engine to analyze
        self._pending, self._frame_size = pending, frame_size(leg.rate)
        self._silence = silent_frame(self._frame_size)
        self._arrived: list[Frame] = []  # in this tick
        self._playing = 0, self._silence
        self.response_timer = ResponseTimer()
        self.timeline.listeners += (self._log_event, self.response_timer.read)
        self._log = structlog.get_logger().bind(call_id=info.id)
        self._backend, self._leg = backend, leg
        self._transcriber = transcriber
        self._words: asyncio.Task[Transcript] | None = None
        ask_words = (
            partial(self._ask_words, transcriber) if transcriber and bot.barge_in.verdict != "acoustic" else None
        )
        parts = (bot, pending.prompts[leg.rate], backend, leg.rate, self.timeline, ask_words)
        self._opened = asyncio.Event()  # the backend may run
        if info.direction == "outbound":
            transcribe = partial(self._ask_opening_words, transcriber) if transcriber else None
            self._conversation: Conversation = OutboundConversation(*parts, transcribe, self._note_who_answered)
        else:
            self._conversation = Conversation(*parts)
            self._opened.set()
        self._on_hold = False
        self._handing_over: asyncio.Task[None] | None = None
        self._outcome: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    async def run(self, first_tick: int, origin: float) -> str:
        """Returns why the call ended. `origin` is the monotonic time of the first tick."""
        self._first_tick = first_tick
        self.timeline.clock = lambda: max(time.monotonic() - origin, 0)
        self.started_at = time.time() + origin - time.monotonic()
        self.timeline.add("answered", bot=self.info.bot, caller=self.info.caller)
        self._serving = asyncio.create_task(self._serve())
        try:
            return await self._outcome
        finally:
            if self._handing_over:
                self._handing_over.cancel()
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
        if reason == "remote_bye" and self._handing_over:  # the leg tells whether a PBX has taken the call
            self._handing_over.add_done_callback(lambda _: self._settle(reason))
        else:
            self._settle(reason)

    def set_sensitivity(self, sensitivity: float) -> None:
        """For this call only, from its next frame."""
        if self._outcome.done():
            return
        self._conversation.retune(self.bot.barge_in.model_copy(update={"sensitivity": sensitivity}))
        self.timeline.add("sensitivity_changed", sensitivity=sensitivity)

    def receive(self, _: Tick) -> None:
        self._leg.receive()

    def decode(self, tick: Tick) -> None:
        """Takes what has come since the last tick: audio, keys and recognised words."""
        conversation, leg = self._conversation, self._leg
        conversation.now = (tick.number - self._first_tick) * FRAME_S
        self._arrived = frames = leg.decode(conversation.now + tick.late * FRAME_S)
        if self._words and self._words.done():
            self._collect_words(self._words)
        if conversation.away:
            self._follow_presence()  # a caller who is back may press a key at once
        while leg.keys:
            conversation.key_pressed(leg.keys.popleft())
        if conversation.away:  # the bot does not listen to the music
            frames = [Frame(frame.position, self._silence, False, frame.slip) for frame in frames]
        self.waiting += frames

    def decide(self, frame: Features) -> None:
        conversation = self._conversation
        conversation.hear(frame)
        if self._transcriber and (turn := conversation.turn) and (interim := self._transcriber.follow(turn)):
            conversation.overheard(interim.text, interim.confidence)

    def play_out(self, tick: Tick) -> Frame | None:
        """Settles and encodes what the caller hears next, and returns it unless it is silence."""
        if self._leg.on_hold != self._on_hold or self._handing_over:
            self._follow_presence()  # only now, as this tick's frames may be from before a hold
        position, samples = (tick.number - self._first_tick) * self._frame_size, self._conversation.speak()
        self._playing = position, samples
        self._leg.encode(position, samples)
        return None if samples is self._silence else Frame(position, samples)

    def send(self, _: Tick) -> None:
        self._leg.send()

    def finish_tick(self, _: Tick) -> None:
        """What can wait until every caller has been sent a packet."""
        conversation, leg, (position, samples) = self._conversation, self._leg, self._playing
        self._backend.flush()
        for tap in self.taps:
            tap(position, self._arrived, samples)
        if conversation.keys_to_send:
            leg.send_digits(conversation.keys_to_send)
            conversation.keys_to_send = ""
        if conversation.ending.planned:
            self._end_if_due()

    def fail(self, error: Exception) -> None:
        """One of the steps has raised this, and none is called again."""
        self._log.error("call_crashed", exc_info=error)
        self.end("internal_error")

    def _settle(self, outcome: str) -> None:
        if not self._outcome.done():
            self._outcome.set_result(outcome)

    def _follow_presence(self) -> None:
        if self._leg.on_hold != self._on_hold:
            self._on_hold = self._leg.on_hold
            self.timeline.add("held" if self._on_hold else "resumed")
        self._conversation.caller_away(self._on_hold or self._handing_over is not None)

    def _end_if_due(self) -> None:
        ending = self._conversation.ending
        if ending.backend_gone:
            self._stop_backend()
        match None if self._handing_over or self._leg.sending_digits else ending.due:
            case HangUp(outcome):
                self.end(outcome)
            case HandOver() as hand_over:
                self._handing_over = asyncio.create_task(self._hand_over(hand_over))

    async def _serve(self) -> None:
        structlog.contextvars.bind_contextvars(call_id=self.info.id)
        await self._opened.wait()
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
        handoff = self._handoff(hand_over.cause)
        attempt = {
            "to": hand_over.to,
            "mode": self.bot.transfer.mode,
            "reason": handoff["reason"],
            "outcome": "abandoned",
        }
        self.transfers.append(attempt)
        try:
            attempt["outcome"] = await self._leg.transfer(hand_over.to, handoff)
        except GatewayError as error:
            attempt["outcome"] = error.outcome if isinstance(error, TransferFailed) else "failed"
            self._handing_over = None
            if attempt["outcome"] != "abandoned" and not self._outcome.done():
                if hand_over.cause == "key_0":  # the backend has not asked for it, but is to tell the caller
                    self._backend.transfer_ended(hand_over.to, str(error))
                self._conversation.ending.hand_over_failed(hand_over, str(error))
        else:
            if not self._outcome.done():
                self._backend.transfer_ended(hand_over.to, None)
                self._outcome.set_result("transferred")

    def _handoff(self, cause: str) -> dict[str, Any]:
        known = plain(self._backend.so_far())
        reason = known.pop("reason", None)
        return {
            "call_id": self.info.id,
            "bot": self.info.bot,
            "caller": self.info.caller,
            "cause": cause,
            "reason": reason if reason and cause == "bot" else cause,
            **{"task": None, "fields": {}, "lookups": {}} | known,
            "transcript": transcript(self.timeline.spoken),
        }

    def _ask_words(self, transcriber: Transcriber, turn: Turn) -> None:
        self._words = transcriber.words_for_verdict(turn, Phrases(self.bot.phrasebook, self.bot.barge_in))

    def _ask_opening_words(self, transcriber: Transcriber, turn: Turn) -> None:
        self._words = transcriber.transcribe(turn)

    def _note_who_answered(self, answered_by: AnsweredBy) -> None:
        self.info.answered_by = answered_by
        if answered_by == "machine":
            self._stop_backend()
        else:
            self._opened.set()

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
