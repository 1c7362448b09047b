"""What clauses that name no task and change no value say to the open question: yes, no, wait, goodbye."""

from collections.abc import Collection

from gateway.dialog.flow.agenda import CONSENT, OPEN_ENDED, Agenda, Prompt
from gateway.dialog.flow.commands import (
    Acknowledge,
    Command,
    Confirm,
    Deny,
    Drop,
    Goodbye,
    Keep,
    OffTopic,
    Repeat,
    Resume,
    Revise,
    Wait,
)
from gateway.dialog.understand import Act, Clause, Marker

LONGEST_REMARK = 4  # unknown words beside a yes or a no; among more, a condition could hide
_AGREES = (Act.APPROVE, Act.ATTEND, Act.PROCEED)
_AGREEABLE = (None, Act.YES, *_AGREES, Act.THANKS, Act.GREETING, Act.BYE, Act.FINISHED)
_DOUBTS = (Marker.HEDGE, Marker.QUESTION)


def agrees(clauses: list[Clause], echoes: Collection[Act] = ()) -> bool:
    """`echoes` are acts that only repeat the question, as in "Yes, cancel it". Values are left to `Reading`."""
    acts = [clause.act for clause in clauses]
    if Act.NO in acts:  # only a later yes takes it back, or the idiom "Yeah, no, that's fine"
        after = len(acts) - acts[::-1].index(Act.NO)
        is_idiom = acts[0] is Act.YES and Act.APPROVE in acts[after:]
        return (is_idiom or Act.YES in acts[after:]) and agrees(clauses[after:], echoes)
    for clause in clauses:
        about_a_value = clause.act is Act.REJECT and bool(clause.mentions)  # "Yes, Saturday, not Friday"
        if (
            not (clause.act in _AGREEABLE or clause.act in echoes or about_a_value)
            or clause.has(Marker.BUT, Marker.OR, *_DOUBTS)
            or (clause.unknown and (clause.negated or clause.has(Marker.DAY_FIELD, Marker.TIME_FIELD, Marker.REPAIR)))
        ):
            return False
    unknown = sum(clause.unknown for clause in clauses)
    return unknown <= LONGEST_REMARK if Act.YES in acts else not unknown and bool({*_AGREES} & {*acts})


def declines(clauses: list[Clause]) -> bool:
    if any(clause.act is Act.DONT_KNOW or clause.has(*_DOUBTS) for clause in clauses[:2]) or agrees(clauses):
        return False
    return any(clause.act in (Act.NO, Act.REJECT, Act.WRONG_NUMBER) and not clause.mentions for clause in clauses)


def yes_or_no(clauses: list[Clause]) -> bool | None:
    """The value of a `yes_no` field. A reason may follow it."""
    acts = {clause.act for clause in clauses}
    if any(clause.mentions for clause in clauses) or acts & {Act.WRONG_NUMBER, Act.WAIT, Act.REPEAT, Act.NEVER_MIND}:
        return None
    if agrees(clauses, (Act.CANCEL, Act.KEEP)):
        return True
    is_brief = sum(clause.unknown for clause in clauses) <= LONGEST_REMARK or clauses[0].act is Act.NO
    return False if declines(clauses) and Act.YES not in acts and is_brief else None


def _is_excuse(clause: Clause) -> bool:
    is_absent = clause.has(Marker.CANNOT) and clause.act in (None, Act.REJECT) and not clause.unknown
    return is_absent and not clause.has(Marker.BUT, Marker.REPAIR)


class Stance:
    def __init__(self, clauses: list[Clause], question: Prompt, agenda: Agenda) -> None:
        self._clauses, self._question, self._agenda = clauses, question, agenda
        self._acts = {clause.act for clause in clauses}
        self._unknown = sum(clause.unknown for clause in clauses)
        self._is_done = self._has(Act.THANKS, Act.FINISHED, Act.BYE)

    @property
    def _stays(self) -> bool:
        return self._question.phrase == "confirm_cancel" and self._has(Act.ATTEND)

    @property
    def agrees(self) -> bool:
        question, clauses = self._question, self._clauses
        own = question.run.name if question.run else None
        echoes = {clause.act for clause in clauses if any(trigger.task == own for trigger in clause.triggers)}
        echoes |= {{"confirm_change": Act.CHANGE, "confirm_cancel": Act.CANCEL}.get(question.phrase)}
        if self._stays:
            return False
        if question.phrase == "confirm_cancel" and clauses and clauses[0].act is Act.YES:
            # That the caller cannot come is a reason for this yes, where it would speak against any other.
            clauses = [each for each in clauses if not _is_excuse(each)]
        insists = question.phrase == "confirm_cancel" and self._acts == {Act.CANCEL} and not self._unknown
        return agrees(
            [Clause(Act.YES), *clauses] if insists else clauses, [act for act in echoes if act and act is not Act.KEEP]
        )

    def commands(self, *, has_stray_value: bool = False) -> list[Command]:
        agrees = self.agrees and not has_stray_value
        if self._has(Act.REPEAT):
            return [Repeat()]
        if not agrees and (objection := self._objection()):
            return [objection]
        if answer := self._answer(agrees):
            return [*answer, Goodbye()] if self._has(Act.BYE) and Goodbye() not in answer else answer
        if self._leaves():
            return [Deny(), Goodbye()] if self._has(Act.NO) else [Goodbye()]
        if agrees or (self._has(Act.THANKS, Act.FINISHED, Act.GREETING) and not self._unknown and not has_stray_value):
            return [Acknowledge()]
        asks = any(clause.has(Marker.QUESTION) and (clause.unknown or not clause.act) for clause in self._clauses)
        # With no task open, a whole sentence was heard well enough, and is about something that the bot cannot do.
        tells = not self._agenda.active and any(each.has(Marker.OPENING) and each.unknown for each in self._clauses)
        return [OffTopic()] if (asks or tells) and not has_stray_value else []

    def _has(self, *acts: Act) -> bool:
        return not self._acts.isdisjoint(acts)

    def _objection(self) -> Command | None:
        """One that does not depend on what was asked."""
        question, agenda = self._question, self._agenda
        if (self._has(Act.KEEP) or self._stays) and agenda.active:
            return Keep()
        if self._has(Act.KEEP, Act.PROCEED):
            return Acknowledge() if self._has(Act.KEEP) and not self._leaves() else None
        if self._has(Act.NEVER_MIND) and (agenda.active or not question.begun):
            run = agenda.active or next((run for run in agenda.runs if run.task.action), None)
            return Drop(run.key if run else None)
        if self._has(Act.WAIT):
            return Wait()
        if question.phrase == "transferring" and self._has(Act.NO) and not self._has(Act.BYE):
            return Deny()
        is_asked = question.begun and (question.phrase in CONSENT or not agenda.active)
        wrong = self._has(Act.REJECT) and not is_asked
        wrong |= self._has(Act.REJECT) and not agenda.active and not any(each.negated for each in self._clauses)
        interjects = self._has(Act.NO) and not question.begun and question.phrase not in OPEN_ENDED
        return Revise() if self._has(Act.CHANGE) or ((wrong or interjects) and not self._is_done) else None

    def _answer(self, agrees: bool) -> list[Command]:
        question, run = self._question, self._agenda.active
        if question.phrase in CONSENT:
            if agrees:
                return [Confirm()]
            if declines(self._clauses) and not self._has(Act.BYE):
                is_polite_no = run and run.agreed is not None and self._has(Act.THANKS) and question.phrase != "offer"
                return [Keep() if is_polite_no else Deny()]
        elif run and question.phrase in OPEN_ENDED and not question.field:
            if self._has(Act.NO) and not question.begun:
                return [Revise()]  # the second half of "wait, no"
            if self._has(Act.NO, Act.FINISHED) and not self._unknown:
                leaves = self._has(Act.NO) and self._is_done and run.agreed is None
                return [Keep(), Goodbye()] if leaves else [Keep()]
        elif not run and agrees:
            last = next((run for run in self._agenda.runs if run.task.action), None)
            if self._has(Act.PROCEED) and last and last.agreed is None and last.values and not last.found:
                return [Resume(last.key)]  # that was stopped a moment ago
            if self._has(Act.YES, Act.PROCEED) and not self._leaves():
                return [Confirm()]
        return []

    def _leaves(self) -> bool:
        question = self._question
        stays = any(clause.has(Marker.BUT, *_DOUBTS) for clause in self._clauses)
        if stays or self._has(Act.WAIT, Act.CHANGE, Act.CANCEL, Act.DONT_KNOW) or self._unknown > 2:
            return False
        is_mistaken = self._has(Act.WRONG_NUMBER) and not self._agenda.runs
        if self._has(Act.BYE) or is_mistaken or (self._has(Act.NO) and self._is_done):
            return True
        if self._agenda.active:
            return self._has(Act.FINISHED) and question.field is not None
        is_asked = question.begun and question.phrase != "goodbye" and not self._has(Act.YES)
        is_asked &= question.phrase == "anything_else" or None not in self._acts  # not "No, it's not urgent"
        is_asked &= not any(clause.mentions for clause in self._clauses)
        return self._has(Act.FINISHED) or (is_asked and self._has(Act.NO, Act.REJECT, Act.THANKS, Act.NEVER_MIND))
