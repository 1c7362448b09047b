"""A channel's next few ticks, prepared in one go, for a time in which neither side is expected to do anything new."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from gateway.audio.sound import Samples
from gateway.media.steady import UNITS, SteadyRun
from gateway.media.udp import Outgoing

# Gives our next frames and how loud the caller may be meanwhile, or None if there is no telling.
Foresee = Callable[[], tuple[list[Samples], float] | None]


@dataclass(slots=True)
class Cruise:
    """Our packets still leave one a tick. The caller's frames wait in their run for the next `receive`."""

    position: int  # of the next packet
    packets: list[Outgoing]
    outbox: list[Outgoing]
    run: SteadyRun
    keys: deque[str]
    sent: int = 0

    def goes_on(self, position: int) -> bool:
        """If so, the tick's packet has been sent. If not, the cruise is over, and the tick is still to be done."""
        sent, run = self.sent, self.run
        if sent == len(self.packets) or position != self.position or self.keys:
            return False
        if not run.calm or len(run.frames) < sent:  # one frame short is only jitter
            return False
        self.outbox.append(self.packets[sent])
        self.position, self.sent = position + UNITS, sent + 1
        return True
