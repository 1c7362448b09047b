"""The caller's move: what each command does to the agenda and the ledger. It never sees the caller's words.

Whichever interpreter gave the commands, a value is checked against its field here, and only a yes to a read-back that
the caller has heard submits it.
"""

from gateway.dialog.flow import offers
from gateway.dialog.flow.agenda import CONSENT, OPEN_ENDED, Agenda, Prompt, Run
from gateway.dialog.flow.answers import problem_with
from gateway.dialog.flow.commands import (
    FIELD_COMMANDS,
    Acknowledge,
    Begin,
    Cancel,
    Clear,
    Command,
    Confirm,
    Deny,
    Drop,
    Either,
    Goodbye,
    Keep,
    Offer,
    OffTopic,
    Person,
    Pick,
    Prefer,
    Prefill,
    Repeat,
    Resume,
    Revise,
    Set,
    Shift,
    Start,
    Wait,
)
from gateway.dialog.flow.handover import HandOvers
from gateway.dialog.flow.records import Records
from gateway.dialog.flow.variables import Variables

_CONTENT = (Confirm, Acknowledge, Goodbye)  # with what is under way


class Executor:
    """Each method returns whether the command led anywhere."""

    def __init__(self, agenda: Agenda, variables: Variables, records: Records, hand_overs: HandOvers) -> None:
        self._agenda, self._variables, self._records, self._hand_overs = agenda, variables, records, hand_overs

    async def execute(self, commands: list[Command], question: Prompt) -> bool:
        agenda = self._agenda
        is_content = bool(commands) and all(isinstance(command, _CONTENT) for command in commands)
        if not is_content:
            # First of all: the next `listen` lets go of what is held.
            for run in agenda.runs:
                await self._records.hold_back(run)
        ending, agenda.ending = agenda.ending, None
        if agenda.hand_over and self._hand_overs.absorbs(commands, question):
            return True
        if ending and (is_content or Goodbye() in commands):
            agenda.ending = ending if ending == "completed" or Confirm() not in commands else None
            return True
        if not commands:
            return self._miss("not_understood", question)
        if Confirm() in commands and question.phrase in CONSENT and not question.heard:
            commands = [command for command in commands if not isinstance(command, _CONTENT)] or [Acknowledge()]
        if any(isinstance(command, FIELD_COMMANDS) for command in commands):  # the read-back is out of date
            commands = [command for command in commands if command != Confirm()]
        progress = False
        for command in commands:
            progress |= await self._do(command, question)
        return progress

    async def _do(self, command: Command, question: Prompt) -> bool:
        agenda, run = self._agenda, self._agenda.active
        match command:
            case Start(name, unsure):
                self._start(agenda.new(name), unsure)
            case Resume(key) if resumed := agenda.by_key(key):
                resumed.unsure |= resumed.agreed is None and resumed in agenda.closed
                self._reopen(resumed)
            case Pick() if run:
                run.picks.append(command)
            case Prefill(step, name, value) if run:
                run.prefilled.setdefault(step, {})[name] = value
            case Cancel(key, unsure):
                await self._cancel(agenda.by_key(key), unsure)
            case Drop(key):
                self._drop(agenda.by_key(key))
            case Confirm():
                return await self._confirm(question)
            case Deny():
                self._deny(question)
            case Keep() if run:
                run.revert()
            case Acknowledge() if run and question.phrase in OPEN_ENDED:
                run.ask = None
            case Acknowledge():
                return not question.heard
            case Wait() if run and question.field and question.heard:
                run.ask = "take_your_time"
            case Wait() | Revise():
                self._revise()
            case Person(refused, by_key):
                return not refused and self._hand_overs.on_request(by_key=by_key)
            case OffTopic():
                return self._miss("off_topic", question)
            case Goodbye():
                agenda.ending = "completed"
            case Repeat():
                pass  # the flow has put its last words back on the agenda
            case _:
                return run is not None and self._change(run, command)
        return True

    def _start(self, run: Run, unsure: bool) -> None:
        if run.task.record:  # "No, I'd rather move it" takes the place of the cancellation
            for other in [each for each in self._agenda.open if each.task.record and not each.wishes]:
                self._agenda.close(other, resume=False)
        run.unsure = unsure
        self._agenda.turn_to(run)

    def _change(self, run: Run, command: Command) -> bool:
        self._agenda.forget_news(run, "good")
        was_offered, run.cancelling = run.ask in ("offer", "find_offer"), False
        match command:
            case Set(name, value, unsure):
                field = run.task.fields[name]
                if value is not None and (problem := problem_with(value, field, self._variables.today())):
                    return self._change(run, Clear(name, problem))
                offers.choose(run, name, value)
                run.unsure |= unsure
                run.digits = ""
            case Clear(problem=None) if was_offered:
                offers.decline(run)
                return True
            case Clear(name, problem):
                run.forget(name)
                self._agenda.tell_problem(run, name, problem)
                run.ask, run.digits = None, ""
                return problem is None
            case Begin(_, text):
                run.digits = text
            case Either(name, values):
                run.forget(name)
                run.which = (name, list(values))
            case Shift():
                run.shifts.append(command)
            case Prefer(limit):
                offers.prefer(run, limit)
                return True
            case Offer():
                return offers.ask_for(run)
        run.ask = None
        return True

    async def _cancel(self, run: Run | None, unsure: bool) -> None:
        if run and run.agreed is not None:
            self._reopen(run)
            if unsure:
                run.revert()
                run.ask = "confirm_cancel"
            else:
                await self._records.cancel(run)
        elif not run or (run.task.action and not run.values and not run.cancelling):
            self._agenda.tell("nothing_to_cancel")
            if run and run in self._agenda.open:
                self._agenda.close(run)
        else:
            self._drop(run)

    def _drop(self, run: Run | None) -> None:
        if not run:
            return
        if run.agreed is not None:
            is_correcting = run.values != run.agreed or run.ask is not None
            self._reopen(run)
            run.revert()
            run.ask = None if is_correcting else "confirm_cancel"
        elif run.cancelling:
            run.ask = None
        else:
            if run.task.action:
                self._agenda.tell("dropped", run)
            if run in self._agenda.open:
                self._agenda.close(run)

    async def _confirm(self, question: Prompt) -> bool:
        run, agenda = question.run, self._agenda
        if run and question.phrase in CONSENT:
            await (self._records.cancel(run) if question.phrase == "confirm_cancel" else self._records.submit(run))
            return True
        if not agenda.active and question.heard:
            agenda.idle = "how_can_i_help" if question.phrase == "anything_else" else "menu"
        return not agenda.active and question.phrase != "menu"

    def _deny(self, question: Prompt) -> None:
        if not (run := question.run) or question.phrase not in CONSENT:
            return
        if question.phrase == "offer":
            offers.decline(run)
        elif question.phrase in ("try_again", "confirm_cancel"):
            self._agenda.abandon(run)
        else:
            run.ask, run.unsure = "what_to_change", True

    def _revise(self) -> None:
        if run := self._agenda.active or next((run for run in self._agenda.runs if run.values), None):
            self._reopen(run)
            run.ask, run.which, run.unsure = "what_to_change", None, True
        else:
            self._agenda.idle = "take_your_time"

    def _miss(self, phrase: str, question: Prompt) -> bool:
        agenda = self._agenda
        awaits_outcome = (
            question.phrase == "one_moment" and agenda.active and agenda.active.values == agenda.active.agreed
        )
        if not awaits_outcome:
            agenda.tell(phrase)
        if not agenda.active and agenda.idle == "how_can_i_help":
            agenda.idle = "menu"
        return False

    def _reopen(self, run: Run) -> None:
        if run not in self._agenda.open:
            self._variables.refresh(run)
        self._agenda.turn_to(run)
        self._agenda.forget_news(run, "good")
