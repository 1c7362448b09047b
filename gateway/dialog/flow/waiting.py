"""Waits for a service and listens to the caller meanwhile."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from gateway.dialog.base import DialogCall, Utterance

T = TypeVar("T")


class CutIn(Exception):
    """The caller spoke first."""

    def __init__(self, words: Utterance) -> None:
        self.words = words


class ServiceWaiter:
    def __init__(self, call: DialogCall, slow_s: float, one_moment: Callable[[], Awaitable[object]]) -> None:
        self._call, self._slow_s, self._one_moment = call, slow_s, one_moment
        self._said_one_moment = False

    def begin_turn(self) -> None:
        """The bot says "one moment" once a turn."""
        self._said_one_moment = False

    async def wait_for(self, work: Awaitable[T]) -> T:
        """Raises `CutIn`, having cancelled the work."""
        task = asyncio.ensure_future(work)
        try:
            if not self._said_one_moment:
                await self._listen_until(task, self._slow_s)
                if not task.done():
                    self._said_one_moment = True
                    await self._one_moment()
            while not task.done():
                await self._listen_until(task, None)
            return task.result()
        finally:
            if not task.cancel() and not task.cancelled():
                task.exception()  # or asyncio would log it

    async def _listen_until(self, task: asyncio.Future[T], limit_s: float | None) -> None:
        listening = asyncio.ensure_future(self._call.listen())
        try:
            both: list[asyncio.Future[Any]] = [task, listening]
            await asyncio.wait(both, timeout=limit_s, return_when=asyncio.FIRST_COMPLETED)
        finally:
            listening.cancel()
        await asyncio.wait([listening])
        if not listening.cancelled():
            raise CutIn(listening.result() or Utterance("", 0))
