"""The bot's move: what to ask or do next, worked out from the agenda alone, so that it can be cut off anywhere."""

from gateway.actions.interface import QueryFailed
from gateway.config.flow import DICTATED, Branch, FlowDialog, tested
from gateway.dialog.flow.agenda import Agenda, Prompt, Run
from gateway.dialog.flow.answers import problem_with
from gateway.dialog.flow.offers import Offers
from gateway.dialog.flow.preparation import Preparation
from gateway.dialog.flow.records import Records
from gateway.dialog.flow.template import holds
from gateway.dialog.flow.variables import Variables
from gateway.dialog.flow.wishes import PARTS, in_same_week, kind_of, shifted


class Planner:
    def __init__(self, settings: FlowDialog, agenda: Agenda, variables: Variables, records: Records) -> None:
        self._settings, self._agenda, self._variables, self._records = settings, agenda, variables, records
        self._offers, self._preparation = Offers(agenda, variables), Preparation(settings, agenda, variables, records)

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
            return await (self._advance(run) if run.ready else self._preparation.step(run))
        except QueryFailed:
            agenda.tell("lookup_failed", run, news="bad")
            agenda.abandon(run)
            self._variables.refresh(run)
            return None

    async def _advance(self, run: Run) -> Prompt | None:
        if run.shifts:
            self._shift(run)
            return None  # so that a problem with the new value is told before the question
        if run.ask == "find_offer":
            await self._offers.after_refusal(run)
        if run.which:
            return Prompt("which", run, field=run.which[0])
        if run.ask not in (None, "offer", "take_your_time"):
            return Prompt(run.ask if run.ask and (run.values or run.task.cancels) else "take_your_time", run)
        if run.cancelling or run.values == run.agreed:
            await self._records.report(run)
            return None
        for name, field in run.task.fields.items():
            if await self._branch(run, complete=False):
                return None
            if not await self._holds(field.when, run):
                run.values.pop(name, None)
            elif name not in run.values and name in run.task.slot and run.wants_offer:
                await self._offers.for_wish(run)
                return None
            elif name not in run.values:
                return self._ask_for(name, run)
        if run.values == run.agreed or await self._branch(run, complete=True):
            return None
        return await (self._act(run) if run.task.action else self._inform(run))

    def _shift(self, run: Run) -> None:
        """A day later keeps the record's time; but after "the same day", the time is asked for.

        A task that has no record yet counts from the one that the call arranged last.
        """
        today = self._variables.today()
        agreed = next((each.agreed for each in (run, *self._agenda.runs) if each.agreed and each.task.slot), {})
        shifts, run.shifts = run.shifts, []
        for shift in shifts:
            name = shift.field
            present = run.values.get(name) or agreed.get(name)
            if shift.weekday is not None:
                value = in_same_week(shift.weekday, present if kind_of(present) else None, today)
            elif present and kind_of(present) and (present not in PARTS or not shift.by):
                value = shifted(present, shift.by) if shift.by else present
            else:
                run.forget(name)
                continue
            if shift.by:
                run.values = {each: agreed[each] for each in run.task.slot if each in agreed} | run.values
            run.values[name], run.unsure = value, True
            if problem := problem_with(value, run.task.fields[name], today):
                run.forget(name)
                self._agenda.tell_problem(run, name, problem)

    @staticmethod
    def _ask_for(name: str, run: Run) -> Prompt:
        field = run.task.fields[name]
        if run.ask == "take_your_time":
            run.ask = None
            return Prompt("take_your_time", run, field=name)
        if run.digits and field.type in DICTATED:
            return Prompt(f"rest_of_{field.type}", run, field=name)
        return Prompt(field.type, run, lines=field.ask, field=name)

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
            other.urgent |= run.urgent
            agenda.turn_to(other)
        if branch.end or branch.go_to or (branch.ask_again and run.setbacks >= self._settings.attempts):
            agenda.abandon(run)
