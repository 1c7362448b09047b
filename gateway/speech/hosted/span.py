"""One turn's share of a Deepgram stream. Results carry times, and these alone say whose words they hold."""

import math
from typing import NamedTuple

from pydantic import Field

from gateway.audio import TELEPHONE_RATE, Samples, Word, to_pcm16
from gateway.audio.g711 import PCMU
from gateway.media.reply import join_words
from gateway.speech.hosted.service import Message
from gateway.speech.interface import Transcript

ROUNDING_S = 0.01
MOST_CHARACTERS = 4000  # of one turn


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


class _Piece(NamedTuple):
    words: list[Word]
    confidence: float


def encoding(rate: int) -> str:
    return "mulaw" if rate == TELEPHONE_RATE else "linear16"


def encode(samples: Samples, rate: int) -> bytes:
    return PCMU.encode(samples) if encoding(rate) == "mulaw" else to_pcm16(samples).tobytes()


class Span:
    """Its times count from its own first sample."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.begins_s = 0.0  # what is said before this is not the turn's
        self.settled_s = 0.0  # the words up to here are final
        self.wanted_s = 0.0  # somebody is waiting for the words up to here
        self.has_news = False
        self.at_endpoint = False  # its latest words were the end of an utterance
        self.failure: str | None = None
        self._width = 1 if encoding(rate) == "mulaw" else 2
        self._audio = bytearray()
        self._origin_s, self._sent_from_s = math.inf, 0.0  # on the present connection
        self._finals: list[_Piece] = []
        self._interim: list[_Piece] = []

    @property
    def seconds(self) -> float:
        return len(self._audio) / self._width / self.rate

    @property
    def owed(self) -> bool:
        return not self.failure and not self.is_settled(self.wanted_s)

    @property
    def has_only_finals(self) -> bool:
        return bool(self._finals and not self._interim)

    def is_settled(self, until_s: float) -> bool:
        return self.settled_s >= until_s - ROUNDING_S

    def add(self, samples: Samples) -> bytes:
        self._audio += (data := encode(samples, self.rate))
        return data

    def place(self, at_s: float) -> bytes:
        """Returns the audio without final words, which a connection is about to get at `at_s` of its own time."""
        self._origin_s, self._sent_from_s = at_s - self.settled_s, self.settled_s
        self._interim, self.at_endpoint = [], False
        return bytes(self._audio[round(self.settled_s * self.rate) * self._width :])

    def read(self, results: Results, settles_s: float) -> None:
        """`settles_s` is how far into the connection's audio the words are final now."""
        best, origin = results.channel.alternatives[0], self._origin_s

        def own(at_s: float) -> float:
            return min(max(at_s, results.start), results.end) - origin

        words = [Word(it.punctuated_word or it.word, own(it.start), own(it.end)) for it in best.words]
        if not words and best.transcript.strip():
            words = [Word(best.transcript.strip(), own(results.start), own(results.end))]
        piece = _Piece([word for word in words if self._sent_from_s <= _middle(word) < self.seconds], best.confidence)
        size = sum(len(word.text) + 1 for each in (*self._finals, piece) for word in each.words)
        pieces = [piece] if piece.words and size <= MOST_CHARACTERS else []
        if results.is_final:
            self._finals += pieces
        self._interim = [] if results.is_final else pieces
        self.settled_s = max(self.settled_s, min(settles_s - origin, self.seconds))
        self.has_news |= bool(pieces)
        if pieces or (self._finals and results.speech_final):
            self.at_endpoint = bool(results.is_final and results.speech_final)

    def transcript(self, *, interim: bool = False) -> Transcript:
        pieces = self._finals + self._interim if interim else self._finals
        heard = [(word, piece.confidence) for piece in pieces for word in piece.words if _middle(word) >= self.begins_s]
        if not heard:
            return Transcript("", 0, 1)
        words, confidences = zip(*heard, strict=True)
        return Transcript(join_words(list(words)), sum(confidences) / len(confidences), 0)


def _middle(word: Word) -> float:
    return (word.start_s + word.end_s) / 2
