"""A task's dealings with the ledger. Every claim about a record is made here, from what the ledger says."""

from collections.abc import Mapping

from gateway.actions.interface import Action, Actions, Status
from gateway.config.actions import ActionSettings
from gateway.dialog.flow.agenda import Agenda, Found, Run, Values
from gateway.dialog.flow.template import find
from gateway.dialog.flow.variables import Variables
from gateway.dialog.flow.waiting import ServiceWaiter

MOST_WAITS = 4  # an action stays unsent while the caller talks, which can outlast one wait
_UNDER_WAY = (Status.IN_FLIGHT, Status.UNKNOWN)


class Records:
    def __init__(
        self,
        actions: Actions,
        settings: Mapping[str, ActionSettings],
        agenda: Agenda,
        variables: Variables,
        waiter: ServiceWaiter,
        attempts: int,
    ) -> None:
        self._actions, self._settings, self._attempts = actions, settings, attempts
        self._agenda, self._variables, self._waiter = agenda, variables, waiter
        self._prepared: dict[Run, Values] = {}
        self._sent: list[tuple[Run, Values, Values]] = []  # the fields behind each request's values

    async def prepare(self, run: Run) -> None:
        """Gathers the action's values before the read-back, so that a yes has no look-up to wait for."""
        self._prepared[run] = await self._arguments_for(run, run.values)

    async def adopt(self, run: Run, found: Found, values: Values) -> None:
        """From here on, a record of an earlier call is like one that the caller has agreed to in this one."""
        arguments = await self._arguments_for(run, values)
        self._actions.adopt(_name(run), found.id, arguments, run.key)
        self._sent.append((run, arguments, values))
        run.agreed = run.told = values

    def id_in(self, record: Values, run: Run) -> str | int | None:
        """Where the action's answers have it; or, as a look-up's item lacks their wrapping, under its last name."""
        path = self._settings[_name(run)].record_id or "id"
        ids = (find(path, record), record.get(path.rpartition(".")[2]))
        return next((id for id in ids if isinstance(id, str | int)), None)

    def made(self, run: Run) -> set[str | None]:
        """The ids of the records that this call has made, and that are of the kind that the run is about."""
        kind = self._settings[_name(run)].cancel
        makers = [each for each in self._agenda.runs if each.task.action and not each.found]
        actions = (self._action(each) for each in makers if self._settings[_name(each)].cancel == kind)
        return {action.record_id for action in actions if action}

    async def submit(self, run: Run) -> None:
        arguments = self._prepared[run]
        self._sent.append((run, arguments, dict(run.values)))
        self._wish(run, dict(run.values))
        await self._actions.submit(_name(run), arguments, run.key)

    async def cancel(self, run: Run) -> None:
        run.revert()
        self._wish(run, None)
        await self._actions.cancel(_name(run), run.key)

    async def hold_back(self, run: Run) -> None:
        """Takes back the latest wish if it has not left, so that the caller has to agree to it again."""
        if not run.pending or run.agreed == run.earlier or not self._unsent(run):
            return
        if run in self._agenda.closed:
            self._agenda.forget_news(run, "bad")
            self._agenda.turn_to(run)
        run.ask = "confirm_cancel" if run.cancelling else run.ask
        run.agreed, run.cancelling, run.unsure = run.earlier, False, True
        if run.agreed is None:
            action = await self._actions.cancel(_name(run), run.key)
            run.pending = action is not None and action.status is not Status.CANCELLED
        else:
            await self._actions.submit(_name(run), self._arguments(run, run.agreed) or {}, run.key)

    async def report(self, run: Run) -> None:
        """Waits for the outcome, has it told, and closes the task unless there is something left to ask."""
        agenda = self._agenda
        if not run.wishes:  # an earlier call's record, which the caller leaves as it is
            agenda.tell("kept", run, run.told, news="good")
            agenda.close(run)
            return
        for _ in range(MOST_WAITS):
            action = await self._waiter.wait_for(self._actions.settled(_name(run), run.key))
            if action.status is not Status.NOT_SENT:
                break
        held = next(
            (values for each, sent, values in reversed(self._sent) if each is run and sent == action.committed), None
        )
        if action.status is Status.FAILED and run.pending:
            self._report_failure(run, action, held)
            return
        if run.pending:
            self._variables.forget_answers()  # the write may have changed any of them
        if action.status in (Status.NOT_SENT, Status.IN_FLIGHT):
            agenda.tell("pending", run, news="bad")
            agenda.close(run)  # but it can still be held back
            return
        if action.status is Status.UNKNOWN:
            agenda.tell("unknown", run, news="bad")
        elif held is None:
            agenda.tell("cancelled" if run.cancelling else "dropped", run, news="good")
            run.agreed = run.told = None
        else:
            phrase = "done" if run.told is None else "kept" if held == run.told else "changed"
            agenda.tell(phrase, run, held, extras={"result": action.response}, news="good")
            run.told = held
        run.pending = run.cancelling = False
        if held is None or action.status is Status.UNKNOWN:
            agenda.close(run)
        else:
            agenda.finish(run)
        await self._variables.fetch_for_news(run, [each for each in agenda.notices if each.run is run and each.news])

    def _report_failure(self, run: Run, action: Action, held: Values | None) -> None:
        agenda, cancelling = self._agenda, run.cancelling
        agenda.tell("cancel_failed" if cancelling else "refused" if action.refused else "failed", run, news="bad")
        if held is not None:
            agenda.tell("done" if run.told is None else "kept", run, held, news="good")
        run.agreed = run.told = held
        run.pending = run.cancelling = False
        run.setbacks += not action.refused
        if cancelling or agenda.ending or run.setbacks >= self._attempts:
            run.revert()
            agenda.close(run)
        elif action.refused:
            run.turned_down.append(dict(run.values))
            run.ask, run.offers, run.wants_offer = "find_offer", 0, False
            self._variables.refresh(run)
        else:
            run.ask = "try_again"

    async def _arguments_for(self, run: Run, values: Values) -> Values:
        return await self._variables.arguments(run, run.task.value_names(self._settings[_name(run)]), values)

    def _wish(self, run: Run, values: Values | None) -> None:
        action = self._action(run)
        run.queued = action is not None and action.status in _UNDER_WAY
        run.earlier, run.agreed, run.cancelling = run.agreed, values, values is None
        run.pending, run.unsure, run.ask = True, False, None
        run.wishes += 1
        self._agenda.forget_news(run, "good", "bad")

    def _unsent(self, run: Run) -> bool:
        action = self._action(run)
        if action and run.queued and action.status in _UNDER_WAY:
            return action.committed != self._arguments(run, run.earlier)  # the status is still the earlier wish's
        return action is not None and action.status is Status.NOT_SENT

    def _action(self, run: Run) -> Action | None:
        return next((each for each in self._actions.all() if (each.name, each.key) == (_name(run), run.key)), None)

    def _arguments(self, run: Run, values: Values | None) -> Values | None:
        return next((sent for each, sent, behind in reversed(self._sent) if each is run and behind == values), None)


def _name(run: Run) -> str:
    assert run.task.action
    return run.task.action
