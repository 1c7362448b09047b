"""The one 20 ms clock that all calls share. Waking up costs more than a call's work does."""

import asyncio
import math
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Protocol

import structlog

from gateway.audio.sound import FRAME_S
from gateway.media.steady import SteadyRuns
from gateway.media.udp import Outgoing

CATCH_UP_TICKS = 10  # after a longer stall the missed ticks are skipped: a burst would only overflow the peer
BACKLOG_FRAMES = 400  # for all members together
LATE_S = 2 * FRAME_S
STALL_S = 1.5
SUSTAINED_S = 2
DEAD_S = 5

log = structlog.get_logger()


class Member(Protocol):
    def tick(self, index: int) -> Iterator[int] | None:
        """Do one frame's work. `index` counts from 0 for each member, and jumps after a stall.

        A generator yields the number of its next step, from 1 up, and waits for that step's turn. Like work then
        runs together, which keeps the processor's caches warm and lets a model serve all calls in one batch.
        """

    def fail(self, error: Exception) -> None:
        """`tick` raised this, and is not called again."""


class MediaClock:
    def __init__(self) -> None:
        self._members: dict[Member, int] = {}  # with the index of their first tick
        self.runs = SteadyRuns()  # read before a tick
        # Sent after it: a system call amid the members' work would leave the processor's caches cold for the next one.
        self.outbox: list[Outgoing] = []
        self._origin = 0.0
        self._index = 0
        self._running = False
        self._punctual_at = self._late_at = -math.inf
        # While ticks are being made up for, each is to take only the packets that came in its own time: those up to
        # the first after this Unix time. One tick that took them all would make the next ones later still.
        self.arrivals_until = math.inf
        # After a skip, a member is to work on no more than these latest frames. On a full node, the whole backlog would
        # take long enough to cause the next skip.
        self.most_frames = sys.maxsize
        self.on_tick: Callable[[float], None] | None = None  # told how late each tick began, in seconds

    @property
    def overloaded(self) -> bool:
        """Whether the ticks have been late for a while. One long stall, as of a stopped process, is no overload."""
        return self._running and self._late_at - self._punctual_at >= SUSTAINED_S

    @property
    def dead(self) -> bool:
        return bool(self._members) and time.monotonic() - self._due > DEAD_S

    def join(self, member: Member) -> float:
        """Returns the monotonic time of the member's tick 0."""
        if not self._running:
            self._origin, self._index, self._running = time.monotonic(), 0, True
            asyncio.get_running_loop().call_soon(self._tick)
        self._members[member] = self._index
        return self._due

    def leave(self, member: Member) -> None:
        self._members.pop(member, None)

    @property
    def _due(self) -> float:
        return self._origin + self._index * FRAME_S

    def _tick(self) -> None:
        now = time.monotonic()
        late_s = now - self._due
        if LATE_S < late_s < STALL_S and self._index:
            self._late_at = now
        else:
            self._punctual_at = now
        if self.on_tick:
            self.on_tick(max(late_s, 0))
        missed = int(late_s / FRAME_S)
        if missed > CATCH_UP_TICKS:
            log.warning("clock_stalled", skipped_ms=round(missed * FRAME_S * 1000))
            self._index += missed
        self.most_frames = BACKLOG_FRAMES // max(len(self._members), 1) + 1 if missed > CATCH_UP_TICKS else sys.maxsize
        self.arrivals_until = time.time() - late_s - FRAME_S if 0 < missed <= CATCH_UP_TICKS else math.inf
        index = self._index
        self._index += 1
        try:
            self._serve(index)
        finally:  # a fault in the work that calls share may cost them a tick, but not the clock
            self._running = bool(self._members)
            if self._running:  # late ticks are made up for at twice the usual pace
                asyncio.get_running_loop().call_later(max(self._due, now + FRAME_S / 2) - time.monotonic(), self._tick)

    def _serve(self, index: int) -> None:
        self.runs.read(self.arrivals_until)
        waiting: defaultdict[int, list[tuple[Member, Iterator[int]]]] = defaultdict(list)
        for member, first in list(self._members.items()):
            try:
                if work := member.tick(index - first):
                    waiting[0].append((member, work))
            except Exception as error:  # noqa: BLE001 - one call's fault must not stop the others
                self._expel(member, error)
        while waiting:
            for each in waiting.pop(min(waiting)):
                try:
                    if next_step := next(each[1], 0):
                        waiting[next_step].append(each)
                except Exception as error:  # noqa: BLE001
                    self._expel(each[0], error)
        outgoing = self.outbox.copy()
        self.outbox.clear()
        for udp, data, to in outgoing:
            udp.write(data, to)

    def _expel(self, member: Member, error: Exception) -> None:
        self.leave(member)
        member.fail(error)
