"""Cuts the caller's audio into turns. `TurnDetector.reason_to_end` is the whole rule."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from gateway.audio.sound import FRAME_S, Audio, Samples, dbfs
from gateway.bargein.completion import Completion, completion_of
from gateway.bargein.expectation import Expect
from gateway.bargein.policy import Sound
from gateway.config.schema import Turns

LEAD_FRAMES = 20  # a word's soft start comes before any detector fires
TAIL_FRAMES = 10
FEWEST_SPEECH_FRAMES = 3  # less is a click

# Silero often loses a turn's last words, and is late for those after a pause. They are as loud as the rest.
VOICE_RANGE_DB = 13  # below the turn's peak; a television is further down
VOICE_PROBABILITY = 0.08
LONGEST_VOICE_FRAMES = 50  # since the last certain speech, or a steady noise would hold it open

# The reasons to end a turn that are no `Completion`:
SILENCE, WORDS_LATE, MAX_UTTERANCE, MAX_TALK = "silence", "words_late", "max_utterance", "max_talk"
END_OF_TURN, MAX_SILENCE = "end_of_turn", "max_silence"  # with a recogniser that detects the ends of turns


@dataclass(eq=False)
class Turn:
    began_at: float
    rate: int
    frames: list[Samples] = field(repr=False)
    last_speech_at: float = 0
    speech_frames: int = 0
    silent_frames: int = 0  # since the last speech
    doubtful_frames: int = 0  # that were taken for the caller's voice since then
    peak_dbfs: float = -100
    accepted: bool = False  # as meant for the bot, rather than an aside
    interrupted_bot: bool = False
    transcribed: bool = False
    words: str | None = None  # of all its speech, once they have been recognised in a pause
    confidence: float = 1  # in those
    needs_words: bool = False  # only they can tell whether it is over
    recognizer_waits: bool = False  # it detects the ends of turns, and has not found this one's
    recognizer_has_ended: bool = False
    ends_after_frames: int = 0  # of silence, where its words have set that
    ended_by: str | None = None
    pause_s: float = math.inf  # since the turn before
    bot_spoke_s: float = 0  # from the bot's first sound in that pause
    earlier: str = ""  # the words that it goes on from, if it is the rest of a torn turn

    @property
    def speech_s(self) -> float:
        return self.speech_frames * FRAME_S

    @property
    def audio(self) -> Audio:
        end = len(self.frames) - max(self.silent_frames - TAIL_FRAMES, 0)
        return Audio(np.concatenate(self.frames[:end]), self.rate)

    def begin_at(self, onset: float, now: float) -> None:
        """Forget what came before `onset`."""
        frames = round((now - onset) / FRAME_S)
        del self.frames[: -frames - LEAD_FRAMES // 2]
        self.began_at, self.speech_frames = onset, min(self.speech_frames, frames)


class TurnDetector:
    def __init__(self, settings: Turns, language: str, rate: int, expected: Callable[[], Expect | None]) -> None:
        """`expected` gives the answer that the bot waits for, or None where silence alone is to end a turn."""
        self.open: Turn | None = None
        self._language, self._rate, self._expected = language, rate, expected
        self._most_frames = round(settings.max_utterance_s / FRAME_S)
        self._most_cuts, self._cuts = math.ceil(settings.max_talk_s / settings.max_utterance_s), 0  # in a row
        self._usual_frames = usual = _frames(settings.end_silence_ms)
        self._longest_frames = longest = max(_frames(settings.max_silence_ms), usual)
        self._shortest_frames = min(_frames(settings.min_silence_ms), usual)
        self._frames_after = {Completion.TOO_FEW_DIGITS: longest}
        self._is_adaptive = settings.mode == "adaptive"
        if self._is_adaptive:
            self._frames_after |= {
                Completion.ANSWER: self._shortest_frames,
                Completion.SENTENCE: usual,
                Completion.MAY_GO_ON: (usual + longest) // 2,
                Completion.INTRODUCTION: longest,
                Completion.UNFINISHED: longest,
                Completion.FILLER: longest,
            }
        self._lead: deque[Samples] = deque(maxlen=LEAD_FRAMES)

    def hear(self, sound: Sound, now: float) -> None:
        if sound.least_turn_dbfs > -math.inf:
            self._leave_out_far_talk(sound.least_turn_dbfs)
        if self.open is None and sound.speech:
            self.open = Turn(now - sound.lag_s, self._rate, list(self._lead))
            self._lead.clear()
        if (turn := self.open) is None:
            self._lead.append(sound.samples)
            return
        turn.frames.append(sound.samples)
        if sound.speech:
            turn.speech_frames += 1
            turn.doubtful_frames, turn.peak_dbfs = 0, max(turn.peak_dbfs, sound.level_dbfs)
        elif self._is_adaptive and _may_be_voice(sound, turn):
            turn.doubtful_frames += 1
        else:
            turn.silent_frames += 1
            return
        turn.silent_frames, turn.last_speech_at = 0, now
        turn.words, turn.needs_words = None, False

    def _leave_out_far_talk(self, least_dbfs: float) -> None:
        if (turn := self.open) and turn.peak_dbfs < least_dbfs and not turn.interrupted_bot:
            self._lead.extend(turn.frames)
            self.open = None
        while len(self._lead) > LEAD_FRAMES // 2:
            self._lead.popleft()

    def reason_to_end(self, turn: Turn) -> str | None:
        """None while the open turn may go on."""
        if len(turn.frames) >= self._most_frames:
            return MAX_TALK if self._cuts + 1 >= self._most_cuts else MAX_UTTERANCE
        if turn.accepted and (turn.recognizer_waits or turn.recognizer_has_ended):
            return self._by_recognizer(turn)
        if turn.words is None and turn.silent_frames < self._usual_frames:
            return None
        expected = self._expected() if turn.accepted and turn.speech_frames >= FEWEST_SPEECH_FRAMES else None
        if expected is None or turn.words == "":
            return SILENCE if turn.silent_frames >= self._usual_frames else None
        if turn.words is None:
            turn.needs_words = True
            return WORDS_LATE if turn.silent_frames >= self._longest_frames else None
        completion = completion_of(turn.words, self._language, expected, turn.confidence)
        turn.ends_after_frames = self._frames_after.get(completion, self._usual_frames)
        if turn.silent_frames < turn.ends_after_frames:
            return None
        return completion.value if completion in self._frames_after else SILENCE

    def _by_recognizer(self, turn: Turn) -> str | None:
        """It cannot know how many digits the dialog waits for."""
        reason, frames = END_OF_TURN, self._shortest_frames
        if turn.recognizer_waits:
            reason, frames = MAX_SILENCE, self._longest_frames
        elif turn.words and (expected := self._expected()):
            completion = completion_of(turn.words, self._language, expected, turn.confidence)
            if completion is Completion.TOO_FEW_DIGITS:
                reason, frames = completion.value, self._longest_frames
        return reason if turn.silent_frames >= frames else None

    def close(self, reason: str | None = None) -> Turn | None:
        """Ends the open turn, and returns it unless it was a mere click."""
        turn, self.open = self.open, None
        if turn is None:
            return None
        turn.ended_by, self._cuts = reason, self._cuts + 1 if reason == MAX_UTTERANCE else 0
        self._lead.extend(turn.frames[len(turn.frames) - turn.silent_frames :])
        return turn if turn.speech_frames >= FEWEST_SPEECH_FRAMES or turn.interrupted_bot else None


def _may_be_voice(sound: Sound, turn: Turn) -> bool:
    if not turn.accepted or sound.probability < VOICE_PROBABILITY or turn.doubtful_frames >= LONGEST_VOICE_FRAMES:
        return False
    return dbfs(sound.samples) > turn.peak_dbfs - VOICE_RANGE_DB  # `level_dbfs` would trail the voice by 80 ms


def _frames(milliseconds: int) -> int:
    return round(milliseconds / 1000 / FRAME_S)
