"""What every barge-in mode has in common: a detector turns frames into sounds, a policy turns sounds into decisions."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from gateway.audio.sound import Frame, Samples
from gateway.bargein.echo.tape import Tape
from gateway.bargein.stretch import Stretch
from gateway.config.schema import BargeIn
from gateway.media.reply import Reply


@dataclass(slots=True)
class Sound:
    """One frame of the caller, as a detector judged it."""

    samples: Samples
    level_dbfs: float
    speech: bool  # enough to be part of a turn
    probability: float = 0
    likely_caller: bool = False  # enough to stop the bot for
    echo: bool = False  # this frame showed that the sound so far was the bot's own
    lag_s: float = 0.02  # since the sound began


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


class Detector:
    """A frame takes three steps: `listen`, `weigh`, `judge`. Between them, a model can run once for many calls."""

    played: Tape  # is given every frame that goes to the caller, except for the silence between replies

    def listen(self, frame: Frame) -> None:
        raise NotImplementedError

    def weigh(self) -> None:
        pass

    def judge(self) -> Sound:
        raise NotImplementedError

    def foresee(self, stretch: Stretch | None) -> Stretch | None:
        """After `judge`. The call would let such frames pass unjudged; returns those that the detector would."""
        return None

    def catch_up_quiet(self, frames: list[Frame]) -> None:
        """Frames that were let pass come before the next `listen`."""

    def catch_up_talk(self, frames: list[Frame]) -> list[bool]:
        """The same within a turn. Returns which of them are speech."""
        raise NotImplementedError

    def retune(self, settings: BargeIn) -> None:
        """The sensitivity has changed."""

    @property
    def expects_echo(self) -> bool:
        return False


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

    def catch_up_talk(self, speech: list[bool]) -> None:
        """`hear` for the frames of a `TALK` stretch."""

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
