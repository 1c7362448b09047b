"""What comes before a task's own questions: the steps that it needs, and the record that it is about."""

from gateway.config.flow import FlowDialog, tested
from gateway.dialog.flow.agenda import Agenda, Found, Prompt, Run, Values
from gateway.dialog.flow.records import Records
from gateway.dialog.flow.spoken import MOST_ITEMS
from gateway.dialog.flow.template import find, holds
from gateway.dialog.flow.variables import Variables
from gateway.dialog.flow.wishes import allowed, kind_of


class Preparation:
    def __init__(self, settings: FlowDialog, agenda: Agenda, variables: Variables, records: Records) -> None:
        self._tasks, self._agenda, self._variables, self._records = settings.tasks, agenda, variables, records

    async def step(self, run: Run) -> Prompt | None:
        """As the planner's."""
        agenda = self._agenda
        for name in run.task.needs:
            if step := await self._step_to_do(name, run):
                agenda.turn_to(step)
                return None
        if run.task.record:
            candidates = await self._candidates(run.task.record, run)
            if not candidates:
                agenda.tell("no_record", run)
                agenda.close(run)
                return None
            if len(candidates) > 1:
                run.candidates, run.picks = candidates[:MOST_ITEMS], []
                return Prompt("which_record", run)
            await self._adopt(run, candidates[0])
        run.ready = True
        agenda.tell("intro", run)
        if run.task.cancels and not (run.task.confirm or run.unsure):
            await self._records.cancel(run)
        elif run.task.cancels:
            run.ask = "confirm_cancel"
        return None

    async def _step_to_do(self, name: str, run: Run) -> Run | None:
        step, unless = self._agenda.latest(name), self._tasks[name].unless
        if not step or not (step.done or step in self._agenda.open):
            is_spared = unless and holds(unless, await self._variables.scope(tested(unless), None, {}))
            step = None if is_spared else self._agenda.new(name)
            if step and (values := run.prefilled.pop(name, None)):
                step.values, step.unsure = values, True
        run.steps[name] = step
        return step if step and not step.done else None

    async def _candidates(self, path: str, run: Run) -> list[Found]:
        """The records that the caller may mean. What they said of it narrows them, but never to none."""
        answer = find(path, await self._variables.scope([path], run, run.values))
        items = [item for item in (answer if isinstance(answer, list) else [answer]) if isinstance(item, dict)]
        ids = [(self._records.id_in(item, run), item) for item in items]
        found = [Found(id, item, self._slot_of(item)) for id, item in ids if id is not None]
        for pick in run.picks:
            listed = run.candidates[pick.position :][:1] if pick.position is not None else found
            fitting = [each for each in listed if not pick.limit or allowed(each.slot, [pick.limit])]
            run.unsure |= not fitting
            found = fitting or found
        # Had the caller meant the record that this call made, that would be the task under discussion.
        return [each for each in found if str(each.id) not in self._records.made(run)] or found

    def _slot_of(self, record: Values) -> Values:
        """Its days and times; where the flow has fields of such names, only those, and not the day it was made."""
        slot = {name: value for name, value in record.items() if kind_of(value)}
        return {name: slot[name] for task in self._tasks.values() for name in task.slot if name in slot} or slot

    async def _adopt(self, run: Run, found: Found) -> None:
        run.found = found
        held = {name: found.values[name] for name in run.task.fields if name in found.values}
        await self._records.adopt(run, found, held)
        # "Move it to three o'clock" means on the same day.
        about = {kind_of(value) for value in run.values.values()} | {limit.kind for limit in run.limits}
        if about & {"day", "weekday", "time"} == {"time"} and not run.shifts:
            run.values = {name: value for name, value in held.items() if kind_of(value) == "day"} | run.values
