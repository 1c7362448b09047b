"""A running gateway's use of the index. One thread keeps it up to date, and others answer from it."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import structlog

from gateway.errors import GatewayError
from gateway.records.index import Index, use_index

T = TypeVar("T")

UPDATE_S = 5
PATIENCE_S = 3  # then a search answers from what has been read so far

log = structlog.get_logger()


class IndexUnavailable(GatewayError):
    pass


class Indexer:
    def __init__(self, data_dir: Path, yield_gil: Callable[[], None]) -> None:
        self._data_dir, self._yield_gil = data_dir, yield_gil
        self._writer, self._readers = ThreadPoolExecutor(1, "index"), ThreadPoolExecutor(2, "index-reader")
        self._update: Future[bool] | None = None  # the latest that was asked for
        self._busy_since: float | None = None
        self._has_news, self._is_failing = True, False

    def close(self) -> None:
        for threads in (self._writer, self._readers):
            threads.shutdown(wait=False, cancel_futures=True)

    def note_record(self) -> None:
        self._has_news = True

    async def keep_up(self) -> None:
        """So that a search has little left to read."""
        while True:
            await asyncio.sleep(UPDATE_S)
            if self._has_news:
                self._has_news = False
                await asyncio.wrap_future(self._writer.submit(self._write, Index.read_records))

    async def catch_up(self) -> bool:
        """False if the index lacks some calls, as it does for a while after an upgrade."""
        if self._update is None or self._update.running() or self._update.done():
            self._update = self._writer.submit(self._write, Index.update)
        busy_since = self._busy_since
        patience_s = PATIENCE_S - (time.monotonic() - busy_since if busy_since else 0)
        done, _ = await asyncio.wait([asyncio.wrap_future(self._update)], timeout=max(patience_s, 0))
        return bool(done) and done.pop().result()

    async def read(self, work: Callable[[Index], T]) -> T:
        """Raises IndexUnavailable, or another GatewayError for the ledger."""
        try:
            return await asyncio.wrap_future(self._readers.submit(use_index, self._data_dir, work, self._yield_gil))
        except (OSError, sqlite3.Error) as error:
            raise IndexUnavailable(f"data_dir: cannot use the index of calls: {error}") from error

    def _write(self, work: Callable[[Index], None]) -> bool:
        self._busy_since = time.monotonic()
        try:
            use_index(self._data_dir, work, self._yield_gil)
        except CancelledError:  # the gateway is stopping
            return False
        except (OSError, sqlite3.Error, GatewayError) as error:
            if not self._is_failing:
                log.warning("records_not_indexed", cause=str(error))
            self._is_failing = True
        else:
            self._is_failing = False
        finally:
            self._busy_since = None
        return not self._is_failing
