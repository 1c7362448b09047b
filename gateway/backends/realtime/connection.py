"""Keeps a session open for the length of a call, within bounds."""

import asyncio
import time
from collections.abc import Callable

from gateway.backends.realtime.session import ReplyFailed, Session
from gateway.config.realtime import Realtime
from gateway.link import LinkError, retried
from gateway.link.retry import FIRST_PAUSE_S, LONGEST_PAUSE_S
from gateway.timeline import Timeline

STABLE_S = 60  # a fault after this long is not one in a row


class Connection:
    def __init__(self, settings: Realtime, make: Callable[[str | None], Session]) -> None:
        """`make` is given the handle to resume from."""
        self._settings, self._make = settings, make
        self.session = make(None)
        self.online = False
        self._renewal_requested = False
        self._faults, self._last_fault_at = 0, 0.0
        self._reading: asyncio.Timeout | None = None

    async def open(self) -> bool:
        """True if the server still knows the conversation."""
        handle = self.session.handle
        try:
            await retried(lambda: self._attempt(handle), self._settings.attempts)
        except LinkError:
            if handle is None:
                raise
            await self._attempt(handle := None)
        self.online = True
        return handle is not None

    async def keep(self, timeline: Timeline, lost: Callable[[], None], restored: Callable[[bool | None], None]) -> None:
        """Reads until it has to give up. `restored` is told whether a new session was resumed; None without one."""
        while True:
            error = await self._read()
            self.online = False
            lost()
            await self._recover_from(error, timeline)
            if isinstance(error, ReplyFailed):
                self.online = True
                restored(None)
            else:
                resumed = await self.open()
                timeline.add("backend_reconnected", resumed=resumed)
                self._renewal_requested = False
                restored(resumed)

    def request_renewal(self) -> None:
        self._renewal_requested = True

    def renew_if_requested(self) -> None:
        """At a quiet moment."""
        if self._renewal_requested and self.online and self._reading:
            self.online = False
            self._reading.reschedule(0)

    def worked(self) -> None:
        self._faults = 0

    async def _attempt(self, handle: str | None) -> None:
        await self.session.close()
        self.session = self._make(handle)
        await self.session.open()

    async def _read(self) -> LinkError | None:
        try:
            async with asyncio.timeout(None) as self._reading:
                while True:
                    await self.session.read()
        except TimeoutError:
            return None
        except LinkError as error:
            return error
        finally:
            self._reading = None

    async def _recover_from(self, error: LinkError | None, timeline: Timeline) -> None:
        """None is a renewal that the server asked for. It may ask too often, too."""
        now = time.monotonic()
        self._faults = 1 if now - self._last_fault_at > STABLE_S else self._faults + 1
        self._last_fault_at = now
        if error is None:
            if self._faults > self._settings.max_recoveries + 1:
                raise LinkError(f"{self.session.vendor} keeps ending the session")
            return
        if not error.passing or error.retry_after_s > LONGEST_PAUSE_S or self._faults > self._settings.max_recoveries:
            raise error
        timeline.warn("backend_retry", cause=str(error))
        await asyncio.sleep(max(min(FIRST_PAUSE_S * (2 ** (self._faults - 1)), LONGEST_PAUSE_S), error.retry_after_s))
