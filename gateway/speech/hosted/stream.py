"""A call's WebSocket to Deepgram, in either protocol. Only turns are sent, one straight after the other."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextvars import copy_context
from typing import Any

import structlog

from gateway.audio import TELEPHONE_RATE, Audio, Samples, silence
from gateway.config.hosted import DeepgramAsr
from gateway.link import Closed, Link, LinkError, retried
from gateway.speech.hosted.service import Service, flattened
from gateway.speech.hosted.span import Span, encode, encoding
from gateway.speech.interface import SpeechError, Transcript

OPENING_S = 0.1  # of silence, so that no connection is ever without audio
STABLE_S = 15  # the loss of a connection that has lasted this long is not a failed attempt
LARGEST_MESSAGE = 8000  # bytes

log = structlog.get_logger()


class StreamingRecognizer(ABC):
    def __init__(self, settings: DeepgramAsr, service: Service, query: Mapping[str, Any]) -> None:
        self.settings, self.service, self._query = settings, service, query

    @abstractmethod
    def stream(self) -> "RecognitionStream":
        """For one call."""

    def url(self, rate: int) -> str:
        query = {**self._query, "encoding": encoding(rate), "sample_rate": rate}
        return str(self.service.url.extend_query(list(flattened(query))))

    async def transcribe(self, audio: Audio, *, urgent: bool = False) -> Transcript:
        """A recording, on a connection of its own."""
        stream = self.stream()
        try:
            span = stream.begin(audio.rate)
            stream.add(span, audio.samples)
            stream.want(span, span.seconds)
            return await stream.words(span)
        finally:
            await stream.close()


class Connection(ABC):
    """Counts the audio that it has sent, as Deepgram does."""

    def __init__(self, service: Service, rate: int) -> None:
        self.link, self.rate = Link(service.web, service.name), rate
        self.sent_s = 0.0
        self._byte_s = 1 / len(encode(silence(rate), rate))

    def send(self, audio: bytes) -> None:
        self._transmit(audio)
        self.sent_s += len(audio) * self._byte_s

    def send_silence(self, seconds: float) -> None:
        self.send(encode(silence(round(seconds * self.rate)), self.rate))

    def tell(self, kind: str) -> None:
        self.link.send(json.dumps({"type": kind}))

    @abstractmethod
    def finalize(self) -> None:
        """What comes next is another turn."""

    @abstractmethod
    def ask_for_words(self) -> None:
        """Somebody is waiting for those of the audio so far."""

    @abstractmethod
    def read(self, message: dict[str, Any], spans: list[Span]) -> None:
        """Gives the spans their words. Raises ValueError if the message is not of its type."""

    @abstractmethod
    async def keep_alive(self) -> None: ...

    def _transmit(self, audio: bytes) -> None:
        """An empty message would close the stream."""
        for at in range(0, len(audio), LARGEST_MESSAGE):
            self.link.send(audio[at : at + LARGEST_MESSAGE])


class RecognitionStream(ABC):
    """Outlives its connections: a new one is sent whatever has no final words yet."""

    _connection_kind: type[Connection]

    def __init__(self, engine: StreamingRecognizer) -> None:
        self._engine, self._settings, self._service = engine, engine.settings, engine.service
        self._rate = TELEPHONE_RATE  # a ringing call's is not known yet
        self._spans: list[Span] = []
        self._connection: Connection | None = None
        self._patience: asyncio.Timeout | None = None
        self._running: asyncio.Task[None] | None = None
        self._failure: LinkError | None = None
        self._opened = self._useful = False
        self._changed = asyncio.Event()
        self._context = copy_context()

    async def connect(self) -> None:
        self._context = copy_context()  # it names the call in the log
        self._start()
        while not self._opened:
            if self._failure:
                raise SpeechError(str(self._failure))
            await self._change()

    def begin(self, rate: int) -> Span:
        """A new turn. The one before is forgotten, unless its words are still awaited."""
        self._spans = [*(span for span in self._spans if span.owed), span := Span(rate)]
        self._rate = rate
        if (connection := self._connection) and connection.rate == rate:
            connection.finalize()
            span.place(connection.sent_s)
        elif connection:
            self._connection = None
            self._expire(0)
        self._start()
        span.failure = str(self._failure) if self._failure else None
        return span

    def add(self, span: Span, samples: Samples) -> None:
        """More of the latest turn."""
        audio = span.add(samples)
        if self._connection:
            self._connection.send(audio)

    def want(self, span: Span, until_s: float) -> None:
        """Ask for the words up to there."""
        was_waiting = self._waiting
        span.wanted_s = until_s
        if span.owed and self._connection:
            self._connection.ask_for_words()
            if not was_waiting:
                self._expire(self._settings.timeout_s)

    @abstractmethod
    async def words(self, span: Span) -> Transcript:
        """Those that were wanted last."""

    async def close(self) -> None:
        self._failure = LinkError(f"the connection to {self._service.name} has been closed", passing=False)
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])

    @property
    def _waiting(self) -> bool:
        return any(span.owed for span in self._spans)

    def _start(self) -> None:
        """After the attempts have run out, the next turn gets new ones, unless the failure will not pass."""
        if self._failure.passing if self._failure else self._running is None:
            self._failure, self._running = None, asyncio.create_task(self._run(), context=self._context)

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _expire(self, in_s: float | None) -> None:
        if self._patience and not self._patience.expired():
            self._patience.reschedule(None if in_s is None else asyncio.get_running_loop().time() + in_s)

    async def _run(self) -> None:
        try:
            while True:
                await retried(self._attempt, self._settings.attempts)
        except LinkError as error:
            if self._opened:
                log.warning("recogniser_lost", cause=str(error))
            self._failure = error
            for span in self._spans:
                span.failure = str(error)
            self._changed.set()

    async def _attempt(self) -> None:
        """One connection, to its end. That is a failure only if the connection has been of no use."""
        connection, clock = self._connection_kind(self._service, self._rate), asyncio.get_running_loop().time
        await connection.link.open(
            self._engine.url(connection.rate), self._service.login.headers, self._settings.timeout_s
        )
        keeping_alive, opened_at = asyncio.create_task(connection.keep_alive()), clock()
        self._opened, self._useful = True, False
        self._changed.set()
        try:
            if connection.rate == self._rate:
                await self._listen(connection)
        except LinkError as error:
            if not self._useful and (self._waiting or clock() - opened_at < STABLE_S):
                raise
            log.warning("backend_retry", cause=str(error))
        finally:
            keeping_alive.cancel()
            connection.tell("CloseStream")
            await connection.link.close()

    async def _listen(self, connection: Connection) -> None:
        """Returns if the call turns out to have another sample rate."""
        name, timeout_s = self._service.name, self._settings.timeout_s
        for span in self._spans:
            connection.send(span.place(connection.sent_s))
            if span.owed:
                connection.ask_for_words()
        try:
            async with asyncio.timeout(timeout_s if self._waiting else None) as self._patience:
                self._connection = connection
                while True:
                    self._read(await connection.link.receive(), connection)
        except TimeoutError:
            if connection.rate == self._rate:
                raise LinkError(f"{name} timed out (`timeout_s` is {timeout_s:g})") from None
        except Closed as closed:
            raise LinkError(f"{closed}{self._service.login.quote(closed.reason)}") from None
        finally:
            self._connection = self._patience = None

    def _read(self, data: str | bytes, connection: Connection) -> None:
        before = sum(span.known_s for span in self._spans)
        try:
            match message := json.loads(data):
                case {"type": "Error"}:
                    detail = self._service.login.quote(message.get("description"))
                    raise LinkError(f"{self._service.name} reported an error{detail}")
                case {"type": _} if connection is self._connection:
                    connection.read(message, self._spans)
                case _:
                    return
        except (ValueError, RecursionError):
            raise LinkError(f"{self._service.name} sent something other than a transcript") from None
        progressed = sum(span.known_s for span in self._spans) - before > OPENING_S
        self._useful |= progressed
        if progressed or not self._waiting:
            self._expire(self._settings.timeout_s if self._waiting else None)
        self._changed.set()
