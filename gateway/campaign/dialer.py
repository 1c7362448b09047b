"""Decides who is called when.

Each try has an `Idempotency-Key` that follows from the campaign, the row and the number of the try. So whatever is lost
here, asking the gateway about that key tells whether the phone has rung, and sending it again cannot ring it twice.
"""

import asyncio
import hashlib
import heapq
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from gateway.campaign.call_list import Contact
from gateway.campaign.client import GatewayClient, NotNow, Unacceptable
from gateway.campaign.progress import Progress, State
from gateway.config.schema import Bot
from gateway.errors import GatewayError
from gateway.records.attempts import KEY_KEPT_S
from gateway.records.callers import SHORTEST
from gateway.records.journal import UNFINISHED

TRUNK_FAULTS = ("unreachable", "unauthorized", "not_acceptable")
RETRIED = ("busy", "no_answer", "cancelled", *TRUNK_FAULTS)  # in none of them has the person heard the bot
BARRED = (402, 403)  # as when the account has no credit left
MOST_FAULTS_IN_A_ROW = 5
POLL_S = 0.5


@dataclass(frozen=True)
class Plan:
    call: dict[str, Any]  # what all requests have in common
    bot: Bot  # its `hours` are the calling hours
    at_once: int
    retries: int
    retry_s: float


class Dialer:
    def __init__(
        self,
        plan: Plan,
        contacts: list[Contact],
        progress: Progress,
        gateway: GatewayClient,
        on_result: Callable[[Contact, State], None],
        on_wait: Callable[[str], None],
    ) -> None:
        self._plan, self._progress, self._gateway = plan, progress, gateway
        self._on_result, self._on_wait = on_result, on_wait
        self._queue: list[tuple[float, int, Contact]] = []
        self._lines: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)  # two rows must not ring one phone at once
        self._faults = 0
        self._stopping = asyncio.Event()
        self._failure: GatewayError | None = None
        for contact in contacts:
            self._schedule(contact)

    def due_at(self, state: State) -> float | None:
        """None once the result is final. Calls that may still be up come first, as they count towards `at_once`."""
        if state.begun_at:
            return -1
        if not state.tries:
            return 0
        may_retry = state.result in RETRIED and state.tries <= self._plan.retries
        return state.ended_at + self._plan.retry_s if may_retry else None

    def stop(self) -> None:
        """Begins no more calls. `run` returns once those under way have their results."""
        self._stopping.set()

    async def run(self) -> None:
        await asyncio.gather(*(self._work() for _ in range(self._plan.at_once)))
        if self._failure:
            raise self._failure

    def _schedule(self, contact: Contact) -> None:
        if (due_at := self.due_at(self._progress.of(contact))) is not None:
            heapq.heappush(self._queue, (due_at, contact.line, contact))

    async def _work(self) -> None:
        while self._queue and not self._stopping.is_set():
            due_at, _, contact = self._queue[0]
            if due_at > time.time() or not (self._progress.of(contact).begun_at or self._may_call()):
                await self._pause()
                continue
            heapq.heappop(self._queue)
            try:
                async with self._lines[contact.number[-SHORTEST:]]:
                    await self._step(contact)
            except NotNow as error:
                self._on_wait(f"Waiting: {error}.")
                await self._pause()
            except GatewayError as error:
                self._give_up(error)
            self._schedule(contact)

    async def _step(self, contact: Contact) -> None:
        """Places the contact's next try unless that has been done, and waits for its result."""
        state = self._progress.of(contact)
        key = "dial-" + hashlib.sha256(f"{self._progress.campaign} {contact.id} {state.tries}".encode()).hexdigest()
        if await self._gateway.look_up(key) is None:
            if state.begun_at and time.time() - state.begun_at > KEY_KEPT_S:  # the gateway would not remember
                return self._conclude(contact, {"status": UNFINISHED})
            if self._stopping.is_set() or not self._may_call():
                return self._progress.note(state.model_copy(update={"begun_at": None}))
            if not state.begun_at:
                self._progress.note(state.model_copy(update={"begun_at": time.time()}))
            call = self._plan.call | {"to": contact.number, "parameters": contact.parameters}
            try:
                await self._gateway.place(key, call)
            except Unacceptable:
                self._progress.note(state.model_copy(update={"begun_at": None}))
                raise
        while (attempt := await self._gateway.look_up(key)) and not attempt["ended"]:  # noqa: ASYNC110
            await asyncio.sleep(POLL_S)
        return self._conclude(contact, attempt) if attempt else None

    def _conclude(self, contact: Contact, attempt: dict[str, Any]) -> None:
        record, before = attempt.get("record") or {}, self._progress.of(contact)
        state = State(
            number=contact.number,
            values=contact.values,
            tries=before.tries + 1,
            result=_result_of(attempt["status"], record),
            called_at=record.get("started_at", before.begun_at),
            ended_at=time.time(),
            call_id=attempt.get("call_id"),
            sip_status=attempt.get("sip_status"),
            fields=record.get("fields") or {},
            **{name: record.get(name) for name in ("answered_by", "outcome", "dialog_outcome")},
        )
        self._progress.note(state)
        self._on_result(contact, state)
        is_fault = state.result in TRUNK_FAULTS or state.sip_status in BARRED or state.outcome == "backend_failed"
        self._faults = self._faults + 1 if is_fault else 0
        if self._faults >= MOST_FAULTS_IN_A_ROW:
            cause = attempt.get("cause") or state.outcome
            self._give_up(GatewayError(f"{self._faults} calls in a row have failed, so the rest wait: {cause}"))

    def _may_call(self) -> bool:
        bot = self._plan.bot
        now = bot.local_time(datetime.fromtimestamp(time.time(), UTC))
        if bot.hours is None or bot.hours.is_open(now):
            return True
        opens = bot.hours.next_opening(now)
        self._on_wait("Outside the calling hours" + (f"; waiting until {opens:%A %Y-%m-%d %H:%M}." if opens else "."))
        return False

    def _give_up(self, error: GatewayError) -> None:
        self._failure = self._failure or error
        self.stop()

    async def _pause(self) -> None:
        """Briefly, as the wall clock may step and a laptop may sleep."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), POLL_S)


def _result_of(status: str, record: dict[str, Any]) -> str:
    if record.get("outcome") == UNFINISHED:
        return UNFINISHED
    if record.get("answered_by") == "machine":
        return "voicemail"
    return "cancelled" if status == "ended" else status
