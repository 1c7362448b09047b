"""`gateway calls`"""

import json
import math
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from gateway.actions.database import FILE_NAME
from gateway.actions.store import is_in_use
from gateway.cli.options import ConfigOption
from gateway.config import load
from gateway.errors import GatewayError
from gateway.records import erasure
from gateway.records.callers import read_caller
from gateway.records.journal import Journal, Record
from gateway.records.recorder import recording_of
from gateway.records.retention import DAY_S, sweep
from gateway.records.search import Filter, search
from gateway.terminal import printable

calls = typer.Typer(no_args_is_help=True, help="Find or erase what is kept of calls.")

DataDir = Annotated[Path | None, typer.Option(metavar="DIR", help="This folder; no configuration is read.")]
CallerOption = Annotated[str | None, typer.Option(metavar="NUMBER", help="In any usual spelling, or a SIP user.")]
Exact = Annotated[bool, typer.Option("--exact", help="Match the caller only as it is written here.")]
CallId = Annotated[str | None, typer.Option(metavar="ID", help="The SIP Call-ID.")]

_UNITS_S = {"m": 60, "h": 3600, "d": DAY_S}
_NOUNS = {"records": "call record", "recordings": "recording", "actions": "action", "deliveries": "queued webhook"}
_COLUMNS = ("started (UTC)", "length", "bot", "caller", "outcome", "audio", "call id")
_SHOWN = ("call_id", "bot", "caller", "dialled", "direction", "outcome", "dialog_outcome", "fields")


@calls.command("list")
def list_calls(
    config: ConfigOption = None,
    data_dir: DataDir = None,
    caller: CallerOption = None,
    exact: Exact = False,
    call_id: CallId = None,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Only this bot's calls.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="2027-01-05, 2027-01-05T09:30 (UTC), 2h or 7d.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="Likewise; a date includes that day.")] = None,
    limit: Annotated[int | None, typer.Option(min=0, help="50 unless set; 0, or --json, lists all.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole records, as a JSON list.")] = False,
) -> None:
    """Find calls by caller, id, bot or time, newest first."""
    span = _moment(since, "--since") if since else -math.inf, _moment(until, "--until") if until else math.inf
    if span[0] >= span[1]:
        raise typer.BadParameter("it must be later than --since", param_hint="--until")
    most = (None if as_json else 50) if limit is None else limit or None
    with _opened(config, data_dir) as folder:
        found = search(folder, Filter(_checked(caller), exact, call_id, bot, *span))
        records = list(islice(found, most))
        if as_json:
            return typer.echo(json.dumps(records, indent=2))
        rows = [_COLUMNS, *([printable(cell) for cell in _row(record, folder)] for record in records)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        typer.echo(table if records else "No call matches.")
        if next(found, None):
            typer.echo("There are more; --limit 0 lists all.", err=True)
    return None


@calls.command()
def show(
    call_id: Annotated[str, typer.Argument(metavar="CALL_ID")],
    config: ConfigOption = None,
    data_dir: DataDir = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole record.")] = False,
) -> None:
    """Show a call, with its transcript and its actions."""
    with _opened(config, data_dir) as folder:
        if (record := next(search(folder, Filter(call_id=call_id)), None)) is None:
            raise GatewayError(f"no call with the id `{call_id}` is kept in {folder}")
    typer.echo(json.dumps(record, indent=2) if as_json else "\n".join(map(printable, _record_lines(record, folder))))


@calls.command()
def erase(
    config: ConfigOption = None,
    data_dir: DataDir = None,
    caller: CallerOption = None,
    exact: Exact = False,
    call_id: CallId = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Erase a caller's, or one call's, records, recordings, actions and queued webhooks."""
    if caller is None and not call_id:
        raise typer.BadParameter("say whose data to erase, with --caller or --call-id")
    wanted = Filter(_checked(caller), exact, call_id)
    with _opened(config, data_dir) as folder:
        held = _survey(folder, wanted)
        if held.counts:
            typer.echo(printable(f"{folder} holds {_listed(held.counts)} of {', '.join(sorted(held.spellings))}."))
            if not yes:
                typer.confirm("Erase them for good?", abort=True)
                held = _survey(folder, wanted)  # the question may have stood for a long time
        gone, left = erasure.erase(held)
        running = is_in_use(folder)
    typer.echo(f"Erased {_listed(gone)}." if held.counts else "Nothing was found to erase.")
    for cause in left:
        typer.secho(printable(f"Not erased: {cause}"), err=True, fg="red")
    if running:
        typer.echo("A gateway is running here. A call that is in progress will still leave its record.")
    typer.echo("Out of reach: logs, backups, other gateways, and what your bots, services and webhooks were sent.")
    raise typer.Exit(1 if left else 0)


@calls.command()
def prune(config: ConfigOption = None) -> None:
    """Delete now what `records.keep_days` has expired. A running gateway does so every hour."""
    settings = load(config)
    if not (settings.records.keep_days or settings.records.keep_recordings_days):
        raise GatewayError("records.keep_days is not set, so everything is kept")
    with _opened(None, settings.data_dir) as folder:
        swept = sweep(folder, settings.records, time.time())
    summary = "Deleted: days of records {days}, recordings {recordings}, settled ledger rows {ledger_rows}."
    typer.echo(summary.format_map(swept.counts))
    if swept.failures:
        raise GatewayError("\n".join(f"Not deleted: {cause}" for cause in swept.failures))


@contextmanager
def _opened(config: Path | None, data_dir: Path | None) -> Iterator[Path]:
    folder = data_dir or load(config).data_dir
    try:
        if not (Journal(folder).folder.exists() or (folder / FILE_NAME).exists()):
            # Finding nothing would pass for an answer, when it may be the wrong folder.
            raise GatewayError(f"data_dir: there are no records in {folder}; no gateway has run with this folder")
        yield folder
    except BrokenPipeError:
        raise  # `| head` has seen enough, which Typer knows
    except OSError as error:
        raise GatewayError(f"data_dir: cannot use {error.filename or folder}: {error.strerror}") from error


def _survey(folder: Path, wanted: Filter) -> erasure.StoredData:
    held = erasure.survey(folder, wanted)
    if wanted.caller and len(held.countries) > 1:
        found = printable(", ".join(sorted(held.spellings)))
        raise GatewayError(
            f"--caller matches numbers in several countries ({found}); give its country code, or --exact"
        )
    return held


def _checked(caller: str | None) -> str | None:
    if caller is not None and not read_caller(caller).plain:
        raise typer.BadParameter("it names nobody", param_hint="--caller")
    return caller


def _moment(text: str, option: str) -> float:
    with suppress(ValueError, OverflowError):
        if ago := re.fullmatch(r"(\d{1,5})([mhd])", text):
            return time.time() - int(ago[1]) * _UNITS_S[ago[2]]
        given, extra_s = datetime.fromisoformat(text), 0
        with suppress(ValueError):
            extra_s = DAY_S if date.fromisoformat(text) and option == "--until" else 0
        moment = given.replace(tzinfo=given.tzinfo or UTC).timestamp() + extra_s
        return min(max(moment, -(2.0**33)), 2.0**33)  # any further, and it has no date
    raise typer.BadParameter("write 2027-01-05, 2027-01-05T09:30, or an age such as 2h or 7d", param_hint=option)


def _row(record: Record, folder: Path) -> list[str]:
    about = [str(record.get(key) or "-") for key in ("bot", "caller", "outcome")]
    audio = "yes" if recording_of(record, folder) else "-"
    return [_started(record), _clock(record.get("duration_s", 0)), *about, audio, record["call_id"]]


def _record_lines(record: Record, folder: Path) -> Iterator[str]:
    facts = {key: record.get(key) for key in _SHOWN}
    facts |= {"started": f"{_started(record)} UTC", "length": _clock(record.get("duration_s", 0))}
    facts["recording"] = record.get("recording") and str(recording_of(record, folder) or "no longer kept")
    for key, value in facts.items():
        if value:
            yield f"{key:<15}{value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
    for action in record.get("actions", ()):
        values = json.dumps(action.get("wanted"), ensure_ascii=False)
        yield f"{'action':<15}{action.get('name')} {values}: {action.get('flag') or action.get('status')}"
    yield ""
    for line in record.get("transcript", ()):
        note = " [interrupted]" if line.get("interrupted") else " [keys]" if line.get("keys") else ""
        yield f"{_clock(line['at']):>6}  {line['speaker']:<7}{line['text']}{note}"


def _started(record: Record) -> str:
    return f"{datetime.fromtimestamp(record['started_at'], UTC):%Y-%m-%d %H:%M:%S}"


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def _listed(counts: Counter[str]) -> str:
    parts = [f"{count} {noun}{'s' * (count != 1)}" for key, noun in _NOUNS.items() if (count := counts[key])]
    return ", ".join(parts) or "nothing"
