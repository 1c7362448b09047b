"""Finds calls in a `data_dir`, whether or not a gateway is running there. Everything here blocks."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from gateway.records.callers import read_caller
from gateway.records.journal import Journal, Record, day_named, day_of, decode, lines_backwards
from gateway.records.recorder import recording_days, recordings_in
from gateway.records.stereo import read_label

UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Filter:
    caller: str | None = None
    exact: bool = False  # the caller, as the record has it
    call_id: str | None = None
    bot: str | None = None
    since: float = -math.inf
    until: float = math.inf

    def names(self, about: Record) -> bool:
        """Whether a record, or anything else with a `caller` and a `call_id`, is of this caller and call."""
        if self.call_id is not None and about.get("call_id") != self.call_id:
            return False
        if self.caller is None or (caller := about.get("caller")) == self.caller:
            return True
        return not self.exact and isinstance(caller, str) and read_caller(self.caller).is_same(read_caller(caller))

    def passes(self, record: Record) -> bool:
        in_time = self.since <= record["started_at"] < self.until
        return in_time and self.bot in (None, record.get("bot")) and self.names(record)

    def touches(self, day: date) -> bool:
        after = self.since == -math.inf or day >= day_of(self.since)
        return after and (self.until == math.inf or day <= day_of(self.until))


def search(data_dir: Path, wanted: Filter) -> Iterator[Record]:
    """Newest first, a day at a time. A recording that has no record stands for its call."""
    files = {day: path for path in Journal(data_dir).files() if (day := day_named(path))}
    folders = recording_days(data_dir)
    named: set[str | None] = set()
    for day in sorted(filter(wanted.touches, {*files, *folders}), reverse=True):
        found = []
        for record in filter(None, map(decode, lines_backwards(files[day]) if day in files else ())):
            named.add(record.get("recording"))
            found += [record] if wanted.passes(record) else []
        for path in recordings_in(folders[day]) if day in folders else ():
            if (name := path.relative_to(data_dir).as_posix()) not in named and (label := label_of(path)):
                found += [{**label, "outcome": UNFINISHED, "recording": name}] if wanted.passes(label) else []
        yield from sorted(found, key=lambda record: record["started_at"], reverse=True)


def label_of(path: Path) -> Record | None:
    with suppress(FileNotFoundError):  # it has just expired
        return read_label(path)
    return None
