"""The bot's move: what to ask or do next, worked out from the agenda alone, so that it can be cut off anywhere."""

from gateway.actions.interface import QueryFailed
from gateway.config.flow import DICTATED, Branch, FlowDialog, tested
from gateway.dialog.flow.agenda import Agenda, Prompt, Run
from gateway.dialog.flow.answers import problem_with
from gateway.dialog.flow.records import Records
from gateway.dialog.flow.template import find, holds
from gateway.dialog.flow.variables import Variables

MOST_OFFERS = 2  # then the caller's own idea is quicker


class Planner:
    def __init__(self, settings: FlowDialog, agenda: Agenda, variables: Variables, records: Records) -> None:
        self._settings, self._agenda, self._variables, self._records = settings, agenda, variables, records

    async def step(self) -> Prompt | None:
        """A question, or None after a step that needs no answer."""
        agenda, run = self._agenda, self._agenda.active
        if not run:
            return Prompt({None: agenda.idle, "completed": "goodbye"}.get(agenda.ending, "give_up"))
        if agenda.ending:
            run.revert()
            if run.agreed is not None or run.pending:
                await self._records.report(run)
                return None
            if run.task.action and run.values:
                agenda.tell("dropped", run)
            agenda.close(run)
            return None
        try:
            return await self._advance(run)
        except QueryFailed:
            agenda.tell("lookup_failed", run, news="bad")
            agenda.abandon(run)
            self._variables.refresh(run)
            return None

    async def _advance(self, run: Run) -> Prompt | None:
        if run.ask == "find_offer":
            await self._find_offer(run)
        if run.which:
            return Prompt("which", run, field=run.which[0])
        if run.ask and run.ask != "offer":
            return Prompt(run.ask if run.values else "take_your_time", run)
        if run.cancelling or run.values == run.agreed:
            await self._records.report(run)
            return None
        for name, field in run.task.fields.items():
            if await self._branch(run, complete=False):
                return None
            if not await self._holds(field.when, run):
                run.values.pop(name, None)
            elif name not in run.values and run.digits and field.type in DICTATED:
                return Prompt(f"rest_of_{field.type}", run, field=name)
            elif name not in run.values:
                return Prompt(field.type, run, lines=field.ask, field=name)
        if run.values == run.agreed or await self._branch(run, complete=True):
            return None
        return await (self._act(run) if run.task.action else self._inform(run))

    async def _act(self, run: Run) -> Prompt | None:
        await self._records.prepare(run)
        correction = run.agreed is not None
        if run.ask or run.unsure or (run.task.confirm and (run.task.confirm_corrections or not correction)):
            return Prompt(run.ask or ("confirm_change" if correction else "confirm"), run, dict(run.values))
        await self._records.submit(run)
        return None

    async def _inform(self, run: Run) -> Prompt | None:
        if lines := run.task.say.get("done"):
            await self._variables.scope([path for line in lines for path in line.paths], run, run.values)
            self._agenda.tell("nothing_found", run, lines=lines)
        self._agenda.finish(run)
        return None

    async def _holds(self, condition: str | None, run: Run) -> bool:
        return holds(condition, await self._variables.scope(tested(condition), run, run.values))

    async def _branch(self, run: Run, *, complete: bool) -> bool:
        """Takes the first branch that is due. One is taken once for the same values, unless it turns them down."""
        for index, branch in enumerate(run.task.branches):
            names = self._variables.depends_on(tested(branch.when), run)
            mark = (index, {name: run.values.get(name) for name in names})
            if (
                (complete or names <= run.values.keys())
                and mark not in run.branched
                and await self._holds(branch.when, run)
            ):
                if branch.say:
                    await self._variables.scope([path for line in branch.say for path in line.paths], run, run.values)
                    self._agenda.tell("nothing_found", run, lines=branch.say)
                if not (branch.end or branch.go_to or names & set(branch.ask_again)):
                    run.branched.append(mark)
                self._take(branch, run)
                return True
        return False

    def _take(self, branch: Branch, run: Run) -> None:
        agenda = self._agenda
        for name in branch.ask_again:
            run.values.pop(name, None)
        run.setbacks += bool(branch.ask_again)
        if branch.end == "call":
            agenda.ending = "completed"
        if branch.go_to:
            other = agenda.latest(branch.go_to) or agenda.new(branch.go_to)
            for name in run.values.keys() & other.task.fields.keys() - other.values.keys():
                if run.task.fields[name].type == other.task.fields[name].type and not problem_with(
                    run.values[name], other.task.fields[name], self._variables.today()
                ):
                    other.values[name] = run.values[name]
            agenda.turn_to(other)
        if branch.end or branch.go_to or (branch.ask_again and run.setbacks >= self._settings.attempts):
            agenda.abandon(run)

    async def _find_offer(self, run: Run) -> None:
        fields, path = run.task.fields, run.task.offer
        try:
            items = find(path, await self._variables.scope([path], run, run.values)) if path else None
        except QueryFailed:
            items = None
        for item in items if isinstance(items, list) and run.offers < MOST_OFFERS else ():
            offered = {name: value for name, value in item.items() if name in fields} if isinstance(item, dict) else {}
            today = self._variables.today()
            fits = not any(problem_with(value, fields[name], today) for name, value in offered.items())
            if offered and fits and run.values | offered not in (*run.turned_down, run.agreed):
                run.values |= offered
                run.ask, run.offers = "offer", run.offers + 1
                return
        slot = [name for name, field in fields.items() if field.type in ("day", "part_of_day", "time")]
        for name in slot:
            run.values.pop(name, None)
        run.ask = None if slot else "what_to_change"
