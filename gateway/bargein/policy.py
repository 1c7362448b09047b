"""What every barge-in mode has in common: a detector turns frames into sounds, a policy turns sounds into decisions."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from gateway.audio.sound import Samples
from gateway.config.schema import BargeIn
from gateway.dsp.analyzer import Features
from gateway.media.reply import Reply


class LineConditions(NamedTuple):
    """What the detector held a sound against."""

    floor_dbfs: float  # what stops the bot
    clear_dbfs: float  # what an utterance must reach, or it may be people talking nearby
    echo_delay_ms: int | None
    echo_loss_db: float | None
    has_echoed: bool  # at any time in the call


@dataclass(slots=True)
class Sound:
    """One frame of the caller, as a detector judged it."""

    samples: Samples
    level_dbfs: float
    speech: bool  # enough to be part of a turn
    probability: float = 0
    echo_possible: bool = False  # the bot has spoken lately
    likely_caller: bool = False  # enough to stop the bot for
    lag_s: float = 0.02  # since the sound began
    conditions: LineConditions | None = None  # with speech or echo
    echo: bool = False  # this frame showed that the sound so far was the bot's own
    noise: bool = False  # loud, and no speech
    least_turn_dbfs: float = -math.inf  # while others talk further away: a turn that peaks lower is theirs


class Action(StrEnum):
    """The values name the timeline's events."""

    SUSPECT = "speech_suspected"
    HUSH = "duck_became_pause"
    ASK_WORDS = "words_requested"
    RESUME = "false_alarm"
    INTERRUPT = "interrupted"
    KEEP = "speech_kept"  # it is a turn, although the bot plays on
    DISCARD = "interruption_discarded"


@dataclass(frozen=True)
class Decision:
    action: Action
    reason: str
    onset: float  # when the caller's sound began
    reply: Reply
    evidence: dict[str, Any] = field(default_factory=dict)


class Detector(Protocol):
    def judge(self, frame: Features) -> Sound: ...

    def retune(self, settings: BargeIn) -> None:
        """The sensitivity has changed."""

    def was_background(self) -> None:
        """The verdict on the latest utterance was that it was not the caller's."""


class Policy:
    """As it is, this is `mode: off`. `reply` is what the bot is saying or about to say."""

    screens_caller = False  # whether the backend must not hear what this policy has not passed

    @property
    def caller_is_talking(self) -> bool:
        return False

    @property
    def awaits_verdict(self) -> bool:
        return False

    def hear(self, sound: Sound, reply: Reply | None, now: float) -> Decision | None:
        return None

    def retune(self, settings: BargeIn) -> None:
        """The sensitivity has changed."""

    def overheard(self, text: str, confidence: float) -> Decision | None:
        """Interim words, of speech that goes on."""
        return None

    def drop_suspicion(self) -> None:
        """Something else has decided the matter."""

    def recognized(self, text: str | None, confidence: float, now: float) -> Decision | None:
        """The answer to the latest `ASK_WORDS`; None if the recogniser failed."""
        return None

    def read(self, text: str, onset: float | None, reply: Reply, now: float) -> Decision | None:
        """Judge a final transcript. `onset` is None if no speech was detected that it could belong to."""
        return Decision(Action.DISCARD, "mode_off", now if onset is None else onset, reply, {"words": text})

    def is_no_turn(self, text: str, onset: float | None, latest: Reply, now: float) -> str | None:
        """Why a final transcript is nothing to answer, if it is not."""
        return None
