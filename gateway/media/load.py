"""How much of the event loop's time the calls take, and so whether there is room for another."""

from gateway.audio.sound import FRAME_S

MOST_LOAD = 0.9  # the rest is the reserve, for moments in which many callers talk at once
WEIGHT = FRAME_S / 0.5  # of one tick in the averages
LONGEST_COUNTED_S = 2 * FRAME_S  # a single stall says nothing about the load
LEAST_PER_CALL = 0.002  # however little the ticks have cost so far
FEW_CALLS = 40  # with fewer, much of a tick's cost is its own, and would not grow with more


class Load:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._ticks = self._between = 0.0  # shares of the time
        self._calls = 0.0  # that caused them

    @property
    def share(self) -> float:
        """From 0 to 1, and beyond once the clock is falling behind."""
        return self._ticks + self._between

    def measure(self, tick_s: float, between_s: float, calls: int) -> None:
        """For each tick, with what else the loop did since the one before."""
        self._ticks += WEIGHT * (min(tick_s, LONGEST_COUNTED_S) / FRAME_S - self._ticks)
        self._between += WEIGHT * (min(between_s, LONGEST_COUNTED_S) / FRAME_S - self._between)
        self._calls += WEIGHT * (calls - self._calls)

    def has_room_for(self, calls: int) -> bool:
        """So many in all. Those that still ring, or have only just begun, will cost a tick what the others do."""
        per_call = max(self._ticks / max(self._calls, FEW_CALLS), LEAST_PER_CALL)
        return self.share + (calls - self._calls) * per_call <= MOST_LOAD
