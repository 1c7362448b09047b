"""What a dialog is, and all that it can do with a call."""

from collections.abc import AsyncIterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from gateway.actions.interface import Actions
from gateway.bargein.expectation import Expect
from gateway.bargein.torn import join_halves


@dataclass(frozen=True)
class Said:
    text: str  # as far as it was produced
    heard: str  # the whole words that reached the caller: always a prefix of `text`, apart from white space
    interrupted: bool  # the caller has spoken, and `listen` will tell what


@dataclass(frozen=True)
class Utterance:
    text: str  # empty if the caller spoke but was not understood
    confidence: float = 1  # 0 to 1; from Whisper, less than about 0.2 is a guess
    keys: bool = False  # `text` was pressed, not spoken: 0-9, * and A-D, up to a # or a pause
    earlier: str = field(default="", compare=False)  # what the caller had said of this turn, if they only paused
    unreached: bool = field(default=False, compare=False)  # this key 0 has rung the bot's fallback in vain

    @property
    def continues(self) -> bool:
        """The caller went on as the bot began, so this is the rest of the last utterance and answers nothing since."""
        return bool(self.earlier)

    @property
    def whole(self) -> str:
        """The turn from its beginning."""
        return join_halves(self.earlier, self.text)


@dataclass
class Handoff:
    task: str | None = None  # what the call is about, in a few words
    reason: str | None = None  # for the dialog's next transfer, such as "request" or "not_understood"
    lookups: dict[str, Any] = field(default_factory=dict)  # JSON values


class DialogCall(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def caller(self) -> str:
        """The calling number."""

    @property
    def dialled(self) -> str:
        """The number that was called."""

    @property
    def parameters(self) -> Mapping[str, str]:
        """Those of the bot's `sip_headers` that the INVITE had, or an outbound call's `parameters`."""

    @property
    def answered_by(self) -> str | None:
        """In an outbound call `human`, or `unknown` without `voicemail.detect`. A mailbox never reaches a dialog."""

    @property
    def language(self) -> str: ...

    @property
    def greeting(self) -> Said | None:
        """The bot's configured greeting. The dialog starts when it has ended or been interrupted."""

    @property
    def actions(self) -> Actions:
        """From the caller's first sound, unsent actions are held back until the dialog has had the chance to correct
        them: that is, until it has received those words and then calls `listen`, `hang_up` or `actions.settled`."""

    @property
    def fields(self) -> dict[str, Any]:
        """JSON values for the call's record and webhook; the dialog writes here."""

    @property
    def handoff(self) -> Handoff:
        """For whoever takes the call over, besides `fields`; the dialog writes here."""

    async def say(self, text: str | AsyncIterable[str], *, interruptible: bool = True) -> Said:
        """Returns when it has been played or interrupted; then an iterable is closed.

        While words of the caller are waiting for `listen`, an interruptible text is not played at all. An exception
        from the iterable is raised after what it had produced has been played.
        """

    async def listen(self, timeout_s: float | None = None, *, expect: Expect | None = None) -> Utterance | None:
        """The caller's next words, or None if they have not begun to speak in time. Safe to cancel.

        `expect` says what would be a whole answer. Without it, that is guessed from the bot's last sentence.
        """

    async def transfer(self, to: str | None = None) -> bool:
        """Hands the call to an extension or SIP URI that the bot's `transfer` settings allow; None is its `fallback`.

        True if that worked: the call is over, and the dialog should return. False if it did not, or if the caller cut
        in first: the call goes on.
        """

    def note(self, event: str, /, **details: Any) -> None:
        """Adds an event with JSON values to the call's timeline."""

    def press(self, keys: str) -> None:
        """Sends key presses to the other side."""

    async def hang_up(self, outcome: str = "completed") -> bool:
        """False if the caller has cut in: then the call goes on, and `listen` has their words."""


class Dialog(Protocol):
    """One is made for each call."""

    async def run(self, call: DialogCall) -> None:
        """Cancelled when the caller hangs up. Returning hangs up; raising plays the apology first."""
