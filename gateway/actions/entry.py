"""The states of one action. No I/O: wishes, outcomes and the time go in, and the next step comes out.

- There is one request at a time, and no other is made while it may have been carried out.
- Such a request is repeated only under its own id, and only where that is known to do no harm.
- Only evidence ends that doubt: the service's success, or its lookup. What it says to a repeat is about the repeat.
- A record is replaced by making the new one first, so that a failure leaves the original.
- When the call is over, the service holds what was last wanted, or the caller was refused, or there is a flag.
"""

import math
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any
from uuid import UUID, uuid5

from gateway.actions.interface import Status
from gateway.actions.outcome import Kind, Outcome, Verdict
from gateway.config.actions import ActionSettings

LONGEST_PAUSE_S = 60

WITHHELD = "held back: the caller spoke, and the call ended before that was dealt with"
TOO_OLD = "too old to send"


class Step(Enum):
    SEND = auto()
    LOOK_UP = auto()
    CHECK = auto()  # look up the first of `written_off`


@dataclass
class Record:
    id: str | int | None
    values: dict[str, Any]
    sure: bool = True  # False after an amend whose outcome was never learnt


@dataclass
class Request:
    kind: Kind
    id: str
    values: dict[str, Any]
    record_id: str | int | None
    made_at: float
    sent_at: float | None = None  # set while a try is under way
    doubt_until: float | None = None  # set if a try may have been carried out; "not found" counts from this time
    last_chance: float = 0  # a try may land until then, even if the service has answered it with an error
    accepted: bool = False  # the service has taken it in, so "not found" never counts
    can_follow: bool = False  # and has said where to ask
    repeat_refused: bool = False  # repeating it brings no news
    too_early: bool = False  # a cancel that found nothing while the create could still land
    ask: bool = False  # look it up before anything else
    tries: int = 0
    pauses: int = 0
    due_at: float = 0
    cause: str = "no answer yet"

    @property
    def uncertain(self) -> bool:
        return self.sent_at is not None or self.doubt_until is not None

    def doubt(self, until: float) -> None:
        self.doubt_until = max(until, self.doubt_until or until)
        self.last_chance = max(until, self.last_chance)

    def pause(self, settings: ActionSettings, now: float) -> None:
        self.due_at = now + min(settings.retry_s * 2 ** min(self.pauses, 30), LONGEST_PAUSE_S)
        self.pauses += 1
        if self.doubt_until and self.doubt_until > now:
            self.due_at = min(self.due_at, self.doubt_until)


@dataclass
class Entry:
    id: str
    bot: str
    call_id: str
    caller: str
    name: str
    key: str
    wanted: dict[str, Any] | None = None
    wanted_at: float = 0
    wishes: int = 0
    record: Record | None = None
    surplus: Record | None = None  # the other record of a replacement, until it is removed
    rolling_back: bool = False  # the surplus is the new one, as the old one could not be removed
    request: Request | None = None
    requests: int = 0
    written_off: list[Request] = field(default_factory=list)  # not found, and to be looked up after their last chance
    create_lands_by: float = 0
    send_after: float = 0  # the service's Retry-After
    disputed: str | None = None  # why this entry cannot be trusted; no later wish mends that
    failure: str | None = None  # why the latest wish came to nothing
    refused: bool = False
    told: bool = False  # the dialog has seen the failure
    overdue: bool = False  # nobody waits any longer, but the work goes on
    halted: str | None = None  # why only a person can go on
    held: bool = False
    ended: bool = False  # the call is over
    closed: bool = False  # and nothing is left to do

    # Where it stands

    @property
    def status(self) -> Status:
        if self.disputed:
            return Status.UNKNOWN
        if self._under_way:
            return Status.UNKNOWN if self.overdue or self.halted else Status.IN_FLIGHT
        if self.record and not self.record.sure and self.at_rest:
            return Status.UNKNOWN
        if self._fulfilled:
            return Status.SUCCEEDED if self.record else Status.CANCELLED
        return Status.FAILED if self.failure else Status.NOT_SENT

    @property
    def flag(self) -> str | None:
        request = self.request
        match self.status:
            case Status.UNKNOWN if self.disputed:
                return self.disputed
            case Status.UNKNOWN if self.surplus and self.record:
                reason = f"records {self.record.id} and {self.surplus.id} may both exist"
            case Status.UNKNOWN if request and request.uncertain:
                reason = f"the outcome of the {request.kind} is unknown: {request.cause}"
            case Status.UNKNOWN:
                reason = "the outcome of an earlier amend is unknown"
            case Status.FAILED:
                # A refusal is the dialog's business. It needs a person only if it is left standing against a record.
                return None if self.refused and (not self.ended or (self.told and not self.record)) else self.failure
            case Status.NOT_SENT if request and self.overdue and self.ended and not self.halted:
                reason = f"the {request.kind} has not got through yet: {request.cause}"
            case Status.NOT_SENT:
                return self.halted
            case _:
                return None
        return f"{reason}; {self.halted}" if self.halted else reason

    @property
    def settled(self) -> bool:
        return bool(self.halted) or self.status not in (Status.NOT_SENT, Status.IN_FLIGHT)

    @property
    def at_rest(self) -> bool:
        return bool(self.halted) or (not self._under_way and (self._fulfilled or bool(self.failure)))

    def describe(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.name,
            "key": self.key,
            "status": self.status.value,
            "wanted": self.wanted,
            "committed": self.record.values if self.record else None,
            "record_id": None if not self.record or self.record.id is None else str(self.record.id),
            "request_id": self._request_id() if self.requests else None,
            "refused": self.refused and self.status is Status.FAILED,
            "flag": self.flag,
        }

    # What happens in the call

    def want(self, values: dict[str, Any] | None, now: float) -> None:
        if self.wishes and values == self.wanted and not self.failure:
            return
        self.wanted, self.wanted_at = values, now
        self.wishes += 1
        self.overdue |= self._under_way and bool(self.halted)
        self.failure, self.halted = None, self.disputed
        self.refused = self.told = False

    def stop_waiting(self) -> None:
        """The wait for the outcome is over, and the caller needs something that will stay true."""
        request = self.request
        if self.status is Status.IN_FLIGHT or self.ended:
            self.overdue = not self.at_rest
        elif self.status is Status.NOT_SENT and request and request.tries and not self.held:
            self._fail(request)

    def dispute(self, reason: str) -> None:
        self.disputed = self.halted = f"{self.disputed}; {reason}" if self.disputed else reason

    def recover(self, settings: ActionSettings, now: float) -> None:
        """After a restart: the call is gone, and so is the answer to what was under way."""
        self.ended = True
        if request := self.request:
            if request.sent_at is not None:
                request.doubt(_landed_by(request.sent_at + settings.timeout_s, settings))
                request.cause = "the gateway stopped before the answer"
            request.sent_at, request.ask, request.due_at, request.pauses = None, True, now, 0
            request.can_follow = False
            if not getattr(settings, request.kind):
                self.halted = f"`{request.kind}` is no longer configured"
        if not settings.lookup:
            self.written_off = []

    # What to do next

    def next_step(self, settings: ActionSettings, now: float) -> Step | float:
        """A step to take now, or the time at which to ask again if nothing changes before."""
        step = self._step_towards_wish(settings, now)
        if isinstance(step, Step) or not self.written_off:
            return step
        due_at = self.written_off[0].due_at
        return Step.CHECK if now >= due_at else min(step, due_at)

    def may_send(self, request: Request) -> bool:
        """Asked again at the last moment, since connecting and writing to disk take time."""
        wanted = request is self.request and (request.doubt_until is not None or not self._outdated(request))
        return wanted and not self.halted and not self._held_back

    # What the service did

    def answered(self, request: Request, outcome: Outcome, settings: ActionSettings, now: float) -> None:
        sent_at, request.sent_at = request.sent_at or now, None
        if request is not self.request:  # given up while it was connecting
            return
        request.tries, request.pauses = request.tries + 1, request.tries
        if outcome.retry_after_s:
            self.send_after = now + min(outcome.retry_after_s, settings.max_age_s)
        # A cancel finds nothing if its own earlier try has worked, but also if the record is yet to appear.
        explained = sent_at >= self.create_lands_by or (request.doubt_until is not None and not request.too_early)
        if outcome.verdict is Verdict.DONE or (outcome.verdict is Verdict.ABSENT and explained):
            self._commit(request, outcome, settings, now)
            return
        request.cause = outcome.cause
        self._weigh(request, outcome, settings, sent_at, now)
        if request.doubt_until is not None:
            request.ask = outcome.verdict is not Verdict.ABSENT or not _repeatable(request, settings)
            request.pause(settings, now)
        elif outcome.verdict is Verdict.DOWN:
            self._try_again(request, settings, now)
        else:
            self._fail(request, refused=outcome.verdict is Verdict.REFUSED)

    def looked_up(
        self, request: Request, outcome: Outcome, settings: ActionSettings, asked_at: float, now: float
    ) -> None:
        # "Not found" proves nothing while the service may still be working on the request.
        conclusive = asked_at >= (request.doubt_until or 0)
        absent = outcome.verdict is Verdict.ABSENT
        if outcome.verdict is Verdict.DONE:
            self._commit(request, outcome, settings, now)
        elif absent and conclusive and not request.accepted:
            self._write_off(request, settings, asked_at, now)
        else:
            # While the lookup works it is preferred to a retry, as it does not rest on `safe_to_retry` being true.
            retry = _harmless(request, settings) or (_repeatable(request, settings) and not absent)
            request.ask = not conclusive if self._too_old(settings, now) else request.repeat_refused or not retry
            request.pause(settings, now)
            request.due_at = max(request.due_at, now + min(outcome.retry_after_s, settings.max_age_s))

    def checked(self, request: Request, outcome: Outcome, settings: ActionSettings, now: float) -> None:
        """The last look for a request that was written off."""
        if outcome.verdict is Verdict.UNCLEAR and not self._too_old(settings, now):
            request.pause(settings, now)
            return
        self.written_off.remove(request)
        if outcome.verdict is not Verdict.DONE:
            return
        if self.request and self.request.id == request.id:
            if not self.request.uncertain:  # or else its own lookups will tell
                self._commit(self.request, outcome, settings, now)
        else:
            record = "" if outcome.record_id is None else f", on record {outcome.record_id}"
            self.dispute(f"the {request.kind} {request.id} seemed to have failed, but was carried out{record}")

    def _step_towards_wish(self, settings: ActionSettings, now: float) -> Step | float:
        if self.halted:
            return math.inf
        request = self.request
        if request and request.doubt_until is not None:
            self.overdue |= now >= request.made_at + settings.wait_s
            if request.ask and (settings.lookup or request.can_follow):
                return Step.LOOK_UP if now >= request.due_at else request.due_at
            if _repeatable(request, settings) and not request.repeat_refused:
                return self._send_when_due(request, settings, now)
            if request.kind != "amend" or request.accepted or not self.record or not self._outdated(request):
                self.halted = "a repeat was turned down" if request.repeat_refused else "it is not safe to send again"
                return math.inf
            if now < (last_chance := max(request.doubt_until, request.last_chance)):
                return last_chance
            self.record.sure = False  # whatever it did, the next request overwrites it
        if not request or self._outdated(request):
            self.request = request = self._plan(settings, now)
            self.overdue &= bool(self.surplus)
        return self._send_when_due(request, settings, now) if request else math.inf

    def _weigh(self, request: Request, outcome: Outcome, settings: ActionSettings, sent_at: float, now: float) -> None:
        """Notes what an answer other than success leaves open."""
        repeated_late = request.doubt_until is not None and sent_at >= request.doubt_until
        match outcome.verdict:
            case Verdict.UNCLEAR:
                request.doubt(_landed_by(sent_at + settings.timeout_s, settings))
            case Verdict.ERROR:
                request.doubt(now + _lag_s(settings))
                request.last_chance = max(request.last_chance, _landed_by(now, settings))
            case Verdict.ACCEPTED if not request.accepted:
                request.accepted, request.can_follow = True, outcome.can_follow
                request.doubt(_landed_by(now, settings))
            case Verdict.ACCEPTED | Verdict.REFUSED:
                request.repeat_refused = repeated_late  # any sooner, it may mean that the first try is still running
            case Verdict.ABSENT:
                request.too_early = True
                request.doubt(self.create_lands_by)
                self.requests += 1
                request.id = self._request_id()  # under the old one, the service may replay its 404

    def _write_off(self, request: Request, settings: ActionSettings, asked_at: float, now: float) -> None:
        """The caller cannot wait for the last chance after every error, so that is checked afterwards."""
        refused = request.repeat_refused
        request.doubt_until, request.pauses, request.repeat_refused = None, request.tries, False
        self.written_off = [other for other in self.written_off if other.id != request.id]
        if asked_at < request.last_chance:
            self.written_off.append(replace(request, due_at=request.last_chance))
        self.overdue &= bool(self.surplus)
        if _repeatable(request, settings) and not refused:
            self._try_again(request, settings, now)
        else:
            self._fail(request, refused=refused)

    @property
    def _under_way(self) -> bool:
        return self.surplus is not None or (self.request is not None and self.request.uncertain)

    @property
    def _fulfilled(self) -> bool:
        return self.record.sure and self.record.values == self.wanted if self.record else self.wanted is None

    @property
    def _held_back(self) -> bool:
        # What has already left is seen through after a hang-up, or two records could remain.
        begun = self.surplus or (self.request and self.request.doubt_until is not None)
        return self.held and not (self.ended and begun)

    def _too_old(self, settings: ActionSettings, now: float) -> bool:
        return now > self.wanted_at + settings.max_age_s

    def _outdated(self, request: Request) -> bool:
        serves = None if request.kind == "cancel" else request.values
        return not self.surplus and (serves != self.wanted or self.failure is not None)

    def _request_id(self) -> str:
        return str(uuid5(UUID(self.id), str(self.requests)))

    def _plan(self, settings: ActionSettings, now: float) -> Request | None:
        def make(kind: Kind, values: dict[str, Any], target: Record | None = None) -> Request:
            self.requests += 1
            return Request(kind, self._request_id(), values, target.id if target else None, now)

        record, wanted = self.record, self.wanted
        if self.surplus:
            return make("cancel", self.surplus.values, self.surplus)
        if self.failure or self._fulfilled:
            return None
        if not record:
            if settings.create:
                return make("create", wanted or {})
            self.failure = "the action has no `create`"
            return None
        if wanted is None:
            if settings.cancel:
                return make("cancel", record.values, record)
            self.failure = "the action has no `cancel`"
            return None
        changed = {name for name in settings.value_names if record.values.get(name) != wanted.get(name)}
        if record.sure and not changed:  # the service never sees the values that differ
            record.values = wanted
        elif settings.amend and changed <= settings.amend.placeholders:
            return make("amend", wanted, record)
        elif settings.create and _cancels_by_id(settings):
            return make("create", wanted)
        else:
            self.failure = f"the action has no way to change {', '.join(sorted(changed))}"
        return None

    def _send_when_due(self, request: Request, settings: ActionSettings, now: float) -> Step | float:
        if self._held_back:
            self.halted = WITHHELD if self.ended else None
        elif self._too_old(settings, now):
            self.halted = TOO_OLD
        else:
            due_at = max(request.due_at, self.send_after)
            return Step.SEND if now >= due_at else due_at
        return math.inf

    def _commit(self, request: Request, outcome: Outcome, settings: ActionSettings, now: float) -> None:
        self.request, self.overdue = None, False
        self.written_off = [other for other in self.written_off if other.id != request.id]
        if request.kind == "create":
            self.create_lands_by = now + settings.late_commit_s
            old, self.record = (
                self.record,
                Record(outcome.record_id if settings.record_id else request.id, request.values),
            )
            self.surplus = old if old and old.id != self.record.id else None  # some services overwrite by themselves
        elif request.kind == "amend":
            self.record = Record(request.record_id, request.values)
        elif self.surplus:
            self.surplus, self.rolling_back = None, False
        else:
            self.record = None

    def _try_again(self, request: Request, settings: ActionSettings, now: float) -> None:
        if request.tries >= settings.attempts or self.send_after > now + settings.wait_s:
            if not self.ended and not self.surplus:
                return self._fail(request)  # the caller will hear so, and then it must not happen after all
            self.overdue = True
        return request.pause(settings, now)

    def _fail(self, request: Request, *, refused: bool = False) -> None:
        self.request = None
        failure = f"the {request.kind} {'was refused' if refused else 'failed'}: {request.cause}"
        if self.rolling_back:
            self.halted = failure
        elif self.surplus and self.record:
            if self.record.values == self.wanted:
                self.failure = f"the record could not be replaced, as {failure}"
            self.record, self.surplus, self.rolling_back = self.surplus, self.record, True
        elif not self._outdated(request):
            self.failure, self.refused = failure, refused


def _cancels_by_id(settings: ActionSettings) -> bool:
    return settings.cancel is not None and "record_id" in settings.cancel.placeholders


def _harmless(request: Request, settings: ActionSettings) -> bool:
    return request.kind == "cancel" and _cancels_by_id(settings)


def _repeatable(request: Request, settings: ActionSettings) -> bool:
    return (settings.safe_to_retry and not request.accepted) or _harmless(request, settings)


def _landed_by(last_heard: float, settings: ActionSettings) -> float:
    """When a try has shown all that it will, counted from its answer or its time-out."""
    return last_heard + settings.late_commit_s + _lag_s(settings)


def _lag_s(settings: ActionSettings) -> float:
    return settings.lookup_lag_s if settings.lookup else 0
