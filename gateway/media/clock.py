"""A 20 ms clock on the event loop, and how much of the loop's time is taken."""

import asyncio
import math
import time
from collections.abc import Callable

import structlog

from gateway.audio.sound import FRAME_S

CATCH_UP_TICKS = 10  # after a longer stall the missed ticks are skipped: a burst would only overflow the peer
LATE_S = 2 * FRAME_S
STALL_S = 1.5
SUSTAINED_S = 2
DEAD_S = 5

log = structlog.get_logger()


class MediaClock:
    def __init__(self, tick: Callable[[int], None]) -> None:
        """`tick` gets an index that counts from 0 at each `start`, and jumps after a stall."""
        self.index = 0  # of the next tick
        self.late_s = 0.0  # how late the latest tick began
        self.tick_s = 0.0  # what the latest whole tick took
        self.between_s = 0.0  # the processor time of all else on the loop, from that one to the next
        self.on_tick: Callable[[float], None] | None = None  # told `late_s`
        self._tick = tick
        self._timer: asyncio.Handle | None = None
        self._origin = self._cpu_s = 0.0
        self._punctual_at = self._late_at = -math.inf

    @property
    def due(self) -> float:
        """The monotonic time of the next tick."""
        return self._origin + self.index * FRAME_S

    @property
    def runs_late(self) -> bool:
        """Whether the ticks have been late for a while. One long stall, as of a stopped process, does not count."""
        return self._timer is not None and self._late_at - self._punctual_at >= SUSTAINED_S

    @property
    def dead(self) -> bool:
        return self._timer is not None and time.monotonic() - self.due > DEAD_S

    def start(self) -> None:
        if self._timer is None:
            self._origin, self.index, self._cpu_s = time.monotonic(), 0, time.thread_time()
            self._timer = asyncio.get_running_loop().call_soon(self._run)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def _run(self) -> None:
        began, self.between_s = time.monotonic(), time.thread_time() - self._cpu_s
        self._note_lateness(began)
        index, self.index = self.index, self.index + 1
        # Set first, so that a fault costs one tick and not the clock. Late ticks follow at twice the usual pace.
        self._timer = asyncio.get_running_loop().call_later(max(self.due - began, FRAME_S / 2), self._run)
        self._tick(index)
        self.tick_s, self._cpu_s = time.monotonic() - began, time.thread_time()

    def _note_lateness(self, now: float) -> None:
        self.late_s = max(now - self.due, 0)
        if LATE_S < self.late_s < STALL_S and self.index:
            self._late_at = now
        else:
            self._punctual_at = now
        if self.on_tick:
            self.on_tick(self.late_s)
        if (missed := int(self.late_s / FRAME_S)) > CATCH_UP_TICKS:
            log.warning("clock_stalled", skipped_ms=round(missed * FRAME_S * 1000))
            self.index += missed
            self.late_s -= missed * FRAME_S
