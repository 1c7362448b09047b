"""`asr: {type: deepgram}` with any model but Flux: /v1/listen, which makes words final when it is asked to."""

import asyncio
import re
from collections import deque
from typing import Any

from pydantic import Field

from gateway.audio import Word
from gateway.config.engine_languages import DEEPGRAM_VARIANTS
from gateway.config.hosted import DeepgramAsr
from gateway.config.language import code_among, primary
from gateway.link import WebClient
from gateway.speech.hints import KEYTERM_BYTES, MOST_KEYTERMS, fitting
from gateway.speech.hosted.service import Message, Service
from gateway.speech.hosted.span import ROUNDING_S, Span
from gateway.speech.hosted.stream import OPENING_S, Connection, RecognitionStream, StreamingRecognizer
from gateway.speech.interface import SpeechError, Transcript

KEEP_ALIVE_S = 4  # ten idle seconds close the socket
REMIND_S = 0.4  # a Finalize with little audio before it may get no answer
REMINDERS = 2  # after these, an utterance that the server has ended is taken as it is
TRAILING_S = 0.5  # of what we took for speech, after the end of an utterance


class Deepgram(StreamingRecognizer):
    def __init__(self, settings: DeepgramAsr, language: str, web: WebClient, vocabulary: tuple[str, ...] = ()) -> None:
        query = {
            "model": settings.model,
            "language": settings.language or _code(language),
            "channels": 1,
            "endpointing": settings.endpointing_ms,
            "interim_results": True,
            "punctuate": True,
            **_hints(settings.model, vocabulary),
            **(settings.parameters or {}),
        }
        super().__init__(settings, Service(settings, web, "recogniser", "/listen", scheme="Token"), query)

    def stream(self) -> RecognitionStream:
        return _Stream(self)


def _code(language: str) -> str:
    """Deepgram refuses a region for which it has no model."""
    return code_among(language, DEEPGRAM_VARIANTS) or {"zh": "zh-CN", "yue": "zh-HK"}.get(
        primary(language), primary(language)
    )


def _hints(model: str, vocabulary: tuple[str, ...]) -> dict[str, list[str]]:
    """The models before Nova-3 take single words, under another name, and Deepgram's Whisper takes none."""
    if re.match(r"nova-[3-9]", model):
        return {"keyterm": list(fitting(vocabulary, KEYTERM_BYTES, MOST_KEYTERMS))}
    if model.startswith(("nova", "enhanced", "base")):
        words = tuple(dict.fromkeys(word for term in vocabulary for word in term.replace(":", " ").split()))
        return {"keywords": list(fitting(words, KEYTERM_BYTES, MOST_KEYTERMS))}
    return {}


class _Word(Message):
    word: str
    start: float
    end: float
    punctuated_word: str | None = None


class _Alternative(Message):
    transcript: str
    confidence: float = 1
    words: list[_Word] = Field(default_factory=list)


class _Channel(Message):
    alternatives: list[_Alternative] = Field(min_length=1)


class Results(Message):
    start: float
    duration: float
    channel: _Channel
    is_final: bool | None = None
    speech_final: bool | None = None
    from_finalize: bool | None = None

    @property
    def end(self) -> float:
        return self.start + self.duration

    @property
    def has_words(self) -> bool:
        return bool(self.channel.alternatives[0].transcript.strip())

    @property
    def words(self) -> list[Word]:
        best = self.channel.alternatives[0]
        words = [Word(it.punctuated_word or it.word, it.start, it.end) for it in best.words]
        if not words and self.has_words:
            words = [Word(best.transcript.strip(), self.start, self.end)]
        return [Word(text, self._within(start), self._within(end)) for text, start, end in words]

    def _within(self, at_s: float) -> float:
        return min(max(at_s, self.start), self.end)


class _Connection(Connection):
    def __init__(self, service: Service, rate: int) -> None:
        super().__init__(service, rate)
        self.send_silence(OPENING_S)
        self.answers_finalize = False
        self._finalized_s, self._final_until_s = self.sent_s, 0.0
        self._unanswered: deque[float] = deque(maxlen=100)  # where each Finalize was sent

    def finalize(self) -> None:
        if self.sent_s > self._finalized_s + ROUNDING_S:
            self.tell("Finalize")
            self._finalized_s = self.sent_s
            self._unanswered.append(self.sent_s)

    def ask_for_words(self) -> None:
        self.finalize()

    def read(self, message: dict[str, Any], spans: list[Span]) -> None:
        if message["type"] != "Results":
            return
        results = self._timed(Results.model_validate(message))
        words, confidence = results.words, results.channel.alternatives[0].confidence
        settles_s = self._settled_by(results)
        for span in spans:
            span.read(words, confidence, is_final=bool(results.is_final), ends_utterance=bool(results.speech_final))
            span.settle(settles_s)

    async def keep_alive(self) -> None:
        while True:
            await asyncio.sleep(KEEP_ALIVE_S)
            self.tell("KeepAlive")

    def _timed(self, results: Results) -> Results:
        """A compatible server's times may not count the audio. Its words are then those of the latest."""
        stands_still = not results.duration or (not results.start and self._final_until_s > ROUNDING_S)
        if not (stands_still and results.has_words):
            return results
        return results.model_copy(update={"start": self.sent_s - ROUNDING_S / 2, "duration": 0})

    def _settled_by(self, results: Results) -> float:
        """How far the words are final. The answer to a Finalize settles all that was sent before it."""
        if not results.is_final or not (results.duration or results.speech_final or results.from_finalize):
            return 0
        self._final_until_s = max(self._final_until_s, results.end)
        self._finalized_s = max(self._finalized_s, results.end)
        self.answers_finalize |= bool(results.from_finalize)
        if not (results.from_finalize and self._unanswered):
            return results.end
        answered = min(self._unanswered, key=lambda at: abs(at - results.end))
        while self._unanswered and self._unanswered[0] <= answered:
            self._unanswered.popleft()
        return max(answered, results.end)


class _Stream(RecognitionStream):
    _connection_kind = _Connection
    _connection: _Connection | None

    async def words(self, span: Span) -> Transcript:
        until_s, reminders = span.wanted_s, 0
        while not span.is_known(until_s):
            if span.failure:
                raise SpeechError(span.failure)
            try:
                async with asyncio.timeout(REMIND_S):
                    await self._change()
                reminders = 0
            except TimeoutError:
                if (reminders := reminders + 1) >= REMINDERS:
                    self._settle_at_endpoint(span, until_s)
                if self._connection and span is self._spans[-1]:
                    self._connection.finalize()
        return span.transcript()

    def _settle_at_endpoint(self, span: Span, until_s: float) -> None:
        """A Finalize is not always answered, and the server's utterance may end a little before our turn."""
        if not (self._connection and span.has_only_finals):
            return
        signs = span.at_endpoint, span.is_known(until_s - TRAILING_S), not self._connection.answers_finalize
        if sum(signs) >= 2:  # one alone may be a server that has stalled before the last words
            span.settled_s, self._useful = max(span.settled_s, until_s), True
            if not self._waiting:
                self._expire(None)
