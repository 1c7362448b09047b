"""`gateway serve`"""

import asyncio
import gc
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer

from gateway.cli.options import ConfigOption
from gateway.config import load
from gateway.logs import logging_to_stderr
from gateway.server.gateway import Gateway
from gateway.server.loop import Loop
from gateway.server.output import output_that_never_blocks, printing_sip

# By default, each tick of a busy gateway sets off a collection, of objects that are about to be freed anyway.
GC_THRESHOLDS = 10_000, 1, 1
# The clock gives the GIL up for each packet. By default it would wait 5 ms to get it back from a busy thread.
GIL_SWITCH_S = 0.0001


def serve(
    config: ConfigOption = None,
    sip_trace: Annotated[bool, typer.Option("--sip-trace", help="Print the signalling, with secrets masked.")] = False,
) -> None:
    """Take calls until SIGTERM, which lets them finish, or Ctrl-C, which hangs up. SIGHUP reloads the bots."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # until there is a gateway to reload
    settings = load(config)
    with (
        output_that_never_blocks(),
        logging_to_stderr(settings.log.level, settings.log.format, transcripts=settings.log.transcripts),
        printing_sip(sip_trace) as trace,
        asyncio.Runner(loop_factory=Loop) as runner,
    ):
        runner.run(_Service(lambda: Gateway(settings, trace, config and config.absolute())).run())


class _Service:
    """A gateway that obeys signals."""

    def __init__(self, make: Callable[[], Gateway]) -> None:
        self._make = make
        self._gateway: Gateway | None = None  # once it has started
        self._terminated = asyncio.Event()
        self._stopping = self._reload_owed = False

    async def run(self) -> None:
        self._serving, loop = asyncio.create_task(self._serve()), asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGTERM, self._drain)
        loop.add_signal_handler(signal.SIGINT, self._stop)
        loop.add_signal_handler(signal.SIGHUP, self._reload)
        with suppress(asyncio.CancelledError):
            await self._serving

    async def _serve(self) -> None:
        async with self._make() as self._gateway:
            gc.collect()
            gc.freeze()  # a full collection would walk all that was imported, and stall the clock for several ticks
            gc.set_threshold(*GC_THRESHOLDS)
            sys.setswitchinterval(GIL_SWITCH_S)
            if self._reload_owed:
                self._reload()
            await self._terminated.wait()
            await self._gateway.drain()
            self._stopping = True

    def _drain(self) -> None:
        if self._terminated.is_set() or not self._gateway:
            self._stop()
        self._terminated.set()

    def _stop(self) -> None:
        if not self._stopping:  # to cut the shutdown itself short would only lose records
            self._stopping = True
            self._serving.cancel()

    def _reload(self) -> None:
        if not self._gateway:
            self._reload_owed = True
        elif not self._stopping:
            self._gateway.reloader.ask()
