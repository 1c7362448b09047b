"""Recognises a call's turns, early and once: the verdict, the lull and the turn's end all share one result."""

import asyncio
from collections.abc import Coroutine
from contextvars import copy_context
from functools import partial
from operator import is_
from typing import Any, NamedTuple

import numpy as np

from gateway.audio import FRAME_S, Samples
from gateway.bargein.phrases import Phrases
from gateway.bargein.turns import Turn
from gateway.speech import Recognizer, Transcript
from gateway.speech.hosted import Flux, OpenAiRecognizer, Span, StreamingRecognizer
from gateway.speech.local import UNHEARD, LocalRecognizer

Recognition = asyncio.Task[Transcript]


class _Attempt(NamedTuple):
    turn: Turn
    last_speech_at: float
    recognition: Recognition


class Transcriber:
    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = self._for_verdicts = recognizer
        self._latest: _Attempt | None = None
        self._anticipated: tuple[Turn, float] | None = None
        self._running: set[Recognition] = set()
        self._context = copy_context()

    async def connect(self) -> None:
        """While the call rings."""
        self._context = copy_context()  # it names the call in the log, which the media clock's does not

    def follow(self, turn: Turn) -> Transcript | None:
        """On each tick of an open turn. Returns the turn's interim words, when a streaming recogniser has new ones."""
        return None

    def transcribe(self, turn: Turn) -> Recognition:
        """The words so far. Work on less of the same turn is cancelled."""
        return self._attempt(turn, self._recognizer)

    def anticipate(self, turn: Turn) -> None:
        """On each tick of a pause: starts on a turn that may go on, and gives it its `words`."""
        pause = (turn, turn.last_speech_at)
        if pause != self._anticipated and (turn.needs_words or self._may_start_early(turn)):
            self._anticipated = pause
            self.transcribe(turn).add_done_callback(partial(_note_words, *pause))

    def words_for_verdict(self, turn: Turn, phrases: Phrases) -> Recognition:
        """A rough look lets the bot resume sooner. Words that would interrupt it get a proper one."""
        audio = turn.audio

        async def recognize() -> Transcript:
            rough = await self._recognizer.transcribe(audio, urgent=True)
            harmless = not rough.text or phrases.only_acknowledges(rough.text)
            return rough if harmless else await self._attempt(turn, self._for_verdicts)

        return self._start(recognize())

    async def close(self) -> None:
        for recognition in self._running:
            recognition.cancel()

    def _may_start_early(self, turn: Turn) -> bool:
        """Work that has begun cannot be stopped, so it must never pile up."""
        return not self._running

    def _attempt(self, turn: Turn, recognizer: Recognizer) -> Recognition:
        if self._latest and self._latest.turn is turn:
            if self._latest.last_speech_at == turn.last_speech_at:
                return self._latest.recognition
            self._latest.recognition.cancel()
        self._latest = _Attempt(turn, turn.last_speech_at, self._start(recognizer.transcribe(turn.audio)))
        return self._latest.recognition

    def _start(self, work: Coroutine[Any, Any, Transcript]) -> Recognition:
        recognition = asyncio.create_task(work, context=self._context)
        self._running.add(recognition)
        recognition.add_done_callback(self._finished)
        return recognition

    def _finished(self, recognition: Recognition) -> None:
        self._running.remove(recognition)
        if not recognition.cancelled():
            recognition.exception()  # nobody may want this result any more, and that is no error


def _note_words(turn: Turn, last_speech_at: float, recognition: Recognition) -> None:
    """After a failure, silence ends the turn; whoever needs its transcript then gets the error."""
    if turn.last_speech_at == last_speech_at:
        transcript = UNHEARD if recognition.cancelled() or recognition.exception() else recognition.result()
        turn.words, turn.confidence = transcript.text, transcript.confidence


class _Local(Transcriber):
    """For workers that all calls share: verdicts go first, and what may prove needless never queues."""

    def __init__(self, recognizer: LocalRecognizer) -> None:
        super().__init__(recognizer)
        self._engine, self._for_verdicts = recognizer, recognizer.overtaking

    def _may_start_early(self, turn: Turn) -> bool:
        """A free worker starts at once, even while another is still at the turn's last pause."""
        return not self._engine.busy


class _Requesting(Transcriber):
    """For a recogniser that charges for each request, and has no rough mode."""

    def __init__(self, recognizer: OpenAiRecognizer) -> None:
        super().__init__(recognizer)
        self._engine = recognizer

    async def connect(self) -> None:
        await super().connect()
        await self._engine.connect()

    def _may_start_early(self, turn: Turn) -> bool:
        return self._engine.settings.anticipate and super()._may_start_early(turn)

    def words_for_verdict(self, turn: Turn, phrases: Phrases) -> Recognition:
        return self.transcribe(turn)


class _Streaming(Transcriber):
    """For a recogniser that hears each turn as it grows."""

    def __init__(self, recognizer: StreamingRecognizer) -> None:
        super().__init__(recognizer)
        self._stream = recognizer.stream()
        self._open: tuple[Turn, Span] | None = None
        self._sent: list[Samples] = []  # of the frames that it still has

    async def connect(self) -> None:
        await self._stream.connect()

    def follow(self, turn: Turn) -> Transcript | None:
        span = self._catch_up(turn)
        has_news, span.has_news = span.has_news, False
        return interim if has_news and (interim := span.transcript(interim=True)).text else None

    def transcribe(self, turn: Turn) -> Recognition:
        span = self._catch_up(turn)
        self._stream.want(span, _speech_end_s(turn, span))
        return self._start(self._stream.words(span))

    def _may_start_early(self, turn: Turn) -> bool:
        """Once endpointing has settled the words. Forcing it at each pause would cut sentences and numbers apart."""
        span = self._catch_up(turn)
        return span.is_known(_speech_end_s(turn, span))

    def words_for_verdict(self, turn: Turn, phrases: Phrases) -> Recognition:
        return self.transcribe(turn)

    async def close(self) -> None:
        await super().close()
        await self._stream.close()

    def _catch_up(self, turn: Turn) -> Span:
        if self._open is None or self._open[0] is not turn:
            self._open, self._sent = (turn, self._stream.begin(turn.rate)), []
        span, frames, sent = self._open[1], turn.frames, self._sent
        while len(sent) > len(frames) or not all(map(is_, sent, frames)):  # the turn has lost its front
            del sent[0]
            span.begins_s += FRAME_S
        if new := frames[len(sent) :]:
            self._stream.add(span, np.concatenate(new))
            sent += new
        return span


class _TurnEnding(_Streaming):
    """For a recogniser that also says when the caller has finished."""

    def follow(self, turn: Turn) -> Transcript | None:
        span = self._catch_up(turn)
        is_done = span.is_known(_speech_end_s(turn, span)) and not span.has_interim
        turn.recognizer_waits = not is_done and not span.failure  # after a failure, silence ends the turn
        turn.recognizer_has_ended = is_done and span.has_only_finals
        if is_done and turn.silent_frames:
            final = span.transcript()
            turn.words, turn.confidence = final.text, final.confidence
        return super().follow(turn)


def _speech_end_s(turn: Turn, span: Span) -> float:
    return span.seconds - turn.silent_frames * FRAME_S


def transcriber_for(recognizer: Recognizer) -> Transcriber:
    """For one call."""
    match recognizer:
        case LocalRecognizer():
            return _Local(recognizer)
        case Flux():
            return _TurnEnding(recognizer)
        case StreamingRecognizer():
            return _Streaming(recognizer)
        case OpenAiRecognizer():
            return _Requesting(recognizer)
    return Transcriber(recognizer)
