"""The `gateway` command. Each subcommand has a module of its own."""

import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from gateway import __version__
from gateway.cli.actions import actions
from gateway.cli.bench import bench
from gateway.cli.booking_service import booking_service
from gateway.cli.call import call
from gateway.cli.calls import calls
from gateway.cli.chat import chat
from gateway.cli.check import check
from gateway.cli.demo import demo
from gateway.cli.dial import dial
from gateway.cli.init import init
from gateway.cli.load import load
from gateway.cli.models import models
from gateway.cli.practice_service import practice_service
from gateway.cli.report import report
from gateway.cli.serve import serve
from gateway.cli.tune import tune
from gateway.errors import GatewayError
from gateway.terminal import printable_lines


class _Commands(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """`bench` takes a suite where a group would take a command, so `bench load` is a name of its own."""
        return super().resolve_command(ctx, ["bench load", *args[2:]] if args[:2] == ["bench", "load"] else args)


# Typer's own tracebacks can show local variables, and with them secrets.
app = typer.Typer(cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (demo, init, check, serve, call, dial, bench, report, tune, chat, actions, booking_service):
    app.command()(command)
app.command()(practice_service)
app.command("bench load")(load)
app.add_typer(calls, name="calls")
app.add_typer(models, name="models")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"voicebot-gateway {__version__}")
        raise typer.Exit


@app.callback()
def _gateway(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """A SIP/RTP gateway for voicebots that stops when the caller interrupts."""


def main() -> None:
    try:
        app(prog_name="gateway")  # turns Ctrl-C into exit status 130
    except GatewayError as error:
        typer.secho(printable_lines(str(error)), err=True, fg="red")
        sys.exit(1)
