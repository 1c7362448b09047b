"""Tells a running gateway which of the calls in its memory another process has erased."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress

from gateway.records.journal import REWRITE_WAIT_S, Journal, Record, encode

FILE_NAME = "erased.v1"  # lines of a Call-ID's digest and the Unix time at which that call ended
KEPT = 2000  # more than a gateway remembers


class Tombstones:
    def __init__(self, journal: Journal) -> None:
        self._journal, self._path = journal, journal.folder / FILE_NAME
        self._version: tuple[int, int] | None = None
        self._ended: dict[str, float] = {}

    def add(self, records: Iterable[Record]) -> None:
        with self._journal.locked(REWRITE_WAIT_S):
            self._refresh()
            for record in records:
                key, ended = _digest(record["call_id"]), record["started_at"] + record.get("duration_s", 0)
                self._ended[key] = max(ended, self._ended.get(key, 0))
            latest = sorted(self._ended.items(), key=lambda stone: stone[1])[-KEPT:]
            self._journal.replace(self._path, (f"{key} {ended}\n".encode() for key, ended in latest))

    def cover(self, call_id: str, started_at: float = 0) -> bool:
        """Costs a `stat`, and one small read after an erasure. A later call may have the same id."""
        self._refresh()
        return started_at <= self._ended.get(_digest(call_id), -1)

    def _refresh(self) -> None:
        with suppress(OSError, ValueError):
            status = self._path.stat()
            if (version := (status.st_ino, status.st_mtime_ns)) != self._version:
                self._ended = {key: float(ended) for key, ended in map(str.split, self._path.read_text().splitlines())}
                self._version = version


def _digest(call_id: str) -> str:
    return hashlib.sha256(encode(call_id)).hexdigest()[:32]
