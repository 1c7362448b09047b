"""`gateway dial`"""

import asyncio
import re
import signal
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import aiohttp
import typer
from pydantic import TypeAdapter, ValidationError

from gateway.campaign.call_list import CallList, Contact, read_call_list
from gateway.campaign.client import GatewayClient, NotNow
from gateway.campaign.dialer import Dialer, Plan
from gateway.campaign.parameters import fitted
from gateway.campaign.progress import Progress, State, open_progress
from gateway.campaign.results import write_results
from gateway.cli.options import ConfigOption
from gateway.config import load
from gateway.config.hours import Hours
from gateway.config.numbers import Number
from gateway.config.schema import Config
from gateway.errors import GatewayError
from gateway.terminal import printable

SAVE_S = 2
SAVE_S_A_ROW = 0.001  # a long list is written less often
_UNITS_S = {"s": 1, "m": 60, "h": 3600}


def dial(
    file: Annotated[Path, typer.Argument(metavar="FILE.csv", help="A column of numbers; the others go to the bot.")],
    config: ConfigOption = None,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Unless set, `default_bot` or the only one.")] = None,
    at_once: Annotated[int, typer.Option(min=1, max=200, help="The most calls that ring or talk at a time.")] = 2,
    hours: Annotated[
        list[str] | None,
        typer.Option(metavar="WHEN", help='Such as "mon-fri 09:00-18:00", in the bot\'s time zone; else its `hours`.'),
    ] = None,
    retries: Annotated[int, typer.Option(min=0, max=10, help="Further tries after busy or no answer.")] = 2,
    retry_after: Annotated[str, typer.Option(metavar="TIME", help="Such as 90s, 15m or 2h.")] = "15m",
    ring_s: Annotated[int, typer.Option(min=1, max=300, help="How long a phone may ring.")] = 30,
    caller: Annotated[str | None, typer.Option(metavar="NUMBER", help="The number to show.")] = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The column that has the numbers.")] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="The list's, such as cp1252.")] = "utf-8",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Unless set, FILE.results.csv.")] = None,
    url: Annotated[str | None, typer.Option(help="The gateway's HTTP API; unless set, `http.listen`.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show how the list is read, and call nobody.")] = False,
) -> None:
    """Call everyone in a list through a running gateway. Run it again to go on where it stopped."""
    settings = load(config)
    name = _bot_name(settings, bot)
    changes = {"hours": calling_hours(hours, settings.bots[name].hours)} if hours else {}
    call = {"bot": name, "caller": _caller(caller), "timeout_s": ring_s}
    plan = Plan(call, settings.bots[name].model_copy(update=changes), at_once, retries, _seconds(retry_after))
    call_list = fitted(read_call_list(file, encoding, column, settings.outbound.allows), plan.bot)
    if dry_run:
        for contact in call_list.contacts:
            typer.echo(printable("  ".join([contact.number, *map("=".join, contact.parameters.items())])))
        return
    out, progress_file = out or file.with_suffix(".results.csv"), file.with_suffix(".progress.jsonl")
    if out.resolve() in (file.resolve(), progress_file.resolve()):
        raise typer.BadParameter("it would overwrite the list or its progress", param_hint="--out")
    token = settings.http.token.get_secret_value() if settings.http.token else None
    with open_progress(progress_file) as progress:
        finished = asyncio.run(_Run(plan, call_list, progress, out).run(url or _url_of(settings), token))
    raise typer.Exit(0 if finished else 130)


class _Run:
    """A campaign at a terminal."""

    def __init__(self, plan: Plan, call_list: CallList, progress: Progress, out: Path) -> None:
        self._plan, self._list, self._progress, self._out = plan, call_list, progress, out
        self._contacts = progress.to_call(call_list.contacts)
        self._last_said = ""
        self._is_saved = self._is_interrupted = False

    async def run(self, url: str, token: str | None) -> bool:
        """Whether every row has its final result."""
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            gateway = GatewayClient(session, url, token)
            self._dialer = Dialer(self._plan, self._contacts, self._progress, gateway, self._show, self._say)
            self._left = sum(self._dialer.due_at(self._progress.of(one)) is not None for one in self._contacts)
            if self._left:
                try:
                    await gateway.look_up("dial")
                except NotNow as error:
                    raise GatewayError(f"{error}; start `gateway serve`, or give its address with --url") from error
            self._save()
            when = "" if self._plan.bot.hours else " No calling hours are set."
            self._say(f"{self._left} of {len(self._contacts)} to call, {self._plan.at_once} at once.{when}")
            try:
                await self._dial()
            finally:
                self._save()
                self._summarize()
        return not self._left

    async def _dial(self) -> None:
        dialling = asyncio.create_task(self._dialer.run())
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._interrupt, dialling)
        while not dialling.done():
            await asyncio.wait([dialling], timeout=max(SAVE_S, SAVE_S_A_ROW * len(self._contacts)))
            if not self._is_saved:
                self._save()
        with suppress(asyncio.CancelledError):
            dialling.result()

    def _interrupt(self, dialling: asyncio.Task[None]) -> None:
        if self._is_interrupted:
            dialling.cancel()
        self._is_interrupted = True
        self._dialer.stop()
        self._say("Waiting for the calls under way. Ctrl-C again leaves their results to the next run.")

    def _show(self, contact: Contact, state: State) -> None:
        self._is_saved, again = False, ""
        if (due_at := self._dialer.due_at(state)) is None:
            self._left -= 1
        else:
            again = f", again from {self._plan.bot.local_time(datetime.fromtimestamp(due_at, UTC)):%H:%M}"
        outcome = f" ({state.outcome})" if state.outcome not in (None, state.result) else ""
        count = f"{len(self._contacts) - self._left}/{len(self._contacts)}"
        self._say(f"[{count}] line {contact.line}, {contact.number}, try {state.tries}: {state.result}{outcome}{again}")

    def _say(self, text: str) -> None:
        if text != self._last_said:
            self._last_said = text
            typer.echo(printable(text))

    def _save(self) -> None:
        states = {contact.line: self._progress.of(contact) for contact in self._contacts}
        write_results(self._out, self._list, states, self._plan.bot)
        self._is_saved = True

    def _summarize(self) -> None:
        counts = Counter(self._progress.of(contact).shown for contact in self._contacts)
        counts += Counter(duplicate=len(self._list.contacts) - len(self._contacts))
        self._say(f"{', '.join(f'{count} {result}' for result, count in counts.most_common())}. See {self._out}")
        if self._left:
            self._say(f"Run the same command again to go on with the {self._left} that are left.")


def _bot_name(settings: Config, wanted: str | None) -> str:
    name = wanted or settings.default_bot or (next(iter(settings.bots)) if len(settings.bots) == 1 else None)
    if name is None or name not in settings.bots:
        raise typer.BadParameter(f"it must be one of {', '.join(settings.bots)}", param_hint="--bot")
    return name


def calling_hours(texts: list[str], own: Hours | None) -> Hours:
    """The bot's holidays and closed dates still hold."""
    weekly: dict[str, list[str]] = {}
    for text in texts:
        days = re.split(r"\d", text, maxsplit=1)[0]
        weekly.setdefault(days.strip(" :").lower() or "mon-sun", []).append(text.removeprefix(days))
    closed = {"holidays": own.holidays, "dates": [day for day, spans in own.dates.items() if not spans]} if own else {}
    try:
        return Hours.model_validate({"weekly": weekly, **closed})
    except ValidationError as error:
        raise _bad(error, "--hours") from error


def _caller(number: str | None) -> Any:
    try:
        return number and TypeAdapter(Number).validate_python(number)
    except ValidationError as error:
        raise _bad(error, "--caller") from error


def _bad(error: ValidationError, option: str) -> typer.BadParameter:
    return typer.BadParameter(f"it {error.errors()[0]['msg'].removeprefix('Value error, ')}", param_hint=option)


def _seconds(text: str) -> float:
    if not (found := re.fullmatch(r"(\d{1,5}) ?([smh])", text)):
        raise typer.BadParameter("write a time with its unit, such as 90s, 15m or 2h", param_hint="--retry-after")
    return int(found[1]) * _UNITS_S[found[2]]


def _url_of(settings: Config) -> str:
    address = settings.http.listen
    return f"http://{address._replace(host={'0.0.0.0': '127.0.0.1', '::': '::1'}.get(address.host, address.host))}"
