"""Accepts HTTP connections: no faster than their share of time allows, and no more than there is room for."""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager

import structlog

from gateway.net import Address
from gateway.throttle import ThrottledConnection, TimeShare

PIECE_BYTES = 4096
ACCEPT_PAUSE_S = 0.1
HALF_CLOSED_S = 0.5
BACKLOG = 1024  # connections that wait in the kernel, where they take no descriptor

log = structlog.get_logger()


class _Client(ThrottledConnection):
    answered_bytes = 0  # of those received

    def eof_received(self) -> bool:
        """A probe such as netcat shuts its side right after its request, which may still be waiting for its turn."""
        if is_owed := self.received_bytes > self.answered_bytes:
            asyncio.get_running_loop().call_later(HALF_CLOSED_S, self.close)
        return is_owed


class HttpListener:
    def __init__(
        self, make_protocol: Callable[[], asyncio.Protocol], share: TimeShare, most: Callable[[], int]
    ) -> None:
        """`most` connections may be open. The one that has been idle for longest makes room for a new one."""
        self._make_protocol, self._share, self._most = make_protocol, share, most
        self._idle: dict[object, _Client] = {}  # oldest first; a request knows its own as its transport
        self._busy: set[object] = set()

    @asynccontextmanager
    async def listening(self, address: Address) -> AsyncIterator[Address]:
        """Raises OSError."""
        with ExitStack() as stack:
            sockets = [stack.enter_context(each) async for each in _bound(address)]
            tasks = [asyncio.create_task(self._accept(each)) for each in sockets]
            try:
                yield Address(*sockets[0].getsockname()[:2])
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)

    @contextmanager
    def answering(self, transport: object) -> Iterator[None]:
        """Meanwhile that connection is not closed to make room."""
        if connection := self._idle.pop(transport, None):
            self._busy.add(connection)
        try:
            yield
        finally:
            if connection and connection in self._busy:
                connection.answered_bytes = connection.received_bytes
                self._busy.remove(connection)
                self._idle[connection] = connection

    async def _accept(self, listening: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        while True:
            await self._share.wait()
            try:
                accepted, _ = await loop.sock_accept(listening)
                if self._make_room():
                    await loop.connect_accepted_socket(self._new_connection, accepted)
                else:
                    accepted.close()
            except OSError as error:  # out of descriptors, most likely
                log.warning("http_socket_error", cause=error.strerror)
                await asyncio.sleep(ACCEPT_PAUSE_S)

    def _make_room(self) -> bool:
        while len(self._idle) + len(self._busy) >= self._most():
            if not self._idle:
                return False
            self._idle.pop(next(iter(self._idle))).abort()
        return True

    def _new_connection(self) -> _Client:
        # No budget of its own, for a client could have as many budgets as it opens connections.
        connection = _Client(self._make_protocol(), self._share, PIECE_BYTES, None, self._forget)
        self._idle[connection] = connection
        return connection

    def _forget(self, connection: ThrottledConnection) -> None:
        self._idle.pop(connection, None)
        self._busy.discard(connection)


async def _bound(address: Address) -> AsyncIterator[socket.socket]:
    """A socket for each of the host's addresses. `localhost` may name an IPv6 one that the machine does not have."""
    found = await asyncio.get_running_loop().getaddrinfo(*address, type=socket.SOCK_STREAM)
    places = {place: family for family, _, _, _, place in found}
    missing = 0
    for place, family in places.items():
        try:
            listening = socket.create_server(place, family=family, backlog=BACKLOG)
        except OSError as error:
            missing += 1
            if error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT) or missing == len(places):
                raise
        else:
            listening.setblocking(False)
            yield listening
