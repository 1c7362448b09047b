"""Puts packets back in sequence. One that arrives in order passes at once."""

from gateway.media.rtp import Packet, distance

WAIT_S = 0.035  # for a missing packet: two ticks
LARGEST_STEP = 100  # beyond it, the sender has restarted its sequence (RFC 3550, appendix A.1)
LATE_IN_A_ROW = 5  # so many are no stragglers either, but a restart just below the old sequence


class ReorderBuffer:
    def __init__(self) -> None:
        self.lost = 0
        self._ssrc: int | None = None
        self._expected = 0
        self._late = 0
        self.early: dict[int, tuple[Packet, float]] = {}  # they wait for one that is missing

    def push(self, packet: Packet, now: float) -> list[Packet]:
        """The packets that are now in order."""
        if packet.sequence == self._expected & 0xFFFF and packet.ssrc == self._ssrc and not self.early:
            self._expected, self._late = self._expected + 1, 0
            return [packet]
        step = distance(self._expected, packet.sequence, 16)
        self._late = self._late + 1 if step < 0 else 0
        leftovers = []
        if packet.ssrc != self._ssrc or abs(step) > LARGEST_STEP or self._late >= LATE_IN_A_ROW:
            leftovers = self.expire(now + 2 * WAIT_S)
            self._ssrc, self._expected, self._late, step = packet.ssrc, packet.sequence, 0, 0
        if step >= 0:
            self.early.setdefault(self._expected + step, (packet, now))
        return leftovers + self._release()

    def expire(self, now: float) -> list[Packet]:
        """Give up on packets that have been missing for too long, and return those behind them."""
        released = []
        while self.early and any(now - since >= WAIT_S for _, since in self.early.values()):
            first = min(self.early)
            self.lost += first - self._expected
            self._expected = first
            released += self._release()
        return released

    def _release(self) -> list[Packet]:
        released = []
        while self._expected in self.early:
            released.append(self.early.pop(self._expected)[0])
            self._expected += 1
        return released
