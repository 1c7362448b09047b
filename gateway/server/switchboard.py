"""Admits calls and sees each through to its record, whatever carries it."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from itertools import chain
from typing import Any

import structlog

from gateway.actions import Ledger
from gateway.backends.base import CallInfo
from gateway.call.call import Call
from gateway.call.engine import MediaEngine
from gateway.call.pending import PendingCall
from gateway.config.schema import Bot, Config
from gateway.records.result import with_result
from gateway.records.store import RecordStore
from gateway.server.admission import Admission
from gateway.server.bots import ReadyBot
from gateway.server.call_record import describe, summarize
from gateway.server.metrics import Metrics
from gateway.server.refusal import Kind, Refused
from gateway.speech import LocalSpeech

log = structlog.get_logger()


class Switchboard:
    """A transport calls `admit`; `run` and later `save_record` if the call is answered; and `release` in any case."""

    def __init__(
        self, config: Config, bots: dict[str, ReadyBot], ledger: Ledger, records: RecordStore, speech: LocalSpeech
    ) -> None:
        self.engine = MediaEngine()
        self.admission = Admission(self.engine, speech)
        self.metrics = Metrics(self.admission, self.engine.load, ledger)
        self.engine.clock.on_tick = self.metrics.lateness.observe
        self.calls: set[Call] = set()
        self.listeners: list[Callable[[Call], None]] = []  # told of each call before its first tick
        self.closing: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._ledger, self._records = ledger, records
        self._tasks: set[asyncio.Task[None]] = set()
        self._task_ended = asyncio.Event()
        self.replace(config, bots)

    @property
    def has_room(self) -> bool:
        """The answer to OPTIONS."""
        return not self.admission.fault and not any(self.admission.to_any_call(self.config.max_calls))

    def replace(self, config: Config, bots: dict[str, ReadyBot]) -> None:
        """For the calls that come from now on."""
        self.config, self.bots, self.configured_at = config, bots, time.time()
        self._ledger.configure(config.bots)
        self.metrics.configure(config)

    def refusal(self, kind: Kind, cause: str, status: int = 503) -> Refused:
        """Counts it."""
        self.metrics.refused(kind)
        return Refused(status, cause)

    def check(self, bot: str) -> None:
        """Raises Refused if a call for this bot would not be admitted."""
        general = self.admission.to_any_call(self.config.max_calls)
        for objection in chain(general, self.admission.to_call_for(bot, self.bots[bot])):
            raise self.refusal(*objection)

    def admit(self, info: CallInfo) -> PendingCall:
        """Raises Refused. The backend begins to connect."""
        if info.bot not in self.bots:
            raise self.refusal("unknown_bot", "no such bot", 404)
        self.check(info.bot)
        pending = self.bots[info.bot].prepare(info, self._ledger)
        self.admission.admitted[pending] = self.bots[info.bot]
        return pending

    def release(self, pending: PendingCall) -> None:
        del self.admission.admitted[pending]
        self.spawn(pending.info.id, pending.dismiss())

    def spawn(self, call_id: str, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """A task that `close` waits for."""

        def done(task: asyncio.Task[None]) -> None:
            self._tasks.remove(task)
            self._task_ended.set()
            if not task.cancelled() and (error := task.exception()):
                log.error("call_crashed", call_id=call_id, exc_info=error)

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(done)
        return task

    async def run(self, call: Call) -> str:
        """Returns why the call ended."""
        with ExitStack() as stack:
            self.calls.add(call)
            stack.callback(self.calls.remove, call)
            if self.closing.done():
                call.end("shutdown")
            if limit_s := self.config.max_call_s:
                stack.callback(asyncio.get_running_loop().call_later(limit_s, call.end, "max_call_s").cancel)
            self._records.watch(call)
            self.metrics.calls.watch(call.info.bot, call.timeline)
            for listener in self.listeners:
                listener(call)
            return await self.engine.run(call)

    async def save_record(self, call: Call, outcome: str, media: dict[str, Any]) -> None:
        call.timeline.add("ended", outcome=outcome)
        self.metrics.calls.count_packets(media)
        await self.publish(describe(call, outcome, media, await call.result(self.closing)), call.bot)

    async def publish(self, record: dict[str, Any], bot: Bot | None = None) -> None:
        """To the webhook and the journal. `bot` is the call's own settings, if they are still known."""
        record = with_result(record)
        if bot := bot or self.config.bots.get(record["bot"]):
            # After a crash an outbound call may be reported again, and its id, which is ours, tells the receiver so.
            delivery_id = record["call_id"] if record["direction"] == "outbound" else None
            await self._ledger.report(record["bot"], summarize(record), bot, delivery_id)
        await self._records.save(record)

    async def idle(self) -> None:
        """Returns once no call rings, runs or waits for its record."""
        while self.admission.admitted or self._tasks:
            self._task_ended.clear()
            await self._task_ended.wait()

    async def close(self) -> None:
        self.admission.state = "draining"
        for call in self.calls:
            call.end("shutdown")
        if not self.closing.done():
            self.closing.set_result(None)
        while self._tasks:
            await asyncio.wait(self._tasks)
