"""One turn's share of a Deepgram stream. Results carry times, and these alone say whose words they hold."""

import math
from typing import NamedTuple

from gateway.audio import TELEPHONE_RATE, Samples, Word, to_pcm16
from gateway.audio.g711 import PCMU
from gateway.media.reply import join_words
from gateway.speech.interface import Transcript

ROUNDING_S = 0.01
MOST_CHARACTERS = 4000  # of one turn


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
        self._known_s = 0.0
        self._width = 1 if encoding(rate) == "mulaw" else 2
        self._audio = bytearray()
        self._origin_s, self._sent_from_s = math.inf, 0.0  # on the present connection
        self._finals: list[_Piece] = []
        self._interim: list[_Piece] = []

    @property
    def seconds(self) -> float:
        return len(self._audio) / self._width / self.rate

    @property
    def known_s(self) -> float:
        return max(self.settled_s, self._known_s)

    @property
    def owed(self) -> bool:
        return not self.failure and not self.is_known(self.wanted_s)

    @property
    def has_interim(self) -> bool:
        return bool(self._interim)

    @property
    def has_only_finals(self) -> bool:
        return bool(self._finals and not self._interim)

    def is_known(self, until_s: float) -> bool:
        return self.known_s >= until_s - ROUNDING_S

    def add(self, samples: Samples) -> bytes:
        self._audio += (data := encode(samples, self.rate))
        return data

    def place(self, at_s: float) -> bytes:
        """Returns the audio without final words, which a connection is about to get at `at_s` of its own time."""
        if not self.owed:
            self.wanted_s = min(self.wanted_s, self.settled_s)
        self._origin_s, self._sent_from_s = at_s - self.settled_s, self.settled_s
        self._interim, self.at_endpoint, self._known_s = [], False, 0
        return bytes(self._audio[round(self.settled_s * self.rate) * self._width :])

    def read(self, words: list[Word], confidence: float, *, is_final: bool, ends_utterance: bool) -> None:
        """Takes its own share of a result, whose times are the connection's."""
        moved = (Word(text, start - self._origin_s, end - self._origin_s) for text, start, end in words)
        piece = _Piece([word for word in moved if self._sent_from_s <= _middle(word) < self.seconds], confidence)
        size = sum(len(word.text) + 1 for each in (*self._finals, piece) for word in each.words)
        pieces = [piece] if piece.words and size <= MOST_CHARACTERS else []
        if is_final:
            self._finals += pieces
        self._interim = [] if is_final else pieces
        self.has_news |= bool(pieces)
        if pieces or (self._finals and ends_utterance):
            self.at_endpoint = is_final and ends_utterance

    def settle(self, until_s: float) -> None:
        """The words are final up to there, in the connection's time."""
        self.settled_s = max(self.settled_s, min(until_s - self._origin_s, self.seconds))

    def know(self, until_s: float) -> None:
        """The words up to there are good enough to act on, though they are not final."""
        self._known_s = max(self._known_s, min(until_s - self._origin_s, self.seconds))

    def transcript(self, *, interim: bool = False) -> Transcript:
        pieces = self._finals + self._interim if interim else self._finals
        heard = [(word, piece.confidence) for piece in pieces for word in piece.words if _middle(word) >= self.begins_s]
        if not heard:
            return Transcript("", 0, 1)
        words, confidences = zip(*heard, strict=True)
        return Transcript(join_words(list(words)), sum(confidences) / len(confidences), 0)


def _middle(word: Word) -> float:
    return (word.start_s + word.end_s) / 2
