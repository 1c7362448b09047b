"""A WebSocket whose sender never waits, and whose peer can neither fill the memory nor take the clock's time."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import cast

import aiohttp
import structlog
from aiohttp import (
    ClientHandlerType,
    ClientRequest,
    ClientResponse,
    ClientWebSocketResponse,
    WSCloseCode,
    WSMessage,
    WSMsgType,
)

from gateway.audio.sound import FRAME_S
from gateway.link.client import WebClient
from gateway.link.framing import CLOSE, PING, PONG, control_frame, framed
from gateway.link.payload import MOST_VALUES, PIECE, count_values
from gateway.link.retry import LinkError
from gateway.throttle import Pacer, ThrottledConnection

BACKLOG_BYTES = 4 << 20  # minutes of audio, for a peer that is slow to connect or to read
LARGEST_MESSAGE = 16 << 20
FAREWELL_S = 1

_DATA = (WSMsgType.TEXT, WSMsgType.BINARY)

log = structlog.get_logger()


class Closed(LinkError):
    """The peer has sent a close frame. `reason` is the peer's text, which may quote a secret."""

    def __init__(self, peer: str, code: int, reason: str) -> None:
        super().__init__(f"{peer} closed the connection with code {code}")
        self.code, self.reason = code, reason
        self.normal = code in (WSCloseCode.OK, 0)  # 0: it gave no code


class TooManyValues(LinkError):
    """The message has been skipped, and the connection is still good."""


class Link:
    """One connection. What is sent before it is open waits."""

    def __init__(self, web: WebClient, peer: str) -> None:
        """`peer` names the other side in errors."""
        self._web, self._peer = web, peer
        self._socket: ClientWebSocketResponse | None = None
        self._transport: ThrottledConnection | None = None
        self._outbox = bytearray()  # until it is open
        self._pacer = Pacer(web.share)
        self._pause_is_due = False
        self._failure: LinkError | None = None
        self._first_read: asyncio.Task[WSMessage] | None = None
        self._heartbeat: asyncio.Task[None] | None = None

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
                # aiohttp would answer any number of pings in one go, and its heartbeat costs a callback for each read.
                socket = await handshake.ws_connect(url, headers=headers, autoping=False, max_msg_size=LARGEST_MESSAGE)
        except TimeoutError:
            raise LinkError(f"{failure}: no answer in {timeout_s:g} s") from None
        except aiohttp.ClientError as error:
            raise LinkError.explaining(failure, error) from None
        self._socket, self._transport = socket, cast(ThrottledConnection, transports[-1])
        self._first_read = asyncio.create_task(self._read())  # answers pings while the call rings
        self._heartbeat = asyncio.create_task(self._ping_when_quiet(timeout_s))
        if self._failure:
            self._fail(self._failure)
        self._write(bytes(self._outbox))
        self._outbox.clear()

    def send(self, *messages: str | bytes) -> None:
        """Text goes as a text frame, bytes as a binary one. If the peer stops reading, `receive` says so."""
        self._write(framed(messages))

    async def receive(self) -> str | bytes:
        """Raises LinkError, of which Closed and TooManyValues are kinds."""
        first, self._first_read = self._first_read, None
        message = await (first or self._read())
        if self._failure:
            raise self._failure
        if message.type in _DATA:
            data: str | bytes = message.data
            if len(data) > MOST_VALUES:
                await self._count_values(data)
            return data
        if message.type is WSMsgType.CLOSE:
            raise Closed(self._peer, message.data, message.extra or "")
        if message.type is WSMsgType.ERROR:
            raise LinkError(f"the connection to {self._peer} failed: {message.data}")
        raise LinkError(f"the connection to {self._peer} was lost")

    async def pace(self, size: int) -> None:
        """Before work on so many of the peer's bytes. It waits if the peer has had its part of the loop's time."""
        if self._pacer.count(size):
            await self._pacer.pause()

    async def close(self) -> None:
        """Sends what is queued, if that is quick. It may be called twice, and without `open`."""
        for task in filter(None, (self._first_read, self._heartbeat)):
            task.cancel()
        transport, self._transport = self._transport, None
        if transport is None or self._socket is None:
            return
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(FAREWELL_S):
                    await _send_close_frame(transport)
        finally:
            if transport.get_write_buffer_size():  # it would stay open for as long as the peer does not read
                transport.abort()
            elif not transport.is_closing():
                transport.close()
            await self._socket.close()  # only now, or it would go through all that the peer has sent in one turn

    def abort(self) -> None:
        """Closes it at once, without a word to the peer."""
        for task in filter(None, (self._first_read, self._heartbeat)):
            task.cancel()
        self._fail(LinkError(f"the connection to {self._peer} was given up"))

    async def _read(self) -> WSMessage:
        """The next message that is no ping or pong."""
        assert self._socket
        while True:
            if self._pause_is_due:  # first, so that a reader who is cancelled here loses no message
                await self._pacer.pause()
            message = await self._socket.receive()
            is_data = message.type in _DATA
            self._pause_is_due = self._pacer.count(len(message.data) if is_data else 0)
            if is_data or message.type not in (WSMsgType.PING, WSMsgType.PONG):
                return message
            if message.type is WSMsgType.PING:
                self._write(control_frame(PONG, message.data))

    async def _count_values(self, data: str | bytes) -> None:
        values = 0
        for at in range(0, len(data), PIECE):
            piece = data[at : at + PIECE]
            values += count_values(piece)
            if values > MOST_VALUES:
                raise TooManyValues(f"{self._peer} sent a message of more than {MOST_VALUES:,} values")
            await self.pace(len(piece))
        if len(data) > PIECE:
            await self._web.share.wait()  # for the parser

    async def _ping_when_quiet(self, timeout_s: float) -> None:
        try:
            while True:
                if not (await self._is_heard_within(timeout_s) or await self._is_heard_within(timeout_s)):
                    self._write(control_frame(PING, b""))
                    if not await self._is_heard_within(timeout_s):
                        break
            cause = f"no PONG in {timeout_s:g} s"
        except Exception as error:  # nobody awaits this task, so the reader has to be told
            log.exception("connection_crashed")
            cause = type(error).__name__
        self._fail(LinkError(f"the connection to {self._peer} failed: {cause}"))

    async def _is_heard_within(self, seconds: float) -> bool:
        """A part of a message counts, and so does what still waits to be read, a loss of the connection too."""
        connection = self._transport
        assert connection
        before = connection.received_bytes
        await asyncio.sleep(seconds)
        return connection.received_bytes > before or connection.is_behind or connection.is_closing()

    def _write(self, frames: bytes) -> None:
        if (transport := self._transport) is None:
            self._outbox += b"" if self._failure else frames
            unsent = len(self._outbox)
        elif transport.is_closing():  # the reader reports that
            return
        else:
            transport.write(frames)
            unsent = transport.get_write_buffer_size()
        if unsent > BACKLOG_BYTES:
            self._fail(LinkError(f"{self._peer} has stopped reading"))

    def _fail(self, failure: LinkError) -> None:
        self._failure = self._failure or failure
        if self._transport:
            self._transport.abort()  # which wakes the reader


async def _send_close_frame(transport: ThrottledConnection) -> None:
    """A socket that is closed with unread bytes is reset, and the peer might then miss our last messages."""
    if not transport.is_closing():
        peer_is_ahead = transport.is_behind
        transport.discard_input()
        transport.write(control_frame(CLOSE, WSCloseCode.OK.to_bytes(2)))
        while not transport.is_closing() and (peer_is_ahead or transport.get_write_buffer_size()):  # noqa: ASYNC110
            await asyncio.sleep(FRAME_S)
