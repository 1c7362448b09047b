"""All that a prompt, a condition or a request can name: fields, built-in values and look-ups."""

import asyncio
import json
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date
from typing import Any

from gateway.actions.interface import QueryFailed
from gateway.config.actions import Query
from gateway.config.flow import FlowDialog, Lookup, paths, roots
from gateway.dialog.base import DialogCall
from gateway.dialog.flow.agenda import Run, Values
from gateway.dialog.flow.hours import OpeningHours
from gateway.dialog.flow.template import fill
from gateway.dialog.flow.waiting import ServiceWaiter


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
        self._shared, self._queries = settings.lookups, queries
        self._call, self._waiter, self.today = call, waiter, today
        self._hours = hours
        self._answers: dict[tuple[Run | None, str, str], asyncio.Task[Any]] = {}
        for name in self._shared:
            self._start(name, None, self.known({}))

    def known(self, values: Values) -> Values:
        call = self._call
        about = {"caller": call.caller, "dialled": call.dialled, "parameters": dict(call.parameters)}
        about["answered_by"] = call.answered_by or ""
        return {**about, "call_id": call.id, "today": self.today().isoformat(), **values}

    async def scope(self, wanted: Iterable[str], run: Run | None, values: Values, *, wait: bool = True) -> Values:
        """With the look-ups that these paths need. Raises `QueryFailed` and `CutIn`."""
        scope = self.known(values)
        if "hours" not in (*self._lookups(run), *(run.task.fields if run else ())):
            scope["hours"] = self._hours.variables(values)
        for name in sorted(roots(wanted) & self._lookups(run).keys()):
            if not self.depends_on([name], run) <= values.keys():
                continue
            answer = self._start(name, run, scope)
            if not wait and not answer.done():
                raise QueryFailed(f"{name} has not answered yet")
            try:
                scope[name] = answer.result() if answer.done() else await self._waiter.wait_for(asyncio.shield(answer))
            except QueryFailed:
                if not self._lookups(run)[name].optional:
                    raise
        return scope

    async def arguments(self, run: Run, needs: Collection[str]) -> Values:
        templates = _templates(needs, run.task.using)
        scope = await self.scope([path for text in templates.values() for path in paths(text)], run, run.values)
        return {name: fill(text, scope) for name, text in templates.items()}

    def prefetch(self, run: Run, wanted: Iterable[str]) -> None:
        for name in roots(wanted) & run.task.lookups.keys():
            if self.depends_on([name], run) <= run.values.keys():
                self._start(name, run, self.known(run.values))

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
        for answer in self._answers.values():
            answer.cancel()

    def _lookups(self, run: Run | None) -> dict[str, Lookup]:
        return self._shared | (run.task.lookups if run else {})

    def _inputs(self, lookup: Lookup) -> dict[str, str]:
        return _templates(self._queries[lookup.query].value_names, lookup.using)

    def _start(self, name: str, run: Run | None, scope: Values) -> asyncio.Task[Any]:
        lookup = self._lookups(run)[name]
        values = {need: fill(text, scope) for need, text in self._inputs(lookup).items()}
        key = (None if name in self._shared else run, name, json.dumps(values))
        if key not in self._answers:
            self._answers[key] = asyncio.create_task(self._call.actions.query(lookup.query, values))
            # A failure that no prompt ever asks about is not an error to log.
            self._answers[key].add_done_callback(lambda answer: answer.cancelled() or answer.exception())
        return self._answers[key]
