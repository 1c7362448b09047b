"""What one peer may send without waiting, and the part of the event loop's time that peers share beyond that.

A budget is counted, so a peer that keeps to it never waits, however slow the machine. The shared time is measured, so
it holds whatever a message costs.
"""

import asyncio
import time

from gateway.audio.sound import FRAME_S

SHARE = 0.2  # of the loop's time, for each kind of peer
MESSAGES_PER_TICK = 4
MESSAGES_AT_ONCE = 100  # from a peer that has been quiet
MESSAGE_BYTES = 4096  # count as one more message
MESSAGES_IN_A_ROW = 8  # those that are buffered are read without waiting, which would starve the clock


class TimeShare:
    """Lets those who wait go on one at a time, in order, and rests after each for as long as its work has earned."""

    def __init__(self) -> None:
        self._queue = asyncio.Lock()
        self._rested_at = 0.0

    async def wait(self) -> None:
        """What the caller does next, until it suspends, is charged. That should take a few milliseconds at most."""
        await self._queue.acquire()
        try:
            await asyncio.sleep(self._rested_at - time.monotonic())
        except asyncio.CancelledError:
            self._queue.release()
            raise
        asyncio.get_running_loop().call_soon(self._charge, time.monotonic(), time.thread_time())

    async def wait_unless_covered(self, budget: "Budget | None", messages: float) -> None:
        """Either way, the clock gets its chance first."""
        await (asyncio.sleep(0) if budget and budget.covers(messages) else self.wait())

    def _charge(self, began: float, cpu_s: float) -> None:
        self._rested_at = max(self._rested_at, began - FRAME_S) + (time.thread_time() - cpu_s) / SHARE
        self._queue.release()


class Budget:
    """One peer's token bucket, in messages."""

    def __init__(self) -> None:
        self._left: float = MESSAGES_AT_ONCE
        self._counted_at = time.monotonic()

    def covers(self, messages: float) -> bool:
        """Takes them from the budget if it does."""
        now = time.monotonic()
        self._left = min(self._left + (now - self._counted_at) / FRAME_S * MESSAGES_PER_TICK, MESSAGES_AT_ONCE)
        self._counted_at = now
        if messages > self._left:
            return False
        self._left -= messages
        return True


class Pacer:
    """For a task that reads one peer's messages."""

    def __init__(self, share: TimeShare) -> None:
        self._share, self._budget = share, Budget()
        self._in_a_row = 0.0

    def count(self, size: int) -> bool:
        """Counts a message of so many bytes. True if `pause` is due, which costs more than this."""
        self._in_a_row += 1 + size / MESSAGE_BYTES
        return self._in_a_row >= MESSAGES_IN_A_ROW

    async def pause(self) -> None:
        messages, self._in_a_row = self._in_a_row, 0
        await self._share.wait_unless_covered(self._budget, messages)
