"""A WebSocket whose sender never waits, and whose queue is bounded."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

import aiohttp
from aiohttp import (
    ClientHandlerType,
    ClientRequest,
    ClientResponse,
    ClientWebSocketResponse,
    WSCloseCode,
    WSMessage,
    WSMsgType,
)

from gateway.link.client import WebClient
from gateway.link.framing import framed
from gateway.link.retry import LinkError

BACKLOG = 3000  # messages: a minute of audio, for a peer that is slow to connect or to read
UNREAD_BYTES = 256 << 10  # in the transport, beyond which messages stay in the backlog
RETRY_S = 0.05
LARGEST_MESSAGE = 16 << 20
FAREWELL_S = 1
MESSAGES_IN_A_ROW = 8  # those that are buffered are read without waiting, which would starve the clock


class Closed(LinkError):
    """The peer has sent a close frame. `reason` is the peer's text, which may quote a secret."""

    def __init__(self, peer: str, code: int, reason: str) -> None:
        super().__init__(f"{peer} closed the connection with code {code}")
        self.code, self.reason = code, reason
        self.normal = code in (WSCloseCode.OK, 0)  # 0: it gave no code


class Link:
    """One connection. What is sent before it is open waits."""

    def __init__(self, web: WebClient, peer: str) -> None:
        """`peer` names the other side in errors."""
        self._web, self._peer = web, peer
        self._socket: ClientWebSocketResponse | None = None
        self._outbox: list[bytes] = []
        self._transport: asyncio.Transport | None = None
        self._unsent_messages = self._received = 0
        self._first_read: asyncio.Task[WSMessage] | None = None
        self._overflowed = self._retrying = False

    async def open(self, url: str, headers: Mapping[str, str], timeout_s: float) -> None:
        """Raises LinkError, and may then be tried again. `timeout_s` also limits the wait for a ping's answer."""
        failure = f"cannot connect to {self._peer}"
        transports: list[asyncio.Transport | None] = []

        async def note_transport(request: ClientRequest, send: ClientHandlerType) -> ClientResponse:
            response = await send(request)
            transports.append(response.connection.transport if response.connection else None)
            return response

        pool = self._web.session.connector
        handshake = aiohttp.ClientSession(connector=pool, connector_owner=False, middlewares=[note_transport])
        try:
            async with handshake, asyncio.timeout(timeout_s):
                self._socket = await handshake.ws_connect(
                    url,
                    headers=headers,
                    heartbeat=2 * timeout_s,  # aiohttp waits half of this for the pong
                    max_msg_size=LARGEST_MESSAGE,
                )
        except TimeoutError:
            raise LinkError(f"{failure}: no answer in {timeout_s:g} s") from None
        except aiohttp.ClientError as error:
            raise LinkError.explaining(failure, error) from None
        self._transport = transports[-1]
        if self._overflowed and self._transport:
            self._transport.abort()
        self._first_read = asyncio.create_task(self._socket.receive())  # answers pings while the call rings
        self._write()

    def send(self, *messages: str | bytes) -> None:
        """Text goes as a text frame, bytes as a binary one. If the peer stops reading, `receive` says so."""
        if self._unsent_messages < BACKLOG:
            self._outbox.append(framed(messages))
            self._unsent_messages += len(messages)
            self._write()
        else:
            self._overflowed = True
            if self._transport:
                self._transport.abort()  # which wakes the reader

    async def receive(self) -> str | bytes:
        """Raises LinkError, of which Closed is one kind."""
        assert self._socket
        self._received += 1
        if not self._received % MESSAGES_IN_A_ROW:
            await asyncio.sleep(0)
        first, self._first_read = self._first_read, None
        message = await (first or self._socket.receive())
        if self._overflowed:
            raise LinkError(f"{self._peer} has stopped reading")
        match message.type:
            case WSMsgType.TEXT | WSMsgType.BINARY:
                data: str | bytes = message.data
                return data
            case WSMsgType.CLOSE:
                raise Closed(self._peer, message.data, message.extra or "")
            case WSMsgType.ERROR:
                raise LinkError(f"the connection to {self._peer} failed: {message.data}")
        raise LinkError(f"the connection to {self._peer} was lost")

    async def close(self) -> None:
        """Sends what is queued, if that is quick. It may be called twice, and without `open`."""
        if self._first_read:
            self._first_read.cancel()
        self._write(regardless=True)
        transport, self._transport = self._transport, None
        if transport is None or self._socket is None:
            return
        try:
            with suppress(TimeoutError, ConnectionError):
                async with asyncio.timeout(FAREWELL_S):
                    await self._socket.close()
        finally:
            if transport.get_write_buffer_size():  # it would stay open for as long as the peer does not read
                transport.abort()

    def _write(self, *, regardless: bool = False) -> None:
        transport = self._transport
        if not self._outbox or transport is None or transport.is_closing():  # the reader reports that
            return
        if regardless or transport.get_write_buffer_size() < UNREAD_BYTES:
            transport.write(b"".join(self._outbox))
            self._outbox.clear()
            self._unsent_messages = 0
        elif not self._retrying:
            self._retrying = True
            asyncio.get_running_loop().call_later(RETRY_S, self._retry)

    def _retry(self) -> None:
        self._retrying = False
        self._write()
