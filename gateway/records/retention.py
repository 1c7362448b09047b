"""Deletes what is older than `records.keep_days`, a UTC day at a time. Everything here blocks."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gateway.actions.database import FILE_NAME
from gateway.actions.purge import Purge, ledgers_in
from gateway.config.schema import Records
from gateway.errors import GatewayError
from gateway.records.index import forget_deleted
from gateway.records.journal import Journal, Record, day_named, day_of
from gateway.records.recorder import recording_days, recordings_in

DAY_S = 86_400


@contextmanager
def noting(failures: list[str], subject: object) -> Iterator[None]:
    """One thing that cannot be deleted must not keep the others."""
    try:
        yield
    except (OSError, sqlite3.Error, GatewayError) as error:
        failures.append(f"{subject}: {getattr(error, 'strerror', None) or error}")


@dataclass
class Swept:
    before: float = 0  # calls that began earlier are gone
    counts: dict[str, int] = field(default_factory=lambda: {"days": 0, "recordings": 0, "ledger_rows": 0})
    failures: list[str] = field(default_factory=list)

    def spares(self, record: Record) -> bool:
        return bool(record["started_at"] >= self.before)


def sweep(data_dir: Path, settings: Records, now: float, yield_gil: Callable[[], None] = lambda: None) -> Swept:
    swept = Swept()
    if days := settings.keep_recordings_days or settings.keep_days:
        with noting(swept.failures, "the recordings"):
            _sweep_recordings(data_dir, _midnight(now, days), swept, yield_gil)
    if days := settings.keep_days:
        swept.before = _midnight(now, days)
        with noting(swept.failures, "the records"):
            _sweep_records(Journal(data_dir), swept)
        with noting(swept.failures, "the ledger"):
            for folder in ledgers_in(data_dir):
                with noting(swept.failures, folder / FILE_NAME), closing(Purge(folder)) as ledger:
                    swept.counts["ledger_rows"] += ledger.expire(swept.before, yield_gil)
    if swept.counts["days"] or swept.counts["recordings"]:
        with noting(swept.failures, "the index"):
            forget_deleted(data_dir)
    return swept


def _midnight(now: float, days_ago: int) -> float:
    return (now // DAY_S - days_ago) * DAY_S


def _sweep_recordings(data_dir: Path, before: float, swept: Swept, yield_gil: Callable[[], None]) -> None:
    for day, folder in recording_days(data_dir).items():
        if day < day_of(before):
            for path in list(recordings_in(folder)):
                with noting(swept.failures, path):
                    path.unlink(missing_ok=True)
                    swept.counts["recordings"] += 1
                yield_gil()
            if not any(folder.iterdir()):  # what somebody else has put there stays
                folder.rmdir()


def _sweep_records(journal: Journal, swept: Swept) -> None:
    for path in journal.files():
        if (day := day_named(path)) and day < day_of(swept.before):
            with noting(swept.failures, path):
                journal.delete(path)
                swept.counts["days"] += 1
