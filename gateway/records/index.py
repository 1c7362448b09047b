"""An SQLite index of the records. Everything here blocks.

It holds nothing of its own. Whoever opens it reads on from where each day's file had ended, so a gateway and any number
of commands can share it, and it may be deleted at any time.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar

from gateway.actions.review import actions_now, calls_needing_a_person
from gateway.actions.store import running_since
from gateway.errors import GatewayError
from gateway.records.index_row import Row, row_of
from gateway.records.journal import UNFINISHED, Journal, Record, day_named, decode
from gateway.records.recorder import label_of, recording_days, recording_of, recordings_in

T = TypeVar("T")

FILE_NAME = "index.v1.sqlite3"  # another schema, or other rules for a row, need another name
BATCH = 200
BUSY_S = 30

_COLUMNS = """
    day TEXT NOT NULL, position INTEGER,  -- of its line; a recording without a record has none
    call_id TEXT NOT NULL, bot TEXT, caller TEXT, caller_plain TEXT, caller_national TEXT, dialled TEXT, direction TEXT,
    started_at REAL NOT NULL, duration_s REAL, outcome TEXT, recording TEXT,
    result TEXT,  -- null while the call is in progress
    question TEXT, wording TEXT, unsettled INTEGER,
    interruptions INTEGER, false_alarms INTEGER, cut_offs INTEGER, echoes INTEGER, errors INTEGER,
    slowest_response_ms INTEGER, slowest_stop_ms INTEGER,
    response_ms TEXT, stop_ms TEXT, misses TEXT  -- JSON lists; a miss is a question's name and wording
"""
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS days (
        day TEXT PRIMARY KEY, inode TEXT, size INTEGER, last_line INTEGER, checksum INTEGER
    );
    CREATE TABLE IF NOT EXISTS recording_days (day TEXT PRIMARY KEY, stamp TEXT);
    CREATE TABLE IF NOT EXISTS calls (id INTEGER PRIMARY KEY, {_COLUMNS});
    CREATE INDEX IF NOT EXISTS by_time ON calls (started_at);
    CREATE INDEX IF NOT EXISTS by_line ON calls (day, position);
    CREATE INDEX IF NOT EXISTS by_call_id ON calls (call_id);
    CREATE INDEX IF NOT EXISTS by_plain ON calls (caller_plain);
    CREATE INDEX IF NOT EXISTS by_national ON calls (caller_national);
    CREATE INDEX IF NOT EXISTS by_recording ON calls (recording) WHERE recording IS NOT NULL;
    CREATE INDEX IF NOT EXISTS by_unsettled ON calls (unsettled) WHERE unsettled = 1;
    CREATE VIRTUAL TABLE IF NOT EXISTS said USING fts5(
        caller_said, bot_said, tokenize='unicode61 remove_diacritics 2', prefix='1 2');
    CREATE TRIGGER IF NOT EXISTS unsay AFTER DELETE ON calls BEGIN DELETE FROM said WHERE rowid = old.id; END;
    PRAGMA user_version = 1;
    COMMIT;
"""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_CORRUPT_VTAB, sqlite3.SQLITE_NOTADB)


class Bookmark(NamedTuple):
    """How far a day's file has been read. Inodes are used again, so the last line has to be in its place too."""

    inode: str
    size: int = 0
    last_line: int = 0
    checksum: int = 0

    def fits(self, file: BinaryIO) -> bool:
        line = os.pread(file.fileno(), self.size - self.last_line, self.last_line)
        return self.inode == str(os.fstat(file.fileno()).st_ino) and zlib.crc32(line) == self.checksum


class Index:
    def __init__(self, data_dir: Path, yield_gil: Callable[[], None] = lambda: None, *, temporary: bool = False):
        """`yield_gil` is called after each record. A `temporary` index leaves `data_dir` as it is."""
        self.data_dir, self._journal, self.yield_gil = data_dir, Journal(data_dir), yield_gil
        self.sql = sqlite3.connect("" if temporary else self._create(), timeout=BUSY_S, isolation_level=None)
        try:
            self.sql.row_factory = sqlite3.Row
            self.sql.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
            if not self.sql.execute("PRAGMA user_version").fetchone()[0]:
                with self._journal.locked(BUSY_S):  # SQLite does not wait for a rival when it changes its journal
                    self.sql.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.sql.close()

    def update(self) -> None:
        self.read_records()
        self._find_unfinished()
        with suppress(GatewayError):  # `gateway actions` says what is wrong with a ledger; calls are found without it
            self._follow_ledger()

    def read_records(self) -> None:
        """The newest day first, as that is the one that somebody is waiting for."""
        if self._drop_outdated():
            self._scrub()
        known = dict(map(tuple, self.sql.execute("SELECT day, size FROM days")))
        for path in reversed(self._journal.files()):
            with suppress(FileNotFoundError):  # it has just expired
                while day_named(path) and path.stat().st_size != known.get(path.stem) and self._read_on(path):
                    pass

    def forget_deleted(self) -> None:
        """Leaves no byte of what has been erased or has expired. A rewritten day is read again by the next update."""
        self._drop_outdated()
        with self._writing():
            self.sql.execute("DELETE FROM recording_days WHERE day IN (SELECT day FROM calls WHERE position IS NULL)")
            self.sql.execute("DELETE FROM calls WHERE position IS NULL")
        self._scrub()
        if self.sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise GatewayError("another program is reading the index")

    def record(self, row: sqlite3.Row) -> Record | None:
        """As it was written. None if it has gone since the last update."""
        found = None
        if row["position"] is not None:
            with suppress(FileNotFoundError), (self._journal.folder / f"{row['day']}.jsonl").open("rb") as file:
                file.seek(row["position"])
                found = decode(file.readline())
            if found is None or found["started_at"] != row["started_at"]:
                return None
        if row["outcome"] == UNFINISHED and (path := recording_of(dict(row), self.data_dir)):
            label = label_of(path) or {}
            about = {"outcome": UNFINISHED, "recording": row["recording"], "duration_s": label.get("duration_s", 0)}
            return label | (found or {}) | about if label else found
        return found

    def _create(self) -> Path:
        self._journal.folder.mkdir(mode=0o700, exist_ok=True)
        path, owner = self._journal.folder / FILE_NAME, self._journal.folder.stat()
        with suppress(FileExistsError):  # it is not opened if it exists: closing it would drop this process's locks
            path.touch(0o600, exist_ok=False)
            if os.geteuid() == 0:  # else `sudo gateway calls list` would lock the gateway out
                os.chown(path, owner.st_uid, owner.st_gid)
        return path

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self.sql:
            self.sql.execute("BEGIN IMMEDIATE")
            yield

    def _bookmark(self, day: str) -> Bookmark | None:
        row = self.sql.execute("SELECT * FROM days WHERE day = ?", (day,)).fetchone()
        return row and Bookmark(*row[1:])

    def _drop_outdated(self) -> bool:
        """The days whose files have been deleted or rewritten."""
        dropped = False
        for day, *bookmark in self.sql.execute("SELECT * FROM days").fetchall():
            with suppress(FileNotFoundError), (self._journal.folder / f"{day}.jsonl").open("rb") as file:
                if Bookmark(*bookmark).fits(file):
                    continue
            with self._writing():
                for table in ("calls", "days", "recording_days"):
                    self.sql.execute(f"DELETE FROM {table} WHERE day = ?", (day,))
            dropped = True
        return dropped

    def _scrub(self) -> None:
        """Deleted words stay in the full-text index until it is merged, and moved rows leave copies in their pages."""
        self.sql.executescript("INSERT INTO said (said) VALUES ('optimize'); VACUUM")

    def _read_on(self, path: Path) -> bool:
        """One batch; False at the end. It is read before the index is locked, so both may have changed by then."""
        day, rows = path.stem, []
        with path.open("rb") as file:
            start = self._bookmark(day)
            end = start or Bookmark(str(os.fstat(file.fileno()).st_ino))
            if not end.fits(file):
                return self._drop_outdated()
            file.seek(end.size)
            for line in islice(file, BATCH):
                record = decode(line)
                if not (record or line.endswith(b"\n")):
                    break  # it is still being written
                if record and (row := row_of(record)):
                    rows.append(row | {"day": day, "position": end.size})
                end = Bookmark(end.inode, end.size + len(line), end.size, zlib.crc32(line))
                self.yield_gil()
            if end == start:
                return False
            with self._writing():
                if self._bookmark(day) == start and str(path.stat().st_ino) == end.inode:
                    for row in rows:
                        self._insert(row)
                    self.sql.execute("REPLACE INTO days VALUES (?, ?, ?, ?, ?)", (day, *end))
        return True

    def _insert(self, row: Row) -> None:
        said = row.pop("caller_said"), row.pop("bot_said")
        self.sql.execute("DELETE FROM calls WHERE recording = :recording AND +position IS NULL", row)
        query = f"INSERT INTO calls ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        id = self.sql.execute(query, list(row.values())).lastrowid
        self.sql.execute("INSERT INTO said (rowid, caller_said, bot_said) VALUES (?, ?, ?)", (id, *said))

    def _find_unfinished(self) -> None:
        """A recording that has no record stands for its call."""
        sizes = dict(map(tuple, self.sql.execute("SELECT day, size FROM days")))
        known = dict(map(tuple, self.sql.execute("SELECT * FROM recording_days")))
        folders = {str(day): folder for day, folder in recording_days(self.data_dir).items()}
        since = running_since(self.data_dir)
        for day in known.keys() | folders.keys():
            with suppress(FileNotFoundError):
                folder = folders.get(day)
                stamp = f"{folder.stat().st_mtime_ns} {sizes.get(day)}" if folder else ""
                if stamp != known.get(day):
                    self._replace_unfinished(day, list(self._unclaimed(folder)) if folder else [], stamp, since)

    def _unclaimed(self, folder: Path) -> Iterator[Path]:
        query = """SELECT value FROM json_each(?)
            WHERE NOT EXISTS (SELECT 1 FROM calls WHERE recording = ? || value AND +position IS NOT NULL)"""
        paths, prefix = iter(recordings_in(folder)), f"{folder.relative_to(self.data_dir).as_posix()}/"
        while names := [path.name for path in islice(paths, BATCH)]:
            yield from (folder / name for (name,) in self.sql.execute(query, (json.dumps(names), prefix)).fetchall())
            self.yield_gil()

    def _replace_unfinished(self, day: str, paths: list[Path], stamp: str, running_since: float | None) -> None:
        # An outbound call gets a record after a crash, but that does not know its recording.
        adopt = """UPDATE calls SET recording = :recording, duration_s = :duration_s
            WHERE call_id = :call_id AND outcome = :outcome AND +position IS NOT NULL"""
        with self._writing():
            self.sql.execute("DELETE FROM calls WHERE day = ? AND position IS NULL", (day,))
            for path in paths:
                about = {"outcome": UNFINISHED, "recording": path.relative_to(self.data_dir).as_posix()}
                label = label_of(path)
                if not (label and (row := row_of(label | about))) or self.sql.execute(adopt, row).rowcount:
                    continue
                if running_since is not None and path.stat().st_mtime > running_since:
                    row["result"], stamp = None, "to be read again"
                claimed = "SELECT 1 FROM calls WHERE recording = :recording"  # by a record that has come meanwhile
                if not self.sql.execute(claimed, row).fetchone():
                    self._insert(row | {"day": day})
            self.sql.execute("REPLACE INTO recording_days VALUES (?, ?)", (day, stamp))

    def _follow_ledger(self) -> None:
        """An action that settles after its call changes the call's result."""
        query = """UPDATE calls SET result = :result, question = :question, wording = :wording, unsettled = :unsettled
            WHERE id = :id AND call_id = :call_id"""
        last, flagged = 0, calls_needing_a_person(self.data_dir)
        while rows := self.sql.execute(
            "SELECT * FROM calls WHERE unsettled = 1 AND id > ? ORDER BY id LIMIT ?", (last, BATCH)
        ).fetchall():
            for old in rows:
                if old["result"] == "failed" and old["call_id"] in flagged:
                    continue
                if record := self.record(old):
                    actions = [{"open": False} | each for each in actions_now(self.data_dir, record["actions"])]
                    new = row_of(record | {"actions": actions})
                    if new and (new["result"], new["unsettled"]) != (old["result"], True):
                        self.sql.execute(query, new | {"id": old["id"]})
                self.yield_gil()
            last = rows[-1]["id"]


def delete_index(data_dir: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        (Journal(data_dir).folder / f"{FILE_NAME}{suffix}").unlink(missing_ok=True)


def forget_deleted(data_dir: Path) -> None:
    """After an erasure or a sweep. An index that cannot be cleaned, as on a full disk, is deleted."""
    if (Journal(data_dir).folder / FILE_NAME).exists():
        try:
            with closing(Index(data_dir)) as index:
                index.forget_deleted()
        except (OSError, sqlite3.Error, GatewayError):
            delete_index(data_dir)


def use_index(data_dir: Path, work: Callable[[Index], T], yield_gil: Callable[[], None] = lambda: None) -> T:
    """A damaged one is deleted, and `work` gets another try with a new one."""
    try:
        with closing(Index(data_dir, yield_gil)) as index:
            return work(index)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) not in _DAMAGED:
            raise
    delete_index(data_dir)
    with closing(Index(data_dir, yield_gil)) as index:
        index.update()
        return work(index)
