"""Seeded calls full of interruptions, corrections, faults, hang-ups and restarts."""

import asyncio
import math
import random
from copy import deepcopy
from types import SimpleNamespace
from uuid import UUID

import pytest

from gateway.actions import Ledger
from gateway.actions.entry import Entry, Request, Step
from gateway.actions.interface import Status
from gateway.actions.outcome import Outcome, Verdict
from gateway.config.actions import ActionSettings
from gateway.example.service import BookingService, Fault
from gateway.net import Address
from tests.actions.rig import FRIDAY, MONDAY, SATURDAY, all_closed, answer, booking, bots, slots, stored, until

FULL = {"day": "2027-01-12", "part": "morning"}
WISHES = [FRIDAY, SATURDAY, MONDAY, FRIDAY, SATURDAY, FULL, None]


def draw_setup(dice):
    """The action's settings, and whether the service ignores the key."""
    changes = {name: None for name in ("amend", "lookup") if dice.random() < 0.35}
    ignores_key = dice.random() < 0.5
    # With a lookup, even a false `safe_to_retry` must do no harm.
    return changes | {"safe_to_retry": dice.random() < 0.6 and not (ignores_key and "lookup" in changes)}, ignores_key


def check(live, last_wish, entry, setup):
    # A replacement whose answer is lost, with no way to ask or retry, leaves no choice but to keep the original too.
    blind = "amend" in setup and "lookup" in setup and not setup["safe_to_retry"]
    assert len(live) <= (2 if blind and entry.status is Status.UNKNOWN else 1)
    assert entry.wanted == last_wish
    if not entry.flag:
        refused = entry.told and last_wish == FULL
        assert live == ([] if last_wish is None or refused else [last_wish])
    if entry.status is Status.UNKNOWN:
        # Giving up is no way to pass: where the truth can be had, it must be found.
        assert "lookup" in setup
        assert not setup["safe_to_retry"]
    else:
        assert live == ([entry.record.values] if entry.record else [])


class Simulation:
    """The states against a model of the service, on a virtual clock."""

    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.setup, self.ignores_key = draw_setup(self.dice)
        self.settings = ActionSettings.model_validate(booking("http://127.0.0.1", **self.setup, retry_s=0.25))
        self.entry = Entry(str(UUID(int=seed)), "desk", "call", "1", "book", "")
        self.now, self.events, self.waiting = 1.0, [], None
        self.live, self.done, self.faults_left = {}, {}, self.dice.randrange(5)
        self.wish = FRIDAY

    def run(self):
        self.entry.want(FRIDAY, self.now)
        at = self.now
        for happening in [*self.dice.choices([self.correct] * 3 + [self.speak, self.listen], k=6), self.end, self.end]:
            at += self.dice.choice([0, 0.1, 1, 5, 20, 40])
            self.events.append((at, happening))
        while True:
            step = math.inf if self.waiting else self.entry.next_step(self.settings, self.now)
            if isinstance(step, Step):
                (self.send if step is Step.SEND else self.look_up)(self.entry.request)
                continue
            self.events.sort(key=lambda event: event[0])
            if self.events and self.events[0][0] <= step:
                self.now, happening = self.events.pop(0)
                happening()
            elif step == math.inf:
                return check(list(self.live.values()), self.wish, self.entry, self.setup)
            else:
                self.now = step

    def correct(self):
        self.wish = self.dice.choice(WISHES)
        self.entry.want(self.wish, self.now)

    def speak(self):
        self.entry.held = not self.entry.held and self.dice.random() < 0.6

    def listen(self):
        self.entry.stop_waiting()
        self.entry.told = self.entry.status is Status.FAILED

    def end(self):
        self.entry.ended = True
        if self.dice.random() < 0.5:
            self.waiting = None
            self.entry.recover(self.settings, self.now)

    def expect(self, delay, deliver):
        def arrive():
            if self.waiting is arrive:  # or else a restart came between
                self.waiting = None
                deliver()

        self.waiting = arrive
        self.events.append((self.now + delay, arrive))

    def send(self, request):
        assert not self.entry.held or (self.entry.ended and (self.entry.surplus or request.doubt_until))
        request.sent_at, copy = self.now, deepcopy(request)
        self.faults_left -= (faulty := self.faults_left > 0 and self.dice.random() < 0.5)
        verdict = self.dice.choice([Verdict.DOWN, Verdict.ERROR, Verdict.UNCLEAR, Verdict.UNCLEAR]) if faulty else None
        outcomes = [Outcome(verdict, "fault")] if verdict else []
        if not verdict or (verdict is not Verdict.DOWN and self.dice.random() < 0.6):
            delay = self.dice.uniform(0, 34 if verdict is Verdict.UNCLEAR else 1)
            self.events.append((self.now + delay, lambda: outcomes.append(self.commit(copy))))
        self.expect(2, lambda: self.entry.answered(request, outcomes[0], self.settings, self.now))

    def look_up(self, request):
        asked_at, outcome = self.now, self.done.get(request.id, Outcome(Verdict.ABSENT))
        self.expect(0.5, lambda: self.entry.looked_up(request, outcome, self.settings, asked_at, self.now))

    def commit(self, request):
        if request.id in self.done and not self.ignores_key:
            return self.done[request.id]
        number = request.record_id or self.dice.getrandbits(60)
        if request.kind == "cancel":
            self.live.pop(number, None)
        elif request.values == FULL:
            return Outcome(Verdict.REFUSED, "full")
        elif request.kind == "create" or number in self.live:
            self.live[number] = request.values
        self.done[request.id] = Outcome(Verdict.DONE, record_id=number)
        return self.done[request.id]


def simulate(seeds):
    for seed in seeds:
        try:
            Simulation(seed).run()
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise


def test_the_states_keep_the_record_right():
    simulate(range(2000))


@pytest.mark.parametrize(
    ("target", "name", "broken"),
    [
        ("gateway.actions.entry", "_repeatable", lambda *_: True),
        (Request, "doubt", lambda self, until: setattr(self, "doubt_until", self.made_at)),
        (Entry, "recover", lambda self, *_: setattr(self, "request", None)),
        (Entry, "flag", None),
        (Entry, "_held_back", False),
    ],
    ids=["retries anything", "believes an early 404", "forgets at a restart", "never flags", "never holds"],
)
def test_a_broken_ledger_is_caught(monkeypatch, target, name, broken):
    monkeypatch.setattr(*([f"{target}.{name}"] if isinstance(target, str) else [target, name]), broken)
    with pytest.raises(AssertionError):
        simulate(range(2000))


@pytest.fixture
async def steady_clock(monkeypatch):
    """Stands still when the machine does, or a stall would make the service later than `late_commit_s` allows."""
    clock = SimpleNamespace(now=1.0)

    async def tick():
        while True:
            await asyncio.sleep(0.01)
            clock.now += 0.01

    monkeypatch.setattr("gateway.actions.clock.now", lambda: clock.now)
    ticking = asyncio.create_task(tick())
    yield
    ticking.cancel()


async def real_call(seed, folder):
    dice = random.Random(seed)
    setup, ignores_key = draw_setup(dice)
    async with BookingService(":memory:", Address("127.0.0.1", 0)) as service:
        service.ignore_key, service.delay_s, service.late_s = ignores_key, dice.choice([0, 0.02]), 0.3
        service.next_faults = dice.choices([None, None, Fault.LATE, Fault.HTML, *Fault], k=4)
        service.fill(**FULL)
        desk = bots(service.url, **setup, timeout_s=0.2, late_commit_s=0.5, wait_s=0.15)
        async with Ledger(folder, desk) as ledger:
            actions, wish = answer(ledger), FRIDAY
            await actions.submit("book", wish)
            for _ in range(dice.randrange(1, 5)):
                await (actions.settled("book") if dice.random() < 0.5 else asyncio.sleep(dice.random() / 20))
                actions.hold()
                await asyncio.sleep(dice.random() / 50)
                if dice.random() < 0.75:
                    wish = dice.choice(WISHES)
                    await (actions.submit("book", wish) if wish else actions.cancel("book"))
                if dice.random() < 0.85:
                    actions.release()
            await (actions.close() if dice.random() < 0.5 else asyncio.sleep(dice.random() / 50))
        async with Ledger(folder, desk):
            await asyncio.sleep(dice.random() / 50)
        async with Ledger(folder, desk):
            await until(lambda: not service.busy and all_closed(folder), pause_s=0.1)
        [entry] = stored(folder)
        try:
            check(slots(service), wish, entry, setup)
        except AssertionError as error:
            error.add_note(f"seed {seed}: {entry}, {list(service.writes)}")
            raise
        return entry.status


@pytest.mark.usefixtures("steady_clock")
async def test_the_real_service_ends_with_the_last_wish_or_a_flag(tmp_path, monkeypatch):
    monkeypatch.setattr("gateway.actions.ledger.ANSWER_GRACE_S", 0)  # so that a restart loses answers, like a crash
    monkeypatch.setattr("gateway.actions.ledger.DISK_GRACE_S", 30)
    room = asyncio.Semaphore(20)

    async def one(seed):
        async with room:
            return await real_call(seed, tmp_path / str(seed))

    async with asyncio.TaskGroup() as group:
        calls = [group.create_task(one(seed)) for seed in range(20)]
    assert Status.SUCCEEDED in {call.result() for call in calls}
