"""`gateway bench load`"""

import asyncio
import json
import math
import resource
import signal
from pathlib import Path
from typing import Annotated, Any

import typer
import uvloop
from pydantic import TypeAdapter, ValidationError
from rich.console import Console
from rich.table import Table

from gateway.bench.load.profile import Profile
from gateway.bench.load.report import LABELS, VERSION, Measured
from gateway.bench.load.run import Plan, measure
from gateway.bench.load.script import Script
from gateway.cli.bench import console
from gateway.cli.call import parse_uri
from gateway.config.values import HostPort
from gateway.errors import GatewayError
from gateway.logs import logging_to_stderr
from gateway.net import Address

FILES_PER_CALL = 4  # RTP, RTCP, the bot's stream and a recording
SPARE_FILES = 64


def _limit(meaning: str) -> Any:
    return typer.Option(min=0, metavar="N", help=meaning, rich_help_panel="Thresholds (inf turns one off)")


def load(
    calls: Annotated[int, typer.Option(min=1, max=2000, help="Calls at once.")] = 20,
    seconds: Annotated[int, typer.Option(min=10, max=600, help="How long they are measured, once all are up.")] = 30,
    profile: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="The kind of calls: mixed, worst, silent, or a trait for every call: noise, paced, srtp, g722, "
            "recording or loss. Join several with commas.",
        ),
    ] = "mixed",
    target: Annotated[str | None, typer.Option(metavar="sip:BOT@HOST", help="A gateway that is running.")] = None,
    bot_listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Serve the built-in stream bot here, for --target to use.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures and the verdict as JSON.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write that JSON to a file.")] = None,
    max_failed: Annotated[float, _limit("Failed calls.")] = 0,
    max_missing_pct: Annotated[float, _limit("Missing packets.")] = 0.5,
    max_gap_ms: Annotated[float, _limit("The p99 of the gaps between packets.")] = 40,
    max_missed_pct: Annotated[float, _limit("Missed interruptions.")] = 5,
    max_stop_ms: Annotated[float, _limit("The median stop.")] = 200,
    max_stop_p95_ms: Annotated[float, _limit("The p95 of the stops.")] = math.inf,
    max_cpu_ms: Annotated[float, _limit("The gateway's CPU time for a second of one call.")] = math.inf,
    max_mb: Annotated[float, _limit("The gateway's memory for one call.")] = math.inf,
) -> None:
    """Hold many real calls at once, and report their quality and their cost. Without --target, start a gateway."""
    given = {
        "failed_calls": max_failed,
        "missing_packets_pct": max_missing_pct,
        "gap_p99_ms": max_gap_ms,
        "missed_interruptions_pct": max_missed_pct,
        "stop_p50_ms": max_stop_ms,
        "stop_p95_ms": max_stop_p95_ms,
        "cpu_ms_per_call_s": max_cpu_ms,
        "mb_per_call": max_mb,
    }
    limits = {name: limit for name, limit in given.items() if limit < math.inf}
    if target and min(max_cpu_ms, max_mb) < math.inf:
        raise typer.BadParameter("--max-cpu-ms and --max-mb are for a gateway that the bench starts, not --target")
    if bot_listen and not target:
        raise typer.BadParameter("--bot-listen goes with --target")
    if out and (out.is_dir() or not out.parent.is_dir()):
        raise typer.BadParameter("--out must name a file in a folder that exists")
    uri, listen = parse_uri(target) if target else None, _address(bot_listen) if bot_listen else None
    try:
        plan = Plan(calls, seconds, uri, listen, Profile.parse(profile))
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--profile") from None
    _allow_open_files(SPARE_FILES + FILES_PER_CALL * calls)
    with logging_to_stderr("error"):
        try:
            report = _report(plan, uvloop.run(_measure(plan)), limits)
        except asyncio.CancelledError:
            raise typer.Exit(128 + signal.SIGTERM) from None
    _show(report, as_json)
    if out:
        try:
            out.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
        except OSError as error:
            raise GatewayError(f"cannot write {out}: {error.strerror}") from error
    raise typer.Exit(0 if report["passed"] else 1)


async def _measure(plan: Plan) -> Measured:
    if task := asyncio.current_task():  # or the calls and the gateway would be left behind
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    console.print("Making the voices...", style="dim")
    return await measure(plan, await Script.spoken(), lambda news: console.print(news, style="dim"))


def _report(plan: Plan, measured: Measured, limits: dict[str, float]) -> dict[str, Any]:
    return {
        "version": VERSION,
        "calls": plan.calls,
        "seconds": plan.seconds,
        "target": str(plan.target) if plan.target else None,
        "profile": plan.profile.name,
        **measured.report(limits, own_gateway=plan.target is None),
    }


def _show(report: dict[str, Any], as_json: bool) -> None:
    if as_json:
        typer.echo(json.dumps(report, indent=2))
    else:
        title = f"{report['calls']} calls for {report['seconds']} s, {report['profile']}"
        table = Table(title, "measured", "limit", box=None)
        for name, value in report["figures"].items():
            limit = report["thresholds"].get(name)
            table.add_row(LABELS[name], "-" if value is None else f"{value:g}", "" if limit is None else f"{limit:g}")
        Console(highlight=False).print(table)
        if traits := report["traits"]:
            typer.echo("Calls with each trait: " + ", ".join(f"{name} {of['calls']}" for name, of in traits.items()))
        for cause, count in report["failures"].items():
            typer.echo(f"{count} failed: {cause}")
        for fault in report["faults"]:
            typer.secho(f"FAIL {fault}", fg="red")
        if report["passed"]:
            typer.secho("PASS", fg="green")
    for warning in report["warnings"]:
        console.print(warning, style="yellow", markup=False)


def _address(text: str) -> Address:
    try:
        address: Address = TypeAdapter(HostPort).validate_python(text)
    except ValidationError:
        raise typer.BadParameter("--bot-listen must be host:port, such as 127.0.0.1:8765") from None
    return address


def _allow_open_files(wanted: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        except (ValueError, OSError):
            raise GatewayError(f"so many calls need {wanted} open files; raise `ulimit -n`") from None
