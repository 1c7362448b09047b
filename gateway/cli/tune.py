"""`gateway tune`"""

import json
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
import uvloop
from rich.console import Console

from gateway.bench.results import Result, ResultWriter
from gateway.bench.run import Run
from gateway.bench.trials import plan
from gateway.bench.tuning import best, table
from gateway.cli.bench import (
    INTERRUPTED,
    BotName,
    ConfigFile,
    Only,
    Overrides,
    OwnBot,
    Parallel,
    Repeats,
    Seed,
    ServiceUrl,
    SoundsFolder,
    SuiteArgument,
    call_references,
    console,
    play,
    prepare,
    read_suite,
    until_interrupted,
)
from gateway.errors import GatewayError


def tune(
    suite: SuiteArgument = "en",
    values: Annotated[str, typer.Option(metavar="LIST", help="The sensitivities to try.")] = "0.1,0.3,0.5,0.7,0.9",
    config: ConfigFile = None,
    bot: BotName = None,
    barge_in: Overrides = None,
    service: ServiceUrl = None,
    repeats: Repeats = None,
    seed: Seed = 0,
    parallel: Parallel = 3,
    only: Only = None,
    sounds: SoundsFolder = None,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="The records; unset, tune-TIME.")] = None,
) -> None:
    """Make the same calls at several sensitivities, and recommend one."""
    sweep: dict[float, list[Result]] = {value: [] for value in _sensitivities(values)}
    cases = read_suite(suite)
    run = Run(cases, plan(cases, repeats, seed, only or ()), parallel)
    if len({trial.case.expected.tts_should_stop for trial in run.trials}) < 2:
        raise GatewayError("tuning weighs stops against false stops, so it needs cases that should stop and others")
    subject = OwnBot.find(cases, config, bot, barge_in or ())
    settings = subject.barge_in
    if settings.mode == "off" or None not in (settings.min_speech_ms, settings.floor_dbfs):
        raise GatewayError("sensitivity has no effect with `mode: off`, or with both min_speech_ms and floor_dbfs set")
    folder = out or Path(time.strftime("tune-%Y%m%d-%H%M%S"))

    async def place_calls(writers: list[ResultWriter]) -> None:
        await prepare(run, sounds)
        variants = {f"{subject.name}-{value}": settings.model_copy(update={"sensitivity": value}) for value in sweep}
        async with subject.started(cases, service, variants) as (targets, player):
            await call_references(run, player, targets[0])
            for value, target, writer in zip(sweep, targets, writers, strict=True):
                console.print(f"Sensitivity {value:g}", style="bold")
                await play(run, player, target, writer, sweep[value])

    with ExitStack() as stack, until_interrupted():
        writers = [stack.enter_context(ResultWriter(folder / f"sensitivity-{value}.jsonl")) for value in sweep]
        uvloop.run(place_calls(writers))
    console.print(f"The records are in {folder}", markup=False)
    complete = {value: results for value, results in sweep.items() if len(results) == len(run.trials)}
    Console().print(table(complete))
    if (chosen := best(complete)) is not None:
        typer.echo(f"\nbots:\n  {json.dumps(subject.name, ensure_ascii=False)}:\n    barge_in:")
        for key in dict.fromkeys(each.partition("=")[0].strip() for each in barge_in or ()).keys() - {"sensitivity"}:
            typer.echo(f"      {key}: {json.dumps(getattr(settings, key))}")
        typer.echo(f"      sensitivity: {chosen:g}")
    if len(complete) < len(sweep):
        raise typer.Exit(INTERRUPTED)
    if chosen is None:
        raise GatewayError("no value can be recommended: each had calls with errors, or never stopped the bot")


def _sensitivities(text: str) -> list[float]:
    try:
        values = sorted({float(value) for value in text.split(",")})
    except ValueError:
        values = []
    if not values or not all(0 <= value <= 1 for value in values):
        raise typer.BadParameter("must be numbers from 0 to 1, such as 0.3,0.5,0.7", param_hint="--values")
    return values
