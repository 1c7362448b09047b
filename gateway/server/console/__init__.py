"""The console: a page that calls a bot from the browser, finds past calls, and shows what happened in them."""

from pathlib import Path

from aiohttp import web

from gateway.net import Address
from gateway.records.store import RecordStore
from gateway.server.console.api import ConsoleApi
from gateway.server.console.site import Site
from gateway.server.switchboard import Switchboard

LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # where a browser grants the microphone without HTTPS


class Console:
    def __init__(self, board: Switchboard, records: RecordStore, path: Path | None = None) -> None:
        """`path` is that of the configuration, unless it is the built-in one."""
        self._config = board.config
        self._api = ConsoleApi(board, records, path)

    def routes(self) -> list[web.RouteDef]:
        return Site(self._config).routes(self._api.routes()) if self._config.console.enabled else []

    def url(self, listening_on: Address) -> str | None:
        host, port = listening_on
        return f"http://{Address(LOOPBACK_FOR.get(host, host), port)}/" if self._config.console.enabled else None
