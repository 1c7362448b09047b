"""Deletes from the ledger, through a connection of its own, while a gateway may be writing. Everything here blocks."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gateway.actions.database import FILE_NAME, Database
from gateway.actions.store import is_in_use
from gateway.errors import GatewayError

Table = Literal["actions", "deliveries"]

SETTLED = "NOT open AND (NOT flagged OR dealt_with IS wishes)"
BATCH = 200
YIELD_S = 0.02  # a writer that has found the file locked looks again within this time
LARGEST_LIVE_VACUUM = 50 << 20  # bytes; it locks the file, and an action waits only BUSY_S for that
CHECKPOINT_TRIES = 10


def ledgers_in(data_dir: Path) -> list[Path]:
    """The folders that have one: `gateway chat` keeps its own."""
    return [folder for folder in (data_dir, data_dir / "chat") if (folder / FILE_NAME).exists()]


class Row(NamedTuple):
    table: Table
    id: str
    about: dict[str, Any]  # has `call_id` and `caller`
    obstacle: Literal["open", "flagged"] | None


class Purge(Database):
    def __init__(self, data_dir: Path) -> None:
        super().__init__(data_dir / FILE_NAME, owner=False)

    def expire(self, before: float, yield_gil: Callable[[], None]) -> int:
        """Only what nobody has to look at again. Returns the number of rows."""
        wanted_at = "CASE WHEN json_valid(entry) THEN json_extract(entry, '$.wanted_at') END"
        conditions: dict[Table, str] = {
            "actions": f"{SETTLED} AND {wanted_at} < ?",
            "deliveries": "due_at IS NULL AND dealt_with AND queued_at < ?",
        }
        count = 0
        for table, condition in conditions.items():
            query, last = f"SELECT rowid, id FROM {table} WHERE rowid > ? AND {condition} ORDER BY rowid LIMIT ?", 0
            while batch := self._sql.execute(query, (last, before, BATCH)).fetchall():
                count += self.delete(table, [id for _, id in batch])
                last = batch[-1][0]
                yield_gil()
        if count:
            self._empty_the_log()
        return count

    def rows(self) -> Iterator[Row]:
        obstacle = f"CASE WHEN open THEN 'open' WHEN NOT ({SETTLED}) THEN 'flagged' END"
        query = f"""SELECT 'actions', id, entry, {obstacle} FROM actions
            UNION ALL SELECT 'deliveries', id, body, NULL FROM deliveries"""
        for table, id, text, found in self._sql.execute(query):
            with suppress(ValueError):  # `gateway actions` names a damaged row
                yield Row(table, id, json.loads(text), found)

    def delete(self, table: Table, ids: Sequence[str]) -> int:
        """Leaves an action that is open or needs a person."""
        statement = f"DELETE FROM {table} WHERE id IN (SELECT value FROM json_each(?))"
        statement += f" AND {SETTLED}" if table == "actions" else ""
        count = 0
        for start in range(0, len(ids), BATCH):
            count += self._sql.execute(statement, (json.dumps(ids[start : start + BATCH]),)).rowcount
            time.sleep(YIELD_S)
        return count

    def scrub(self) -> None:
        """Leaves no trace of deleted rows in free pages or in the write-ahead log."""
        too_large = self._path.stat().st_size > LARGEST_LIVE_VACUUM and is_in_use(self._path.parent)
        if not too_large:
            self._sql.execute("VACUUM")
        if not self._empty_the_log():
            raise GatewayError("another program is reading the ledger; erase again when it has finished")
        if too_large:
            raise GatewayError(
                "rebuilding a ledger this large would hold up calls; erase again with the gateway stopped"
            )

    def _empty_the_log(self) -> bool:
        self._sql.execute("PRAGMA busy_timeout = 100")  # writers wait for as long as a checkpoint does
        for _ in range(CHECKPOINT_TRIES):
            [(busy, *_)] = self._sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            if not busy:
                return True
            time.sleep(0.2)
        return False
