"""The media clock on an event loop whose time is virtual."""

import asyncio
import selectors
import time

import pytest

from gateway.media.clock import MediaClock


class VirtualTime(selectors.SelectSelector):
    """Lets the time pass at once, instead of waiting for it."""

    now = 1000.0

    def select(self, timeout=None):
        self.now += timeout
        return []


class Rig:
    def __init__(self, loop, virtual):
        self.clock, self.ticks, self.times, self.faults = MediaClock(self._tick), [], [], []
        self.cost_s = lambda index: 0
        self._loop, self._virtual, self._began = loop, virtual, virtual.now
        loop.set_exception_handler(lambda _, context: self.faults.append(context["exception"]))
        loop.call_soon(self.clock.start)

    def run(self, seconds):
        self._loop.run_until_complete(asyncio.sleep(seconds))

    def block(self, seconds):
        self._virtual.now += seconds

    def _tick(self, index):
        self.ticks.append(index)
        self.times.append(round((self._virtual.now - self._began) * 1000))
        self.block(self.cost_s(index))


@pytest.fixture
def rig(monkeypatch):
    loop = asyncio.SelectorEventLoop(virtual := VirtualTime())
    with monkeypatch.context() as patch:
        patch.setattr(time, "monotonic", lambda: virtual.now)
        yield Rig(loop, virtual)
    loop.close()


def test_ticks_keep_to_the_20_ms_grid_however_long_each_takes(rig):
    rig.cost_s = lambda index: index % 4 * 0.005
    rig.run(9.999)
    assert rig.ticks == list(range(500))
    assert rig.times == list(range(0, 10_000, 20))


def test_a_short_stall_is_made_up_for_at_twice_the_pace(rig):
    rig.cost_s = lambda index: 0.07 * (index == 2)
    rig.run(0.25)
    assert rig.ticks == list(range(13))
    assert rig.times == [0, 20, 40, 110, 120, 130, 140, 150, 160, 180, 200, 220, 240]


def test_a_long_stall_is_skipped_rather_than_sent_as_a_burst(rig):
    rig.cost_s = lambda index: 0.305 * (index == 2)
    rig.run(0.39)
    assert list(zip(rig.ticks, rig.times, strict=True))[2:] == [(2, 40), (17, 345), (18, 360), (19, 380)]


def test_a_fault_costs_one_tick_and_not_the_clock(rig):
    rig.cost_s = lambda index: 0 / (index - 2)
    rig.run(0.11)
    assert (rig.ticks, [type(fault) for fault in rig.faults]) == (list(range(6)), [ZeroDivisionError])


def test_it_runs_late_after_2_s_of_overload_and_until_it_has_caught_up(rig):
    rig.cost_s = lambda index: 0.021
    rig.run(2)
    assert not rig.clock.runs_late
    rig.run(1.5)
    assert rig.clock.runs_late
    rig.cost_s = lambda index: 0
    rig.run(0.5)
    assert not rig.clock.runs_late


def test_a_stopped_process_has_a_dead_clock_but_is_not_overloaded(rig):
    rig.run(0.1)
    rig.block(6)
    assert rig.clock.dead
    rig.run(0.001)
    assert (rig.clock.dead, rig.clock.runs_late) == (False, False)


def test_a_stopped_clock_is_not_dead_and_does_not_tick(rig):
    rig.run(0.05)
    rig.clock.stop()
    rig.run(10)
    assert (rig.ticks, rig.clock.dead) == ([0, 1, 2], False)
