"""A call by text, for `gateway chat` and for tests. Prompts take no time, and silence happens only on request.

async with TextCall(actions) as call:
    await call.start(dialog)
    call.cut_in("Wait, make it Saturday", after=3, on="booked")
    assert "Saturday" in await call.answer("yes")
"""

import asyncio
import math
import re
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Self, TypeVar

from gateway.actions.interface import Action, Actions, Values
from gateway.audio.sound import WORD
from gateway.bargein.expectation import Expect
from gateway.bargein.torn import TornTurns
from gateway.config.transfer import DESK_CLOSED, Transfer
from gateway.dialog.base import Dialog, Handoff, Said, Utterance
from gateway.dialog.caller_input import CallerInput, DialogActions, HeldActions
from gateway.errors import GatewayError
from gateway.timeline import Timeline

T = TypeVar("T")

_QUIET_TURNS = 25  # of the event loop: enough for a dialog to cancel a `listen` that it no longer needs
_WORD_S = 0.4  # what a word of the bot would take


@dataclass
class _Cut:
    words: Utterance
    after: int
    on: str


class TextCall:
    """The dialog gets this as its `DialogCall`; the methods from `start` on play the caller."""

    def __init__(
        self,
        actions: HeldActions,
        *,
        language: str = "en",
        id: str = "text",
        caller: str = "anonymous",
        dialled: str = "",
        parameters: Mapping[str, str] | None = None,
        greeting: str | None = None,
        show: Callable[[Said | Utterance], None] = lambda line: None,
        transfer: Transfer | None = None,
        show_signal: Callable[[str], None] = lambda text: None,
        is_open: Callable[[], bool] = lambda: True,
        timeline: Timeline | None = None,
    ) -> None:
        self.timeline = timeline or Timeline()
        self.id, self.caller, self.language = id, caller, language
        self.dialled, self.parameters = dialled, dict(parameters or {})
        self.answered_by: str | None = None
        self.greeting: Said | None = None
        self.fields: dict[str, Any] = {}
        self.handoff = Handoff()
        self._input: CallerInput[Utterance] = CallerInput(actions, limit=None, may_be_held=False)
        self._changes = self._input.changes
        self.actions: Actions = _WatchedActions(actions, self._input, self._wait_for)
        self.transcript: list[Said | Utterance] = []
        self.outcome: str | None = None  # set when the call is over
        self.transfers_succeed = True
        self.transfers: list[str] = []  # the targets that were tried
        self.pressed = ""  # by the dialog
        self.expected: Expect | None = None  # by its latest `listen`
        self._torn_turns = TornTurns(language)
        self._transfer, self._show_signal = transfer or Transfer(), show_signal
        self._greeting, self._show, self._is_open = greeting, show, is_open
        self._cut: _Cut | None = None
        self._when_busy: Utterance | None = None
        self._silent = False
        self._listening = self._busy = self._reported = 0
        self._task: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.leave()

    async def say(self, text: str | AsyncIterable[str], *, interruptible: bool = True) -> Said:
        produced, heard = "", None
        pieces = aiter(_once(text) if isinstance(text, str) else text)
        try:
            if interruptible and self._input.is_active:
                produced, heard = text if isinstance(text, str) else "", ""
            while heard is None and (piece := await self._next(pieces.__anext__, interruptible)) is not None:
                produced += piece
                heard = self._cut_short(produced, ended=False) if interruptible else None
            if heard is None:
                heard = self._cut_short(produced, ended=True) if interruptible else None
        finally:
            said = Said(produced, produced if heard is None else heard, heard is not None or self._input.is_active)
            if produced:
                self._record(said)
            if isinstance(pieces, AsyncGenerator):
                await pieces.aclose()
        if heard is not None and self._cut and not self._input.is_active:
            self._deliver_cut()
        return said

    async def listen(self, timeout_s: float | None = None, *, expect: Expect | None = None) -> Utterance | None:
        self.expected = expect
        self._listening += 1
        self._input.judged()
        try:
            await self._changes.until(lambda: self._input.has_waiting or self._times_out(timeout_s))
        finally:
            self._listening -= 1
        self._silent = False
        return self._input.take() if self._input.has_waiting else None

    async def transfer(self, to: str | None = None) -> bool:
        target = to or self._transfer.fallback
        return self._may_leave() and target is not None and self._ring(target)

    def note(self, event: str, /, **details: Any) -> None:
        self.timeline.add(event, **details)

    def press(self, keys: str) -> None:
        if not re.fullmatch(r"[0-9*#A-D]{1,64}", keys):
            raise GatewayError("keys to press are up to 64 of 0-9, *, # and A-D")
        self.pressed += keys
        self._show_signal(f"the bot presses {keys}")

    async def hang_up(self, outcome: str = "completed") -> bool:
        if self._may_leave():
            self._end(outcome)
        return self.outcome is not None

    async def start(self, dialog: Dialog) -> str:
        """Plays the greeting and runs the dialog. Returns what `reply` does."""
        if self._greeting:
            self.greeting = await self.say(self._greeting)
        self._task = asyncio.create_task(dialog.run(self))
        self._task.add_done_callback(lambda task: self._end("failed" if _error(task) else "completed"))
        return await self.reply()

    async def reply(self) -> str:
        """Waits for the caller's turn or the end, and returns all that was heard since the last time.

        Raises what the dialog raised.
        """
        quiet = 0
        while quiet < _QUIET_TURNS:
            quiet = quiet + 1 if self._callers_turn() else 0
            await (asyncio.sleep(0) if quiet else self._changes.until(self._callers_turn))
        if self._cut and not self._cut.on and self.outcome is None:  # the reply was too short to cut
            self._deliver_cut()
            return await self.reply()
        if self._task and (error := _error(self._task)):
            raise error
        news, self._reported = self.transcript[self._reported :], len(self.transcript)
        return " ".join(line.heard.strip() for line in news if isinstance(line, Said) and line.heard)

    async def answer(self, text: str, confidence: float = 1) -> str:
        self.speak(text, confidence)
        return await self.reply()

    async def enter_keys(self, keys: str) -> str:
        """As on a phone, a # ends an entry, and a lone 0 may go to the bot's fallback."""
        fallback = self._transfer.fallback if self._transfer.falls_back_on("key_0") else None
        for entry in re.findall(r"[^#]*#|[^#]+", keys):
            tried = len(self.transfers)
            if entry == "0" and fallback and self.outcome is None and self._ring(fallback):
                await self.leave()
            self._utter(Utterance(entry.removesuffix("#"), keys=True, unreached=len(self.transfers) > tried))
        return await self.reply()

    async def mumble(self) -> str:
        return await self.answer("", 0)

    async def stay_silent(self) -> str:
        """Lets the dialog's `listen` time out, if it has a time-out."""
        self._silent = True
        self._changes.notify()
        try:
            return await self.reply()
        finally:
            self._silent = False

    def cut_in(self, text: str, *, after: int = 0, on: str = "", confidence: float = 1, keys: bool = False) -> None:
        """Will speak `after` that many words of what the bot says next, or from the first prompt that contains `on`."""
        self._cut = _Cut(Utterance(text, confidence, keys), after, on)

    def speak_when_busy(self, text: str, confidence: float = 1) -> None:
        """Will speak when the dialog next waits for an action or a query."""
        self._when_busy = Utterance(text, confidence)

    def drop_plans(self) -> list[str]:
        """Forgets a `cut_in` or `speak_when_busy` whose moment has not come, and returns its words."""
        planned = [self._cut and self._cut.words, self._when_busy]
        self._cut = self._when_busy = None
        return [words.text for words in planned if words]

    def begin_speaking(self) -> None:
        """The first sound, whose words are not known yet. `speak` or `false_alarm` ends it."""
        self._input.sounding(True)

    def false_alarm(self) -> None:
        self._input.sounding(False)

    def speak(self, text: str, confidence: float = 1) -> None:
        """Now, whatever the dialog is doing."""
        self._utter(Utterance(text, confidence))

    async def leave(self) -> None:
        """The caller hangs up. A hold stays: the owner of the actions decides what becomes of them."""
        self._end("caller_hung_up")
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    def _times_out(self, timeout_s: float | None) -> bool:
        return not self._input.in_progress and timeout_s is not None and (self._silent or not timeout_s)

    def _utter(self, words: Utterance) -> None:
        if self.outcome is None:
            words = replace(words, earlier=self._first_half(words))
            self._input.put(words)
            self._input.sounding(False)
            self._record(words)

    def _first_half(self, words: Utterance) -> str:
        """A caller who lets the bot finish a prompt has ended their turn."""
        since = takewhile(lambda line: isinstance(line, Said), reversed(self.transcript))
        replies = [line for line in since if isinstance(line, Said)]
        pause_s = math.inf if any(said.heard == said.text for said in replies) else 0
        heard_s = _WORD_S * sum(len(WORD.findall(said.heard)) for said in replies)
        return self._torn_turns.first_half("" if words.keys else words.text, pause_s=pause_s, bot_spoke_s=heard_s)

    def _may_leave(self) -> bool:
        self._input.judged()
        if self._cut and not self._cut.on:
            self._deliver_cut()
        return not self._input.is_active

    def _ring(self, target: str) -> bool:
        if not self._transfer.allows(target):
            self._show_signal(f"transfer to {target}: it is not in transfer.allow")
            return False
        if not (rung := self._transfer.route(target, is_open=self._is_open())):
            self._show_signal(f"no transfer: {DESK_CLOSED}")
            return False
        self.transfers.append(rung)
        self._show_signal(f"transfer to {rung}: {'succeeded' if self.transfers_succeed else 'failed'}")
        if self.transfers_succeed:
            self._end("transferred")
        return self.transfers_succeed

    def _callers_turn(self) -> bool:
        return self.outcome is not None or bool(self._listening and not self._busy and not self._input.has_waiting)

    async def _next(self, produce: Callable[[], Awaitable[str]], interruptible: bool) -> str | None:
        """None at the end, or as soon as the caller speaks."""
        piece = asyncio.ensure_future(produce())
        piece.add_done_callback(lambda _: self._changes.notify())
        try:
            await self._changes.until(lambda: piece.done() or (interruptible and self._input.is_active))
        finally:
            piece.cancel()
            await asyncio.wait([piece])
        return None if piece.cancelled() or isinstance(piece.exception(), StopAsyncIteration) else piece.result()

    def _cut_short(self, produced: str, *, ended: bool) -> str | None:
        """What was heard, if the caller cuts in within this text."""
        cut, ends = self._cut, [0, *(word.end() for word in WORD.finditer(produced))]
        if not cut or not produced or cut.on not in produced:
            return None
        if cut.after < len(ends) - (not ended):  # the last word of a stream may not be whole yet
            return produced[: ends[cut.after]]
        if ended:
            cut.after, cut.on = cut.after - len(ends) + 1, ""
        return None

    def _deliver_cut(self) -> None:
        cut, self._cut = self._cut, None
        if cut:
            self._utter(cut.words)

    async def _wait_for(self, work: Awaitable[T]) -> T:
        self._busy += 1
        if words := self._when_busy:
            self._when_busy = None
            self._torn_turns.forget()  # the wait stands for a long one
            asyncio.get_running_loop().call_soon(self.speak, words.text, words.confidence)
        try:
            return await work
        finally:
            self._busy -= 1
            self._changes.notify()

    def _end(self, outcome: str) -> None:
        if outcome == "completed":
            self._input.judged()
        self.outcome = self.outcome or outcome
        self._changes.notify()

    def _record(self, line: Said | Utterance) -> None:
        self.transcript.append(line)
        self._show(line)


class _WatchedActions(DialogActions):
    """Passes each wait for the business system through `watch`."""

    def __init__(
        self, actions: Actions, caller_input: CallerInput[Utterance], watch: Callable[[Awaitable[Any]], Awaitable[Any]]
    ) -> None:
        super().__init__(actions, caller_input)
        self._watch = watch

    async def settled(self, name: str, key: str = "") -> Action:
        action: Action = await self._watch(super().settled(name, key))
        return action

    async def query(self, name: str, values: Values) -> Any:
        return await self._watch(super().query(name, values))


async def _once(text: str) -> AsyncGenerator[str, None]:
    yield text


def _error(task: asyncio.Task[None]) -> BaseException | None:
    return task.exception() if task.done() and not task.cancelled() else None
