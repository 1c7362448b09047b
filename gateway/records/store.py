"""A running gateway's records and recordings. Threads do the reading and the writing."""

import asyncio
import os
import time
from collections import deque
from collections.abc import Collection
from concurrent.futures import CancelledError, ThreadPoolExecutor
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Self

import structlog

from gateway.call.call import Call
from gateway.config.schema import Records
from gateway.errors import GatewayError
from gateway.files import make_data_dir
from gateway.records.indexer import Indexer
from gateway.records.journal import Journal, Record, day_of, encode
from gateway.records.questions import stock_phrases
from gateway.records.recorder import Recorder, RecordingWriter, recorder_of, recording_of
from gateway.records.retention import sweep
from gateway.records.search import as_it_stands, find
from gateway.records.tombstones import Tombstones

BACKLOG = 1000
REMEMBERED = 200
RETRY_S = 2
YIELD_S = 0.001
YIELD_TO_CALLS_S = 0.008  # leaves the index about a tenth of the interpreter
FIRST_SWEEP_S = 2  # by then a gateway that has been given another's data_dir has stopped
SWEEP_S = 3600
CLOCK_STEP_SWEEPS = 24  # a forward step of the wall clock must stand for so long before it deletes anything

log = structlog.get_logger()


class RecordStore:
    def __init__(self, data_dir: Path, settings: Records | None = None) -> None:
        self._data_dir, self._settings = data_dir, settings or Records()
        self._journal = Journal(data_dir)
        self.folder = self._journal.folder
        try:
            make_data_dir(data_dir)
            self.folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise GatewayError(f"data_dir: cannot create {self.folder}: {error.strerror}") from error
        if not os.access(self.folder, os.W_OK):
            raise GatewayError(f"data_dir: cannot write to {self.folder}")
        stock_phrases()  # now, or the end of the first call would read their files on the loop
        self._tombstones, self._recordings = Tombstones(self._journal), RecordingWriter(data_dir)
        self._writer, self._reader = ThreadPoolExecutor(1, "records"), ThreadPoolExecutor(1, "records-reader")
        self.calls: Collection[Call] = ()  # that are going on
        self.indexer = Indexer(data_dir, lambda: self._yield_gil(YIELD_TO_CALLS_S if self.calls else YIELD_S))
        self._recent: deque[Record] = deque(maxlen=REMEMBERED)
        self._unsaved: dict[int, Record] = {}  # by identity; only the writer takes from it
        self._tasks: list[asyncio.Task[None]] = []
        self._closed = False
        self.changed_at = time.time()  # when a record was last added, or the store was opened

    async def __aenter__(self) -> Self:
        self._tasks += map(asyncio.create_task, (self._retry(), self.indexer.keep_up()))
        if self._settings.keep_days or self._settings.keep_recordings_days:
            self._tasks.append(asyncio.create_task(self._sweep()))
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        try:
            if self._unsaved and (cause := await self._write()):
                log.error("records_lost", count=len(self._unsaved), cause=cause)
        finally:
            self.close()

    def close(self) -> None:
        self._closed = True
        self._recordings.close()
        self.indexer.close()
        self._writer.shutdown(wait=False)
        self._reader.shutdown(wait=False, cancel_futures=True)

    def watch(self, call: Call) -> None:
        """Every call, before its first tick."""
        if call.bot.record_audio:
            self.record(call)

    def record(self, call: Call) -> None:
        """Records the call from its next tick, whatever its bot says. A second time changes nothing."""
        if recorder_of(call) is None:
            call.taps.append(Recorder(call, self._recordings))

    async def save(self, record: Record) -> None:
        """A record that cannot be written goes to the log, and waits in memory for the disk."""
        if record.get("recording"):
            await self._recordings.caught_up()  # whoever sees the record finds all of the audio
        self._recent.append(record)
        if waits := len(self._unsaved) < BACKLOG:
            self._unsaved[id(record)] = record
        cause = await self._write() if waits else "too many records are waiting for the disk"
        self.changed_at = time.time()
        if id(record) in self._unsaved or not waits:
            log.error("record_not_saved", call_id=record["call_id"], cause=cause, will_retry=waits, record=record)

    def recent(self, call_id: str) -> Record | None:
        """From memory, which holds the latest calls of this run."""
        found = next((record for record in reversed(self._recent) if record["call_id"] == call_id), None)
        return None if found is None or self._tombstones.cover(call_id, found["started_at"]) else found

    def is_erased(self, call_id: str) -> bool:
        """For whoever else holds a recent call's data in memory."""
        return self._tombstones.cover(call_id)

    async def find(self, call_id: str, since: float = 0) -> Record | None:
        """The latest call with this id, however old. `since` spares the search of earlier days."""

        def search() -> Record | None:
            candidates = self._journal.newest_first(encode(call_id), self._yield_gil, since)
            return next((record for record in candidates if record["call_id"] == call_id), None)

        return self.recent(call_id) or await asyncio.wrap_future(self._reader.submit(search))

    async def look_up(self, call_id: str) -> Record | None:
        """Like `find`, with the actions and the result as they are now. It also finds what a crash has left."""
        if not (record := self.recent(call_id)):
            if await self.indexer.catch_up():
                return await self.indexer.read(lambda index: find(index, call_id, in_progress=False))
            record = await self.find(call_id)
        return record and await asyncio.to_thread(as_it_stands, record, self._data_dir)

    async def outbound_since(self, since: float) -> set[str]:
        """The ids of the outbound calls of that day and later, and perhaps of others."""
        found = self._journal.newest_first(b'"outbound"', since=since)
        return await asyncio.wrap_future(self._reader.submit(lambda: {record["call_id"] for record in found}))

    async def latest(self, count: int) -> list[Record]:
        """Newest first."""
        unsaved, count = list(self._unsaved.copy().values())[::-1], max(count, 0)
        reading = self._reader.submit(lambda: list(islice(self._journal.newest_first(b"", self._yield_gil), count)))
        saved = await asyncio.wrap_future(reading)
        meanwhile = {(record["call_id"], record["started_at"]) for record in saved}
        return [*(one for one in unsaved if (one["call_id"], one["started_at"]) not in meanwhile), *saved][:count]

    def recording(self, record: Record) -> Path | None:
        """None if the call was not recorded, or the file is gone."""
        return recording_of(record, self._data_dir)

    async def _retry(self) -> None:
        while True:
            await asyncio.sleep(RETRY_S)
            if (count := len(self._unsaved)) and not await self._write():
                self.changed_at = time.time()
                log.info("records_caught_up", count=count)

    async def _sweep(self) -> None:
        offsets = deque([time.time() - time.monotonic()], CLOCK_STEP_SWEEPS + 1)
        await asyncio.sleep(FIRST_SWEEP_S)
        while True:
            offsets.append(time.time() - time.monotonic())
            now = time.monotonic() + min(offsets)
            swept = await asyncio.to_thread(sweep, self._data_dir, self._settings, now, self._yield_gil)
            self._recent = deque(filter(swept.spares, self._recent), REMEMBERED)
            if any(swept.counts.values()):
                log.info("records_expired", **swept.counts)
            for cause in swept.failures:
                log.error("records_not_expired", cause=cause)
            await asyncio.sleep(SWEEP_S)

    async def _write(self) -> str | None:
        """Returns why it failed."""
        try:
            await asyncio.shield(asyncio.wrap_future(self._writer.submit(self._write_unsaved)))
        except OSError as error:
            return str(error)
        return None

    def _write_unsaved(self) -> None:
        failures: dict[date, OSError] = {}  # one day's file may be the only one that is unwritable
        for record in self._unsaved.copy().values():
            if (day := day_of(record["started_at"])) not in failures:
                try:
                    self._journal.append(record)
                except OSError as error:
                    failures[day] = error
                else:
                    del self._unsaved[id(record)]
                    self.indexer.note_record()
        if failures:
            raise failures[max(failures)]

    def _yield_gil(self, seconds: float = YIELD_S) -> None:
        """A busy thread would make the media clock wait for the interpreter after each of its system calls."""
        if self._closed:
            raise CancelledError
        time.sleep(seconds)
