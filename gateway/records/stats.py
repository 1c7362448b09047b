"""How a period went, from the index. Everything here blocks."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import accumulate, pairwise
from typing import Any

from gateway.records.index import Index
from gateway.records.query import Period
from gateway.records.result import RESULTS
from gateway.spreadsheet import as_text

VERSION = 1
STEP_MS = 10  # times are rounded down to this
MOST_QUESTIONS = 50
EDGES_MS = {"response": (0, 500, 750, 1000, 1250, 1500, 2000, 3000, 5000), "stop": (0, 100, 150, 200, 300, 500, 1000)}
COUNTS = ("calls", *RESULTS, "talk_s", "interruptions", "false_alarms", "cut_offs", "not_understood")

_SUMS = ", ".join(
    (
        "count(*)",
        *(f"sum(result = '{result}')" for result in RESULTS),
        "round(sum(duration_s))",
        "sum(interruptions), sum(false_alarms), sum(cut_offs), sum(json_array_length(misses))",
    )
)
_WHERE = "started_at >= :start AND started_at < :end AND result IS NOT NULL AND (:bot IS NULL OR bot = :bot)"
_QUESTIONS = f"""
    SELECT bot, question, max(wording) AS wording, sum(gave_up) AS gave_up, sum(NOT gave_up) AS not_understood
    FROM (
        SELECT bot, question, wording, true AS gave_up FROM calls WHERE {_WHERE} AND question IS NOT NULL
        UNION ALL
        SELECT bot, json_extract(value, '$[0]'), json_extract(value, '$[1]'), false FROM calls, json_each(misses)
        WHERE {_WHERE} AND misses != '[]'
    )
    GROUP BY bot, question ORDER BY count(*) DESC, bot, question LIMIT {MOST_QUESTIONS}
"""


@dataclass
class Figures:
    counts: Counter[str] = field(default_factory=Counter)
    times: dict[str, Counter[int]] = field(default_factory=lambda: {kind: Counter() for kind in EDGES_MS})

    def add(self, other: "Figures") -> None:
        self.counts.update(other.counts)
        for kind, times in other.times.items():
            self.times[kind].update(times)

    def describe(self) -> dict[str, int | None]:
        found: dict[str, int | None] = {name: self.counts[name] for name in COUNTS}
        for kind, times in self.times.items():
            found[f"{kind}s"] = times.total()
            found |= {f"{kind}_p{percent}_ms": _percentile(times, percent) for percent in (50, 95)}
        return found


def statistics(index: Index, period: Period) -> dict[str, Any]:
    span = {"start": period.since or 0, "end": float("inf") if period.until is None else period.until}
    total, bots, rows, days = Figures(), defaultdict[str, Figures](Figures), [], []
    index.sql.execute("BEGIN")  # so that the tables agree, whatever is added meanwhile
    with index.sql:
        for day, start, end in _days_with_calls(index, period, span["start"], span["end"]):
            of_day = Figures()
            for bot, figures in sorted(_by_bot(index, {"start": start, "end": end, "bot": period.bot}).items()):
                rows.append({"day": str(day), "bot": bot, **figures.describe()})
                for larger in (of_day, bots[bot], total):
                    larger.add(figures)
                index.yield_gil()
            days += [{"day": str(day), **of_day.describe()}] if of_day.counts else []
        questions = [dict(row) for row in index.sql.execute(_QUESTIONS, span | {"bot": period.bot})]
    return {
        "version": VERSION,
        "time_zone": str(period.time_zone),
        "total": total.describe(),
        "by_day": days,
        "by_bot": [{"bot": bot, **figures.describe()} for bot, figures in sorted(bots.items())],
        "by_day_and_bot": rows,
        "histograms": {kind: _histogram(times, EDGES_MS[kind]) for kind, times in total.times.items()},
        "questions": questions,
    }


def to_csv(stats: dict[str, Any], table: str) -> str:
    """`table` is `days` or `questions`."""
    if table == "days":
        rows, columns = stats["by_day_and_bot"], ["day", "bot", *stats["total"]]
    else:
        rows, columns = stats["questions"], ["bot", "question", "wording", "gave_up", "not_understood"]
    csv.writer(text := io.StringIO()).writerows([columns, *([_cell(row[key]) for key in columns] for row in rows)])
    return text.getvalue()


def _cell(value: object) -> object:
    """A bot's question may repeat a caller's words."""
    return as_text(value) if isinstance(value, str) else value


def _days_with_calls(index: Index, period: Period, start: float, end: float) -> Iterator[tuple[date, float, float]]:
    query = "SELECT min(started_at) FROM calls WHERE started_at >= ?"
    while (first := index.sql.execute(query, (start,)).fetchone()[0]) is not None and first < end:
        day = datetime.fromtimestamp(first, period.time_zone).date()
        start = max(datetime.combine(day + timedelta(days=1), time(), period.time_zone).timestamp(), first + 1e-3)
        yield day, first, min(start, end)


def _by_bot(index: Index, values: dict[str, Any]) -> dict[str, Figures]:
    query = f"SELECT ifnull(bot, ''), {_SUMS} FROM calls WHERE {_WHERE} GROUP BY 1"
    found = {
        bot: Figures(Counter(dict(zip(COUNTS, map(int, sums), strict=True))))
        for bot, *sums in index.sql.execute(query, values)
    }
    for kind in EDGES_MS:
        query = f"""SELECT ifnull(bot, ''), value / {STEP_MS} * {STEP_MS}, count(*) FROM calls, json_each({kind}_ms)
            WHERE {_WHERE} GROUP BY 1, 2"""
        for bot, ms, count in index.sql.execute(query, values):
            found[bot].times[kind][ms] = count
    return found


def _percentile(times: Counter[int], percent: int) -> int | None:
    """By nearest rank, so it is a time that was measured."""
    ordered, rank = sorted(times), times.total() * percent / 100
    return next(
        (ms for ms, seen in zip(ordered, accumulate(times[ms] for ms in ordered), strict=True) if seen >= rank), None
    )


def _histogram(times: Counter[int], edges: tuple[int, ...]) -> list[dict[str, int | None]]:
    def between(low: int | None, high: int | None) -> int:
        return sum(count for ms, count in times.items() if (low or 0) <= ms and (high is None or ms < high))

    return [{"from_ms": low, "to_ms": high, "count": between(low, high)} for low, high in pairwise([*edges, None])]
