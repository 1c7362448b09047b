"""Calls and their statistics, for a terminal. A list is printed as it is read, however long it is."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from itertools import chain, islice
from pathlib import Path
from textwrap import indent
from typing import Any

import typer

from gateway.records.journal import Record
from gateway.records.recorder import recording_of
from gateway.records.result import RESULTS
from gateway.terminal import printable

MEASURED_ROWS = 500  # they set the columns' widths
BAR = 20  # characters

_SHOWN = (
    "call_id",
    "bot",
    "caller",
    "dialled",
    "direction",
    "result",
    "question",
    "outcome",
    "transfers",
    "dialog_outcome",
    "fields",
)
_TROUBLES = {"false_alarms": "false alarms", "cut_offs": "cut-offs", "not_understood": "not understood"}


def print_json_list(records: Iterable[Record]) -> None:
    before = "[\n"
    for record in records:
        typer.echo(before + indent(json.dumps(record, indent=2), "  "), nl=False)
        before = ",\n"
    typer.echo("[]" if before == "[\n" else "\n]")


def print_calls(calls: Iterator[dict[str, Any]], zone: tzinfo) -> None:
    def row(call: dict[str, Any]) -> list[str]:
        about = [call[key] or "-" for key in ("bot", "caller", "result", "outcome")]
        audio = "yes" if "recorded" in call["flags"] else "-"
        return [_started(call, zone), _clock(call["duration_s"]), *about, audio, call["call_id"]]

    if (first := next(calls, None)) is None:
        return typer.echo("No call matches.")
    heading = (f"started ({zone})", "length", "bot", "caller", "result", "outcome", "audio", "call id")
    return _print_table(heading, map(row, chain([first], calls)))


def print_call(record: Record, folder: Path) -> None:
    typer.echo("\n".join(map(printable, _record_lines(record, folder))))


def print_stats(stats: dict[str, Any]) -> None:
    total = stats["total"]
    if not total["calls"]:
        return typer.echo("No call matches.")
    counts = ["calls", *(result for result in RESULTS if total[result])]
    most = max(day["calls"] for day in stats["by_day"])
    days = [[day["day"], *(day[key] for key in counts), _bar(day["calls"], most)] for day in stats["by_day"]]
    _print_table([f"day ({stats['time_zone']})", *counts, ""], [*days, ["all", *(total[key] for key in counts), ""]])
    typer.echo()
    bots = ([bot["bot"], *(bot[key] for key in (*counts, *_TROUBLES))] for bot in stats["by_bot"])
    _print_table(["bot", *counts, *_TROUBLES.values()], bots)
    for kind, bins in stats["histograms"].items():
        if total[f"{kind}s"]:
            typer.echo(
                f"\n{kind.title()} time: median {total[f'{kind}_p50_ms']} ms, 95% within {total[f'{kind}_p95_ms']} ms"
            )
            most = max(each["count"] for each in bins)
            rows = ([each["from_ms"], each["count"], _bar(each["count"], most)] for each in bins)
            _print_table(["from ms", f"{kind}s", ""], rows)
    if stats["questions"]:
        typer.echo()
        _print_table(["gave up", "not understood", "bot", "question", ""], map(_question_row, stats["questions"]))
    return None


def _question_row(question: dict[str, Any]) -> list[object]:
    wording = "" if question["wording"] == question["question"] else question["wording"]
    return [*(question[key] for key in ("gave_up", "not_understood", "bot", "question")), wording]


def _print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = ([printable(str(cell)) for cell in row] for row in chain([heading], rows))
    measured = list(islice(lines, MEASURED_ROWS))
    widths = [max(map(len, column)) for column in zip(*measured, strict=True)]
    for line in chain(measured, lines):
        typer.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def _bar(count: int, most: int) -> str:
    return "#" * -(-count * BAR // most)


def _record_lines(record: Record, folder: Path) -> Iterator[str]:
    facts = {key: record.get(key) for key in _SHOWN}
    facts |= {"started": f"{_started(record, UTC)} UTC", "length": _clock(record.get("duration_s", 0))}
    facts["recording"] = record.get("recording") and str(recording_of(record, folder) or "no longer kept")
    for key, value in facts.items():
        if value:
            yield f"{key:<15}{value if isinstance(value, str) else _json(value)}"
    for action in record.get("actions", ()):
        yield f"{'action':<15}{action.get('name')}: {action.get('status')}"
        yield f"{'  wanted':<15}{_json(action['wanted']) if action.get('wanted') is not None else 'no record'}"
        if action.get("committed") is not None:
            yield f"{'  record holds':<15}{_json(action['committed'])} (id {action.get('record_id')})"
        if action.get("flag"):
            yield f"{'  dealt with' if action.get('dealt_with') else '  flag':<15}{action['flag']}"
    yield ""
    for line in record.get("transcript", ()):
        note = " [interrupted]" if line.get("interrupted") else " [keys]" if line.get("keys") else ""
        yield f"{_clock(line['at']):>6}  {line['speaker']:<7}{line['text']}{note}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _started(call: Record, zone: tzinfo) -> str:
    return f"{datetime.fromtimestamp(call['started_at'], zone):%Y-%m-%d %H:%M:%S}"


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
