"""When a call goes to a person, what is settled first, and how it goes on if nobody takes it."""

from gateway.config.transfer import Transfer
from gateway.dialog.flow.agenda import Agenda, HandOver, Prompt
from gateway.dialog.flow.commands import (
    Acknowledge,
    Cancel,
    Command,
    Confirm,
    Deny,
    Drop,
    Goodbye,
    OffTopic,
    Person,
    Repeat,
    Revise,
    Wait,
)
from gateway.dialog.flow.hours import OpeningHours
from gateway.dialog.flow.records import Records

MOST_CUTS = 3  # turns that get in a transfer's way without objecting to it; then it has failed
_BESIDE_THE_POINT = (Acknowledge(), Confirm(), Repeat(), OffTopic(), Person())
_OBJECTIONS = (Deny, Wait, Revise, Cancel, Drop, Person)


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
        self._agenda.hand_over = HandOver(reason="not_understood")
        return True

    def on_request(self, *, by_key: bool) -> bool:
        if not self._settings.falls_back_on("key_0" if by_key else "request"):
            self._agenda.tell("no_transfer")
            return False
        self._agenda.hand_over = HandOver()
        return True

    def asks_for_closed_desk(self, keys: str) -> bool:
        """While the desk is closed the gateway passes the key 0 on, so that whoever pressed it is told why."""
        return keys == "0" and self._settings.falls_back_on("key_0") and not self._hours.can_ring(None)

    def absorbs(self, commands: list[Command], question: Prompt) -> bool:
        """For a turn that gets in a transfer's way. False if it calls the transfer off and has more in it than that."""
        agenda, hand_over = self._agenda, self._agenda.hand_over
        assert hand_over
        if hand_over.run and hand_over.run.urgent:  # "since Tuesday" is no booking, and no cut is a failure
            if not any(isinstance(each, Cancel | Drop | Goodbye) or each == Person(refused=True) for each in commands):
                return True
        elif all(command in _BESIDE_THE_POINT for command in commands):
            hand_over.cuts += 1
            if hand_over.cuts >= MOST_CUTS:
                self.failed()
            return True
        agenda.hand_over = None
        # Before a task's transfer has been announced, "cancel that" is about the task.
        announced = question.phrase == "transferring" and question.begun
        return all(isinstance(command, _OBJECTIONS) for command in commands) and (announced or not hand_over.run)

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
        """Also for the key 0, whose transfer the gateway makes by itself."""
        agenda = self._agenda
        hand_over, agenda.hand_over = agenda.hand_over or HandOver(), None
        self._fallback_failed |= hand_over.to in (None, self._settings.fallback)
        agenda.tell("transfer_failed", hand_over.run, news="bad")
        if hand_over.run:
            hand_over.run.transfer_failed = True
            if agenda.active:
                agenda.tell("resume", agenda.active)
