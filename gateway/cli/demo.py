"""`gateway demo`"""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
import uvloop
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gateway.audio.sound import TELEPHONE_RATE
from gateway.bench.phone import dial
from gateway.cli.call import save_recording
from gateway.config import PiperTts
from gateway.errors import GatewayError
from gateway.example.booking_call import LINES, BookingCall, example_config
from gateway.example.service import BookingService
from gateway.logs import logging_to_stderr
from gateway.net import Address
from gateway.records.journal import read_records
from gateway.server.gateway import Gateway
from gateway.sip import Uri
from gateway.speech import CALLER_VOICE
from gateway.timeline import Event

console = Console(highlight=False, soft_wrap=True)


def demo(
    record: Annotated[Path, typer.Option(metavar="FILE", help="Where the call is saved.")] = Path("demo.wav"),
) -> None:
    """Start a gateway and a booking service, call them over SIP on loopback, and correct a booking in mid-sentence."""
    with logging_to_stderr("warning"), TemporaryDirectory() as folder:
        uvloop.run(_demo(Path(folder), record))


async def _demo(folder: Path, record: Path) -> None:
    async with BookingService(folder / "bookings.sqlite", Address("127.0.0.1", 0)) as service:
        gateway = Gateway(example_config(service.url, folder))
        caller = gateway.speech.synthesizer(PiperTts(voice=CALLER_VOICE), "en")
        gateway.call_listeners.append(lambda call: call.timeline.listeners.append(_show))
        console.print("Loading the speech models...", style="dim")
        async with gateway:
            voice = {line: await caller.synthesize(line, TELEPHONE_RATE) for line in LINES}
            console.print(f"Calling {(target := f'sip:booking@{gateway.sip_address}')}\n")
            async with dial(Uri.parse(target)) as phone:
                try:
                    await (call := BookingCall(phone, voice)).run()
                finally:
                    console.print()
                    save_recording(phone, record)
        bookings = service.bookings()
    if call.stop_time is None:
        console.print("The bot was not talking when the caller cut in; is this machine overloaded?", style="bold")
    else:
        console.print(f"The bot went quiet {call.stop_time * 1000:.0f} ms after the caller cut in.", style="bold")
    console.print(
        f"It answered {median(call.response_times) * 1000:.0f} ms after the caller finished, at the median.\n"
    )
    (result,) = read_records(folder)
    _compare(bookings, result["actions"])


def _compare(bookings: list[dict[str, Any]], actions: list[dict[str, Any]]) -> None:
    in_service = [(str(booking["id"]), booking["day"], booking["part"]) for booking in bookings]
    committed = [(action["record_id"], action["committed"]) for action in actions if action["committed"]]
    in_ledger = [(record_id, values["day"], values["part"]) for record_id, values in committed]
    table = Table("", "record", "day", "part")
    for source, rows in (("booking service", in_service), ("gateway's ledger", in_ledger)):
        for row in rows:
            table.add_row(source, *row)
    console.print(table)
    if len(in_service) != 1 or in_service != in_ledger:
        raise GatewayError("the service and the ledger should hold the same one booking")


def _show(event: Event) -> None:
    def line(who: str, style: str, text: str) -> None:
        console.print(Text.assemble((f"{event.at:5.1f} s  ", "dim"), (f"{who:8}", style), text))

    match event.name, event.details:
        case "reply_ended", {"text": text}:
            line("bot", "cyan", text)
        case "interrupted", {"heard_text": text}:
            line("bot", "cyan", f"{text} ... [interrupted]")
        case "transcript", {"text": text}:
            line("caller", "green", text)
        case "action_sent", {"kind": kind}:
            line("ledger", "yellow", f"{kind} sent")
