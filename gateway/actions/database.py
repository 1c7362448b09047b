"""The ledger's SQLite file. Everything here blocks."""

import json
import sqlite3
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from gateway.actions.entry import Entry
from gateway.errors import GatewayError

FILE_NAME = "ledger.sqlite3"
LOCK_NAME = "ledger.lock"
BUSY_S = 2

# Script n takes the schema from version n to n + 1. Add to the end, and never change one that has been released.
MIGRATIONS = (
    """
    CREATE TABLE actions (
        id TEXT PRIMARY KEY,
        open INTEGER NOT NULL,
        flagged INTEGER NOT NULL,
        wishes INTEGER NOT NULL,
        dealt_with INTEGER,
        entry TEXT NOT NULL
    );
    CREATE INDEX open_actions ON actions (open) WHERE open;
    CREATE INDEX flagged_actions ON actions (flagged) WHERE flagged;
    CREATE TABLE deliveries (
        id TEXT PRIMARY KEY,
        bot TEXT NOT NULL,
        body TEXT NOT NULL,
        queued_at REAL NOT NULL,
        due_at REAL,
        tries INTEGER NOT NULL,
        cause TEXT,
        dealt_with INTEGER NOT NULL
    );
    CREATE INDEX due_deliveries ON deliveries (bot, due_at);
    """,
)

_ENTRY = TypeAdapter(Entry)
# The actions and the deliveries that need a person.
_FLAGGED = "flagged AND dealt_with IS NOT wishes"
_GIVEN_UP = "due_at IS NULL AND NOT dealt_with"


@dataclass(frozen=True)
class Delivery:
    id: str
    bot: str
    body: str
    queued_at: float
    due_at: float | None  # None: given up
    tries: int = 0
    cause: str | None = None
    dealt_with: bool = False


def encode_entry(entry: Entry) -> str:
    return json.dumps(asdict(entry))


def decode_entry(text: str) -> Entry:
    return _ENTRY.validate_python(json.loads(text))


class Database:
    def __init__(self, path: Path, *, owner: bool) -> None:
        """Only the owner of the folder may create the file or change its schema."""
        self._path = path
        if owner:
            path.touch(0o600)
        self._sql = sqlite3.connect(path, timeout=BUSY_S, isolation_level=None)
        try:
            self._prepare(owner)
        except (sqlite3.Error, GatewayError):
            self.close()
            raise

    def close(self) -> None:
        self._sql.close()

    def save(self, entry: Entry) -> bool:
        """True if a person has taken its latest wish over."""
        [(dealt_with,)] = self._sql.execute(
            """INSERT INTO actions VALUES (:id, :open, :flagged, :wishes, NULL, :entry) ON CONFLICT (id)
            DO UPDATE SET open = :open, flagged = :flagged, wishes = :wishes, entry = :entry RETURNING dealt_with""",
            {
                "id": entry.id,
                "open": not entry.closed,
                "flagged": entry.flag is not None,
                "wishes": entry.wishes,
                "entry": encode_entry(entry),
            },
        ).fetchall()
        return bool(dealt_with == entry.wishes)

    def open_entries(self) -> list[Entry]:
        return [entry for entry, _ in self._entries("open")]

    def entries(self, *, everything: bool) -> list[tuple[Entry, bool]]:
        """Those that need a person, or all; each with whether it has been dealt with."""
        return self._entries("true" if everything else _FLAGGED)

    def entries_with(self, ids: list[str]) -> list[tuple[Entry, bool]]:
        return self._entries("id IN (SELECT value FROM json_each(?))", json.dumps(ids))

    def entries_of_call(self, call_id: str) -> list[tuple[Entry, bool]]:
        """It reads the whole table."""
        return self._entries("instr(entry, ?)", json.dumps({"call_id": call_id})[1:-1])

    def queue(self, delivery: Delivery) -> None:
        self._sql.execute(
            "INSERT OR IGNORE INTO deliveries VALUES (:id, :bot, :body, :queued_at, :due_at, :tries, :cause, 0)",
            asdict(delivery),
        )

    def next_deliveries(self, bot: str, count: int) -> list[Delivery]:
        return self._deliveries("bot = ? AND due_at IS NOT NULL ORDER BY due_at LIMIT ?", bot, count)

    def deliveries(self, *, everything: bool) -> list[Delivery]:
        return self._deliveries(f"{'true' if everything else _GIVEN_UP} ORDER BY rowid")

    def count_flagged(self) -> int:
        [count] = self._sql.execute(
            f"""SELECT (SELECT count(*) FROM actions WHERE {_FLAGGED})
            + (SELECT count(*) FROM deliveries WHERE {_GIVEN_UP})"""
        ).fetchone()
        return int(count)

    def flagged_call_ids(self) -> set[str]:
        query = f"""SELECT json_extract(entry, '$.call_id') FROM actions WHERE {_FLAGGED} AND json_valid(entry)
            UNION SELECT json_extract(body, '$.call_id') FROM deliveries WHERE {_GIVEN_UP} AND json_valid(body)"""
        return {call_id for (call_id,) in self._sql.execute(query)}

    def resume_deliveries(self, bots: list[str], now: float) -> None:
        """Whatever is pending is due at once, or given up if it has nowhere to go."""
        self._sql.execute("UPDATE deliveries SET due_at = ? WHERE due_at IS NOT NULL", (now,))
        self._sql.execute(
            """UPDATE deliveries SET due_at = NULL, cause = 'the bot has no webhook any more'
            WHERE due_at IS NOT NULL AND bot NOT IN (SELECT value FROM json_each(?))""",
            (json.dumps(bots),),
        )

    def delivered(self, id: str) -> None:
        self._sql.execute("DELETE FROM deliveries WHERE id = ?", (id,))

    def not_delivered(self, id: str, cause: str, due_at: float | None) -> None:
        self._sql.execute(
            "UPDATE deliveries SET tries = tries + 1, cause = ?, due_at = ? WHERE id = ?", (cause, due_at, id)
        )

    def mark_dealt_with(self, id: str) -> None:
        self._sql.execute("UPDATE actions SET dealt_with = wishes WHERE id = ?", (id,))
        self._sql.execute("UPDATE deliveries SET dealt_with = 1 WHERE id = ?", (id,))

    def _entries(self, condition: str, *arguments: Any) -> list[tuple[Entry, bool]]:
        query = f"SELECT id, entry, dealt_with IS wishes FROM actions WHERE {condition} ORDER BY rowid"
        found = []
        for id, text, dealt_with in self._sql.execute(query, arguments).fetchall():
            try:
                found.append((decode_entry(text), bool(dealt_with)))
            except ValueError:
                raise GatewayError(f"data_dir: the action {id} in {self._path} is damaged") from None
        return found

    def _deliveries(self, condition: str, *arguments: Any) -> list[Delivery]:
        return [Delivery(*row) for row in self._sql.execute(f"SELECT * FROM deliveries WHERE {condition}", arguments)]

    def _prepare(self, owner: bool) -> None:
        [version] = self._sql.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise GatewayError(
                f"data_dir: {self._path} was written by a newer gateway (schema {version}; "
                f"this one knows {len(MIGRATIONS)}). Upgrade, or use another data_dir."
            )
        if version < len(MIGRATIONS) and not owner:
            raise GatewayError(f"data_dir: {self._path} has an older schema; `gateway serve` updates it")
        if owner:
            self._sql.execute("PRAGMA journal_mode = WAL")  # so that a reader never holds up a call
        self._sql.execute("PRAGMA synchronous = FULL")
        self._sql.execute("PRAGMA secure_delete = ON")  # most builds leave a deleted row's bytes in the file
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            self._sql.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
