"""`gateway chat`"""

import asyncio
import json
import re
import shlex
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import AsyncExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from uuid import uuid4

import aiohttp
import typer

from gateway.actions import Ledger
from gateway.actions.database import FILE_NAME, Database
from gateway.backends.base import CallInfo
from gateway.cli.chat_script import run_cases
from gateway.cli.options import ConfigOption
from gateway.config import Config, ConfigError, load
from gateway.config.problems import Place, Problem
from gateway.config.script import Case, Circumstances, load_script, moment
from gateway.dialog import Said, TextCall, Utterance
from gateway.dialog.factory import dialog_factory
from gateway.errors import GatewayError
from gateway.files import make_data_dir
from gateway.logs import logging_to_stderr
from gateway.terminal import printable
from gateway.timeline import Event, Timeline

_HELP = """\
Type what the caller says, or:
  WORDS /cut N MORE   say WORDS, then interrupt the reply after N words with MORE
  WORDS /busy MORE    say WORDS, then MORE while the bot waits for an action or query
  /silence            say nothing until the bot speaks again; so does an empty line
  /mumble             say something unintelligible
  /keys 123           press keys: 0-9, *, # and A-D
  /transfer fail      make transfers fail from now on; /transfer succeed undoes that
  /hangup             so does the end of the input"""
_TURN = re.compile(r"(?P<words>.+?)\s*/(?:cut\s+(?P<after>\d+)|busy)\s+(?P<more>.+)")
_KEYS = re.compile(r"/keys\s+([0-9*#A-D][0-9*#A-D ]*)")
_TRANSFER = re.compile(r"/transfer\s+(succeed|fail)")
_COMMANDS = ("/cut N MORE", "/busy MORE", "/silence", "/mumble", "/keys", "/transfer", "/hangup")
_COMMAND = re.compile(r"^/|/(cut|busy)\b")


def chat(
    bot: Annotated[str, typer.Argument(help="The name of a bot with a pipeline backend.")],
    config: ConfigOption = None,
    caller: Annotated[str, typer.Option(metavar="NUMBER", help="The calling number; unset, `chat`.")] = "",
    dialled: Annotated[str, typer.Option(metavar="NUMBER", help="The dialled number; unset, the bot's name.")] = "",
    parameter: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A SIP header or a call's parameter; repeatable.")
    ] = None,
    now: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Fixes the clock, as in 2027-01-04T09:30, in the bot's time zone."),
    ] = None,
    script: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Runs the cases in this YAML file; exits with 1 if one fails.")
    ] = None,
) -> None:
    """Try a bot's dialog by text. Its actions are real. Type /help for interruptions, keys and silence."""
    settings = load(config)
    if bot not in settings.bots:
        raise GatewayError(f"there is no bot `{bot}`; the bots are {', '.join(settings.bots)}")
    if unreadable := [each for each in parameter or () if each.find("=") < 1]:
        raise typer.BadParameter(f"--parameter takes NAME=VALUE, not `{unreadable[0]}`")
    parameters = dict(each.split("=", 1) for each in parameter or ())
    try:
        given = Circumstances(caller=caller, dialled=dialled, parameters=parameters, now=moment(now) if now else None)
    except ValueError:
        raise typer.BadParameter(f"--now takes a date and time such as 2027-01-04T09:30, not `{now}`") from None
    shared, cases = _read_script(script) if script else (Circumstances(), [])
    passed = True
    dialog_factory(settings.bots[bot])  # a dialog that cannot be made says so before any call
    if sys.stdin.isatty() and not script:
        _remark(_HELP)
    with logging_to_stderr("warning", "text"), _ledger_folder(settings, bot) as folder:

        def hold_call(speak: Callable[[TextCall], Awaitable[None]], *circumstances: Circumstances) -> TextCall:
            return asyncio.run(_chat(settings, bot, _merged(*circumstances), folder, speak))

        try:
            if script:
                passed = run_cases(script, cases, _play, lambda run: hold_call(run.speak, shared, given, run.case))
            else:
                hold_call(_speak_what_is_typed, given)
        finally:
            unsettled = _report_unsettled(folder)
    raise typer.Exit(int(unsettled or not passed))


def _read_script(path: Path) -> tuple[Circumstances, list[tuple[Case, int]]]:
    """A file that cannot be used ends the command with status 2, so that CI can tell it from a case that fails."""
    try:
        script, lines = load_script(path)
        cases = list(zip(script.cases, lines, strict=True))
        unknown = [
            Problem(Place(line), f"turn {number} is no command; the commands are {', '.join(_COMMANDS)}")
            for case, line in cases
            for number, turn in enumerate(case.turns, 1)
            if not _is_playable(turn.caller.strip())
        ]
        if unknown:
            raise ConfigError(path, unknown)
    except ConfigError as error:
        typer.secho(str(error), err=True, fg="red")
        raise typer.Exit(2) from None
    return script, cases


def _merged(*layers: Circumstances) -> Circumstances:
    """A later one overrides an earlier one."""
    values = {key: value for layer in layers for key in Circumstances.model_fields if (value := getattr(layer, key))}
    values["parameters"] = {name: value for layer in layers for name, value in layer.parameters.items()}
    return Circumstances.model_validate(values)


@contextmanager
def _ledger_folder(settings: Config, bot: str) -> Iterator[Path]:
    """A ledger of its own, as a gateway that is serving, or starts meanwhile, must own the real one."""
    if not settings.bots[bot].actions:
        with TemporaryDirectory() as nowhere:
            yield Path(nowhere)
        return
    _remark(f"Actions are real: {', '.join(settings.bots[bot].actions)} will be sent to the configured service.")
    try:
        make_data_dir(settings.data_dir)
    except OSError as error:
        raise GatewayError(f"data_dir: cannot create {settings.data_dir}: {error.strerror}") from error
    yield settings.data_dir / "chat"


async def _chat(
    config: Config, name: str, given: Circumstances, folder: Path, speak: Callable[[TextCall], Awaitable[None]]
) -> TextCall:
    info = CallInfo(f"chat-{uuid4()}", name, given.caller or "chat", given.dialled or name, parameters=given.parameters)
    now = given.now and config.bots[name].local_time(given.now)
    make_dialog = dialog_factory(config.bots[name], now=(lambda: now) if now else None)
    bot, began = config.bots[info.bot], time.monotonic()
    timeline = Timeline(lambda: time.monotonic() - began)
    timeline.listeners.append(_show_event)
    quiet_bots = {name: bot.model_copy(update={"webhook": None}) for name, bot in config.bots.items()}
    async with AsyncExitStack() as stack:
        http = await stack.enter_async_context(aiohttp.ClientSession())
        ledger = await stack.enter_async_context(Ledger(folder, quiet_bots))
        actions = ledger.for_call(info.id, info.bot, info.caller, timeline)
        stack.push_async_callback(actions.close)
        greeting = bot.greeting.text if bot.greeting else None
        call = TextCall(
            actions,
            language=bot.language,
            id=info.id,
            caller=info.caller,
            dialled=info.dialled,
            parameters=info.parameters,
            greeting=greeting,
            show=_show_line,
            transfer=bot.transfer,
            show_signal=_note,
            timeline=timeline,
            is_open=lambda: bot.is_open(now),
        )
        async with call:
            await call.start(make_dialog(http))
            await speak(call)
    for action in actions.all():
        record = f"record {action.record_id} holds {_json(action.committed)}" if action.committed else "no known record"
        _note(f"{action.name}: {action.status}; {record}{f'; flagged: {action.flag}' if action.flag else ''}")
    _note(f"call ended: {call.outcome}{f'; fields {_json(call.fields)}' if call.fields else ''}")
    return call


async def _speak_what_is_typed(call: TextCall) -> None:
    while call.outcome is None and (line := await _read_line()) is not None:
        await _play(call, line)


def _is_playable(line: str) -> bool:
    line = turn["words"] if (turn := _TURN.fullmatch(line)) else line
    is_command = line in ("/silence", "/mumble", "/hangup") or _KEYS.fullmatch(line) or _TRANSFER.fullmatch(line)
    return bool(is_command) or not _COMMAND.search(line)


async def _play(call: TextCall, line: str) -> None:
    if turn := _TURN.fullmatch(line):
        line, more = turn["words"], "" if turn["more"] == "/mumble" else turn["more"]
        if turn["after"]:
            call.cut_in(more, after=int(turn["after"]))
        else:
            call.speak_when_busy(more)
    if line == "/hangup":
        await call.leave()
    elif line in ("/silence", ""):
        _note("silence")
        await call.stay_silent()
    elif line == "/mumble":
        await call.mumble()
    elif keys := _KEYS.fullmatch(line):
        await call.enter_keys(keys[1].replace(" ", ""))
    elif result := _TRANSFER.fullmatch(line):
        call.transfers_succeed = result[1] == "succeed"
        _note(f"transfers will {result[1]}")
    elif _COMMAND.search(line):
        _remark(_HELP)
    else:
        await call.answer(line)
    if unsaid := call.drop_plans():
        _note(f"there was no moment to say: {' '.join(unsaid)}")


async def _read_line() -> str | None:
    """On a thread, so that actions go on meanwhile; a daemon without a buffer, so that Ctrl-C need not wait for it."""
    result: Future[bytes] = Future()
    result.set_running_or_notify_cancel()

    def read() -> None:
        try:
            with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stdin:
                result.set_result(stdin.readline())
        except OSError:
            result.set_result(b"")

    if sys.stdin.isatty():
        typer.echo("> ", nl=False, err=True)
    threading.Thread(target=read, daemon=True).start()
    line = await asyncio.wrap_future(result)
    return line.decode("utf-8-sig", "replace").strip() if line else None


def _report_unsettled(folder: Path) -> bool:
    """Also what an earlier chat left, even one that was killed."""
    if not (folder / FILE_NAME).exists():
        return False
    with closing(Database(folder / FILE_NAME, owner=False)) as database:
        unsettled = {entry.id for entry in database.open_entries() if not entry.at_rest}
        unsettled |= {entry.id for entry, _ in database.entries(everything=False)}
    if unsettled:
        _remark(
            f"Actions that are open or need a person: {len(unsettled)}. The next chat takes the open ones up.\n"
            f"To see them: gateway actions --all --data-dir {shlex.quote(str(folder))}"
        )
    return bool(unsettled)


def _show_line(line: Said | Utterance) -> None:
    if isinstance(line, Utterance) and line.keys:
        typer.echo(f"caller: [keys {line.text or '#'}]")
    elif isinstance(line, Utterance):
        typer.echo(printable(f"caller: {line.text or '[unintelligible]'}"))
    elif unheard := line.text.removeprefix(line.heard).strip():
        typer.secho(printable(" ".join(f"bot: {line.heard} [not heard: {unheard}]".split())), fg="cyan")
    else:
        typer.secho(printable(" ".join(f"bot: {line.heard}".split())), fg="cyan")


def _show_event(event: Event) -> None:
    details = event.details
    if event.name == "action_sent":
        _note(f"{details['action']}: {details['kind']} sent")
    elif event.name == "action_answered" and "cause" in details:
        _note(f"{details['action']}: {details['cause']}")
    elif event.name == "action_status" and details["status"] not in ("not_sent", "in_flight"):
        _note(f"{details['action']}: {details['status']}")
    elif event.name == "understood":
        _note(f"{details['by']}: {'; '.join(details['commands']) or 'nothing understood'}")
    elif event.name == "model_passed_over":
        _note(details["cause"])
    elif event.name == "query_failed":
        _note(f"{details['query']}: {details['cause']}")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _note(text: str) -> None:
    typer.secho(f"  [{printable(text)}]", dim=True)


def _remark(text: str) -> None:
    typer.secho(text, err=True, fg="yellow")
