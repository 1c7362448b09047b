"""The ledger's tasks, which outlive the calls that started them."""

import asyncio
import math
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import structlog

log = structlog.get_logger()


class Background:
    def __init__(self) -> None:
        self.stopping = False
        self._tasks: set[asyncio.Task[None]] = set()
        self._busy: set[asyncio.Task[Any] | None] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Marks an exchange whose answer is worth a short wait at the end."""
        self._busy.add(asyncio.current_task())
        try:
            yield
        finally:
            self._busy.discard(asyncio.current_task())

    async def stop(self, grace_s: float) -> None:
        self.stopping = True
        try:
            if busy := self._tasks & self._busy:
                await asyncio.wait(busy, timeout=grace_s)
        finally:
            for task in self._tasks:
                task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            log.error("ledger_task_failed", exc_info=task.exception())


async def wait_at_most(alarm: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(None if seconds == math.inf else seconds):
            await alarm.wait()
