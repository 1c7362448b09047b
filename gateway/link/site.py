"""A small HTTP server that stands in for a peer: an example's service, or the load test's bot."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from gateway.errors import GatewayError
from gateway.net import Address, cannot_listen


@asynccontextmanager
async def serving(app: web.Application, listen: Address, name: str) -> AsyncIterator[Address]:
    """Gives the address that was bound. `name` is what the error calls the server."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, *listen).start()
        except OSError as error:
            raise GatewayError(f"{name} {cannot_listen(listen, error)}") from error
        yield Address(*runner.addresses[0][:2])
    finally:
        await runner.cleanup()
