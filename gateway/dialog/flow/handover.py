"""When a call goes to a person, what is settled first, and how it goes on if nobody takes it."""

from gateway.config.transfer import Transfer
from gateway.dialog.flow.agenda import Agenda, HandOver, Prompt
from gateway.dialog.flow.hours import OpeningHours
from gateway.dialog.flow.interpreter import ParsedTurn
from gateway.dialog.flow.records import Records
from gateway.dialog.understand import Cue

MOST_CUTS = 3  # turns that get in a transfer's way without objecting to it; then it has failed
_OBJECTIONS = (Cue.NO, Cue.WAIT, Cue.CANCEL, Cue.NEVER_MIND, Cue.CHANGE, Cue.BYE)


class HandOvers:
    def __init__(self, settings: Transfer, agenda: Agenda, records: Records, hours: OpeningHours) -> None:
        self._settings, self._agenda, self._records, self._hours = settings, agenda, records, hours
        self._fallback_failed = False

    def after_misunderstanding(self) -> bool:
        """Whether a person takes over. Once that has failed the bot gives up, or the call would go in a circle."""
        if (
            self._fallback_failed
            or not self._settings.falls_back_on("not_understood")
            or not self._hours.can_ring(None)
        ):
            return False
        self._agenda.hand_over = HandOver()
        return True

    def react(self, turn: ParsedTurn, question: Prompt) -> bool | None:
        """Whether the turn led anywhere, or None if there is more in it than the transfer."""
        agenda, meaning = self._agenda, turn.meaning
        if hand_over := agenda.hand_over:
            more = turn.answer.changes or turn.named or meaning.has(Cue.BYE)
            if turn.person or not (more or turn.person is False or meaning.has(*_OBJECTIONS)):
                hand_over.cuts += 1
                if hand_over.cuts >= MOST_CUTS:
                    self.failed()
                return True
            agenda.hand_over = None
            # Before a task's transfer has been announced, "cancel that" is about the task.
            announced = question.phrase == "transferring" and question.begun
            return None if more or (hand_over.run and not announced) else True
        # While the desk is closed the gateway passes the key 0 on, and whoever pressed it is told why.
        if turn.pressed_0 and self._settings.falls_back_on("key_0") and not self._hours.can_ring(None):
            agenda.tell("closed")
            return True
        if not turn.person:
            return None
        if not self._settings.falls_back_on("request"):
            agenda.tell("no_transfer")
            return False
        agenda.hand_over = HandOver()
        return True

    async def step(self, hand_over: HandOver) -> Prompt | None:
        """The announcement, once the caller knows what stands. Open tasks stay open, in case the call comes back."""
        agenda = self._agenda
        if not self._hours.can_ring(hand_over.to):
            agenda.hand_over = None
            agenda.tell("closed", news="bad")
            return None
        for run in agenda.open:
            if run.pending:
                run.revert()
                await self._records.report(run)
                hand_over.told.add(run)
                return None
            if run.task.action and run not in hand_over.told:
                hand_over.told.add(run)
                if run.agreed is None and run.values:
                    agenda.tell("dropped", run)
                elif run.told is not None:
                    agenda.tell("kept", run, run.told)
                return None
        return Prompt("transferring", hand_over.run)

    def failed(self) -> None:
        agenda = self._agenda
        hand_over, agenda.hand_over = agenda.hand_over, None
        assert hand_over
        self._fallback_failed |= hand_over.to in (None, self._settings.fallback)
        agenda.tell("transfer_failed", hand_over.run, news="bad")
        if hand_over.run:
            hand_over.run.transfer_failed = True
            if agenda.active:
                agenda.tell("resume", agenda.active)
