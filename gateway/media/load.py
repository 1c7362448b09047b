"""How much of the event loop's time the calls take, and so whether there is room for another."""

from gateway.audio.sound import FRAME_S

MOST_LOAD = 0.8  # the rest is the reserve, for moments in which many callers talk at once
WEIGHT = FRAME_S / 0.5  # of one tick in the averages
LONGEST_COUNTED_S = 2 * FRAME_S  # a single stall says nothing about the load
LEAST_PER_CALL = 0.002  # assumed while there are no calls to measure
FEW_CALLS = 40  # with fewer, much of the load is the tick's own, and would not grow with more


class Load:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.share = 0.0  # from 0 to 1, and beyond once the clock is falling behind
        self._calls = 0.0  # that caused it

    def measure(self, busy_s: float, calls: int) -> None:
        """For each tick."""
        self.share += WEIGHT * (min(busy_s, LONGEST_COUNTED_S) / FRAME_S - self.share)
        self._calls += WEIGHT * (calls - self._calls)

    def has_room_for(self, calls: int) -> bool:
        """So many in all. Those that still ring, or have only just begun, will cost what the others do."""
        per_call = max(self.share / max(self._calls, FEW_CALLS), LEAST_PER_CALL)
        return self.share + (calls - self._calls) * per_call <= MOST_LOAD
