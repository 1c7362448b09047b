"""Seeded calls full of interruptions, corrections, faults, hang-ups and restarts."""

import asyncio
import math
import random
from copy import deepcopy
from dataclasses import replace
from types import SimpleNamespace
from uuid import UUID

import pytest

from gateway.actions import Ledger
from gateway.actions.entry import Entry, Request, Step
from gateway.actions.interface import Status
from gateway.actions.outcome import Answer, Outcome, Verdict, of_lookup, of_write
from gateway.config.actions import ActionSettings
from gateway.example.service import BookingService, Fault
from gateway.net import Address
from tests.actions.rig import FRIDAY, MONDAY, SATURDAY, all_closed, answer, booking, bots, slots, stored
from tests.support.waiting import until

FULL = {"day": "2027-01-12", "part": "morning"}
WISHES = [FRIDAY, SATURDAY, MONDAY, FRIDAY, SATURDAY, FULL, None]


def draw_setup(dice):
    """The action's settings, and whether the service ignores the key."""
    changes = {name: None for name in ("amend", "lookup") if dice.random() < 0.35}
    ignores_key = dice.random() < 0.5
    # With a lookup, even a false `safe_to_retry` must do no harm.
    return changes | {"safe_to_retry": dice.random() < 0.6 and not (ignores_key and "lookup" in changes)}, ignores_key


def check(live, last_wish, entry, unknowable):
    """`unknowable`: the service has left a doubt that nothing it offers could clear."""
    assert len(live) <= (2 if entry.status is Status.UNKNOWN else 1) or entry.disputed
    assert entry.wanted == last_wish
    if not entry.flag:
        refused = entry.told and last_wish == FULL
        assert live == ([] if last_wish is None or refused else [last_wish])
    if entry.status is Status.UNKNOWN:
        assert unknowable  # giving up is no way to pass
    else:
        assert live == ([entry.record.values] if entry.record else [])


class Simulation:
    """The states, and the reading of answers, against a model of the service on a virtual clock."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.setup, self.ignores_key = draw_setup(dice)
        changes = self.setup | {"retry_s": 0.25, "lookup_lag_s": 2}
        self.settings = settings = ActionSettings.model_validate(booking("http://127.0.0.1", **changes))
        self.entry = Entry(str(UUID(int=seed)), "desk", "call", "1", "book", "")
        self.now, self.events, self.waiting = 1.0, [], None
        self.live, self.done, self.replies, self.closed_until = {}, {}, {}, 0
        self.wish = FRIDAY
        self.unknowable = not settings.lookup and not settings.safe_to_retry

        self.refuses_repeats = dice.random() < 0.4  # 409 for a key that it has seen, where others replay the answer
        # Where `safe_to_retry` is untrue, all rests on the lookup, and so on `lookup_lag_s`.
        self.may_be_slow = not (self.ignores_key and settings.safe_to_retry)
        self.lag_s = dice.choice([0, 0, 1.9, 15 if self.may_be_slow else 1])
        self.faults = [
            self.rate_limit,
            self.error,
            self.error,
            self.time_out,
            self.time_out,
            self.accept,
            self.see_other,
        ]
        self.faults_left = dice.randrange(5)
        self.answers_early = dice.random() < 0.1  # 201 for a record that other requests find only later
        if self.answers_early:
            self.faults_left, self.lag_s = 0, 0

    def run(self):
        self.entry.want(FRIDAY, self.now)
        at = self.now
        for happening in [*self.dice.choices([self.correct] * 3 + [self.speak, self.listen], k=6), self.end, self.end]:
            at += self.dice.choice([0, 0.1, 1, 5, 20, 40])
            self.events.append((at, happening))
        while True:
            step = math.inf if self.waiting else self.entry.next_step(self.settings, self.now)
            if isinstance(step, Step):
                {Step.SEND: self.send, Step.LOOK_UP: self.look_up, Step.CHECK: self.look_again}[step]()
                continue
            self.events.sort(key=lambda event: event[0])
            if self.events and self.events[0][0] <= step:
                self.now, happening = self.events.pop(0)
                happening()
            elif step == math.inf:
                return check(list(self.live.values()), self.wish, self.entry, self.unknowable)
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
        if self.dice.random() < 0.5 and not self.answers_early:
            request = self.entry.request
            self.unknowable |= bool(request and request.accepted and not self.settings.lookup)  # the Location is lost
            self.closed_until = 0 if self.waiting else self.closed_until  # and so may a Retry-After be
            self.waiting = None
            self.entry.recover(self.settings, self.now)

    def expect(self, delay, deliver):
        def arrive():
            if self.waiting is arrive:  # or else a restart came between
                self.waiting = None
                deliver()

        self.waiting = arrive
        self.events.append((self.now + delay, arrive))

    def send(self):
        entry, request = self.entry, self.entry.request
        assert not entry.held or (entry.ended and (entry.surplus or request.doubt_until))
        assert self.now >= self.closed_until
        request.sent_at, answers = self.now, []
        self.faults_left -= (faulty := self.faults_left > 0 and self.dice.random() < 0.5)
        (self.dice.choice(self.faults) if faulty else self.behave)(deepcopy(request), answers)

        def deliver():
            lost = Outcome(Verdict.UNCLEAR, "no answer in time")
            outcome = of_write(request.kind, answers[0], self.settings) if answers else lost
            self.unknowable |= (
                outcome.verdict is Verdict.REFUSED and bool(request.doubt_until) and not self.settings.lookup
            )
            entry.answered(request, outcome, self.settings, self.now)

        self.expect(2, deliver)

    def look_up(self):
        request, asked_at = self.entry.request, self.now
        outcome = self.find(request)
        self.expect(0.5, lambda: self.entry.looked_up(request, outcome, self.settings, asked_at, self.now))

    def look_again(self):
        request = self.entry.written_off[0]
        outcome = self.find(request)
        self.unknowable |= outcome.verdict is Verdict.DONE
        self.expect(0.5, lambda: self.entry.checked(request, outcome, self.settings, self.now))

    def find(self, request):
        """By the lookup, or at the Location."""
        assert self.settings.lookup or request.accepted
        at, number = self.done.get(request.id, (math.inf, None))
        found = Answer(200, {"id": number}) if self.now >= at + self.lag_s else Answer(404)
        return of_lookup(request.kind, found, self.settings, accepted=request.accepted)

    # The ways in which the service takes a write.

    def behave(self, request, answers):
        if self.answers_early and request.kind == "create" and request.values != FULL:
            answers.append(Answer(201, {"id": request.id}))
            self.commit_within(25, request, number=request.id)
        else:
            self.events.append((self.now + self.dice.random(), lambda: answers.append(self.commit(request))))

    def rate_limit(self, _, answers):
        answers.append(Answer(429, retry_after_s=self.dice.choice([0, 3, 90])))
        self.closed_until = self.now + answers[0].retry_after_s

    def error(self, request, answers):
        answers.append(Answer(self.dice.choice([500, 503])))
        if self.dice.random() < 0.6:
            self.commit_within(self.dice.choice([1, 15 if self.may_be_slow else 1]), request)

    def time_out(self, request, _):
        if self.dice.random() < 0.6:
            self.commit_within(34 - self.lag_s, request)

    def accept(self, request, answers, status=202):
        location = self.dice.choice([None, "/there"])
        answers.append(Answer(status, {"id": "a job"}, location=location))
        if commits := self.dice.random() < 0.8:
            self.commit_within(self.dice.choice([2, 25]), request)
        self.unknowable |= not commits or request.values == FULL or not (self.settings.lookup or location)

    def see_other(self, request, answers):
        self.accept(request, answers, 303)

    def commit_within(self, seconds, request, **known):
        self.events.append((self.now + self.dice.uniform(0, seconds), lambda: self.commit(request, **known)))

    def commit(self, request, number=None):
        if request.id in self.replies and not self.ignores_key:
            return replace(self.replies[request.id], status=409) if self.refuses_repeats else self.replies[request.id]
        number = number or request.record_id or self.dice.getrandbits(60)
        if request.kind != "create" and number not in self.live:
            reply = Answer(404)
        elif request.kind != "cancel" and request.values == FULL:
            reply = Answer(409)
        else:
            self.live[number] = request.values
            if request.kind == "cancel":
                del self.live[number]
            reply = Answer(200, {"id": number})
            self.done[request.id] = self.now, number
        if reply.status != 404 or not self.refuses_repeats:
            self.replies[request.id] = reply
        return reply


def simulate(seeds):
    for seed in seeds:
        try:
            Simulation(seed).run()
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise


def test_the_states_keep_the_record_right():
    simulate(range(2000))


def believing_a_refused_repeat(entry, request, outcome, *rest, weigh=Entry._weigh):
    weigh(entry, request, outcome, *rest)
    if request.repeat_refused:
        request.doubt_until = None


ALWAYS_ZERO = property(lambda _: 0, lambda *_: None)


@pytest.mark.parametrize(
    ("target", "name", "broken"),
    [
        ("gateway.actions.entry", "_repeatable", lambda *_: True),
        (Request, "doubt", lambda self, until: setattr(self, "doubt_until", self.made_at)),
        (Entry, "recover", lambda self, *_: setattr(self, "request", None)),
        (Entry, "flag", None),
        (Entry, "_held_back", False),
        (Entry, "dispute", lambda *_: None),
        (Entry, "_weigh", believing_a_refused_repeat),
        (Answer, "final", Answer.ok),
        (Entry, "create_lands_by", ALWAYS_ZERO),
        (Entry, "send_after", ALWAYS_ZERO),
        ("gateway.actions.entry", "_lag_s", lambda _: 0),
    ],
    ids=[
        *("retries anything", "believes an early 404", "forgets at a restart", "never flags", "never holds"),
        *("ignores what turns up", "believes a refused repeat", "takes 202 for done", "believes a cancel's 404"),
        *("ignores Retry-After", "allows the lookup no lag"),
    ],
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
            actions, wish, wishes = answer(ledger), FRIDAY, []
            await actions.submit("book", wish)
            for _ in range(dice.randrange(1, 5)):
                await (actions.settled("book") if dice.random() < 0.5 else asyncio.sleep(dice.random() / 20))
                actions.hold()
                await asyncio.sleep(dice.random() / 50)
                if dice.random() < 0.75:
                    wishes.append(wish := dice.choice(WISHES))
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
            check(slots(service), wish, entry, "lookup" in setup and (FULL in wishes or not setup["safe_to_retry"]))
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
