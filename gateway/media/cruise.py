"""A channel's next few packets, prepared in one go, for a time in which the bot is expected to do nothing new."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from gateway.audio.sound import Samples
from gateway.media.steady import UNITS, SteadyRun
from gateway.media.udp import Outgoing

Foresee = Callable[[], Samples | None]  # gives the next frames in one piece, or None if there is no telling


@dataclass(slots=True)
class Cruise:
    """The packets still leave one a tick."""

    position: int  # of the next packet
    packets: list[Outgoing]
    outbox: list[Outgoing]
    run: SteadyRun
    keys: deque[str]
    sent: int = 0
    _dozes_from: int = 0  # both count packets sent
    _dozes_until: int = 0

    def send(self, position: int) -> bool:
        """Instead of the channel's `send`. False once it is over."""
        if self.sent >= len(self.packets) or position != self.position:
            return False
        self.outbox.append(self.packets[self.sent])
        self.position, self.sent = position + UNITS, self.sent + 1
        return True

    def doze(self, ticks: int, loudest_dbfs: float) -> None:
        """For so many ticks the caller's frames can wait for a later `receive`, unless one is louder than that."""
        self._dozes_from, self._dozes_until = self.sent, self.sent + ticks
        self.run.loudest_dbfs, self.run.calm = loudest_dbfs, True

    def dozes(self) -> bool:
        """Whether this tick needs no `receive`. One frame fewer than ticks is only jitter."""
        sent, run = self.sent, self.run
        return sent < self._dozes_until and run.calm and len(run.frames) >= sent - self._dozes_from and not self.keys
