"""Finds calls in the index, newest first. Everything here blocks."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from gateway.actions.review import actions_now, actions_of_call, calls_needing_a_person
from gateway.errors import GatewayError
from gateway.records.callers import read_caller
from gateway.records.index import Index
from gateway.records.index_row import WORD_GAP, as_words, storable
from gateway.records.journal import UNFINISHED, Record
from gateway.records.query import BadQuery, Query
from gateway.records.recorder import recording_of
from gateway.records.result import with_result

LONGEST_QUOTE = 200
FEW = 5000  # calls, which are sooner sorted than picked from all in their order

_LISTED = ("call_id", "bot", "caller", "dialled", "direction", "started_at", "duration_s", "outcome", "result")
_PLACE = "ifnull(position, -id)"  # orders the calls that began in the same millisecond
_FLAGS = {
    "needs_person": "call_id IN (SELECT value FROM json_each(:flagged))",
    "not_understood": "misses != '[]'",
    "cut_off": "cut_offs",
    "false_alarm": "false_alarms",
    "interrupted": "interruptions",
    "echo": "echoes",
    "error": "errors",
    "recorded": "recording IS NOT NULL",
}
# By the query's field
_CONDITIONS = {
    "bot": "bot = :bot",
    "since": "started_at >= :since",
    "until": "started_at < :until",
    "call_id": "call_id = :call_id",
    "result": "result = :result",
    "outcome": "outcome = :outcome",
    "gave_up_at": "question = :gave_up_at",
    "not_understood_at": """misses != '[]'
        AND EXISTS (SELECT 1 FROM json_each(misses) WHERE json_extract(value, '$[0]') = :not_understood_at)""",
    "min_response_ms": "slowest_response_ms >= :min_response_ms",
    "min_stop_ms": "slowest_stop_ms >= :min_stop_ms",
}


@dataclass(frozen=True)
class Filter:
    """Whose data is meant."""

    caller: str | None = None
    exact: bool = False  # the caller, as the record has it
    call_id: str | None = None

    def names(self, about: Record) -> bool:
        """Whether a record, or anything else with a `caller` and a `call_id`, is of this caller and call."""
        if self.call_id is not None and about.get("call_id") != self.call_id:
            return False
        if self.caller is None or (caller := about.get("caller")) == self.caller:
            return True
        return not self.exact and isinstance(caller, str) and read_caller(self.caller).is_same(read_caller(caller))


class Search:
    """One at a time for an index."""

    def __init__(self, index: Index, query: Query, *, in_progress: bool = True) -> None:
        """`in_progress` includes the calls that have only a growing recording so far."""
        self._index, self._query = index, query
        self.next_page: str | None = None
        given = {name: value for name in _CONDITIONS if (value := getattr(query, name)) is not None}
        self._values = {name: storable(value) if isinstance(value, str) else value for name, value in given.items()}
        self._values["flagged"] = json.dumps(list(_flagged(index.data_dir, is_asked="needs_person" in query.flag)))
        conditions = [*(_CONDITIONS[name] for name in given), *(_FLAGS[flag] for flag in query.flag)]
        if query.words:
            conditions.append(self._with_words(_full_text_query(query.words, query.speaker)))
        if query.caller:
            conditions.append(self._of_caller(query.caller))
        self._where = " AND ".join([*conditions, "true" if in_progress else "result IS NOT NULL"])

    def count(self) -> int:
        return int(
            self._index.sql.execute(f"SELECT count(*) FROM calls WHERE {self._where}", self._values).fetchone()[0]
        )

    def rows(self, after: str | None = None, limit: int | None = None) -> Iterator[sqlite3.Row]:
        """`after` is a `next_page`, which new calls do not move. That is set once all rows have been taken."""
        flags = ", ".join(f"{condition} AS is_{flag}" for flag, condition in _FLAGS.items())
        where, values = self._where, self._values | {"limit": limit + 1 if limit else -1}
        if after:
            where += f" AND started_at <= :at AND (started_at < :at OR {_PLACE} < :place)"
            values |= _read_cursor(after)
        query = f"SELECT *, {_PLACE} AS place, {flags} FROM calls WHERE {where} ORDER BY started_at DESC, place DESC"
        found, row = self._index.sql.execute(f"{query} LIMIT :limit", values), None
        for row in islice(found, limit):
            yield row
        self.next_page = f"{row['started_at']!r}_{row['place']}" if row and found.fetchall() else None

    def page(self, after: str | None, limit: int) -> dict[str, Any]:
        """Raises BadQuery."""
        calls = [self.summary(row) for row in self.rows(after, limit)]
        total = self.count() if after or self.next_page else len(calls)
        return {"calls": calls, "next": self.next_page, "total": total}

    def summary(self, row: sqlite3.Row) -> dict[str, Any]:
        flags = [flag for flag in _FLAGS if row[f"is_{flag}"]]
        if row["recording"] and not recording_of(dict(row), self._index.data_dir):
            flags.remove("recorded")  # it has expired
        about = {key: row[key] for key in (*_LISTED, "question", "wording")} | {"flags": flags}
        return about | ({"quote": self._quote(row["id"], self._query.words)} if self._query.words else {})

    def record(self, row: sqlite3.Row) -> Record | None:
        """With its actions and its result as they are now. None if it has just been erased."""
        if (record := self._index.record(row)) is None:
            return None
        if row["result"] is None:
            return record | {"result": None, "question": None}
        return as_it_stands(record, self._index.data_dir)

    def _with_words(self, terms: str) -> str:
        """They are looked up once, for the page and for the count."""
        self._index.sql.executescript(
            "DROP TABLE IF EXISTS matches; CREATE TEMP TABLE matches (id INTEGER PRIMARY KEY)"
        )
        found = self._index.sql.execute("INSERT INTO matches SELECT rowid FROM said WHERE said MATCH ?", (terms,))
        return "id IN matches" if found.rowcount < FEW else "+id IN matches"  # the plus keeps SQLite from that index

    def _of_caller(self, caller: str) -> str:
        if "*" in caller and not self._query.exact:
            parts = (re.sub(r"[?\[]", r"[\g<0>]", read_caller(part).plain) for part in storable(caller).split("*"))
            self._values["pattern"] = "*".join(parts)
            return "caller_plain GLOB :pattern"
        wanted = read_caller(caller := storable(caller))
        query = "SELECT DISTINCT caller FROM calls WHERE caller_plain IN (:a, :b) OR caller_national IN (:a, :b)"
        alike = [each for (each,) in self._index.sql.execute(query, {"a": wanted.plain, "b": wanted.national}) if each]
        same = [each for each in alike if Filter(caller, self._query.exact).names({"caller": each})]
        self._values["callers"] = json.dumps(same)
        self._values["plain"] = json.dumps([read_caller(each).plain for each in same])
        return """caller_plain IN (SELECT value FROM json_each(:plain))
            AND caller IN (SELECT value FROM json_each(:callers))"""

    def _quote(self, id: int, words: str) -> dict[str, str] | None:
        """The line that has most of the words. SQLite's own `snippet` would search the whole index for each call."""
        said = self._index.sql.execute("SELECT * FROM said WHERE rowid = ?", (id,)).fetchone()
        wanted, best, most = re.findall(r"\w+", words.casefold()), None, 0
        for speaker in [self._query.speaker] if self._query.speaker else ["caller", "bot"]:
            for line in said[f"{speaker}_said"].replace(WORD_GAP, "").splitlines():
                places = [place for word in wanted if (place := line.casefold().find(word)) >= 0]
                if len(places) > most:
                    start = max(min(places[0] - LONGEST_QUOTE // 2, len(line) - LONGEST_QUOTE), 0)
                    best, most = {"speaker": speaker, "text": line[start : start + LONGEST_QUOTE]}, len(places)
        return best


def find(index: Index, call_id: str, *, in_progress: bool = True) -> Record | None:
    """The latest call with this id."""
    search = Search(index, Query.model_construct(call_id=call_id), in_progress=in_progress)
    return next(map(search.record, list(search.rows(limit=1))), None)


def as_it_stands(record: Record, data_dir: Path) -> Record:
    """Where the ledger cannot be read, as in a read-only backup, the actions stay as they were recorded."""
    with suppress(GatewayError):
        if record.get("outcome") == UNFINISHED:
            record = record | {"actions": actions_of_call(data_dir, record["call_id"])}
        elif actions := record.get("actions"):
            record = record | {"actions": actions_now(data_dir, actions)}
    return with_result(record) if "outcome" in record else record


def _flagged(data_dir: Path, *, is_asked: bool) -> set[str]:
    try:
        return calls_needing_a_person(data_dir)
    except GatewayError:
        if is_asked:
            raise
        return set()


def _read_cursor(text: str) -> dict[str, float]:
    with suppress(ValueError):
        at, place = map(float, text.split("_"))
        return {"at": at, "place": place}
    raise BadQuery("after", "it must be the `next` of an earlier page")


def _full_text_query(words: str, speaker: str | None) -> str:
    """Each quoted phrase has to be there, and a word that begins with each of the others. Nothing else is syntax."""
    parts = re.findall(r'["“„]([^"“”]*)["“”]|([^\s"“”„]+)', words.replace("\0", " "))
    terms = " ".join(
        f'"{as_words(phrase or word)}"{"*" if word else ""}'
        for phrase, word in parts
        if any(map(str.isalnum, phrase + word))
    )
    return f"{speaker}_said: ({terms})" if speaker else terms
