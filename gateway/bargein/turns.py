"""Cuts the caller's audio into turns."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from gateway.audio.sound import FRAME_S, Audio, Samples
from gateway.bargein.policy import Sound
from gateway.config.schema import Turns

LEAD_FRAMES = 20  # a word's soft start comes before any detector fires
TAIL_FRAMES = 10
FEWEST_SPEECH_FRAMES = 3  # less is a click


@dataclass(eq=False)
class Turn:
    began_at: float
    rate: int
    frames: list[Samples] = field(repr=False)
    last_speech_at: float = 0
    speech_frames: int = 0
    silent_frames: int = 0  # since the last speech
    accepted: bool = False  # as meant for the bot, rather than an aside
    interrupted_bot: bool = False
    transcribed: bool = False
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
    def __init__(self, settings: Turns, rate: int) -> None:
        self.open: Turn | None = None
        self._rate = rate
        self._end_frames = round(settings.end_silence_ms / 1000 / FRAME_S)
        self._most_frames = round(settings.max_utterance_s / FRAME_S)
        self._lead: deque[Samples] = deque(maxlen=LEAD_FRAMES)

    def hear(self, sound: Sound, now: float) -> None:
        if self.open is None and sound.speech:
            self.open = Turn(now - sound.lag_s, self._rate, list(self._lead))
            self._lead.clear()
        if (turn := self.open) is None:
            self._lead.append(sound.samples)
            return
        turn.frames.append(sound.samples)
        if sound.speech:
            turn.speech_frames += 1
            turn.silent_frames, turn.last_speech_at = 0, now
        else:
            turn.silent_frames += 1

    @property
    def turn_is_over(self) -> bool:
        turn = self.open
        return turn is not None and (turn.silent_frames >= self._end_frames or len(turn.frames) >= self._most_frames)

    def close(self) -> Turn | None:
        """Ends the open turn, and returns it unless it was a mere click."""
        turn, self.open = self.open, None
        if turn is None:
            return None
        self._lead.extend(turn.frames[len(turn.frames) - turn.silent_frames :])
        return turn if turn.speech_frames >= FEWEST_SPEECH_FRAMES or turn.interrupted_bot else None
