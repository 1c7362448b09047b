"""Where a call stands: its tasks, and what is still to be said."""

from dataclasses import dataclass, field
from typing import Any, Literal

from gateway.config.flow import PLACEHOLDER, FlowDialog, Line, Task
from gateway.dialog.flow.commands import Pick, Shift
from gateway.dialog.flow.wishes import Limit

Values = dict[str, Any]

# Kinds of question
CONSENT = ("confirm", "confirm_change", "offer", "try_again", "confirm_cancel")
OPEN_ENDED = ("what_to_change", "take_your_time")


@dataclass(frozen=True)
class Found:
    """A record of an earlier call, as a look-up has it."""

    id: str | int
    values: Values
    slot: Values  # those of them that say when


@dataclass(eq=False)
class Run:
    """One task in one call."""

    name: str
    task: Task
    key: str  # in the ledger
    values: Values = field(default_factory=dict)  # as the conversation has them
    agreed: Values | None = None  # as the ledger was last asked to have them
    earlier: Values | None = None  # the wish before that one
    told: Values | None = None  # what the service held at the last report
    pending: bool = False  # the outcome of `agreed` has not been reported
    queued: bool = False  # that wish had to wait for the one before
    cancelling: bool = False
    unsure: bool = False  # a read-back is due even where the task goes without
    # What is asked before anything else.
    ask: Literal["what_to_change", "take_your_time", "confirm_cancel", "find_offer", "offer", "try_again"] | None = None
    which: tuple[str, list[Any]] | None = None  # a field, and the values that the caller left open
    digits: str = ""  # too few so far
    named: list[Any] = field(default_factory=list)  # the days and times that the caller has chosen so far
    shifts: list[Shift] = field(default_factory=list)  # that are yet to be applied
    setbacks: int = 0
    wishes: int = 0  # that the ledger has been given
    pressed: bool = False
    transfer_failed: bool = False
    branched: list[tuple[int, Values]] = field(default_factory=list)
    urgent: bool = False  # or reached from a task that is
    ready: bool = False  # it has its steps behind it, and its record
    done: bool = False
    steps: dict[str, "Run | None"] = field(default_factory=dict)  # None for one that was not needed
    prefilled: dict[str, Values] = field(default_factory=dict)  # what the caller has said ahead of each step
    # For a task that amends or cancels
    picks: list[Pick] = field(default_factory=list)
    candidates: list[Found] = field(default_factory=list)  # that the caller was asked to choose from
    found: Found | None = None
    # Offers
    limits: list[Limit] = field(default_factory=list)
    wants_offer: bool = False
    offered: list[str] = field(default_factory=list)  # the fields that the last one filled
    offers: int = 0  # in a row
    turned_down: list[Values] = field(default_factory=list)  # by the service, or as an offer by the caller

    @property
    def title(self) -> str:
        return self.task.title or self.name.replace("_", " ")

    def revert(self) -> None:
        """Back to the confirmed values, if there are any."""
        self.ask = self.which = None
        if self.agreed is not None:
            self.values, self.shifts, self.wants_offer = dict(self.agreed), [], False

    def forget(self, name: str) -> None:
        self.values.pop(name, None)
        if self.which and self.which[0] == name:
            self.which = None


@dataclass
class Prompt:
    """Something to say. It is put into words only when its turn comes."""

    phrase: str
    run: Run | None = None
    values: Values | None = None  # instead of the run's
    lines: tuple[Line, ...] | None = None  # instead of the phrase's
    field: str | None = None  # that it asks for
    extras: Values | None = None
    news: Literal["good", "bad"] | None = None  # an outcome, which is said again until it has been heard
    begun: bool = False
    heard: bool = False
    text: str = ""  # once it has been put into words

    @property
    def type(self) -> str | None:
        """Of the field that it asks for."""
        return self.run.task.fields[self.field].type if self.run and self.field else None


@dataclass
class HandOver:
    """A transfer that is to come."""

    to: str | None = None  # None is the bot's fallback
    run: Run | None = None  # that ends in it
    told: set[Run] = field(default_factory=set)  # the caller knows where these stand
    cuts: int = 0
    reason: Literal["request", "not_understood", "task"] = "request"


class Agenda:
    def __init__(self, settings: FlowDialog) -> None:
        self._tasks = settings.tasks
        self.open: list[Run] = []  # the last is under discussion
        self.closed: list[Run] = []
        self.notices: list[Prompt] = []
        self.ending: str | None = None  # the call's outcome, once it is to end
        self.hand_over: HandOver | None = None
        self.to_press = ""  # sent once the notices have been said
        self.idle = "how_can_i_help"  # the question when no task is open

    @property
    def active(self) -> Run | None:
        return self.open[-1] if self.open else None

    @property
    def runs(self) -> list[Run]:
        """The most recent first."""
        return [*reversed(self.open), *reversed(self.closed)]

    def latest(self, name: str) -> Run | None:
        return next((run for run in self.runs if run.name == name), None)

    def by_key(self, key: str | None) -> Run | None:
        return next((run for run in self.runs if run.key == key), None)

    def new(self, name: str) -> Run:
        count = sum(run.name == name for run in self.runs)
        task = self._tasks[name]
        key = f"{name}-{count + 1}" if count else name
        return Run(name, task, key, urgent=task.urgent, ready=not (task.needs or task.record))

    def turn_to(self, run: Run) -> None:
        if run not in self.runs and run.ready:
            self.tell("intro", run)
        self.open = [*(other for other in self.open if other is not run), run]
        self.closed = [other for other in self.closed if other is not run]

    def close(self, run: Run, *, resume: bool = True) -> None:
        """A task takes its open steps with it, and so does an unfinished step the task that waits for it."""
        waiting = [other for other in self.open if run in other.steps.values() and not other.ready]
        closing = [*(step for step in self.open if step in run.steps.values()), run, *([] if run.done else waiting)]
        resume &= self.active in closing and not (self.ending or self.hand_over or (run.done and waiting))
        for each in closing:
            each.ask = each.which = None
            self.open.remove(each)
            self.closed.append(each)
        self.idle = "anything_else"
        if resume and self.active:
            self.tell("resume", self.active)

    def finish(self, run: Run) -> None:
        """Closes a task that has done its job, which may end in keys or a transfer."""
        run.done = True
        if run.task.press and not run.pressed:
            run.pressed = True
            self.to_press += PLACEHOLDER.sub(lambda found: run.values.get(found[1], ""), run.task.press)
        if run.task.transfer and not (run.transfer_failed or self.ending or self.hand_over):
            self.hand_over = HandOver(run.task.transfer, run, reason="task")
        self.close(run)

    def abandon(self, run: Run) -> None:
        """Forgets what was not confirmed. A run with a record stays open until that has been reported."""
        run.revert()
        if run.agreed is None and not run.pending:
            self.close(run)

    def tell(self, phrase: str, run: Run | None = None, values: Values | None = None, **details: Any) -> None:
        self.notices.append(Prompt(phrase, run, dict(run.values) if run and values is None else values, **details))

    def tell_problem(self, run: Run, name: str, phrase: str | None) -> None:
        """Why a value will not do. For a vague one, the question says enough."""
        if phrase and phrase != "vague":
            self.tell(phrase, run, lines=run.task.fields[name].invalid if phrase == "invalid" else None, field=name)

    def forget_news(self, run: Run, *kinds: str) -> None:
        self.notices = [notice for notice in self.notices if notice.run is not run or notice.news not in kinds]

    def fields(self) -> Values:
        """By name; with the run's key in front where an earlier task or run has that name too."""
        found = {}
        for run in reversed(self.runs):
            # Whoever takes the call must not mistake an open correction for the record.
            values = run.agreed if self.hand_over and run.agreed is not None else run.values
            for name, value in values.items():
                owner = next(key for key, task in self._tasks.items() if name in task.fields)
                found[name if owner == run.key else f"{run.key}.{name}"] = value
        return found
