"""The outbound calls that are under way, and the keys of those that are over. It outlives a crash.

A row holds the person's number only until the call has its record, so erasure need not look here.
"""

import asyncio
import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from gateway.errors import GatewayError
from gateway.records.journal import UNFINISHED, Record

FILE_NAME = "attempts.v1.sqlite3"
KEY_KEPT_S = 30 * 86_400

_SCHEMA = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS attempts (
        call_id TEXT PRIMARY KEY,
        request BLOB NOT NULL,
        started_at REAL NOT NULL,
        status TEXT NOT NULL,
        sip_status INTEGER,
        key BLOB UNIQUE,
        stand_in TEXT
    );
    CREATE INDEX IF NOT EXISTS by_age ON attempts (started_at);
"""


class Attempt(NamedTuple):
    call_id: str
    request: bytes  # a digest, by which a key that is used for another call is noticed
    started_at: float
    status: str = UNFINISHED  # until it is `answered`, or has failed
    sip_status: int | None = None


class AttemptsUnavailable(GatewayError):
    pass


class AttemptStore:
    """Each method raises AttemptsUnavailable. A gateway that has never dialled has no file."""

    def __init__(self, data_dir: Path) -> None:
        self._path, self._thread = data_dir / FILE_NAME, ThreadPoolExecutor(1, "attempts")

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    async def begin(self, attempt: Attempt, key: bytes | None, stand_in: Record) -> None:
        """`stand_in` becomes the call's record if the gateway dies."""
        await self._run("DELETE FROM attempts WHERE started_at < ? AND stand_in IS NULL", time.time() - KEY_KEPT_S)
        await self._run("INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?)", *attempt, key, json.dumps(stand_in))

    async def update(self, attempt: Attempt) -> None:
        query = "UPDATE attempts SET status = ?, sip_status = ? WHERE call_id = ?"
        await self._run(query, attempt.status, attempt.sip_status, attempt.call_id)

    async def finish(self, call_id: str) -> None:
        """Once it has its record."""
        await self._run("UPDATE attempts SET stand_in = NULL WHERE call_id = ?", call_id)

    async def find(self, key: bytes) -> Attempt | None:
        query = f"SELECT {', '.join(Attempt._fields)} FROM attempts WHERE key = ?"
        return next((Attempt(*row) for row in await self._run(query, key)), None)

    async def unfinished(self) -> list[Record]:
        rows = await self._run("SELECT stand_in FROM attempts WHERE stand_in IS NOT NULL")
        return [json.loads(stand_in) for (stand_in,) in rows]

    async def _run(self, query: str, *arguments: object) -> list[Any]:
        def run() -> list[Any]:
            if not self._path.exists():
                if not query.startswith("INSERT"):
                    return []
                self._path.touch(0o600)
            with closing(sqlite3.connect(self._path, isolation_level=None)) as sql:
                sql.executescript(_SCHEMA)
                return sql.execute(query, arguments).fetchall()

        try:
            return await asyncio.wrap_future(self._thread.submit(run))
        except (OSError, sqlite3.Error) as error:
            raise AttemptsUnavailable(f"data_dir: cannot use {self._path}: {error}") from error
