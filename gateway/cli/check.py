"""`gateway check`"""

import asyncio
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from ruamel.yaml import YAML

from gateway.cli.options import ConfigOption
from gateway.config import Bot, Config, PipelineBackend, load
from gateway.dialog.factory import dialog_factory
from gateway.errors import GatewayError
from gateway.link import WebClient
from gateway.logs import logging_to_stderr
from gateway.speech import LocalSpeech
from gateway.speech.engines import recognizer_for, synthesizer_for
from gateway.terminal import printable


def check(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="The same as --config.")] = None,
    config: ConfigOption = None,
    connect: Annotated[
        bool, typer.Option("--connect", help="Talk to each backend and hosted engine, and print no settings.")
    ] = False,
) -> None:
    """Validate a configuration and print the settings in effect, with secrets masked."""
    if file and config:
        raise typer.BadParameter("give the file once, with or without --config")
    path = file or config
    loaded = load(path)
    with redirect_stdout(sys.stderr):  # a user's class may print
        problems = [f"{path}: bots.{name}.{problem}" for name, bot in loaded.bots.items() for problem in _try_out(bot)]
    if problems:
        raise GatewayError("\n".join(problems))
    if not connect:
        _print_settings(loaded)
    for warning in loaded.warnings():
        typer.secho(f"Warning: {warning}.", err=True, fg="yellow")
    if connect:
        with logging_to_stderr("error", "text"):
            asyncio.run(_connect(loaded))
    typer.secho(f"{path or 'The built-in configuration'} is valid.", err=True, fg="green")


async def _connect(config: Config) -> None:
    from gateway.server.probe import probe  # a slow import

    tried = failed = 0
    async for setting, kind, failure, report in probe(config):
        tried, failed = tried + 1, failed + bool(failure)
        verdict, colour = ("FAILED", "red") if failure else ("unsure", "yellow") if report.doubts else ("ok", "green")
        text = failure or "; ".join(filter(None, (*report.doubts, ", ".join(report.figures))))
        typer.echo(
            f"{typer.style(verdict.ljust(6), fg=colour)} {setting} ({kind}): {printable(' '.join(text.split()))}"
        )
    if failed:
        raise GatewayError(f"{failed} of {tried} failed.")
    if not tried:
        typer.echo("There is nothing to connect to: every bot runs in the gateway.")


def _print_settings(loaded: Config) -> None:
    settings = loaded.model_dump(mode="json")
    for name, bot in loaded.bots.items():
        settings["bots"][name]["barge_in"] |= {
            "trigger_ms": round(bot.barge_in.trigger_ms, 1),
            "trigger_dbfs": round(bot.barge_in.trigger_dbfs, 1),
        }
    yaml = YAML()
    yaml.width = sys.maxsize
    yaml.representer.add_representer(type(None), lambda out, _: out.represent_scalar("tag:yaml.org,2002:null", "null"))
    yaml.dump(settings, sys.stdout.buffer)  # UTF-8, whatever the locale
    sys.stdout.flush()


def _try_out(bot: Bot) -> Iterator[str]:
    """Makes the dialog and the engines as a start would. The local models are not loaded."""
    speech = LocalSpeech()
    parts: dict[str, Callable[[], object]] = {
        "asr": lambda: recognizer_for(bot, speech, WebClient()),
        "tts": lambda: synthesizer_for(bot, speech, WebClient()),
    }
    for key, backend in bot.backends.items():
        if isinstance(backend, PipelineBackend):
            parts[f"{key}.dialog"] = partial(dialog_factory, bot, backend)
    for key, make in parts.items():
        try:
            make()
        except GatewayError as error:
            yield f"{key}: {error}"
