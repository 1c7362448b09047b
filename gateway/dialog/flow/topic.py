"""Finds the task or the record that a caller's clauses are about."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gateway.config.actions import ActionSettings
from gateway.config.flow import FlowDialog
from gateway.dialog.flow.agenda import Agenda, Prompt, Run
from gateway.dialog.flow.commands import Cancel, Command, Pick, Resume, Start
from gateway.dialog.flow.reading import limit_of
from gateway.dialog.flow.wishes import Limit, allowed
from gateway.dialog.understand import Act, Clause, Marker, Mention, Trigger
from gateway.dialog.understand.tokens import VERBS


@dataclass
class Topic:
    run: Run | None  # perhaps a new one; None if the clauses give no values to any
    clauses: list[Clause]  # without the values that only say which record is meant
    commands: list[Command] = field(default_factory=list)  # that lead to it


class Topics:
    def __init__(self, settings: FlowDialog, actions: Mapping[str, ActionSettings], agenda: Agenda) -> None:
        self._tasks, self._actions, self._agenda = settings.tasks, actions, agenda
        self._amending = next((name for name, task in self._tasks.items() if task.amends), None)
        self._cancelling = next((name for name, task in self._tasks.items() if task.cancels), None)
        self._telling = settings.tasks_that_tell_of_records

    def split_asides(self, clauses: list[Clause]) -> tuple[list[Clause], list[str]]:
        """Takes out the questions that a task answers at once. The Saturday of "Are you open on Saturday?" goes too."""
        rest, asides = list[Clause](), list[str]()
        has_more = any(
            clause.mentions or clause.act in VERBS or any(self._rank(each) < 3 for each in clause.triggers)
            for clause in clauses
        )
        asks = not has_more or any(clause.has(Marker.QUESTION) for clause in clauses)
        wants_more = any(
            self._rank(each) in (0, 2) for each in map(self._main, (each.triggers for each in clauses)) if each
        )
        for clause in clauses:
            name = trigger.task if (trigger := self._main(clause.triggers)) else None
            only_names_one = name and all(self._rank(each) > 2 for each in clause.triggers) and not clause.act
            if self._telling and asks and not self._agenda.active and only_names_one and clause.has(Marker.MINE):
                name = self._telling[0]  # "When is my check-up?", "It's about my appointment"
            is_aside = name and not (self._tasks[name].fields or self._tasks[name].action)
            if is_aside and wants_more and (clause.unknown or clause.negated) and not clause.has(Marker.QUESTION):
                rest.append(Clause(unknown=1))  # "I work long hours, and need a check-up"
            elif name and is_aside:
                asides.append(name)
            else:
                rest.append(clause)
        return rest, list(dict.fromkeys(asides))

    def find(self, clauses: list[Clause], question: Prompt) -> Topic | None:
        """None if they name neither a task nor a record."""
        clauses = self._without_remarks(clauses)
        triggers = [each for clause in clauses if self._asks_for_task(clause, question) for each in clause.triggers]
        if topic := self._record(clauses, triggers):
            return topic
        if not (trigger := self._main(triggers)):
            return None
        if trigger.verb:
            clauses = _told_apart(clauses)[1]
        run = self._agenda.latest(trigger.task)
        is_spent = run in self._agenda.closed and run and run.agreed is None and not _objects(clauses)
        return self.turn_to(self._agenda.new(trigger.task) if not run or is_spent else run, clauses)

    def turn_to(self, run: Run, clauses: list[Clause]) -> Topic:
        further = any(clause.has(Marker.ANOTHER) for clause in clauses) and not _objects(clauses)
        if further and run.task.repeatable and run.agreed is not None:
            run = self._agenda.new(run.name)
        if run is self._agenda.active:
            return Topic(run, clauses)
        return Topic(run, clauses, [Resume(run.key) if run in self._agenda.runs else Start(run.name)])

    def _without_remarks(self, clauses: list[Clause]) -> list[Clause]:
        """In "I've just moved here and need a check-up", the first trigger has no record as its object."""

        def is_remark(clause: Clause) -> bool:
            has_object = clause.has(Marker.THAT) or any(self._rank(each) for each in clause.triggers)
            return bool(clause.triggers) and not has_object and (clause.unknown > 0 or clause.triggers[0].definite)

        asks = any(
            self._rank(each) in (0, 2)
            for clause in clauses
            if not (clause.has(Marker.HAVE) or is_remark(clause))
            for each in clause.triggers
        )
        return [Clause(unknown=1) if asks and is_remark(clause) else clause for clause in clauses]

    def _asks_for_task(self, clause: Clause, question: Prompt) -> bool:
        """While a day is being agreed on, "I can't make it" is an answer first, whatever task has it as a trigger."""
        run = question.run
        is_answer = clause.act is Act.REJECT and run is not None and bool(run.task.slot)
        return clause.act is not Act.KEEP and not is_answer

    def _main(self, triggers: list[Trigger]) -> Trigger | None:
        active = self._agenda.active
        return min(
            triggers, key=lambda each: (self._rank(each), bool(active and active.name == each.task)), default=None
        )

    def _rank(self, trigger: Trigger) -> int:
        """In "move my check-up" and "how much is a check-up", the booking is only what is being spoken of."""
        task = self._tasks[trigger.task]
        if task.record or trigger.verb:
            return 0
        return 1 if not task.action else 3 if trigger.definite else 2

    # Records

    def _record(self, clauses: list[Clause], triggers: list[Trigger]) -> Topic | None:
        """For a wish to cancel or to change something, whether this call made it or an earlier one."""
        acts, tasks = {clause.act for clause in clauses}, {each.task: self._tasks[each.task] for each in triggers}
        amending = next((name for name, task in tasks.items() if task.amends), None)
        cancelling = next((name for name, task in tasks.items() if task.cancels), None)
        own_verb = [each.task for each in triggers if each.verb and not tasks[each.task].record]
        named = [name for name, task in tasks.items() if not task.record and name not in own_verb]
        which, rest = _told_apart(clauses)
        spoken_of = self._spoken_of(named)
        if own_verb and not (_has(clauses, Marker.THAT) and spoken_of and spoken_of[0].name not in own_verb):
            return None

        implied = self._implied(clauses, triggers, spoken_of, is_named=bool(own_verb))
        cancels = (Act.CANCEL in (*acts, implied) or cancelling is not None) and Act.KEEP not in acts
        changes = implied is Act.CHANGE
        wanted = _wishes(rest) or any(map(_asks_for_another, clauses))
        if amending or (cancels and wanted) or (changes and not cancels):
            run = self._meant(spoken_of, which, clauses)
            if run and (run.task.fields or not self._amending):
                return self.turn_to(run, rest)
            return self._found(amending or self._amending, which, rest)
        if not cancels:
            return None
        run, cancelling = self._meant(spoken_of, which, clauses), cancelling or self._cancelling
        if cancelling and not (run and (run.agreed is None or self._actions[run.task.action or ""].cancel)):
            return self._found(cancelling, which, [])
        is_sure = run and not cancelling and not own_verb and (bool(named) or run.values == run.agreed)
        is_sure = is_sure and all(each.plain and not each.has(Marker.BUT, Marker.OR) for each in clauses)
        active = None if named or (run and run.task.action and self._agenda.active is run) else self._agenda.active
        run = active if active and not active.task.action else run or next(iter(spoken_of), None)
        return Topic(None, [], [Cancel(run.key if run else None, unsure=not is_sure or Act.REJECT in acts)])

    def _implied(
        self, clauses: list[Clause], triggers: list[Trigger], spoken_of: list[Run], *, is_named: bool
    ) -> Act | None:
        """What the caller wants done to a record, where no trigger says so."""
        was_told = bool(spoken_of) and spoken_of[0].name in self._telling
        is_named |= was_told or any(each.definite for each in triggers)
        # With nothing arranged in this call, what the caller cannot make, or wants changed, is an earlier record.
        is_earlier = not self._agenda.active and (was_told or not spoken_of)
        changing = [clause for clause in clauses if clause.act is Act.CHANGE]
        if (changing and is_named) or (is_earlier and is_named and any(map(_is_relative, clauses))):
            return Act.CHANGE
        if is_earlier and self._amending and any(map(_names_no_new_value, changing)):
            return Act.CHANGE
        is_absent = any(
            clause.act is Act.REJECT and (_says_when(clause) or any(each.definite for each in clause.triggers))
            for clause in clauses
        )
        is_about_one = is_named or not (triggers or _wishes(clauses) or _has(clauses, Marker.ANY))
        return Act.CANCEL if is_earlier and is_absent and is_about_one and self._cancelling else None

    def _spoken_of(self, named: list[str]) -> list[Run]:
        """The last first."""
        return [
            run
            for run in self._agenda.runs
            if run.name in self._telling or run.task.record or (run.task.action and (not named or run.name in named))
        ]

    def _meant(self, spoken_of: list[Run], which: list[Limit], clauses: list[Clause]) -> Run | None:
        """The task of this call that has the record, or is about to make it. None if a look-up has to find it."""
        if _has(clauses, Marker.OTHER):
            return None
        if _has(clauses, Marker.NEW):
            return next((run for run in spoken_of if run.task.action and not run.task.record), None)
        for run in spoken_of:
            slot = {name: value for name, value in (run.agreed or run.values).items() if name in run.task.slot}
            if which and not (slot and allowed(slot, which)):
                continue
            if run.task.record:
                return run if run.wishes and (run.agreed is not None or run.cancelling) else None
            is_unmade = run in self._agenda.open and not (_has(clauses, Marker.MINE) and self._cancelling)
            return run if run.task.action and (run.agreed is not None or run.cancelling or is_unmade) else None
        return None

    def _found(self, name: str | None, which: list[Limit], clauses: list[Clause]) -> Topic | None:
        if not name:
            return None
        run = self._agenda.latest(name)
        if run and run in self._agenda.open and (not run.found or allowed(run.found.slot, which)):
            return self.turn_to(run, clauses)
        return Topic(self._agenda.new(name), clauses, [Start(name), *(Pick(limit) for limit in which)])


def _wishes(clauses: list[Clause]) -> bool:
    return any(not mention.negated for clause in clauses for mention in clause.mentions)


def _says_when(clause: Clause) -> bool:
    """A number among unknown words does not: "I haven't slept for two nights"."""
    return any(each.kind != "option" and not (each.kind == "number" and clause.unknown) for each in clause.mentions)


def _is_relative(clause: Clause) -> bool:
    """Its values are set against others: "a week later", "Friday instead"."""
    shifts = any(each.kind in ("day_shift", "time_shift", "direction") for each in clause.mentions)
    return shifts or clause.has(Marker.REPAIR)


def _asks_for_another(clause: Clause) -> bool:
    changes_when = clause.act is Act.CHANGE and clause.has(Marker.DAY_FIELD, Marker.TIME_FIELD)
    return (changes_when or (clause.has(Marker.ANOTHER) and not clause.unknown)) and not clause.negated


def _names_no_new_value(clause: Clause) -> bool:
    """As "another day" and "can I change it" do, unlike "how about Friday" and "I want to change my address"."""
    is_about_one = clause.has(Marker.DAY_FIELD, Marker.TIME_FIELD, Marker.THAT) or bool(clause.triggers)
    return is_about_one and not clause.mentions


def _has(clauses: list[Clause], marker: Marker) -> bool:
    return any(clause.has(marker) for clause in clauses)


def _objects(clauses: list[Clause]) -> bool:
    return any(
        clause.act in (Act.NO, Act.WAIT, Act.CHANGE, Act.REJECT) or clause.has(Marker.REPAIR) for clause in clauses
    )


def _told_apart(clauses: list[Clause]) -> tuple[list[Limit], list[Clause]]:
    """In "move my Tuesday visit to Friday", Tuesday says which record, and Friday what is wanted."""
    which, rest = list[Mention](), list[Clause]()
    says_instead = any(each.has(Marker.REPAIR) and not each.mentions for each in clauses[1:][-1:])
    for clause in clauses:
        names_record = clause.has(Marker.MINE) or any(trigger.definite for trigger in clause.triggers)
        is_remark = clause.has(Marker.HAVE) or (clause.unknown and clause.act is None and not clause.triggers)
        describes = is_remark or clause.act in (Act.CANCEL, Act.REJECT) or (names_record and bool(clause.triggers))
        describes &= bool(is_remark or clause.act or not says_instead)
        wanted: list[Mention] = []
        for mention in clause.mentions:
            is_value = mention.kind in ("day", "days", "time", "part", "option", "number") and not mention.bound
            is_goal = bool(wanted) or (mention.goal and clause.act is not Act.CANCEL and not is_remark)
            is_origin = any(other.goal and other.kind == mention.kind for other in clause.mentions)
            (which if is_value and not is_goal and (describes or is_origin) else wanted).append(mention)
        rest.append(replace(clause, mentions=wanted))
    return [limit for mention in which if (limit := limit_of(mention))], rest
