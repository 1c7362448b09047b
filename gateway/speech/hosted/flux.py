"""`asr: {type: deepgram}` with a Flux model: /v2/listen, which says itself when a turn is over.

Each message has all the words of Flux's present turn, and they are final only at its end. Its time stands still while
it gets no audio.
"""

import asyncio
from typing import Any

from gateway.audio import Word, silence
from gateway.config.hosted import DeepgramAsr
from gateway.config.language import primary
from gateway.link import WebClient
from gateway.speech.hints import KEYTERM_BYTES, MOST_KEYTERMS, fitting
from gateway.speech.hosted.service import Message, Service
from gateway.speech.hosted.span import ROUNDING_S, Span
from gateway.speech.hosted.stream import Connection, RecognitionStream, StreamingRecognizer
from gateway.speech.interface import SpeechError, Transcript

CHUNK_S = 0.08  # as Deepgram recommends
UPDATE_S = 0.25  # of audio, between two messages
LOOKAHEAD_S = 0.2  # of audio after a word, before a message is trusted to have it
STALLED_S = 0.1  # without audio, the turn is no longer being sent
KEEP_ALIVE_S = 4


class Flux(StreamingRecognizer):
    def __init__(self, settings: DeepgramAsr, language: str, web: WebClient, vocabulary: tuple[str, ...] = ()) -> None:
        hint = (
            None
            if settings.model.endswith("-en") or settings.language == "multi"
            else settings.language or primary(language)
        )
        query = {
            **settings.model_dump(include={"model", "eot_threshold", "eager_eot_threshold"}),
            "language_hint": hint,
            "keyterm": list(fitting(vocabulary, KEYTERM_BYTES, MOST_KEYTERMS)),
            **(settings.parameters or {}),
        }
        service = Service(settings, web, "recogniser", "/listen", scheme="Token")
        service.url = service.url.with_path(service.url.path.replace("/v1/listen", "/v2/listen"), keep_query=True)
        super().__init__(settings, service, query)

    def stream(self) -> RecognitionStream:
        return _Stream(self)


class _Word(Message):
    word: str
    confidence: float
    start: float | None = None
    end: float | None = None


class _TurnInfo(Message):
    event: str
    audio_window_end: float
    words: list[_Word]
    trigger: str | None = None

    def timed(self, word: _Word) -> Word:
        """A word without times is taken to be in the latest audio."""
        latest = self.audio_window_end - ROUNDING_S
        start, end = (latest if at is None else min(at, latest) for at in (word.start, word.end))
        return Word(word.word, start, end)


class _Connection(Connection):
    def __init__(self, service: Service, rate: int) -> None:
        super().__init__(service, rate)
        self._unsent, self._chunk_bytes = b"", round(CHUNK_S / self._byte_s)
        self._in_turn = False
        self.send_silence(CHUNK_S)

    def finalize(self) -> None:
        """Or Flux would judge the next turn as the rest of this one."""
        if self._in_turn:
            self._in_turn = False
            self.tell("ForceEndTurn")

    def ask_for_words(self) -> None:
        """They come with the next update. A forced end would lose what Flux has not decoded yet."""

    def read(self, message: dict[str, Any], spans: list[Span]) -> None:
        if message["type"] != "TurnInfo":
            return
        info = _TurnInfo.model_validate(message)
        words, is_end = list(map(info.timed, info.words)), info.event == "EndOfTurn"
        confidence = sum(word.confidence for word in info.words) / (len(words) or 1)
        self._in_turn = bool(words) and not is_end
        has_every_word = info.event == "EagerEndOfTurn" or (is_end and info.trigger != "manual")
        known_s = info.audio_window_end - (0 if has_every_word else LOOKAHEAD_S)
        for span in spans:
            span.read(words, confidence, is_final=is_end, ends_utterance=is_end)
            span.know(known_s)
            if is_end:
                span.settle(known_s if has_every_word or not words else words[-1].end_s)

    async def keep_alive(self) -> None:
        """This protocol has no message for it."""
        while True:
            before_s = self.sent_s
            await asyncio.sleep(KEEP_ALIVE_S)
            if self.sent_s == before_s:
                self.send_silence(CHUNK_S)

    def _transmit(self, audio: bytes) -> None:
        self._unsent += audio
        while len(self._unsent) >= self._chunk_bytes:
            self.link.send(self._unsent[: self._chunk_bytes])
            self._unsent = self._unsent[self._chunk_bytes :]


class _Stream(RecognitionStream):
    _connection_kind = _Connection

    async def words(self, span: Span) -> Transcript:
        """Once the turn's audio has stopped, silence is sent until Flux has got to its last word."""
        until_s = span.wanted_s
        while not span.is_known(until_s):
            if span.failure:
                raise SpeechError(span.failure)
            latest, seconds = self._spans[-1], self._spans[-1].seconds
            try:
                async with asyncio.timeout(STALLED_S):
                    await self._change()
            except TimeoutError:
                if self._connection and latest is self._spans[-1] and latest.seconds == seconds:
                    self.add(latest, silence(round(UPDATE_S * latest.rate)))
        return span.transcript(interim=True)
