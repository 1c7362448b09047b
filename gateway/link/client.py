"""The process's one pool of outgoing HTTP and WebSocket connections."""

import asyncio
from typing import Any

import aiohttp
from aiohttp.connector import Connection

from gateway.throttle import Budget, ThrottledConnection, TimeShare

PIECE_BYTES = 16 << 10


class WebClient:
    """Unlike the session that it holds, it can be made before there is an event loop."""

    def __init__(self) -> None:
        self.share = TimeShare()  # of all backends
        self._session: aiohttp.ClientSession | None = None

    @property
    def session(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(connector=ThrottlingConnector(self.share))
        return self._session

    async def close(self) -> None:
        if self._session:
            await self._session.close()


class ThrottlingConnector(aiohttp.TCPConnector):
    def __init__(self, share: TimeShare, *, force_close: bool = False) -> None:
        super().__init__(limit=0, force_close=force_close)
        self._share = share

    async def connect(self, *arguments: Any, **options: Any) -> Connection:
        connection = await super().connect(*arguments, **options)
        transport, protocol = connection.transport, connection.protocol
        assert protocol is not None
        if transport and not transport.is_closing() and transport.get_protocol() is protocol:  # a new one
            transport.set_protocol(throttled := ThrottledConnection(protocol, self._share, PIECE_BYTES, Budget()))
            throttled.connection_made(transport)
        return connection


async def read_piece(response: aiohttp.ClientResponse) -> bytes:
    """Empty at the end. The clock runs between two pieces, also of a few packed bytes that unpack to millions."""
    await asyncio.sleep(0)
    return await response.content.read(PIECE_BYTES)
