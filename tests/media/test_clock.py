import asyncio
import time

from gateway.media.clock import MediaClock


class Member:
    def __init__(self, at_third_tick=lambda: None):
        self.ticks, self.errors, self.at_third_tick = [], [], at_third_tick

    def tick(self, index):
        self.ticks.append(index)
        if len(self.ticks) == 3:
            self.at_third_tick()

    def fail(self, error):
        self.errors.append(error)


async def run(*members, ticks, clock=None):
    clock = clock or MediaClock()
    for member in members:
        clock.join(member)
    while len(members[-1].ticks) < ticks:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    for member in members:
        clock.leave(member)


async def test_a_fault_ends_only_its_own_call():
    await run(broken := Member(lambda: 1 / 0), Member(), ticks=8)
    assert len(broken.ticks) == 3
    assert [type(error) for error in broken.errors] == [ZeroDivisionError]


async def test_a_stall_is_skipped_rather_than_sent_as_a_burst():
    await run(member := Member(lambda: time.sleep(0.3)), ticks=4)
    assert member.ticks[3] - member.ticks[2] >= 14


async def test_members_take_their_steps_together_and_a_fault_in_one_step_spares_the_rest():
    order = []

    class Stepper(Member):
        def tick(self, index):
            self.ticks.append(index)
            order.append("first")
            yield 1
            self.at_third_tick()
            order.append("second")

    await run(broken := Stepper(lambda: 1 / 0), Stepper(), Stepper(), ticks=2)
    assert order[:9] == ["first"] * 3 + ["second"] * 2 + ["first"] * 2 + ["second"] * 2
    assert (len(broken.ticks), len(broken.errors)) == (1, 1)


async def test_only_the_tick_after_a_stall_limits_the_backlog_and_only_on_a_full_node():
    async def limits(others):
        clock, seen = MediaClock(), []
        clock.on_tick = lambda _: seen.append(clock.most_frames)  # still that of the tick before
        members = [Member(lambda: time.sleep(0.3)), *(Member() for _ in range(others))]
        for member in members:
            clock.join(member)
        while len(members[0].ticks) < 10:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        for member in members:
            clock.leave(member)
        return seen

    full = await limits(199)
    assert (full[4], max(full[5:]) > 1000) == (3, True)
    assert min(await limits(0)) > 100


async def test_a_fault_in_the_shared_work_costs_one_tick_and_not_the_clock():
    faults = []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: faults.append(context["exception"]))
    clock = MediaClock()
    await run(Member(lambda: clock.outbox.append(None)), ticks=6, clock=clock)
    assert [type(fault) for fault in faults] == [TypeError]
