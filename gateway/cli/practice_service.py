"""`gateway practice-service`"""

import asyncio
from datetime import date, datetime
from typing import Annotated

import typer

from gateway.cli.booking_service import listen_address, until_stopped
from gateway.example.practice import DEFAULT_LISTEN, PracticeService


def practice_service(
    listen: Annotated[str, typer.Option(metavar="HOST:PORT", help="Where to listen.")] = str(DEFAULT_LISTEN),
    today: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="To go with `gateway chat --now`.")
    ] = None,
) -> None:
    """Run the reception example's dental practice until SIGTERM or Ctrl-C."""

    async def serve() -> None:
        async with service:
            await until_stopped(f"The practice's service is at {service.url}")

    service = PracticeService(today.date() if today else date.today(), listen_address(listen, DEFAULT_LISTEN))
    asyncio.run(serve())
