"""The records on disk: one JSON line a call, in one file a day. Everything here blocks.

Whoever changes a file holds a lock on the folder, so `gateway calls` may rewrite one while a gateway appends.
"""

import fcntl
import json
import os
import stat
import time
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

Record = dict[str, Any]

UNFINISHED = "unfinished"  # the outcome of a call that is going on, or that a crash has cut off

BLOCK = 1 << 17
LOCK_POLL_S = 0.02
APPEND_WAIT_S = 1
REWRITE_WAIT_S = 60
DRAFT = "rewrite.tmp"


def day_of(moment: float) -> date:
    return datetime.fromtimestamp(moment, UTC).date()


def day_named(path: Path) -> date | None:
    with suppress(ValueError):
        if str(day := date.fromisoformat(path.stem)) == path.stem:
            return day
    return None


def encode(value: object) -> bytes:
    """It takes anything, as a user's class may have put anything on the timeline."""
    return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True).encode(errors="backslashreplace")


def decode(line: bytes) -> Record | None:
    """None for a line that a crash has torn."""
    with suppress(ValueError):
        match record := json.loads(line):
            case {"call_id": str(), "started_at": int() | float()}:
                return dict(record)
    return None


def open_private(path: str | Path, flags: int) -> int:
    return os.open(path, flags, 0o600)


class Journal:
    def __init__(self, data_dir: Path) -> None:
        self.folder = data_dir / "calls"

    def files(self) -> list[Path]:
        """Oldest first."""
        try:
            return sorted(path for path in self.folder.iterdir() if path.suffix == ".jsonl" and path.is_file())
        except FileNotFoundError:
            return []

    def append(self, record: Record) -> None:
        """All of it or nothing."""
        line = encode(record) + b"\n"
        for folder in (self.folder.parent, self.folder):  # `mode` is not for parents
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.folder / f"{day_of(record['started_at'])}.jsonl"
        with self.locked(APPEND_WAIT_S), open(path, "a+b", buffering=0, opener=open_private) as file:
            size = file.tell()
            if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
                line = b"\n" + line  # a crash tore the last line; it must not take this one with it
            try:
                while line:
                    line = line[file.write(line) :]
            except OSError:
                file.truncate(size)
                raise

    def newest_first(
        self, containing: bytes = b"", yield_gil: Callable[[], None] = lambda: None, since: float = 0
    ) -> Iterator[Record]:
        """Reads no further than it is asked to, nor a day before `since`, and calls `yield_gil` after each block."""
        for path in reversed(self.files()):
            if (day := day_named(path)) and day < day_of(since):
                continue
            lines = lines_backwards(path, yield_gil)
            yield from filter(None, (decode(line) for line in lines if containing in line))

    def remove(self, path: Path, lines: Container[bytes]) -> None:
        """Rewrites a day's file without these lines."""
        with self.locked(REWRITE_WAIT_S), suppress(FileNotFoundError), path.open("rb") as old:
            self.replace(path, (line for line in old if line.strip() not in lines))

    def delete(self, path: Path) -> None:
        with self.locked(APPEND_WAIT_S):
            path.unlink(missing_ok=True)
        self.drop_draft()

    def drop_draft(self) -> None:
        """A rewrite that was killed has left a copy of some day."""
        if (self.folder / DRAFT).exists():
            with self.locked(REWRITE_WAIT_S):
                (self.folder / DRAFT).unlink(missing_ok=True)

    def replace(self, path: Path, lines: Iterable[bytes]) -> None:
        """With the lock held. A crash leaves the old file or the new one."""
        draft, model = self.folder / DRAFT, (path if path.exists() else self.folder).stat()
        draft.unlink(missing_ok=True)
        try:
            with open(draft, "xb", opener=open_private) as new:
                if model.st_uid != os.geteuid():  # else `sudo gateway calls erase` would lock the gateway out
                    os.fchown(new.fileno(), model.st_uid, model.st_gid)
                os.fchmod(new.fileno(), stat.S_IMODE(model.st_mode) & 0o666)
                new.writelines(lines)
                new.flush()
                os.fsync(new.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    @contextmanager
    def locked(self, wait_s: float) -> Iterator[None]:
        folder, deadline = os.open(self.folder, os.O_RDONLY), time.monotonic() + wait_s
        try:
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                if time.monotonic() > deadline:
                    raise TimeoutError(f"another process is changing {self.folder}")
                time.sleep(LOCK_POLL_S)
            yield
        finally:
            os.close(folder)


def lines_backwards(path: Path, yield_gil: Callable[[], None] = lambda: None) -> Iterator[bytes]:
    with suppress(FileNotFoundError), path.open("rb", buffering=0) as file:  # it may just have expired
        end, rest = file.seek(0, os.SEEK_END), b""
        while end:
            start = max(end - BLOCK, 0)
            rest, *lines = (os.pread(file.fileno(), end - start, start) + rest).split(b"\n")
            yield from filter(None, reversed(lines))
            end = start
            yield_gil()
        if rest:
            yield rest


def read_records(data_dir: Path) -> Iterator[Record]:
    """Oldest first. A line that a crash has torn is skipped."""
    for path in Journal(data_dir).files():
        with path.open("rb") as file:
            yield from filter(None, map(decode, file))
