"""`gateway booking-service`"""

import asyncio
import signal
from datetime import date
from pathlib import Path
from typing import Annotated

import typer
from pydantic import TypeAdapter, ValidationError

from gateway.config.values import HostPort
from gateway.example.service import DEFAULT_LISTEN, PARTS, BookingService, Fault
from gateway.net import Address


def booking_service(
    listen: Annotated[str, typer.Option(metavar="HOST:PORT", help="Where to listen.")] = str(DEFAULT_LISTEN),
    db: Annotated[Path, typer.Option(metavar="FILE", help="The SQLite file.")] = Path("bookings.sqlite3"),
    delay: Annotated[float, typer.Option(min=0, help="Seconds before a write commits.")] = 0,
    read_delay: Annotated[float, typer.Option(min=0, help="Seconds before a read is answered.")] = 0,
    fault: Annotated[Fault | None, typer.Option(help="What goes wrong with writes.")] = None,
    times: Annotated[int | None, typer.Option(min=1, max=10_000, help="Only this many writes go wrong.")] = None,
    late: Annotated[float, typer.Option(min=0, help="Seconds before a `late` write commits.")] = 8,
    ignore_key: Annotated[bool, typer.Option("--ignore-key", help="Carry out a repeated request again.")] = False,
    capacity: Annotated[int | None, typer.Option(min=1, help="Bookings a slot; no limit without it.")] = None,
    full: Annotated[list[str] | None, typer.Option(metavar="DAY:PART", help="Make a slot full.")] = None,
    customer: Annotated[list[str] | None, typer.Option(metavar="PHONE:NAME", help="Add a customer.")] = None,
) -> None:
    """Run the example's booking service until SIGTERM or Ctrl-C."""
    service = BookingService(db, listen_address(listen, DEFAULT_LISTEN))
    service.delay_s, service.read_delay_s, service.late_s = delay, read_delay, late
    service.ignore_key, service.capacity = ignore_key, capacity
    service.fault, service.next_faults = (None, [fault] * times) if times else (fault, [])
    asyncio.run(_serve(service, [_slot(text) for text in full or ()], [_customer(text) for text in customer or ()]))


def listen_address(text: str, example: Address) -> Address:
    try:
        return TypeAdapter[Address](HostPort).validate_python(text)
    except ValidationError:
        raise typer.BadParameter(f"must be such as {example}", param_hint="--listen") from None


async def until_stopped(ready: str) -> None:
    stopped = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    typer.echo(ready)
    await stopped.wait()


def _slot(text: str) -> tuple[date, str]:
    day, _, part = text.partition(":")
    try:
        return date.fromisoformat(day), PARTS[PARTS.index(part)]
    except ValueError:
        raise typer.BadParameter("must be such as 2027-01-08:morning", param_hint="--full") from None


def _customer(text: str) -> tuple[str, str]:
    phone, _, name = text.partition(":")
    if not phone or not name:
        raise typer.BadParameter("must be such as 5550100:Ada", param_hint="--customer")
    return phone, name


async def _serve(service: BookingService, full: list[tuple[date, str]], customers: list[tuple[str, str]]) -> None:
    async with service:
        for slot in full:
            service.fill(*slot)
        for customer in customers:
            service.add_customer(*customer)
        await until_stopped(f"The booking service is at {service.url}")
