"""Answering-machine detection. `MachineDetector.verdict` is the whole rule, and doubt goes to the person."""

from collections import deque
from collections.abc import Callable
from typing import Literal, NamedTuple

from gateway.audio.sound import Samples
from gateway.bargein.turns import FEWEST_SPEECH_FRAMES, LEAD_FRAMES, Turn
from gateway.call.outbound.wording import sounds_live, sounds_recorded

PAUSE_S = 0.6  # a person says a few words and waits
LONG_PAUSE_S = 1.0  # after more than a few, the pause may be one between a recording's sentences
FEW_WORDS_S = 1.5
LONGEST_GREETING_S = 7  # a receptionist's takes up to five
LULL_S = 0.2  # recognition starts, so as to be ready when the pause is long enough
WORDS_EVERY_S = 2.5
WORDS_LATE_S = 1.5  # of silence, after which a person is not kept waiting for the recogniser


class Verdict(NamedTuple):
    answered_by: Literal["human", "machine"]
    reason: str


class MachineDetector:
    """Hears one stretch of talk, up to the pause after it."""

    def __init__(
        self, rate: int, speak_by: float, ask_words: Callable[[Turn], None] | None, begun: Turn | None = None
    ) -> None:
        """`speak_by` is when silence becomes a verdict. `ask_words` has `recognized` called later."""
        self.words = ""
        self._rate, self._speak_by, self._ask_words, self._turn = rate, speak_by, ask_words, begun
        self._lead: deque[Samples] = deque(maxlen=LEAD_FRAMES)
        self._asked_until = self._known_until = 0.0  # the last speech that has been sent, and recognised

    def hear(self, samples: Samples, speech: bool, now: float) -> None:
        if self._turn is None and speech:
            self._turn = Turn(now, self._rate, list(self._lead))
        if (turn := self._turn) is None:
            self._lead.append(samples)
            return
        turn.frames.append(samples)
        turn.silent_frames = 0 if speech else turn.silent_frames + 1
        if speech:
            turn.speech_frames, turn.last_speech_at = turn.speech_frames + 1, now

    def recognized(self, text: str | None) -> None:
        self.words, self._known_until = text or self.words, self._asked_until

    def verdict(self, now: float) -> Verdict | None:
        """On each tick, also while no audio comes."""
        if (turn := self._turn) and turn.speech_frames < FEWEST_SPEECH_FRAMES and now - turn.last_speech_at > LULL_S:
            turn = self._turn = None  # a click
        if turn is None:
            return Verdict("human", "silence") if now >= self._speak_by else None
        talk_s, pause_s = turn.last_speech_at - turn.began_at, now - turn.last_speech_at
        if self.words and sounds_recorded(self.words):
            return Verdict("machine", "words")
        if talk_s >= LONGEST_GREETING_S:
            return Verdict("human", "words") if sounds_live(self.words) else Verdict("machine", "length")
        if self._ask_words and self._known_until < turn.last_speech_at and pause_s < WORDS_LATE_S:
            unasked_s = turn.last_speech_at - max(self._asked_until, turn.began_at)
            if self._asked_until == self._known_until and (pause_s >= LULL_S or unasked_s >= WORDS_EVERY_S):
                self._asked_until = turn.last_speech_at
                self._ask_words(turn)
            return None
        needed_s = PAUSE_S if talk_s <= FEW_WORDS_S or sounds_live(self.words) else LONG_PAUSE_S
        return Verdict("human", "pause") if pause_s >= needed_s else None
