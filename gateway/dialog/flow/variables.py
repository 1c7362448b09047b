"""All that a prompt, a condition or a request can name: fields, built-in values and look-ups."""

import asyncio
import json
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date
from functools import reduce
from typing import Any

from gateway.actions.interface import QueryFailed
from gateway.config.actions import Query
from gateway.config.flow import FlowDialog, Lookup, paths, roots
from gateway.dialog.base import DialogCall
from gateway.dialog.flow.agenda import Prompt, Run, Values
from gateway.dialog.flow.hours import OpeningHours
from gateway.dialog.flow.template import fill, find
from gateway.dialog.flow.waiting import ServiceWaiter

NEWS_WAIT_S = 1


def _with_steps(run: Run | None) -> list[Run]:
    return [*(step for step in run.steps.values() if step and step.done), run] if run else []


def _templates(needs: Collection[str], using: Mapping[str, str]) -> dict[str, str]:
    return {name: using.get(name, f"{{{name}}}") for name in sorted(needs)}


class Variables:
    def __init__(
        self,
        settings: FlowDialog,
        queries: Mapping[str, Query],
        call: DialogCall,
        waiter: ServiceWaiter,
        today: Callable[[], date],
        hours: OpeningHours,
    ) -> None:
        self._shared, self._wording, self._queries = settings.lookups, settings.say, queries
        self._call, self._waiter, self.today = call, waiter, today
        self._hours = hours
        self.on_answer: Callable[[], None] = lambda: None
        self._answers: dict[tuple[Run | None, str, str], asyncio.Task[Any]] = {}
        for name in self._shared:
            self._start(name, None, {})

    def known(self, run: Run | None, values: Values) -> Values:
        call = self._call
        about = {"caller": call.caller, "dialled": call.dialled, "parameters": dict(call.parameters)}
        about["answered_by"] = call.answered_by or ""
        shared = {name: value for step in _with_steps(run)[:-1] for name, value in step.values.items()}
        record = {"record": run.found.values} if run and run.found else {}
        return {**about, "call_id": call.id, "today": self.today().isoformat(), **shared, **record, **values}

    async def scope(self, wanted: Iterable[str], run: Run | None, values: Values, *, wait: bool = True) -> Values:
        """With the look-ups that these paths need. Raises `QueryFailed` and `CutIn`."""
        scope = self.known(run, values)
        if "hours" not in (*self._lookups(run), *(run.task.fields if run else ())):
            scope["hours"] = self._hours.variables(values)
        for name, answer in self._start_all(wanted, run, values).items():
            if not wait and not answer.done():
                raise QueryFailed(f"{name} has not answered yet")
            try:
                scope[name] = answer.result() if answer.done() else await self._waiter.wait_for(asyncio.shield(answer))
            except QueryFailed:
                if not self._lookups(run)[name][1].optional:
                    raise
        return scope

    async def arguments(self, run: Run, needs: Collection[str], values: Values) -> Values:
        templates = _templates(needs, run.task.using)
        scope = await self.scope([path for text in templates.values() for path in paths(text)], run, values)
        return {name: fill(text, scope) for name, text in templates.items()}

    async def fetch_for_news(self, run: Run, news: list[Prompt]) -> None:
        """Gives the look-ups in an outcome's wording a moment. No longer, since the outcome matters more."""
        wording = (
            own
            for say in (run.task.say, self._wording)
            for phrase, own in say.items()
            if any(phrase == each.phrase for each in news)
        )
        answers = self._start_all((path for lines in wording for line in lines for path in line.paths), run, run.values)
        if waiting := [answer for answer in answers.values() if not answer.done()]:
            await self._waiter.wait_for(asyncio.wait(waiting, timeout=NEWS_WAIT_S))

    def answered(self, wanted: Collection[str], runs: list[Run]) -> Values:
        """These paths, nested, as far as their look-ups have answered. It starts the others. The first run wins."""
        scope: Values = {}
        for run in (None, *reversed(runs)):
            own = roots(wanted) & (run.task.lookups if run else self._shared).keys()
            for name, answer in self._start_all(own, run, run.values if run else {}).items():
                if answer.done() and not answer.exception():
                    scope[name] = answer.result()
        chosen: Values = {}
        for path in wanted:
            if (value := find(path, scope)) is not None and not any(path.startswith(f"{each}.") for each in wanted):
                *parents, last = path.split(".")
                reduce(lambda parent, step: parent.setdefault(step, {}), parents, chosen)[last] = value
        return chosen

    def depends_on(self, wanted: Iterable[str], run: Run | None) -> set[str]:
        """The fields behind these paths."""
        if not run:
            return set()
        names = roots(wanted)
        for lookup in [run.task.lookups[name] for name in names & run.task.lookups.keys()]:
            names |= roots(path for text in self._inputs(lookup).values() for path in paths(text))
        return names & run.task.fields.keys()

    def refresh(self, run: Run) -> None:
        """The task's look-ups are made again, and so is any that failed."""
        for key, answer in list(self._answers.items()):
            if answer.done() and (key[0] is run or answer.exception()):
                del self._answers[key]

    def close(self) -> None:
        self.on_answer = lambda: None
        self.forget_answers()

    def forget_answers(self) -> None:
        for answer in self._answers.values():
            answer.cancel()
        self._answers.clear()

    def _lookups(self, run: Run | None) -> dict[str, tuple[Run | None, Lookup]]:
        """Each with its owner: the task itself, a step that it has behind it, or else the dialog."""
        owned = {name: (each, lookup) for each in _with_steps(run) for name, lookup in each.task.lookups.items()}
        return {**{name: (None, lookup) for name, lookup in self._shared.items()}, **owned}

    def _inputs(self, lookup: Lookup) -> dict[str, str]:
        return _templates(self._queries[lookup.query].value_names, lookup.using)

    def _start_all(self, wanted: Iterable[str], run: Run | None, values: Values) -> dict[str, asyncio.Task[Any]]:
        """Those whose fields are known."""
        names = sorted(roots(wanted) & self._lookups(run).keys())
        return {name: self._start(name, run, values) for name in names if self.depends_on([name], run) <= values.keys()}

    def _start(self, name: str, run: Run | None, fields: Values) -> asyncio.Task[Any]:
        owner, lookup = self._lookups(run)[name]
        scope = self.known(owner, owner.values if owner and owner is not run else fields)
        values = {need: fill(text, scope) for need, text in self._inputs(lookup).items()}
        key = (owner, name, json.dumps(values))
        if key not in self._answers:
            self._answers[key] = asyncio.create_task(self._call.actions.query(lookup.query, values))
            self._answers[key].add_done_callback(self._answer_came)
        return self._answers[key]

    def _answer_came(self, answer: asyncio.Task[Any]) -> None:
        if not (answer.cancelled() or answer.exception()):  # read, so that a failure nobody asks about is not logged
            self.on_answer()
