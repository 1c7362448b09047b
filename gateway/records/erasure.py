"""Erases a caller, or one call, from a `data_dir` that a gateway may be using. Everything here blocks."""

import json
import re
from collections import Counter, defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from gateway.actions.database import FILE_NAME
from gateway.actions.purge import Purge, Row, ledgers_in
from gateway.records.callers import read_caller
from gateway.records.index import forget_deleted
from gateway.records.journal import Journal, Record, decode
from gateway.records.recorder import label_of, recording_days, recording_of, recordings_in
from gateway.records.retention import noting
from gateway.records.search import Filter
from gateway.records.tombstones import Tombstones

_WHOSE = re.compile(rb'"(call_id|caller)": ?("(?:[^"\\]|\\.)*")')
_OBSTACLES = {
    "open": "it is still open; erase again once a running gateway has settled it",
    "flagged": "it needs a person; erase again after `gateway actions --data-dir {folder} --done {id}`",
}


@dataclass
class StoredData:
    """What is kept of somebody."""

    data_dir: Path
    lines: dict[Path, set[bytes]] = field(default_factory=lambda: defaultdict(set))
    records: list[Record] = field(default_factory=list)
    recordings: set[Path] = field(default_factory=set)
    rows: dict[Path, list[Row]] = field(default_factory=dict)  # by the ledger's folder
    spellings: set[str] = field(default_factory=set)  # of the caller, as they were found
    unread: list[str] = field(default_factory=list)  # where there may be more

    @property
    def counts(self) -> Counter[str]:
        counts = Counter(records=sum(map(len, self.lines.values())), recordings=len(self.recordings))
        return counts + Counter(row.table for rows in self.rows.values() for row in rows)

    @property
    def countries(self) -> set[str]:
        """More than one, if a number without its country code has matched several people."""
        return {country for one in self.spellings if (country := read_caller(one).certain_country)}


def survey(data_dir: Path, wanted: Filter) -> StoredData:
    held = StoredData(data_dir)

    def is_theirs(about: Record | None) -> bool:
        if about is None or not wanted.names(about):
            return False
        held.spellings.add(str(about.get("caller", "")))
        return True

    for path in Journal(data_dir).files():
        with noting(held.unread, path), suppress(FileNotFoundError), path.open("rb") as file:
            for line in file:
                if is_theirs((record := decode(line)) or _salvage(line)):
                    held.lines[path].add(line.strip())
                    held.records += [record] if record else []
    held.recordings.update(filter(None, (recording_of(record, data_dir) for record in held.records)))
    with noting(held.unread, "the recordings"):
        for path in (path for folder in recording_days(data_dir).values() for path in recordings_in(folder)):
            with noting(held.unread, path):
                if is_theirs(label_of(path)):
                    held.recordings.add(path)
    for folder in ledgers_in(data_dir):
        with noting(held.unread, folder / FILE_NAME), closing(Purge(folder)) as ledger:
            held.rows[folder] = [row for row in ledger.rows() if is_theirs(row.about)]
    return held


def erase(held: StoredData) -> tuple[Counter[str], list[str]]:
    """Returns what has gone, and what is left and why. The recordings go first, which makes room on a full disk."""
    gone, left, journal = Counter[str](), list(held.unread), Journal(held.data_dir)
    for path in held.recordings:
        with noting(left, path):
            path.unlink(missing_ok=True)
            gone["recordings"] += 1
    if held.records:
        with noting(left, "what a running gateway remembers, until it is restarted"):
            Tombstones(journal).add(held.records)
    for path, lines in held.lines.items():
        with noting(left, path):
            journal.remove(path, lines)
            gone["records"] += len(lines)
    with noting(left, journal.folder):
        journal.drop_draft()
    with noting(left, "the index"):
        forget_deleted(held.data_dir)  # even if nothing was found: an earlier erasure may have been killed
    for folder, rows in held.rows.items():
        with noting(left, folder / FILE_NAME):
            _erase_rows(folder, rows, gone, left)
    return +gone, left


def _erase_rows(folder: Path, rows: list[Row], gone: Counter[str], left: list[str]) -> None:
    for row in rows:
        if row.obstacle:
            left.append(f"the action {row.id[:8]}: {_OBSTACLES[row.obstacle].format(id=row.id[:8], folder=folder)}")
    with closing(Purge(folder)) as ledger:
        for table in ("actions", "deliveries"):
            gone[table] += ledger.delete(table, [row.id for row in rows if row.table == table and not row.obstacle])
        with noting(left, "traces in the ledger's file"):
            ledger.scrub()  # even if no row was found: a webhook that has been delivered leaves some


def _salvage(line: bytes) -> Record:
    """A line that a crash has torn still holds what was said."""
    about = {}
    for key, value in reversed(_WHOSE.findall(line)):  # the record's own come first, and so stand
        with suppress(ValueError):
            about[key.decode()] = json.loads(value)
    return about
