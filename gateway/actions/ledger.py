"""The ledger of one gateway process."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import structlog

from gateway.actions import clock
from gateway.actions.background import Background
from gateway.actions.call_actions import CallActions
from gateway.actions.database import Database
from gateway.actions.entry import Entry
from gateway.actions.runner import DISK_PAUSE_S, Runner, RunnerContext
from gateway.actions.store import Store, StoreFailed
from gateway.actions.webhook import Outbox, WebhookSender
from gateway.config.schema import Bot
from gateway.timeline import Timeline

# Together they keep the shutdown under 2 s.
ANSWER_GRACE_S = 1.2
DISK_GRACE_S = 0.6
MOST_UNQUEUED = 1000

log = structlog.get_logger()


class Ledger:
    def __init__(self, data_dir: Path, bots: Mapping[str, Bot]) -> None:
        self._store = Store(data_dir)
        self._background = Background()
        self._webhooks = WebhookSender(self._store, self._background)
        self._unqueued, self._asking_the_disk = 0, asyncio.Lock()
        self.configure(bots)

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self._store.close, DISK_GRACE_S)
            stack.push_async_callback(self._background.stop, ANSWER_GRACE_S)
            await self._store.open()
            await self._webhooks.start()
            for entry in await self._store.run(Database.open_entries):
                await self._resume(entry)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        """Raises `StoreFailed` if the database lacks something, so that the exit status shows it."""
        await self._stack.aclose()
        actions, deliveries = self._store.unsaved
        if actions or deliveries:
            log.error("ledger_incomplete", actions=actions, deliveries=deliveries)
            raise StoreFailed(
                f"data_dir: the ledger could not be written (actions: {actions}, webhook deliveries: {deliveries}). "
                "Make room and start again with this folder, which takes them from the reserve and flags what is open; "
                "the log has them as action_not_saved and result_not_queued"
            )

    def configure(self, bots: Mapping[str, Bot]) -> None:
        """For new calls. An action that has begun keeps the settings that it began with."""
        self._bots = bots
        self._webhooks.configure({name: bot.webhook for name, bot in bots.items() if bot.webhook})

    def for_call(self, call_id: str, bot_name: str, caller: str, timeline: Timeline) -> CallActions:
        bot = self._bots[bot_name]
        return CallActions(call_id, bot_name, caller, timeline, bot, self._context(bot))

    async def report(
        self, bot_name: str, result: dict[str, Any], bot: Bot | None = None, delivery_id: str | None = None
    ) -> None:
        """Queues a call's result for the bot's webhook, if it has one. What cannot be written waits in memory.

        `bot` is the call's own settings, which a reload may have replaced since.
        """
        outbox = Outbox(self._webhooks, (bot or self._bots[bot_name]).webhook)
        queue = partial(outbox.queue, delivery_id or str(uuid4()), bot_name, "call_ended", result)
        try:
            await queue()
        except StoreFailed as error:
            if waits := self._unqueued < MOST_UNQUEUED:
                self._unqueued += 1
                self._background.start(self._queue_later(queue))
            log.error("result_not_queued", bot=bot_name, cause=str(error), will_retry=waits, result=result)

    async def flush(self) -> None:
        """Returns once every result that is due has been sent to its webhook, whatever came of it."""
        await self._webhooks.flush()

    async def count_flagged(self) -> int:
        """The actions and deliveries that need a person. Raises a GatewayError."""
        return await self._store.run(Database.count_flagged)

    async def _queue_later(self, queue: Callable[[], Awaitable[None]]) -> None:
        async with self._asking_the_disk:  # one at a time, however many wait
            while True:
                with suppress(StoreFailed):
                    await queue()
                    break
                await asyncio.sleep(DISK_PAUSE_S)
        self._unqueued -= 1

    def _context(self, bot: Bot) -> RunnerContext:
        return RunnerContext(self._store, Outbox(self._webhooks, bot.webhook), self._background)

    async def _resume(self, entry: Entry) -> None:
        bot = self._bots.get(entry.bot)
        if bot and entry.name in bot.actions:
            entry.recover(bot.actions[entry.name], clock.now())
            Runner(entry, bot.actions[entry.name], self._context(bot))
            return
        entry.ended = entry.closed = True
        if not entry.at_rest:
            entry.halted = "the action is no longer configured"
            log.warning("action_status", call_id=entry.call_id, action=entry.name, flag=entry.flag)
        await self._store.save(entry)
