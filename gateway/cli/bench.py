"""`gateway bench`, and what `gateway tune` shares with it."""

import os
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import aiohttp
import typer
import uvloop
from pydantic import ValidationError
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

from gateway import example
from gateway.bench.child import started_gateway
from gateway.bench.clients import GatewayClient, ServiceClient
from gateway.bench.loading import load_suite
from gateway.bench.phone import DialOptions
from gateway.bench.play import Player
from gateway.bench.results import Result, ResultWriter, conclude, read_results
from gateway.bench.run import Run
from gateway.bench.suite import Suite
from gateway.bench.trials import plan
from gateway.cli.call import Srtp, parse_uri, proxy_uri
from gateway.config import BargeIn, load
from gateway.errors import GatewayError
from gateway.example.service import BookingService
from gateway.logs import logging_to_stderr
from gateway.net import Address
from gateway.sip import Uri
from gateway.terminal import printable

EXAMPLE = Path(example.__file__).parent
SHIPPED = ("en", "de", "zh")
HTTP_TIMEOUT_S = 10
INTERRUPTED = 130
STALL_MS = 50

console = Console(stderr=True, highlight=False, soft_wrap=True)

SuiteArgument = Annotated[
    str, typer.Argument(metavar="[SUITE]", help="A YAML, JSON or JSONL file, or a shipped suite: en, de or zh.")
]
ConfigFile = Annotated[
    Path | None, typer.Option("--config", "-c", metavar="FILE", help="Start a gateway from this file, not the example.")
]
BotName = Annotated[str | None, typer.Option(metavar="NAME", help="Which of its bots to call.")]
Overrides = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help="Change the started bot's barge_in, as in mode=classic.")
]
ServiceUrl = Annotated[str | None, typer.Option(metavar="URL", help="The business service, to judge the state by.")]
Repeats = Annotated[int | None, typer.Option(min=1, help="How often each case is called; unset, as the suite says.")]
Seed = Annotated[int, typer.Option(help="Decides each call's conditions and sounds.")]
Parallel = Annotated[int, typer.Option(min=1, max=50, help="Calls at once.")]
Only = Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Only these case ids or kinds; * is allowed.")]
SoundsFolder = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Recordings to replace synthetic sounds.")]


def bench(
    suite: SuiteArgument = "en",
    target: Annotated[str | None, typer.Option(metavar="sip:BOT@HOST", help="A bot that is running already.")] = None,
    api: Annotated[str | None, typer.Option(metavar="URL", help="Its gateway's HTTP port, if that is ours.")] = None,
    api_token: Annotated[str | None, typer.Option(metavar="TOKEN", envvar="GATEWAY_API_TOKEN")] = None,
    user: Annotated[str, typer.Option(metavar="NAME", help="Call as this account, not from made-up numbers.")] = "",
    password: Annotated[str | None, typer.Option(envvar="GATEWAY_SIP_PASSWORD", metavar="TEXT")] = None,
    proxy: Annotated[str | None, typer.Option(metavar="URI", help="An outbound proxy.")] = None,
    ca: Annotated[Path | None, typer.Option(metavar="PEM", help="Trust this authority, not the system's.")] = None,
    srtp: Annotated[Srtp, typer.Option(help="Encrypt the audio.")] = Srtp.off,
    service: ServiceUrl = None,
    config: ConfigFile = None,
    bot: BotName = None,
    barge_in: Overrides = None,
    repeats: Repeats = None,
    seed: Seed = 0,
    parallel: Parallel = 3,
    only: Only = None,
    sounds: SoundsFolder = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The records; unset, bench-TIME.jsonl.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures and the verdict as JSON.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a page with each call's audio.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the verdict as JUnit XML.")] = None,
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Fail if worse than these results.")] = None,
) -> None:
    """Test a bot's barge-in with real calls. Without --target or --config, the example booking bot.

    For many calls at once, see `gateway bench load --help`.
    """
    if target and (config or bot or barge_in):
        raise typer.BadParameter("--config, --bot and --barge-in are for a gateway that the bench starts, not --target")
    if not target and (api or user or proxy or ca or srtp is not Srtp.off):
        raise typer.BadParameter("--api, --user, --proxy, --ca and --srtp go with --target")
    trunk = DialOptions(user=user, password=password, proxy=proxy_uri(proxy), ca=ca, srtp=srtp.value)
    out = out or Path(time.strftime("bench-%Y%m%d-%H%M%S.jsonl"))
    files = [path.resolve() for path in (Path(suite), config, out, html, junit, baseline) if path]
    if len(set(files)) < len(files):
        raise typer.BadParameter("--out, --html and --junit each need a file of their own")
    cases = read_suite(suite)
    run = Run(cases, plan(cases, repeats, seed, only or ()), parallel)
    if baseline:
        read_results([baseline])  # a fault in it should show before the calls
    subject = parse_uri(target) if target else OwnBot.find(cases, config, bot, barge_in or ())
    results: list[Result] = []

    async def place_calls(writer: ResultWriter) -> None:
        await prepare(run, sounds)
        async with AsyncExitStack() as stack:
            if isinstance(subject, Uri):
                uri, player = (
                    subject,
                    await stack.enter_async_context(open_player(cases, service, api, api_token, trunk)),
                )
            else:
                variants = {subject.name: subject.barge_in}
                uris, player = await stack.enter_async_context(subject.started(cases, service, variants))
                uri = uris[0]
            await call_references(run, player, uri)
            await play(run, player, uri, writer, results)

    with ResultWriter(out) as writer, until_interrupted():
        uvloop.run(place_calls(writer))
    console.print(f"{len(results)} of {len(run.trials)} calls are in {out}", markup=False)
    if cut_short := len(results) < len(run.trials):
        results.append(Result(case_id="the run", should_interrupt=False, error="it was interrupted"))
    status = conclude(results, thresholds=cases.thresholds, baseline=baseline, junit=junit, html=html, as_json=as_json)
    raise typer.Exit(INTERRUPTED if cut_short else status)


def read_suite(name: str) -> Suite:
    return load_suite(EXAMPLE / f"suite-{name}.yaml") if name in SHIPPED else load_suite(Path(name), read_suite)


@dataclass(frozen=True)
class OwnBot:
    """A bot whose gateway the bench starts."""

    config: Path
    name: str
    barge_in: BargeIn

    @classmethod
    def find(cls, suite: Suite, config: Path | None, name: str | None, overrides: Sequence[str]) -> "OwnBot":
        bots = load(config := config or EXAMPLE / "booking.yaml").bots
        name = name or (next(iter(bots)) if len(bots) == 1 else suite.bot)
        if name not in bots:
            raise GatewayError(f"--bot must name one of the bots in {config}: {', '.join(bots)}")
        changes = {key.strip(): value.strip() for key, _, value in (each.partition("=") for each in overrides)}
        try:
            return cls(config, name, BargeIn.model_validate(bots[name].barge_in.model_dump() | changes))
        except ValidationError as error:
            fault = error.errors()[0]
            hint = f"the keys are {', '.join(BargeIn.model_fields)}" if fault["type"] == "extra_forbidden" else None
            raise GatewayError(f"--barge-in {fault['loc'][0]}: {hint or fault['msg']}") from None

    @asynccontextmanager
    async def started(
        self, suite: Suite, service: str | None, variants: Mapping[str, BargeIn]
    ) -> AsyncIterator[tuple[list[Uri], Player]]:
        """A bot that books at ${BOOKING_URL}, as the example does, gets the example's service by default."""
        async with AsyncExitStack() as stack:
            environment = dict(os.environ)
            if b"${BOOKING_URL" in self.config.read_bytes():
                if not (service := service or (suite.service.url if suite.service else None)):
                    folder = stack.enter_context(TemporaryDirectory())
                    bookings = BookingService(Path(folder, "bookings.sqlite"), Address("127.0.0.1", 0))
                    service = (await stack.enter_async_context(bookings)).url
                environment["BOOKING_URL"] = service.rstrip("/")
            console.print("Starting the gateway...", style="dim")
            gateway = await stack.enter_async_context(started_gateway(self.config, self.name, variants, environment))
            player = await stack.enter_async_context(
                open_player(suite, service if suite.service else None, gateway.api)
            )
            yield [gateway.uri(name) for name in variants], player


@asynccontextmanager
async def open_player(
    suite: Suite, service: str | None, api_url: str | None, token: str | None = None, trunk: DialOptions | None = None
) -> AsyncIterator[Player]:
    """Tries the service and the API once, so that a wrong address shows before the calls."""
    if service and not suite.service:
        raise GatewayError("--service: the suite has no `service` section to say how its records are listed")
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(HTTP_TIMEOUT_S)) as http:
        api = records = None
        if api_url:
            await (api := GatewayClient(http, api_url, token)).look_up("none")
        if suite.service and (url := service or suite.service.url):
            if trunk and trunk.user:
                raise GatewayError("--user: calls from one number cannot be told apart in the service's records")
            await (records := ServiceClient(http, suite.service, url)).of(suite.number_prefix)
        elif any(case.expected.backend_action or case.expected.values for case in suite.cases):
            console.print("Without a business service (--service), the state is not judged.", style="yellow")
        yield Player(suite, api, records, trunk)


@contextmanager
def until_interrupted() -> Iterator[None]:
    with logging_to_stderr("error"):
        try:
            yield
        except KeyboardInterrupt:
            console.print("Interrupted.", style="yellow")


async def prepare(run: Run, sounds: Path | None) -> None:
    console.print(f"Making the caller's sounds for {len(run.trials)} calls...", style="dim")
    await run.prepare(sounds)


async def call_references(run: Run, player: Player, target: Uri) -> None:
    console.print("Hearing each prompt once to its end...", style="dim")
    await run.call_references(player, target)


async def play(run: Run, player: Player, target: Uri, writer: ResultWriter, results: list[Result]) -> None:
    """A line for each call, which suits a log, and on a terminal a bar below them."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, refresh_per_second=1, disable=not console.is_terminal
    ) as bar:
        calls = bar.add_task("Calling", total=len(run.trials))

        def done(result: Result) -> None:
            results.append(result)
            bar.advance(calls)
            word, style = ("error", "red") if result.error else ("fail", "red") if result.faults else ("ok", "green")
            stop_ms = result.latencies_ms["stop"]
            notes = [] if stop_ms is None else [f"{'paused' if result.resumed else 'stopped'} after {stop_ms:.0f} ms."]
            count = f"{len(results):3}/{len(run.trials)} "
            about = printable(" ".join((result.name, *notes, *result.faults)))
            console.print(Text.assemble(count, (f"{word:6}", style), about))

        await run.play(player, target, writer, done)
    if stalled := sum((getattr(result, "caller_stalled_ms", 0) or 0) > STALL_MS for result in results):
        warning = f"In {stalled} calls the caller was held up for over {STALL_MS} ms, which blurs times and words."
        console.print(warning, "Try a lower --parallel.", style="yellow")
