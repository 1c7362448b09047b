"""One call's share of the ledger."""

import asyncio
import json
from typing import Any
from uuid import uuid4

from gateway.actions.entry import Entry, Record
from gateway.actions.http import NoAnswer, exchange
from gateway.actions.interface import Action, QueryFailed, Values
from gateway.actions.runner import Runner, RunnerContext
from gateway.actions.template import Unusable, fill
from gateway.config.schema import Bot
from gateway.errors import GatewayError
from gateway.timeline import Timeline


class CallActions:
    """Implements `Actions`."""

    def __init__(
        self, call_id: str, bot_name: str, caller: str, timeline: Timeline, bot: Bot, context: RunnerContext
    ) -> None:
        self._call_id = call_id
        self._bot_name = bot_name
        self._caller = caller
        self._timeline = timeline
        self._bot = bot
        self._context = context
        self._runners: dict[tuple[str, str], Runner] = {}
        self._adopted: dict[tuple[str, str], Record] = {}  # they enter the ledger with the first wish
        self._held = False
        self._closed = False

    def adopt(self, name: str, record_id: str | int, values: Values, key: str = "") -> None:
        self._check(name)
        if (name, key) in self._runners:
            raise GatewayError(f"`{name}` already has a record in this call; adopt the other under another key")
        self._adopted[name, key] = Record(record_id, _plain(name, values))

    async def submit(self, name: str, values: Values, key: str = "") -> Action:
        self._check(name)
        copy = _plain(name, values)
        return await self._runner(name, key).want(copy)

    async def cancel(self, name: str, key: str = "") -> Action | None:
        self._check(name)
        exists = (name, key) in self._runners or (name, key) in self._adopted
        return await self._runner(name, key).want(None) if exists else None

    async def settled(self, name: str, key: str = "") -> Action:
        if (name, key) not in self._runners:
            raise GatewayError(f"`{name}` has not been submitted in this call")
        return await self._runners[name, key].settled()

    def all(self) -> list[Action]:
        return [runner.action for runner in self._runners.values()]

    async def query(self, name: str, values: Values) -> Any:
        if name not in self._bot.queries:
            raise QueryFailed(f"the bot `{self._bot_name}` has no query `{name}`")
        query = self._bot.queries[name]
        try:
            message = fill(query, {**values, "call_id": self._call_id, "caller": self._caller})
            answer = await exchange(message, query.timeout_s)
        except (Unusable, NoAnswer) as error:
            cause = str(error)
        else:
            if answer.ok or answer.gone:
                self._timeline.add("query_answered", query=name, status=answer.status)
                return answer.json if answer.ok else None
            cause = str(answer)
        self._timeline.warn("query_failed", query=name, cause=cause)
        raise QueryFailed(f"the query `{name}` failed: {cause}")

    def hold(self) -> None:
        """No write that has not left yet will leave until `release`."""
        self._set_held(True)

    def release(self) -> None:
        self._set_held(False)

    async def close(self, hurry: asyncio.Future[None] | None = None) -> list[dict[str, Any]]:
        """At the hang-up. Waits `wait_s` at most, or until `hurry` is done; what is still open goes on regardless."""
        self._closed = True
        runners = self._runners.values()
        for runner in runners:
            runner.end_call()

        async def settle() -> None:
            await asyncio.gather(*(runner.settled() for runner in runners))

        settling = asyncio.ensure_future(settle())
        try:
            await asyncio.wait([settling, hurry or settling], return_when=asyncio.FIRST_COMPLETED)
        finally:
            settling.cancel()
            states = [runner.detach() for runner in runners]
        return states

    def _runner(self, name: str, key: str) -> Runner:
        if (name, key) not in self._runners:
            # Its own id, since two calls may come with the same Call-ID.
            entry = Entry(str(uuid4()), self._bot_name, self._call_id, self._caller, name, key, held=self._held)
            entry.record = self._adopted.pop((name, key), None)
            self._runners[name, key] = Runner(entry, self._bot.actions[name], self._context, self._timeline)
        return self._runners[name, key]

    def _set_held(self, held: bool) -> None:
        if held != self._held and not self._closed:
            self._held = held
            for runner in self._runners.values():
                runner.hold(held)

    def _check(self, name: str) -> None:
        if name not in self._bot.actions:
            raise GatewayError(f"the bot `{self._bot_name}` has no action `{name}`")
        if self._closed:
            raise GatewayError(f"`{name}` cannot be changed after the call has ended")


def _plain(name: str, values: Values) -> dict[str, Any]:
    try:
        return dict(json.loads(json.dumps(dict(values), allow_nan=False)))
    except (TypeError, ValueError) as error:
        raise GatewayError(f"the values of `{name}` must be plain JSON: {error}") from error
