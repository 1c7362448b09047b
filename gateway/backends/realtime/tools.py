"""The model's tool calls, carried out through the ledger, and what the model knows of the records."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any

from gateway.actions.interface import Action, Actions, Status
from gateway.backends.realtime import notes
from gateway.dialog.llm import prompting
from gateway.dialog.llm.confirmation import Confirmation, Exchange, Wording
from gateway.dialog.llm.stream import ToolCall
from gateway.dialog.llm.tools import MOST_CALLS, UNANSWERED, BadCall, Tool, Tools, change, look_up

Result = dict[str, Any]


class ToolExecutor:
    def __init__(self, tools: Tools, actions: Actions, slow_s: float) -> None:
        self.fields: dict[str, Any] = {}
        self._tools, self._actions, self._slow_s = tools, actions, slow_s
        self._told: dict[str, Status] = {}
        self._confirmation: Confirmation | None = None

    def confirm_through(self, exchange: Exchange, read_back: Wording) -> None:
        self._confirmation = Confirmation(read_back, exchange, self._actions, self.fields)

    def turn_begins(self) -> None:
        if self._confirmation:
            self._confirmation.turn_begins()

    @property
    def open(self) -> list[str]:
        return [action.name for action in self._actions.all() if action.status in prompting.OPEN]

    @property
    def news(self) -> list[Action]:
        """Outcomes that the model has not been told."""
        over = (action for action in self._actions.all() if action.status not in prompting.OPEN)
        return [action for action in over if self._told.get(action.name) != action.status]

    def take_news(self) -> str | None:
        news = self.news
        self._told |= {action.name: action.status for action in news}
        return prompting.news(news) if news else None

    def ending_call(self, calls: list[ToolCall]) -> tuple[Tool, dict[str, Any]] | None:
        """A hang-up or a transfer, if that is all that the model wants."""
        with suppress(BadCall):
            tool, values = self._tools.read(calls[0])
            if len(calls) == 1 and tool.kind in ("hang_up", "transfer"):
                return tool, values
        return None

    async def execute(
        self, calls: list[ToolCall], judged: Callable[[], None], cut_in: Callable[[], Coroutine[Any, Any, None]]
    ) -> list[Result]:
        """`judged` ends the hold on unsent actions. The wait for results is over when `cut_in` returns."""
        results: list[Result] = [UNANSWERED if number < MOST_CALLS else notes.TOO_MANY for number in range(len(calls))]
        changed: dict[int, str] = {}
        queries: list[tuple[int, str, dict[str, Any]]] = []
        unconfirmed: list[tuple[int, Tool, dict[str, Any]]] = []

        async def query(number: int, name: str, values: dict[str, Any]) -> None:
            results[number] = await look_up(name, values, self._actions)

        async def work() -> None:
            async with asyncio.TaskGroup() as tasks:
                for each in queries:
                    tasks.create_task(query(*each))
                await first_completed(self.settle(changed.values()), asyncio.sleep(self._slow_s))

        for number, call in enumerate(calls[:MOST_CALLS]):
            try:
                tool, values = self._tools.read(call)
                if tool.kind in ("hang_up", "transfer"):
                    raise BadCall("call this tool on its own")
                if tool.kind == "query":
                    queries.append((number, tool.target, values))
                elif self._confirmation and await self._confirmation.defers(tool, values):
                    unconfirmed.append((number, tool, values))
                else:
                    await change(tool, values, self._actions, self.fields)
                    changed[number] = tool.target
            except BadCall as error:
                results[number] = error.result
        for number, tool, values in unconfirmed:
            assert self._confirmation
            if refusal := await self._confirmation.ask(tool, values):
                results[number] = refusal
            else:
                await change(tool, values, self._actions, self.fields)
                changed[number] = tool.target
        if changed:  # only now, when every correction has been made
            judged()
        await first_completed(work(), cut_in())
        for action in self._actions.all():
            for number in (number for number, name in changed.items() if name == action.name):
                results[number], self._told[action.name] = prompting.result(action), action.status
        return results

    async def settle(self, names: Iterable[str]) -> None:
        for name in names:
            await self._actions.settled(name)

    async def watch(self) -> None:
        await self.settle(self.open)
        if self.open:  # the ledger has halted it, and there is nothing to wait for
            await asyncio.sleep(self._slow_s)


async def first_completed(*jobs: Awaitable[object]) -> None:
    """Until one of them is done. The others are cancelled."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()
