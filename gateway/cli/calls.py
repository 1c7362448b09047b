"""`gateway calls`"""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, TypeVar, get_args

import typer

from gateway.actions.database import FILE_NAME
from gateway.actions.store import is_in_use
from gateway.cli import call_text
from gateway.cli.options import ConfigOption
from gateway.config import load
from gateway.errors import GatewayError
from gateway.records import erasure
from gateway.records.callers import read_caller
from gateway.records.index import Index, delete_index, use_index
from gateway.records.journal import Journal
from gateway.records.query import BadQuery, Flag, Period, Query
from gateway.records.result import RESULTS
from gateway.records.retention import sweep
from gateway.records.search import Filter, Search, find
from gateway.records.stats import statistics, to_csv
from gateway.terminal import printable

calls = typer.Typer(no_args_is_help=True, help="Find, sum up or erase what is kept of calls.")

DataDir = Annotated[Path | None, typer.Option(metavar="DIR", help="This folder; no configuration is read.")]
CallerOption = Annotated[str | None, typer.Option(metavar="NUMBER", help="In any usual spelling, or a SIP user.")]
Exact = Annotated[bool, typer.Option("--exact", help="Match the caller only as it is written here.")]
CallId = Annotated[str | None, typer.Option(metavar="ID", help="The SIP Call-ID.")]
BotOption = Annotated[str | None, typer.Option(metavar="NAME", help="Only this bot's calls.")]
Since = Annotated[str | None, typer.Option(metavar="WHEN", help="2027-01-05, 2027-01-05T09:30, 2h or 7d.")]
Until = Annotated[str | None, typer.Option(metavar="WHEN", help="Likewise; a date includes that day.")]
TimeZone = Annotated[str | None, typer.Option(metavar="NAME", help="Of days and times, as Europe/Berlin; unset, UTC.")]
QuestionOption = Annotated[str | None, typer.Option(metavar="QUESTION", help="As `gateway calls stats` names it.")]
AtLeast = Annotated[int | None, typer.Option(metavar="MS", help="With such a time of at least this.")]

Kind = TypeVar("Kind", bound=Period)
T = TypeVar("T")

_NOUNS = {"records": "call record", "recordings": "recording", "actions": "action", "deliveries": "queued webhook"}


@calls.command("list")
def list_calls(
    config: ConfigOption = None,
    data_dir: DataDir = None,
    caller: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="In any usual spelling, a SIP user, or a part: '*3456'.")
    ] = None,
    exact: Exact = False,
    call_id: CallId = None,
    bot: BotOption = None,
    since: Since = None,
    until: Until = None,
    time_zone: TimeZone = None,
    words: Annotated[str | None, typer.Option(metavar="TEXT", help="All were said; quotes make a phrase.")] = None,
    speaker: Annotated[str | None, typer.Option(metavar="caller|bot", help="Who said the words.")] = None,
    result: Annotated[str | None, typer.Option(metavar="NAME", help=f"One of {', '.join(RESULTS)}.")] = None,
    outcome: Annotated[str | None, typer.Option(metavar="NAME", help="How the call ended, as remote_bye.")] = None,
    flag: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"{', '.join(get_args(Flag))}; may be repeated.")
    ] = None,
    gave_up_at: QuestionOption = None,
    not_understood_at: QuestionOption = None,
    min_response_ms: AtLeast = None,
    min_stop_ms: AtLeast = None,
    limit: Annotated[int | None, typer.Option(min=0, help="50 unless set; 0, or --json, lists all.")] = None,
    after: Annotated[str | None, typer.Option(metavar="CURSOR", help="The next page; a full one names it.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole records, as a JSON list.")] = False,
) -> None:
    """Find calls by caller, bot, time, result, flag or words, newest first."""
    query = _read(
        Query,
        caller=_checked(caller),
        exact=exact,
        call_id=call_id,
        bot=bot,
        since=since,
        until=until,
        time_zone=time_zone,
        words=words,
        speaker=speaker,
        result=result,
        outcome=outcome,
        flag=flag,
        gave_up_at=gave_up_at,
        not_understood_at=not_understood_at,
        min_response_ms=min_response_ms,
        min_stop_ms=min_stop_ms,
    )
    most = (None if as_json else 50) if limit is None else limit or None

    def print_page(index: Index) -> None:
        search = Search(index, query)
        rows = search.rows(after, most)
        if as_json:
            call_text.print_json_list(filter(None, map(search.record, rows)))
        else:
            call_text.print_calls(map(search.summary, rows), query.time_zone)
        if search.next_page:
            typer.echo(f"There are more: --after {search.next_page} lists the next, and --limit 0 all.", err=True)

    _with_index(config, data_dir, print_page)


@calls.command()
def stats(
    config: ConfigOption = None,
    data_dir: DataDir = None,
    bot: BotOption = None,
    since: Since = None,
    until: Until = None,
    time_zone: TimeZone = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print all figures as JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print a row for each day and bot.")] = False,
    questions: Annotated[bool, typer.Option("--questions", help="With --csv: a row for each question.")] = False,
) -> None:
    """Sum up results, response and stop times, and the questions at which callers have trouble."""
    if (as_json and as_csv) or (questions and not as_csv):
        raise typer.BadParameter("give --json, --csv, or --csv --questions")
    period = _read(Period, bot=bot, since=since, until=until, time_zone=time_zone)
    figures = _with_index(config, data_dir, lambda index: statistics(index, period))
    if as_json:
        typer.echo(json.dumps(figures, indent=2))
    elif as_csv:
        typer.echo(to_csv(figures, "questions" if questions else "days"), nl=False)
    else:
        call_text.print_stats(figures)


@calls.command("index")
def rebuild_index(config: ConfigOption = None, data_dir: DataDir = None) -> None:
    """Make the search index anew from the records. It keeps itself up to date, so this is seldom needed."""
    with _opened(config, data_dir) as folder:
        delete_index(folder)
        use_index(folder, Index.update)
        typer.echo(f"Indexed calls: {use_index(folder, lambda index: Search(index, Query()).count())}.")


@calls.command()
def show(
    call_id: Annotated[str, typer.Argument(metavar="CALL_ID")],
    config: ConfigOption = None,
    data_dir: DataDir = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole record.")] = False,
) -> None:
    """Show a call, with its transcript and its actions."""

    def print_call(index: Index) -> None:
        if (record := find(index, call_id)) is None:
            raise GatewayError(f"no call with the id `{call_id}` is kept in {index.data_dir}")
        if as_json:
            typer.echo(json.dumps(record, indent=2))
        else:
            call_text.print_call(record, index.data_dir)

    _with_index(config, data_dir, print_call)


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
    except sqlite3.Error as error:
        raise GatewayError(f"data_dir: cannot use the index in {folder}: {error}") from error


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


def _read(kind: type[Kind], **options: object) -> Kind:
    try:
        return kind.read(options)
    except BadQuery as error:
        raise typer.BadParameter(error.cause, param_hint=f"--{error.name.replace('_', '-')}") from None


def _with_index(config: Path | None, data_dir: Path | None, work: Callable[[Index], T]) -> T:
    with _opened(config, data_dir) as folder:
        try:
            use_index(folder, Index.update)
        except (OSError, sqlite3.Error) as error:  # a backup that is read-only, or a full disk
            typer.echo(f"The index cannot be written ({error}), so all records are read.", err=True)
            with closing(Index(folder, temporary=True)) as index:
                index.update()
                return work(index)
        return use_index(folder, work)


def _listed(counts: Counter[str]) -> str:
    parts = [f"{count} {noun}{'s' * (count != 1)}" for key, noun in _NOUNS.items() if (count := counts[key])]
    return ", ".join(parts) or "nothing"
