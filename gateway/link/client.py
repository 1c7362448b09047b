"""The process's one pool of outgoing HTTP and WebSocket connections."""

import aiohttp


class WebClient:
    """Unlike the session that it holds, it can be made before there is an event loop."""

    def __init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None

    @property
    def session(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        return self._session

    async def close(self) -> None:
        if self._session:
            await self._session.close()
