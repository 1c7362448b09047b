"""One gateway node: starts its parts in order, and stops them in reverse."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Self

import structlog

from gateway.actions import Ledger
from gateway.call.call import Call
from gateway.config.schema import Config
from gateway.link import WebClient
from gateway.records.store import RecordStore
from gateway.server import descriptors
from gateway.server.api import Api
from gateway.server.attempts import OutboundAttempts
from gateway.server.bots import ReadyBot
from gateway.server.console import Console
from gateway.server.handoffs import Handoffs
from gateway.server.history import History
from gateway.server.http import serve_http
from gateway.server.reload import Reloader
from gateway.server.sip_calls import SipCalls
from gateway.server.switchboard import Switchboard
from gateway.sip import Registration, Traced
from gateway.speech import LocalSpeech

LAST_RESULTS_S = 5

log = structlog.get_logger()


class Gateway:
    """An async context manager: calls are taken inside it, and hung up when it is left."""

    def __init__(
        self, config: Config, sip_trace: Callable[[Traced], None] | None = None, path: Path | None = None
    ) -> None:
        """`path` is the file that a reload reads."""
        self._first_config, self._path = config, path
        self._board: Switchboard | None = None
        self.call_listeners: list[Callable[[Call], None]] = []
        self.speech = LocalSpeech(config.speech)
        self.handoffs = Handoffs()
        self._sip_trace = sip_trace
        self._web = WebClient()
        self._bots = {name: ReadyBot(settings, self.speech, self._web) for name, settings in config.bots.items()}

    @property
    def config(self) -> Config:
        return self._board.config if self._board else self._first_config

    @property
    def board(self) -> Switchboard:
        assert self._board, "the gateway has not been started"
        return self._board

    @property
    def calls(self) -> set[Call]:
        return self.board.calls

    @property
    def registration(self) -> Registration | None:
        return self._sip.registration

    async def __aenter__(self) -> Self:
        config = self.config
        for warning in config.warnings():
            log.warning("doubtful_setting", cause=warning)
        descriptors.raise_limit(config)
        async with AsyncExitStack() as stack:
            self.records = await stack.enter_async_context(RecordStore(config.data_dir, config.records))
            self._ledger = ledger = await stack.enter_async_context(Ledger(config.data_dir, config.bots))
            self._board = board = Switchboard(config, self._bots, ledger, self.records, self.speech)
            board.listeners, self.records.calls = self.call_listeners, board.calls
            self._sip = sip = SipCalls(board, self.handoffs)
            self.reloader = Reloader(self._path, board, self.speech, self._web)
            attempts = OutboundAttempts(sip, board, self.records)
            await attempts.recover()
            api = Api(board, self.reloader, self.records, self.handoffs, attempts)
            console = Console(board, self.records, self._path)
            history = History(config.data_dir, self.records.indexer)
            routes = [*api.routes(), *history.routes(), *console.routes()]
            http = serve_http(config.http, routes, lambda: descriptors.for_http(self.config))
            self.http_address = await stack.enter_async_context(http)
            stack.push_async_callback(attempts.close)
            await sip.open(self._sip_trace)
            stack.push_async_callback(sip.agent.close)
            sip.try_ports()
            self.sip_address = sip.agent.address
            self.sip_addresses = {listener.transport: listener.address for listener in sip.agent.listeners}
            stack.push_async_callback(self._web.close)
            stack.push_async_callback(self.speech.close)
            await self.speech.start()
            for bot in self._bots.values():
                await bot.warm()
            sip.register()  # last, for it invites calls
            stack.push_async_callback(self.reloader.close)
            stack.push_async_callback(board.close)
            self._stack = stack.pop_all()
        board.admission.state = "ready"
        streams = {transport: str(address) for transport, address in self.sip_addresses.items() if transport != "udp"}
        addresses = {"sip": str(self.sip_address), **streams, "http": str(self.http_address)}
        log.info("ready", **addresses, console=console.url(self.http_address), bots=list(self._bots))
        return self

    async def drain(self) -> None:
        """Takes no more calls, and waits up to `drain_s` for those that it has."""
        admission = self.board.admission
        admission.state, calls = "draining", len(admission.admitted)
        log.info("draining", calls=calls, drain_s=self.config.drain_s)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._sip.unregister())
            with suppress(TimeoutError):
                async with asyncio.timeout(self.config.drain_s):
                    await self.board.idle()
            await self.board.close()
            if calls:  # a node that is scaled away has no next start to deliver their results at
                with suppress(TimeoutError):
                    async with asyncio.timeout(LAST_RESULTS_S):
                        await self._ledger.flush()

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()
