"""Carries out one action's steps, against the disk and the service."""

import asyncio
import math
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from typing import Any
from uuid import UUID, uuid5

import structlog

from gateway.actions import clock
from gateway.actions.background import Background, wait_at_most
from gateway.actions.entry import Entry, Request, Step
from gateway.actions.http import NoAnswer, exchange
from gateway.actions.interface import Action, Status
from gateway.actions.location import Location
from gateway.actions.outcome import Outcome, Verdict, of_lookup, of_write
from gateway.actions.store import Store, StoreFailed
from gateway.actions.template import Message, Unusable, fill
from gateway.actions.webhook import Outbox
from gateway.config.actions import ActionSettings, HttpCall
from gateway.timeline import Timeline

DISK_PAUSE_S = 1
UNWRITABLE = "the ledger cannot be written"

log = structlog.get_logger()


@dataclass(frozen=True)
class RunnerContext:
    store: Store
    outbox: Outbox
    background: Background


class _Withdrawn(Exception):
    """The request is no longer to leave."""


class Runner:
    def __init__(
        self, entry: Entry, settings: ActionSettings, context: RunnerContext, timeline: Timeline | None = None
    ) -> None:
        """Without a timeline there is no call, and the steps go to the log."""
        self._entry = entry
        self._settings = settings
        self._context = context
        self._timeline = timeline
        self._response: Any = None  # never stored: an answer may repeat a secret
        self._location: Location | None = None
        self._changed = asyncio.Event()
        self._noted: tuple[Status, str | None] | None = None
        self._reported: dict[str, Any] | None = None
        self._saved: Entry | None = None
        self._saving: asyncio.Future[bool]
        self._unwritable = False
        context.background.start(self._run())

    @property
    def action(self) -> Action:
        view = deepcopy(self._entry.describe())
        view.update(status=self._entry.status, response=self._response)
        return Action(**{field.name: view[field.name] for field in fields(Action)})

    async def want(self, values: dict[str, Any] | None) -> Action:
        entry = self._entry
        entry.want(values, clock.now())
        wish = entry.wishes
        self._note("action_wanted", values=values, held=entry.held or None)
        if not await self._write() and entry.wishes == wish:
            entry.failure = UNWRITABLE
            self._publish()
        return self.action

    def hold(self, held: bool) -> None:
        self._entry.held = held
        if not self._entry.at_rest:
            self._note("action_held" if held else "action_released")
            self._publish()

    async def settled(self) -> Action:
        entry = self._entry
        try:
            async with asyncio.timeout(self._settings.wait_s):
                while not entry.settled:
                    await self._changed.wait()
        except TimeoutError:
            entry.stop_waiting()
        entry.told |= entry.status is Status.FAILED and not entry.ended
        self._publish()
        return self.action

    def end_call(self) -> None:
        self._entry.ended = True
        self._publish()

    def detach(self) -> dict[str, Any]:
        """The state for the call's result. What changes after this is reported on its own."""
        self._timeline, self._reported = None, self._entry.describe()
        self._wake()
        return deepcopy(self._reported)

    async def _run(self) -> None:
        entry, background = self._entry, self._context.background
        while not background.stopping:
            step = entry.next_step(self._settings, clock.now())
            self._publish()
            if isinstance(step, Step):
                with background.busy():
                    await self._take(step)
                self._publish()
            elif entry.at_rest and not self._timeline:
                if not await self._finish():
                    await asyncio.sleep(DISK_PAUSE_S)
                elif entry.closed:
                    return
                else:
                    await asyncio.sleep(step - clock.now())
            else:
                await wait_at_most(
                    self._changed, min(step - clock.now(), DISK_PAUSE_S if self._unwritable else math.inf)
                )

    async def _take(self, step: Step) -> None:
        entry, settings, began = self._entry, self._settings, clock.now()
        request = entry.written_off[0] if step is Step.CHECK else entry.request
        assert request
        if step is Step.SEND:
            await self._send(request)
        elif step is Step.LOOK_UP:
            entry.looked_up(request, await self._look_up(request), settings, began, clock.now())
        else:
            entry.checked(request, await self._look_up(request), settings, clock.now())

    async def _send(self, request: Request) -> None:
        entry, settings = self._entry, self._settings

        async def gate() -> None:
            if not entry.may_send(request):
                raise _Withdrawn
            request.sent_at = clock.now()
            if not await self._write():
                raise NoAnswer(UNWRITABLE, left=False)
            if not entry.may_send(request) or self._context.background.stopping:
                raise _Withdrawn
            self._note("action_sent", kind=request.kind, request_id=request.id)

        try:
            message = self._fill(getattr(settings, request.kind), request)
            keyed = replace(message, headers=message.headers | {"Idempotency-Key": request.id})
            answer = await exchange(keyed, settings.timeout_s, gate)
            outcome = of_write(request.kind, answer, settings)
            self._location = Location(request.kind, message, answer) if outcome.can_follow else None
        except _Withdrawn:
            request.sent_at = None
            return
        except Unusable as error:
            outcome = Outcome(Verdict.UNUSABLE, str(error), response={"error": str(error)})
        except NoAnswer as error:
            outcome = Outcome(Verdict.UNCLEAR if error.left else Verdict.DOWN, str(error))
        self._response = outcome.response
        self._note("action_answered", kind=request.kind, verdict=outcome.verdict.value, cause=outcome.cause or None)
        entry.answered(request, outcome, settings, clock.now())

    async def _look_up(self, request: Request) -> Outcome:
        settings = self._settings
        try:
            if settings.lookup:
                answer = await exchange(self._fill(settings.lookup, request), settings.timeout_s)
                outcome = of_lookup(request.kind, answer, settings, accepted=request.accepted)
            else:
                assert self._location
                outcome = await self._location.ask(settings)
        except (Unusable, NoAnswer) as error:
            outcome = Outcome(Verdict.UNCLEAR, str(error))
        if outcome.verdict is Verdict.DONE:
            self._response = outcome.response
        self._note("action_looked_up", kind=request.kind, verdict=outcome.verdict.value, cause=outcome.cause or None)
        return outcome

    async def _finish(self) -> bool:
        entry, state = self._entry, self._entry.describe()
        if state != self._reported:
            id = str(uuid5(UUID(entry.id), f"{entry.wishes} {entry.status}"))  # the same, should a crash repeat this
            content = {"bot": entry.bot, "call_id": entry.call_id, "caller": entry.caller, "action": state}
            try:
                await self._context.outbox.queue(id, entry.bot, "action_settled", content)
            except StoreFailed:
                return False
            self._reported = state
        entry.closed = not entry.written_off
        return await self._write()

    def _fill(self, call: HttpCall, request: Request) -> Message:
        entry = self._entry
        own = {"request_id": request.id, "record_id": request.record_id, "call_id": entry.call_id}
        return fill(call, request.values | own | {"caller": entry.caller})

    async def _write(self) -> bool:
        self._publish()
        saving = self._saving
        await asyncio.wait([saving])
        return not saving.exception()

    def _publish(self) -> None:
        """Queues any change for the disk, and tells the timeline and whoever waits."""
        entry = self._entry
        changed = entry != self._saved
        if not changed and not self._unwritable:
            return
        self._saved = snapshot = deepcopy(entry)
        self._saving = self._context.store.save(snapshot)
        self._saving.add_done_callback(lambda saving: self._on_saved(saving, snapshot))
        if self._noted != (entry.status, entry.flag):
            self._noted = entry.status, entry.flag
            record_id = entry.record.id if entry.record else None
            self._note("action_status", status=entry.status.value, record_id=record_id, flag=entry.flag)
        if changed:
            self._wake()

    def _on_saved(self, saving: asyncio.Future[bool], snapshot: Entry) -> None:
        entry, error = self._entry, saving.exception()
        known, self._unwritable = self._unwritable, error is not None
        if error and not known:
            log.error("action_not_saved", call_id=entry.call_id, cause=str(error), action=entry.describe())
            self._wake()
        elif not error and saving.result() and snapshot.wishes == entry.wishes and not entry.at_rest:
            entry.halted = "a person has taken over"
            self._publish()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def _note(self, event: str, **details: Any) -> None:
        entry, flagged = self._entry, details.get("flag") is not None
        details = {"action": entry.name, "key": entry.key or None, **details}
        if self._timeline:
            (self._timeline.warn if flagged else self._timeline.add)(event, **details)
        else:
            known = {name: value for name, value in details.items() if value is not None}
            (log.warning if flagged else log.info)(event, call_id=entry.call_id, **known)
