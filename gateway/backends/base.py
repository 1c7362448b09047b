"""The two sides of the one interface between a call and whatever answers it."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from gateway.audio.sound import Audio, Samples
from gateway.bargein.expectation import Expect
from gateway.bargein.turns import Turn
from gateway.errors import GatewayError
from gateway.media.reply import Reply
from gateway.timeline import Timeline

KEYS = r"^[0-9*#A-D]{1,64}$"  # what `Line.press` takes

AnsweredBy = Literal["human", "machine", "unknown"]


class BackendError(GatewayError):
    pass


@dataclass
class CallInfo:
    id: str
    bot: str
    caller: str
    dialled: str = ""
    direction: Literal["inbound", "outbound"] = "inbound"
    parameters: Mapping[str, str] = field(default_factory=dict)  # the chosen SIP headers, or an outbound call's own
    answered_by: AnsweredBy | None = None  # of an outbound call; the call sets it before `Backend.run`


class AudioOutput(Protocol):
    """How a backend speaks."""

    @property
    def queued_s(self) -> float: ...

    def play(self, audio: Audio, reply_id: str | None = None) -> bool:
        """Queue audio, at any rate and as far ahead as the bot's `max_queued_s`. False if it went beyond that."""

    def announce(self, reply_id: str, *, interruptible: bool = True) -> None:
        """Optional: a reply is on its way. The caller can interrupt it from now until `finish` and its last sound."""

    def worded(self, reply_id: str) -> None:
        """Optional: an announced reply has a clause to synthesise. The first time tells dialog from synthesis."""

    def finish(self, reply_id: str) -> None: ...

    def caption(self, reply_id: str, text: str) -> None:
        """The whole wording so far of a reply whose audio has no words. Their times are estimated."""

    def restart(self) -> None:
        """Another backend takes over: drop the old one's replies, and forget their ids."""

    def clear(self) -> None:
        """Drop the backend's queued audio."""

    def mark(self, name: str) -> None:
        """Ask for `Backend.marked` once the queued audio has been played or dropped."""


class Ending(Protocol):
    async def caller_objects(self, caller_spoke: Callable[[], Awaitable[bool]], *, to_hang_up: bool) -> bool:
        """Optional, before `Line.hang_up` or `Line.transfer`: gives the caller the last word. True if they took it.

        `caller_spoke` says whether the backend has words to answer, once it has heard out any that have begun.
        """


class Line(Protocol):
    """The call, as its backend sees it."""

    @property
    def rate(self) -> int: ...

    @property
    def voice(self) -> AudioOutput: ...

    @property
    def ending(self) -> Ending: ...

    @property
    def timeline(self) -> Timeline: ...

    def transcript(self, text: str, turn: Turn | None = None) -> bool:
        """The caller's final words; empty if there were none. Without `turn`, the call works out whose they are.

        False if they are nothing to answer, such as the bot's own echo.
        """

    def expect(self, answer: Expect | None) -> None:
        """Optional: what would be a whole answer from now on. With None, the bot's last sentence tells."""

    def owe_answer(self, owed: bool) -> None:
        """Optional: whether the caller is now waiting for the bot, which is what `response_timeout_s` limits."""

    def hang_up(self) -> None:
        """After the queued audio, unless the caller interrupts it."""

    def transfer(self, to: str) -> None:
        """After the queued audio. `Backend.transfer_ended` tells how it went."""

    def press(self, keys: str) -> None:
        """Send key presses."""


class Backend:
    """Only `run` is mandatory. The plain methods are called on the media clock, and must not block."""

    @property
    def answers_turns(self) -> bool:
        """It leaves turn-taking to the gateway, and so has a pausing turn's `words` recognised where they matter."""
        return False

    async def connect(self) -> None:
        """While the call rings, and before `run`. Raising a GatewayError fails the backend once it is answered."""

    async def close(self) -> None:
        """Once, whether or not `connect` and `run` got anywhere. It has about a second."""

    async def run(self, line: Line) -> None:
        """Serve the call until cancelled. Returning ends the call; raising ends it with the apology."""
        raise NotImplementedError

    async def result(self, hurry: asyncio.Future[None]) -> dict[str, Any]:
        """After the call: what the backend adds to its record. It may wait for that until `hurry` is done."""
        return {}

    def so_far(self) -> dict[str, Any]:
        """What the person who takes over the call should know."""
        return {}

    def hung(self, cause: str) -> bool:
        """It has owed an answer for `response_timeout_s`. True if it has a remedy, which gets as long again."""
        return False

    def caller_away(self, away: bool) -> None:
        """On hold, or being transferred. Audio that is queued meanwhile waits."""

    def key_pressed(self, key: str) -> None:
        """Each key, at once."""

    def keys_entered(self, keys: str) -> None:
        """The same keys once more, when a # or a pause has ended the entry."""

    def transfer_ended(self, to: str, failure: str | None) -> None:
        """Without a failure, the call is about to end."""

    def caller_sounding(self, sounding: bool) -> None:
        """True from the first suspicion of speech, until it has proved a false alarm or become a turn."""

    def hear(self, samples: Samples) -> None:
        """Every 20 ms of the caller, for a backend that does its own turn-taking."""

    def flush(self) -> None:
        """At the end of each tick: the time to write what has gathered in it."""

    def turn_may_end(self, turn: Turn) -> None:
        """On each tick of a pause; work that starts now is ready when the turn ends."""

    def turn_ended(self, turn: Turn) -> None:
        """A whole utterance, for a backend that leaves turn-taking to the gateway."""

    def interrupted(self, reply: Reply) -> None:
        """Stop producing: this reply and those behind it have been flushed."""

    def played(self, reply: Reply) -> None:
        """All of this reply's audio so far has gone out, or was flushed behind an interrupted reply."""

    def marked(self, name: str) -> None:
        """See `AudioOutput.mark`."""
