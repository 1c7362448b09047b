"""Owns a `data_dir`, and runs its database on a thread of its own, in the order asked."""

import asyncio
import fcntl
import os
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

from gateway.actions.database import FILE_NAME, LOCK_NAME, Database, Delivery
from gateway.actions.entry import Entry
from gateway.actions.reserve import Reserve
from gateway.errors import GatewayError
from gateway.files import make_data_dir

T = TypeVar("T")


class StoreFailed(GatewayError):
    pass


def is_in_use(data_dir: Path) -> bool:
    """Whether a gateway is running with this folder."""
    try:
        with (data_dir / LOCK_NAME).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def running_since(data_dir: Path) -> float | None:
    """When the gateway that is running with this folder took it, by the file system's clock."""
    return (data_dir / LOCK_NAME).stat().st_mtime if is_in_use(data_dir) else None


class Store:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir
        self._thread = ThreadPoolExecutor(1, "ledger")
        self._resources = ExitStack()
        self._closed = False

    async def open(self) -> None:
        await self._submit(self._open)

    def run(self, work: Callable[[Database], T]) -> asyncio.Future[T]:
        """Queued at once, and carried out even if the wait for it is cancelled."""
        return self._submit(lambda: work(self._database))

    def save(self, entry: Entry) -> asyncio.Future[bool]:
        """Like `run`. True if a person has taken its latest wish over."""
        return self._submit(lambda: self._reserve.save(entry))

    def queue(self, delivery: Delivery) -> asyncio.Future[None]:
        return self._submit(lambda: self._reserve.queue(delivery))

    @property
    def unsaved(self) -> tuple[int, int]:
        """How many actions and deliveries the database has had no room for."""
        return len(self._reserve.actions), len(self._reserve.deliveries)

    async def close(self, timeout_s: float) -> None:
        """On a slow disk the thread finishes by itself, and keeps the lock until it has."""
        closing = self._submit(self._resources.close)
        self._closed = True
        self._thread.shutdown(wait=False)
        await asyncio.wait([closing], timeout=timeout_s)

    def _submit(self, work: Callable[[], T]) -> asyncio.Future[T]:
        def guarded() -> T:
            try:
                return work()
            except (OSError, sqlite3.Error) as error:
                cause = getattr(error, "strerror", None) or error
                raise StoreFailed(f"data_dir: cannot use {self._folder / FILE_NAME}: {cause}") from error

        loop = asyncio.get_running_loop()
        if self._closed:
            refusal: asyncio.Future[T] = loop.create_future()
            refusal.set_exception(StoreFailed("the ledger is closed"))
            return refusal
        return asyncio.shield(loop.run_in_executor(self._thread, guarded))

    def _open(self) -> None:
        make_data_dir(self._folder)
        (self._folder / LOCK_NAME).touch(0o600)
        lock = self._resources.enter_context((self._folder / LOCK_NAME).open("a+"))
        lock.seek(0)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # the kernel frees it however the process ends
        except BlockingIOError:
            raise GatewayError(
                f"data_dir: {self._folder} is in use by another gateway (process {lock.read(20).strip() or 'unknown'});"
                " give each its own"
            ) from None
        lock.truncate()
        print(os.getpid(), file=lock, flush=True)
        self._database = Database(self._folder / FILE_NAME, owner=True)
        self._resources.callback(self._database.close)
        self._reserve = Reserve(self._folder, self._database)
        self._resources.callback(self._reserve.close)
        self._reserve.restore()
