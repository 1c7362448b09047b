"""Whether the node is well, and whether it has room for another call."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from gateway.call.engine import MediaEngine
from gateway.call.pending import PendingCall
from gateway.server import descriptors
from gateway.server.bots import ReadyBot
from gateway.server.refusal import Kind
from gateway.speech import LocalSpeech

DEAD_CLOCK = "the media clock has stopped"


class Objection(NamedTuple):
    kind: Kind
    cause: str


class Admission:
    def __init__(self, engine: MediaEngine, speech: LocalSpeech) -> None:
        self.state: Literal["starting", "ready", "draining"] = "starting"
        self.admitted: dict[PendingCall, ReadyBot] = {}  # ringing calls too
        self._clock, self._load, self._speech = engine.clock, engine.load, speech

    @property
    def fault(self) -> str | None:
        """What is broken, as opposed to busy."""
        return DEAD_CLOCK if self._clock.dead else self._speech.fault

    @property
    def unready(self) -> str | None:
        return self.fault if self.state == "ready" else self.state

    def to_any_call(self, max_calls: int) -> Iterator[Objection]:
        if self.state != "ready":
            yield Objection(self.state, f"the gateway is {self.state}")
        if self._clock.dead:
            yield Objection("unhealthy", DEAD_CLOCK)
        if len(self.admitted) >= max_calls:
            yield Objection("max_calls", "max_calls is reached")
        if self._clock.runs_late:
            yield Objection("clock_late", "the media clock is running late")
        if not self._load.has_room_for(len(self.admitted) + 1):
            yield Objection("clock_late", "another call would make the media clock late")
        if descriptors.are_short():
            yield Objection("descriptors", "the process is running out of file descriptors")

    def to_call_for(self, name: str, bot: ReadyBot) -> Iterator[Objection]:
        # By name, so that calls from before a reload count.
        if (most := bot.settings.max_calls) and sum(call.info.bot == name for call in self.admitted) >= most:
            yield Objection("bot_max_calls", f"bots.{name}.max_calls is reached")
        if bot.recognizes_locally:
            if fault := self._speech.fault:
                yield Objection("unhealthy", fault)
            if cause := self._speech.refusal(sum(other.recognizes_locally for other in self.admitted.values())):
                yield Objection("speech", cause)
