"""The process's one pool of outgoing HTTP and WebSocket connections."""

import asyncio
from collections.abc import Callable

import aiohttp


class WebClient:
    """Unlike the session that it holds, it can be made before there is an event loop."""

    def __init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None
        self._writes: list[Callable[[], None]] = []

    def write_soon(self, write: Callable[[], None]) -> None:
        """After the media clock's tick, all in one go: between the calls' own work, it would slow both down."""
        if not self._writes:
            asyncio.get_running_loop().call_soon(self._write_all)
        self._writes.append(write)

    def _write_all(self) -> None:
        writes, self._writes = self._writes, []
        for write in writes:
            write()

    @property
    def session(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        return self._session

    async def close(self) -> None:
        if self._session:
            await self._session.close()
