"""Sees that each outbound call has one result, and that one `Idempotency-Key` rings once.

An attempt is on disk before its INVITE leaves. If the gateway dies, the next start gives it a record.
"""

import asyncio
import hashlib
import json
import secrets
import time
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any

import structlog

from gateway.call.pending import PendingCall
from gateway.records.attempts import Attempt, AttemptStore, AttemptsUnavailable
from gateway.records.journal import Record
from gateway.records.store import RecordStore
from gateway.server.call_record import describe_attempt, describe_failure, summarize
from gateway.server.outbound import OutboundRequest
from gateway.server.refusal import Refused
from gateway.server.sip_calls import SipCalls
from gateway.server.switchboard import Switchboard
from gateway.sip import CallFailed

ANSWERED = "answered"

log = structlog.get_logger()


@dataclass
class Running:
    """From the request to the record."""

    request: bytes
    placed: asyncio.Future[Attempt | Refused]  # done once it is answered or has failed


class OutboundAttempts:
    def __init__(self, sip: SipCalls, board: Switchboard, records: RecordStore) -> None:
        self._sip, self._board, self._records = sip, board, records
        self._store = AttemptStore(board.config.data_dir)
        self._running: dict[bytes, Running] = {}  # by the key's digest
        self._tasks: set[asyncio.Task[None]] = set()

    async def recover(self) -> None:
        """Before the first call."""
        if stand_ins := await self._store.unfinished():
            recorded = await self._records.outbound_since(min(record["started_at"] for record in stand_ins))
            for record in stand_ins:
                if record["call_id"] not in recorded:
                    log.warning("call_unfinished", call_id=record["call_id"])
                    await self._board.publish(record)
                await self._store.finish(record["call_id"])

    async def close(self) -> None:
        """After the user agent, whose end stops the ringing."""
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._store.close()

    async def place(self, request: OutboundRequest, key: str | None) -> dict[str, Any]:
        """Returns once the call is answered or has failed. Raises Refused, which does not use up the key."""
        salt = key or secrets.token_hex()  # it is not stored, so the digests give no number away
        name, digest = _digest(salt), _digest(salt, request.model_dump(exclude={"timeout_s"}))
        if (running := self._running.get(name)) is None:
            running = self._running[name] = Running(digest, asyncio.get_running_loop().create_future())
            task = asyncio.create_task(self._see_through(request, name, running, has_key=key is not None))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.remove)
        if isinstance(attempt := await asyncio.shield(running.placed), Refused):
            raise attempt
        if key and attempt.request != digest:
            raise Refused(422, "this Idempotency-Key has been used for another call")
        return _answer(attempt, None if attempt.status == ANSWERED else await self._record_of(attempt))

    async def look_up(self, key: str) -> dict[str, Any] | None:
        """Raises Refused."""
        name = _digest(key)
        attempt = None if name in self._running else await self._find(name)
        if running := self._running.get(name):  # it may have begun meanwhile
            placed = running.placed.result() if running.placed.done() else None
            return (_answer(placed, None) if isinstance(placed, Attempt) else {"status": "ringing"}) | {"ended": False}
        if attempt is None:
            return None
        record = await self._record_of(attempt)
        return _answer(attempt, record) | {"ended": True, "record": record and summarize(record)}

    async def _see_through(self, request: OutboundRequest, name: bytes, running: Running, has_key: bool) -> None:
        try:
            if has_key and (earlier := await self._find(name)):
                running.placed.set_result(earlier)
            else:
                await self._dial(request, name if has_key else None, running)
        except Refused as error:
            running.placed.set_result(error)
        except Exception as error:
            log.exception("call_crashed")
            if not running.placed.done():
                running.placed.set_exception(error)
        finally:
            del self._running[name]

    async def _dial(self, request: OutboundRequest, key: bytes | None, running: Running) -> None:
        attempt, stand_in = Attempt(secrets.token_hex(12), running.request, time.time()), Record()
        bot = None

        async def note(pending: PendingCall) -> None:
            nonlocal bot
            bot = pending.bot
            stand_in.update(describe_attempt(pending.info, bot, attempt.started_at))
            if not await _written(self._store.begin(attempt, key, stand_in)) and key:
                raise Refused(503, "the Idempotency-Key cannot be stored")

        try:
            call = await self._sip.place(request, attempt.call_id, note)
        except CallFailed as error:
            attempt = attempt._replace(status=error.reason, sip_status=error.status)
            await _written(self._store.update(attempt))
            await self._board.publish(describe_failure(stand_in, error), bot)
            running.placed.set_result(attempt)
        else:
            attempt = attempt._replace(status=ANSWERED)
            await _written(self._store.update(attempt))
            running.placed.set_result(attempt)
            await asyncio.wait([call])
            if call.cancelled() or call.exception():
                await self._board.publish(stand_in, bot)
        await _written(self._store.finish(attempt.call_id))

    async def _find(self, name: bytes) -> Attempt | None:
        try:
            return await self._store.find(name)
        except AttemptsUnavailable as error:
            raise Refused(503, str(error)) from error

    async def _record_of(self, attempt: Attempt) -> Record | None:
        """None once it has been erased or has expired."""
        return await self._records.find(attempt.call_id, since=attempt.started_at)


async def _written(write: Awaitable[None]) -> bool:
    try:
        await write
    except AttemptsUnavailable as error:
        log.error("attempt_not_saved", cause=str(error))
        return False
    return True


def _answer(attempt: Attempt, record: Record | None) -> dict[str, Any]:
    answer = {"status": attempt.status, "call_id": attempt.call_id}
    if attempt.status == ANSWERED:
        return answer
    return answer | {"sip_status": attempt.sip_status, "cause": record and record.get("cause")}


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).digest()
