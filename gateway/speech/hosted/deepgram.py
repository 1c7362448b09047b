"""`asr: {type: deepgram}`: a WebSocket for each call. Only turns are sent, one straight after the other."""

import asyncio
import json
import re
from collections import deque
from contextvars import copy_context

import structlog

from gateway.audio import TELEPHONE_RATE, Audio, Samples, silence
from gateway.config import Language
from gateway.config.hosted import DeepgramAsr
from gateway.link import Closed, Link, LinkError, WebClient, retried
from gateway.speech.hints import KEYTERM_BYTES, MOST_KEYTERMS, fitting
from gateway.speech.hosted.service import Service, flattened
from gateway.speech.hosted.span import ROUNDING_S, Results, Span, encode, encoding
from gateway.speech.interface import SpeechError, Transcript

LANGUAGES: dict[Language, str] = {"en": "en", "de": "de", "zh": "zh-CN"}
KEEP_ALIVE_S = 4  # ten idle seconds close the socket
OPENING_S = 0.1  # of silence, so that no connection is ever without audio
REMIND_S = 0.4  # a Finalize with little audio before it may get no answer
REMINDERS = 2  # after these, an utterance that the server has ended is taken as it is
TRAILING_S = 0.5  # of what we took for speech, after the end of an utterance
STABLE_S = 15  # the loss of a connection that has lasted this long is not a failed attempt
LARGEST_MESSAGE = 8000  # bytes

log = structlog.get_logger()


class Deepgram:
    def __init__(
        self, settings: DeepgramAsr, language: Language, web: WebClient, vocabulary: tuple[str, ...] = ()
    ) -> None:
        self.settings = settings
        self.service = Service(settings, web, "recogniser", "/listen", scheme="Token")
        self._query = {
            "model": settings.model,
            "language": settings.language or LANGUAGES[language],
            "endpointing": settings.endpointing_ms,
            "interim_results": True,
            "punctuate": True,
            **_hints(settings.model, vocabulary),
            **(settings.parameters or {}),
        }

    def url(self, rate: int) -> str:
        query = {**self._query, "encoding": encoding(rate), "sample_rate": rate, "channels": 1}
        return str(self.service.url.extend_query(list(flattened(query))))

    async def transcribe(self, audio: Audio, *, urgent: bool = False) -> Transcript:
        """A recording, on a connection of its own."""
        stream = DeepgramStream(self)
        try:
            span = stream.begin(audio.rate)
            stream.add(span, audio.samples)
            stream.want(span, span.seconds)
            return await stream.words(span)
        finally:
            await stream.close()


def _hints(model: str, vocabulary: tuple[str, ...]) -> dict[str, list[str]]:
    """The models before Nova-3 take single words, under another name, and Deepgram's Whisper takes none."""
    if re.match(r"nova-[3-9]", model):
        return {"keyterm": list(fitting(vocabulary, KEYTERM_BYTES, MOST_KEYTERMS))}
    if model.startswith(("nova", "enhanced", "base")):
        words = tuple(dict.fromkeys(word for term in vocabulary for word in term.replace(":", " ").split()))
        return {"keywords": list(fitting(words, KEYTERM_BYTES, MOST_KEYTERMS))}
    return {}


class _Connection:
    """Counts the audio that it has sent, as Deepgram does."""

    def __init__(self, service: Service, rate: int) -> None:
        self.link, self.rate = Link(service.web, service.name), rate
        self.sent_s = self._finalized_s = self._final_until_s = 0.0
        self.answers_finalize = False
        self._byte_s = 1 / len(encode(silence(rate), rate))
        self._unanswered: deque[float] = deque(maxlen=100)  # where each Finalize was sent
        self.send(encode(silence(round(OPENING_S * rate)), rate))
        self._finalized_s = self.sent_s

    def send(self, audio: bytes) -> None:
        """An empty message would close the stream."""
        for at in range(0, len(audio), LARGEST_MESSAGE):
            self.link.send(audio[at : at + LARGEST_MESSAGE])
        self.sent_s += len(audio) * self._byte_s

    def tell(self, kind: str) -> None:
        self.link.send(json.dumps({"type": kind}))

    def finalize(self) -> None:
        if self.sent_s > self._finalized_s + ROUNDING_S:
            self.tell("Finalize")
            self._finalized_s = self.sent_s
            self._unanswered.append(self.sent_s)

    def timed(self, results: Results) -> Results:
        """A compatible server's times may not count the audio. Its words are then those of the latest."""
        stands_still = not results.duration or (not results.start and self._final_until_s > ROUNDING_S)
        if not (stands_still and results.has_words):
            return results
        return results.model_copy(update={"start": self.sent_s - ROUNDING_S / 2, "duration": 0})

    def settled_by(self, results: Results) -> float:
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

    async def keep_alive(self) -> None:
        while True:
            await asyncio.sleep(KEEP_ALIVE_S)
            self.tell("KeepAlive")


class DeepgramStream:
    """Outlives its connections: a new one is sent whatever has no final words yet."""

    def __init__(self, engine: Deepgram) -> None:
        self._engine, self._settings, self._service = engine, engine.settings, engine.service
        self._rate = TELEPHONE_RATE  # a ringing call's is not known yet
        self._spans: list[Span] = []
        self._connection: _Connection | None = None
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
        """Ask for the final words up to there."""
        was_waiting = self._waiting
        span.wanted_s = until_s
        if span.owed and self._connection:
            self._connection.finalize()
            if not was_waiting:
                self._expire(self._settings.timeout_s)

    async def words(self, span: Span) -> Transcript:
        until_s, reminders = span.wanted_s, 0
        while not span.is_settled(until_s):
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

    async def close(self) -> None:
        self._failure = LinkError(f"the connection to {self._service.name} has been closed", passing=False)
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])

    @property
    def _waiting(self) -> bool:
        return any(span.owed for span in self._spans)

    def _settle_at_endpoint(self, span: Span, until_s: float) -> None:
        """A Finalize is not always answered, and the server's utterance may end a little before our turn."""
        if not (self._connection and span.has_only_finals):
            return
        signs = span.at_endpoint, span.is_settled(until_s - TRAILING_S), not self._connection.answers_finalize
        if sum(signs) >= 2:  # one alone may be a server that has stalled before the last words
            span.settled_s, self._useful = max(span.settled_s, until_s), True
            if not self._waiting:
                self._expire(None)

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
        connection, clock = _Connection(self._service, self._rate), asyncio.get_running_loop().time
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

    async def _listen(self, connection: _Connection) -> None:
        """Returns if the call turns out to have another sample rate."""
        name, timeout_s = self._service.name, self._settings.timeout_s
        for span in self._spans:
            connection.send(span.place(connection.sent_s))
            if span.owed:
                connection.finalize()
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

    def _read(self, data: str | bytes, connection: _Connection) -> None:
        try:
            match message := json.loads(data):
                case {"type": "Results"} if connection is self._connection:
                    results = connection.timed(Results.model_validate(message))
                case {"type": "Error"}:
                    detail = self._service.login.quote(message.get("description"))
                    raise LinkError(f"{self._service.name} reported an error{detail}")
                case _:
                    return
        except (ValueError, RecursionError):
            raise LinkError(f"{self._service.name} sent something other than a transcript") from None
        settles_s, before = connection.settled_by(results), sum(span.settled_s for span in self._spans)
        for span in self._spans:
            span.read(results, settles_s)
        progressed = sum(span.settled_s for span in self._spans) - before > OPENING_S
        self._useful |= progressed
        if progressed or not self._waiting:
            self._expire(self._settings.timeout_s if self._waiting else None)
        self._changed.set()
