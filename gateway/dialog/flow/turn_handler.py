"""The caller's move: what a turn does to the agenda and the ledger."""

from gateway.dialog.flow.agenda import Agenda, Prompt, Run
from gateway.dialog.flow.expectation import CONSENT
from gateway.dialog.flow.handover import HandOvers
from gateway.dialog.flow.interpreter import ParsedTurn
from gateway.dialog.flow.records import Records
from gateway.dialog.flow.variables import Variables
from gateway.dialog.understand import Cue

_OPEN_ENDED = ("what_to_change", "take_your_time")
_STAYS = (Cue.WAIT, Cue.BUT, Cue.DOUBT, Cue.REPEAT, Cue.CHANGE, Cue.CANCEL, Cue.BAD)


class TurnHandler:
    """Each handler returns whether the turn led anywhere, or None to leave it to the next."""

    def __init__(self, agenda: Agenda, variables: Variables, records: Records, hand_overs: HandOvers) -> None:
        self._agenda, self._variables, self._records, self._hand_overs = agenda, variables, records, hand_overs
        corrections = (self._cancel, self._values, self._pause)
        self._handlers = (*corrections, self._switch, self._consent, self._carry_on, self._idle)

    async def handle(self, turn: ParsedTurn, question: Prompt) -> bool:
        agenda, meaning = self._agenda, turn.meaning
        if not turn.acknowledges:
            # First of all: the next `listen` lets go of what is held.
            for run in agenda.runs:
                await self._records.hold_back(run)
        ending, agenda.ending = agenda.ending, None
        if (progress := self._hand_overs.react(turn, question)) is not None:
            return progress
        if ending and not turn.answer.changes and (turn.acknowledges or self._leaves(turn, question)):
            agenda.ending = ending if ending == "completed" or not turn.agrees else None
            return True
        for handler in self._handlers:
            if (progress := await handler(turn, question)) is not None:
                premature = turn.agrees and question.phrase in CONSENT and not question.heard
                if meaning.has(Cue.BYE) and not (meaning.objects or turn.answer.changes or premature):
                    agenda.ending = "completed"
                return progress
        if self._leaves(turn, question):
            agenda.ending = "completed"
            return True
        if turn.person is False:
            return False
        waiting = question.phrase == "one_moment"
        if turn.answer.used or (turn.acknowledges and not question.heard) or meaning.has(Cue.REPEAT):
            return not question.heard or meaning.has(Cue.REPEAT)
        if not (waiting and agenda.active and agenda.active.values == agenda.active.agreed):
            agenda.tell("not_understood")
        if not agenda.active and agenda.idle == "how_can_i_help":
            agenda.idle = "menu"
        return False

    async def _cancel(self, turn: ParsedTurn, question: Prompt) -> bool | None:
        agenda, meaning = self._agenda, turn.meaning
        if not meaning.has(Cue.CANCEL, Cue.NEVER_MIND) or meaning.has(Cue.KEEP) or turn.answer.values:
            return None
        run = turn.run if turn.run in agenda.runs or turn.named else None
        run = run or next((run for run in agenda.runs if run.task.action), None)
        if not meaning.has(Cue.CANCEL) and (not run or run in agenda.closed) and question.begun:
            return None  # "never mind" after "anything else?"
        if run and run.agreed is not None:
            correcting = run.values != run.agreed or run.ask is not None
            sure = meaning.plain and not meaning.has(Cue.NOT, Cue.CANNOT, Cue.BUT, Cue.OR) and not turn.answer.stray
            sure &= len(turn.answer.forget) >= len({mention.kind for mention in meaning.mentions})  # of this record
            self._reopen(run)
            if not meaning.has(Cue.CANCEL) and correcting:
                run.revert()
            elif meaning.has(Cue.CANCEL) and sure and (run.values == run.agreed or turn.named):
                await self._records.cancel(run)
            else:
                run.revert()
                run.ask = "confirm_cancel"
        elif run and run.cancelling:
            run.ask = None
        else:
            if not run or (run.task.action and not run.values and meaning.has(Cue.CANCEL)):
                agenda.tell("nothing_to_cancel")
            elif run.task.action:
                agenda.tell("dropped", run)
            if run and run in agenda.open:
                agenda.close(run)
        return True

    async def _values(self, turn: ParsedTurn, question: Prompt) -> bool | None:
        run, answer = turn.run, turn.answer
        if not run or not answer.changes:
            return None
        if run.ask == "offer" and not answer.values and not answer.which and not answer.problem:
            return self._decline(run)
        self._reopen(run)
        run.values = {name: value for name, value in run.values.items() if name not in answer.forget} | answer.values
        run.ask, run.which, run.digits, run.cancelling = None, answer.which, answer.digits, False
        run.unsure |= answer.unsure
        if answer.problem and answer.problem[1] != "vague":
            name, phrase = answer.problem
            lines = run.task.fields[name].invalid if phrase == "invalid" else None
            self._agenda.tell(phrase, run, lines=lines, field=name)
        return not answer.problem or bool(answer.values or answer.digits)

    async def _pause(self, turn: ParsedTurn, question: Prompt) -> bool | None:
        """For "wait", and any objection that does not say what should be different."""
        meaning = turn.meaning
        if turn.agrees or meaning.has(Cue.KEEP, Cue.REPEAT, Cue.PROCEED):
            return None
        if turn.named and turn.run not in self._agenda.runs:
            return None
        wrong = meaning.has(Cue.BAD) or (meaning.has(Cue.NOT, Cue.CANNOT) and meaning.has(Cue.FINE, Cue.YES))
        wrong &= not meaning.has(Cue.THANKS, Cue.FINISHED)
        answers = question.phrase in CONSENT and question.begun
        interjects = meaning.has(Cue.NO) and not question.begun and not meaning.has(Cue.THANKS, Cue.FINISHED, Cue.BYE)
        if not (meaning.has(Cue.WAIT, Cue.CHANGE) or (wrong and not answers) or interjects):
            return None
        if turn.answer.used and question.phrase in _OPEN_ENDED:
            return None
        run = turn.run or next((run for run in self._agenda.runs if run.values), None)
        if not run:
            self._agenda.idle = "take_your_time"
            return True
        self._reopen(run)
        run.ask, run.which, run.unsure = "what_to_change", None, True
        return question.phrase != "what_to_change" or meaning.has(Cue.WAIT) or not question.heard

    async def _switch(self, turn: ParsedTurn, question: Prompt) -> bool | None:
        run = turn.run
        if not run or run is self._agenda.active or not (turn.named or run not in self._agenda.runs):
            return None
        finished = run in self._agenda.closed
        if finished and (turn.acknowledges or self._leaves(turn, question)) and not turn.meaning.has(Cue.YES):
            return None
        self._reopen(run)
        if finished and run.values and not turn.meaning.has(Cue.KEEP):
            run.ask = "what_to_change"
        return True

    async def _consent(self, turn: ParsedTurn, question: Prompt) -> bool | None:
        run, phrase, meaning = question.run, question.phrase, turn.meaning
        if not run or phrase not in CONSENT or meaning.has(Cue.REPEAT):
            return None
        if meaning.has(Cue.KEEP) and run.agreed is not None:
            run.revert()
        elif turn.agrees:
            if question.heard:
                await (self._records.cancel(run) if phrase == "confirm_cancel" else self._records.submit(run))
        elif not meaning.has(Cue.NO) or meaning.has(Cue.DOUBT, Cue.BYE):
            return None
        elif phrase == "offer":
            self._decline(run)
        elif phrase in ("try_again", "confirm_cancel") or (run.agreed is not None and meaning.has(Cue.THANKS)):
            self._agenda.abandon(run)
        else:
            run.ask, run.unsure = "what_to_change", True
        return True

    async def _carry_on(self, turn: ParsedTurn, question: Prompt) -> bool | None:
        """Nothing is to change after all."""
        run, meaning = self._agenda.active, turn.meaning
        if not run:
            wanted = meaning.has(Cue.PROCEED) and not meaning.has(Cue.NO, Cue.DOUBT)
            dropped = next((run for run in self._agenda.runs if run.task.action), None)
            if dropped and dropped.agreed is None and dropped.values and wanted:
                self._reopen(dropped)
                dropped.unsure = True
                return True
            return None
        if meaning.has(Cue.KEEP) and run.agreed is not None:
            run.revert()
            return True
        if turn.named and run.ask is None and question.field and not run.values:
            return True
        nothing = meaning.has(Cue.NO, Cue.FINISHED, Cue.KEEP, Cue.FINE, Cue.PROCEED) and meaning.plain
        if question.phrase not in _OPEN_ENDED or not (nothing or turn.agrees or turn.answer.used):
            return None
        if meaning.has(Cue.NO) and not question.begun:
            return True  # the second half of "wait, no"
        if meaning.has(Cue.NO, Cue.FINISHED, Cue.KEEP):
            run.revert()
        run.ask = None
        if meaning.has(Cue.NO) and meaning.has(Cue.THANKS, Cue.FINISHED) and run.agreed is None:
            self._agenda.ending = "completed"
        return True

    async def _idle(self, turn: ParsedTurn, question: Prompt) -> bool | None:
        if self._agenda.active or not turn.agrees or self._leaves(turn, question):
            return None
        if question.heard and turn.meaning.has(Cue.YES, Cue.PROCEED):
            self._agenda.idle = "how_can_i_help" if question.phrase == "anything_else" else "menu"
        return question.phrase != "menu"

    def _leaves(self, turn: ParsedTurn, question: Prompt) -> bool:
        meaning = turn.meaning
        if meaning.has(*_STAYS) or meaning.unknown > 2:
            return False
        if meaning.has(Cue.BYE) or (meaning.has(Cue.NO) and meaning.has(Cue.THANKS, Cue.FINISHED)):
            return True
        if self._agenda.active:
            return meaning.has(Cue.FINISHED) and question.field is not None
        asked = question.begun and question.phrase != "goodbye" and not meaning.has(Cue.YES)
        return meaning.has(Cue.FINISHED) or (asked and meaning.has(Cue.NO, Cue.THANKS, Cue.NEVER_MIND))

    def _reopen(self, run: Run) -> None:
        if run not in self._agenda.open:
            self._variables.refresh(run)
        self._agenda.turn_to(run)
        self._agenda.forget_news(run, "good")

    @staticmethod
    def _decline(run: Run) -> bool:
        run.turned_down.append(dict(run.values))
        run.ask = "find_offer"
        return True
