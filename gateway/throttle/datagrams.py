"""Datagrams cannot be made to wait at their sender. Those that come too fast wait here, and the rest are dropped."""

from collections import deque
from collections.abc import Callable, Coroutine

from gateway.throttle.budget import MESSAGE_BYTES, Budget, TimeShare

MOST_WAITING = 1000  # messages, counted as in a budget


class DatagramQueue:
    """One budget for all of its senders, whose addresses may be forged."""

    def __init__(self, share: TimeShare, spawn: Callable[[Coroutine[None, None, None]], None]) -> None:
        self._share, self._spawn, self._budget = share, spawn, Budget()
        self._waiting: deque[tuple[Callable[[], None], int]] = deque()
        self._room = MOST_WAITING

    def put(self, handle: Callable[[], None], size: int) -> None:
        """Calls `handle`, which must not raise: at once, later or never, but always in order."""
        messages = 1 + size // MESSAGE_BYTES
        if not self._waiting and self._budget.covers(messages):
            handle()
        elif messages <= self._room:
            self._room -= messages
            self._waiting.append((handle, messages))
            if len(self._waiting) == 1:
                self._spawn(self._work_off())

    async def _work_off(self) -> None:
        while self._waiting:
            handle, messages = self._waiting[0]
            await self._share.wait_unless_covered(self._budget, messages)
            self._waiting.popleft()
            self._room += messages
            handle()
