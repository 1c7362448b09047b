"""How hard a pool has worked lately, and whether it can bear another call. No I/O: the time goes in."""

from collections import deque
from statistics import fmean, median
from typing import NamedTuple

WINDOW_S = 10
MOST_REMEMBERED = 4096
FEW_CALLS_PER_WORKER = 8  # so few cannot queue up for long, even if they keep the workers busy
FULL_SHARE = 0.85
NOTICEABLE_WAIT_S = 2


class PoolLoad(NamedTuple):
    job_cpu_s: float  # the mean
    busy_share: float  # of the workers' time
    wait_s: float  # what a job has to expect


class _Done(NamedTuple):
    at: float
    waited_s: float
    ran_s: float
    cpu_s: float


class LoadMeter:
    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._done: deque[_Done] = deque(maxlen=MOST_REMEMBERED)

    def note(self, now: float, waited_s: float, ran_s: float, cpu_s: float) -> None:
        self._done.append(_Done(now, waited_s, ran_s, cpu_s))

    def load(self, now: float, running_since: list[float], waiting: int) -> PoolLoad:
        since = now - WINDOW_S
        while self._done and self._done[0].at < since:
            self._done.popleft()
        if not self._done:
            return PoolLoad(0, 0, 0)
        job_s = fmean(done.ran_s for done in self._done)
        busy_s = sum(min(done.ran_s, done.at - since) for done in self._done)
        busy_s += sum(now - max(began, since) for began in running_since)
        wait_s = max(median(done.waited_s for done in self._done), waiting * job_s / self._workers)
        return PoolLoad(fmean(done.cpu_s for done in self._done), min(busy_s / WINDOW_S / self._workers, 1), wait_s)


def objection(load: PoolLoad, calls: int, workers: int, max_wait_s: float) -> str | None:
    """Against one more call. Calls that are silent cost nothing, so their number alone is no reason."""
    burst_s = calls * load.job_cpu_s / workers  # if all their turns ended together
    crowded = calls >= FEW_CALLS_PER_WORKER * workers or burst_s > max_wait_s
    if not crowded and burst_s <= max_wait_s / 2:
        return None  # any wait is then the doing of something else on the host
    if load.wait_s > min(NOTICEABLE_WAIT_S if crowded else max_wait_s, max_wait_s / 2):
        return f"jobs wait {load.wait_s:.1f} s"
    if crowded and load.busy_share * (calls + 1) / calls > FULL_SHARE:
        return f"{calls} calls keep the workers {load.busy_share:.0%} busy"
    return None
