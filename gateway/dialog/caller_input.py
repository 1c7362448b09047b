"""The caller's input on its way to a dialog or a model, and the hold that it puts on unsent actions.

The hold begins with the caller's first sound or key. It lasts while that input is in progress, while it waits to be
taken, and until whoever took it has judged it, so that a correction is made before the old values can leave.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, Generic, Protocol, TypeVar

from gateway.actions.interface import Action, Actions, Values

T = TypeVar("T")

WAITING_TURNS = 8  # the oldest are dropped, as the newest words matter most


class HeldActions(Actions, Protocol):
    def hold(self) -> None: ...

    def release(self) -> None: ...


class ChangeSignal:
    """Lets tasks wait for state that is changed by plain methods, which cannot take an `asyncio.Condition`'s lock."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def notify(self) -> None:
        self._event.set()
        self._event = asyncio.Event()

    def next(self) -> Awaitable[object]:
        """The next change from now, however much later this is awaited."""
        return self._event.wait()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self.next()


class CallerInput(Generic[T]):
    def __init__(self, actions: HeldActions, *, limit: int | None = WAITING_TURNS, may_be_held: bool = True) -> None:
        """`may_be_held` says that an earlier backend of the call may have left the actions on hold."""
        self.changes = ChangeSignal()
        self._actions = actions
        self._held: bool | None = None if may_be_held else False
        self._waiting: deque[T] = deque(maxlen=limit)
        self._sounding = self._typing = self._unjudged = self._away = False

    @property
    def in_progress(self) -> bool:
        """Input has begun, and may yet prove to be nothing."""
        return self._sounding or self._typing

    @property
    def has_waiting(self) -> bool:
        return bool(self._waiting)

    @property
    def oldest(self) -> T:
        """It goes on waiting."""
        return self._waiting[0]

    @property
    def is_active(self) -> bool:
        """It is the caller's turn, not the bot's."""
        return self.in_progress or self.has_waiting

    @property
    def is_away(self) -> bool:
        return self._away

    def away(self, away: bool) -> None:
        self._away = away
        self.changes.notify()

    def sounding(self, sounding: bool) -> None:
        self._sounding = sounding
        self._update()

    def key_pressed(self) -> None:
        self._typing = True
        self._update()

    def keys_entered(self, item: T) -> None:
        self._typing = False
        self.put(item)

    def put(self, item: T) -> None:
        """Before the sound that it came from is reported to be over, or the hold would have a gap."""
        self._waiting.append(item)
        self._update()

    def take(self) -> T:
        """The oldest that is waiting. The hold stays until `judged`."""
        item = self._waiting.popleft()
        self._unjudged = True
        return item

    def take_all(self) -> list[T]:
        return [self.take() for _ in range(len(self._waiting))]

    def judged(self) -> None:
        """Whoever took the input has made all the corrections that it calls for."""
        self._unjudged = False
        self._update()

    async def caller_spoke(self) -> bool:
        """Whether input is waiting, once it is known what becomes of any that is in progress."""
        await self.changes.until(lambda: self.has_waiting or not self.in_progress)
        return self.has_waiting

    async def arrives_within(self, timeout_s: float | None) -> bool:
        """False after that much silence. The time starts again when a caller who was away is back."""
        deadline = _after(timeout_s)
        while not await self.caller_spoke():
            if self.is_away:
                await self.changes.until(lambda: not self.is_away)
                deadline = _after(timeout_s)
            try:
                async with asyncio.timeout_at(deadline):
                    await self.changes.until(lambda: self.is_active or self.is_away)
            except TimeoutError:
                return False
        return True

    def _update(self) -> None:
        held = self.is_active or self._unjudged
        if held != self._held:
            self._held = held
            (self._actions.hold if held else self._actions.release)()
        self.changes.notify()


class DialogActions:
    """`Actions` for a dialog. One that waits for an action has judged the caller's last words."""

    def __init__(self, actions: Actions, caller_input: CallerInput[Any]) -> None:
        self._actions, self._input = actions, caller_input

    def adopt(self, name: str, record_id: str | int, values: Values, key: str = "") -> None:
        self._actions.adopt(name, record_id, values, key)

    async def submit(self, name: str, values: Values, key: str = "") -> Action:
        return await self._actions.submit(name, values, key)

    async def cancel(self, name: str, key: str = "") -> Action | None:
        return await self._actions.cancel(name, key)

    async def settled(self, name: str, key: str = "") -> Action:
        self._input.judged()
        return await self._actions.settled(name, key)

    def all(self) -> list[Action]:
        return self._actions.all()

    async def query(self, name: str, values: Values) -> Any:
        return await self._actions.query(name, values)


def _after(seconds: float | None) -> float | None:
    return None if seconds is None else asyncio.get_running_loop().time() + seconds
