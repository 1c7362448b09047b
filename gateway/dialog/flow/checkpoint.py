"""Where a call stood before the caller's latest turn, which may prove to be only the first half of one."""

from copy import copy
from typing import Any

from gateway.dialog.flow.agenda import Agenda, HandOver, Prompt, Run


class Checkpoint:
    def __init__(self, agenda: Agenda, question: Prompt, told: list[Prompt], misses: int) -> None:
        self.question, self.told, self.misses = question, list(told), misses
        self._agenda = agenda
        self._states = [(part, _state_of(part)) for part in (agenda, *agenda.runs)]
        self._deeds = _deeds(agenda)

    @property
    def can_be_restored(self) -> bool:
        """Not once the ledger has been given a wish, or keys have been sent. A wish is held back or corrected."""
        return _deeds(self._agenda) == self._deeds

    def restore(self) -> None:
        """In place, since records and look-ups know a run by its identity."""
        for part, state in self._states:
            vars(part).update(state)


def _state_of(part: object) -> dict[str, Any]:
    return {
        name: copy(value) if isinstance(value, list | dict | HandOver) else value for name, value in vars(part).items()
    }


def _deeds(agenda: Agenda) -> dict[Run, tuple[object, ...]]:
    deeds = {run: (run.wishes, run.agreed, run.told, run.pending, run.pressed) for run in agenda.runs}
    return {run: done for run, done in deeds.items() if any(done)}
