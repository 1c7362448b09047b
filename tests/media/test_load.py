"""Admission by the tick's cost, against ticks whose cost is known."""

import pytest

from gateway.media.load import MOST_LOAD, Load


def fill(per_call_s, fixed_s, offered_a_tick):
    """The share of the time that is taken once calls have been offered for 20 s."""
    load, calls = Load(), 0
    for tick in range(1000):
        for _ in range(int((tick + 1) * offered_a_tick) - int(tick * offered_a_tick)):
            calls += load.has_room_for(calls + 1)
        load.measure(fixed_s + calls * per_call_s, 0, calls)
    return (fixed_s + calls * per_call_s) / 0.02


@pytest.mark.parametrize("offered_a_tick", [0.5, 2])
@pytest.mark.parametrize(("per_call_s", "fixed_s"), [(60e-6, 1e-3), (150e-6, 3e-3)])
def test_calls_are_admitted_until_only_the_reserve_is_left(per_call_s, fixed_s, offered_a_tick):
    assert MOST_LOAD - 0.05 < fill(per_call_s, fixed_s, offered_a_tick) < 0.98


def test_a_single_stall_refuses_nobody():
    load = Load()
    for tick_s in [0.008] * 100 + [1.0]:
        load.measure(tick_s, 0, 100)
    assert load.has_room_for(101)


def test_the_cost_of_setting_calls_up_is_not_taken_for_that_of_holding_them():
    load = Load()
    for _ in range(100):
        load.measure(0.002, 0.01, 20)
    assert load.has_room_for(60)
    assert not load.has_room_for(200)
