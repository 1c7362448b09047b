"""A stream that reaches its parser in pieces. What a peer sends too fast waits, at first here and then in TCP."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any, cast

import structlog

from gateway.throttle.budget import MESSAGE_BYTES, Budget, TimeShare

# uvloop loses what TLS has buffered if the peer closes while reading is paused, so that is put off.
PIECES_HELD_WITH_TLS = 32

log = structlog.get_logger()


class ThrottledConnection(asyncio.Protocol):
    """The protocol of the real transport, and the transport of the real protocol."""

    _transport = cast(asyncio.Transport, None)  # uvloop looks for optional methods before the connection is made

    def __init__(
        self,
        protocol: asyncio.Protocol,
        share: TimeShare,
        piece_bytes: int,
        budget: Budget | None,
        on_lost: Callable[["ThrottledConnection"], None] = lambda _: None,
    ) -> None:
        """`piece_bytes` are what `protocol` parses in a millisecond or so at worst. Without a budget, all must wait."""
        self._protocol, self._share, self._piece_bytes, self._budget = protocol, share, piece_bytes, budget
        self._on_lost = on_lost
        self.received_bytes = 0
        self._held: deque[bytes] = deque()
        self._feeding: asyncio.Task[None] | None = None
        self._wanted, self._discarding = True, False
        self._lost: list[Exception | None] = []  # to be reported once nothing is held

    @property
    def is_behind(self) -> bool:
        """Whether the peer has sent more than the protocol has been given."""
        return bool(self._held)

    def discard_input(self) -> None:
        """What is held, and whatever else comes."""
        self._discarding = True
        self._drop_held()
        self._transport.resume_reading()

    # To the transport.

    def connection_made(self, transport: Any) -> None:
        self._transport = transport
        self._most_held = PIECES_HELD_WITH_TLS if transport.get_extra_info("ssl_object") else 0
        # These are called for every write, and `__getattr__` is slow.
        self.write, self.is_closing = transport.write, transport.is_closing
        self.get_write_buffer_size = transport.get_write_buffer_size
        self.pause_writing = self._protocol.pause_writing  # type: ignore[method-assign]
        self.resume_writing = self._protocol.resume_writing  # type: ignore[method-assign]
        self._protocol.connection_made(cast(asyncio.Transport, self))

    def data_received(self, data: bytes) -> None:
        if self._discarding:
            return
        size, budget = len(data), self._budget
        self.received_bytes += size
        may_pass = self._wanted and not self._held and size <= self._piece_bytes
        if may_pass and budget and budget.covers(1 + size / MESSAGE_BYTES):
            self._protocol.data_received(data)
            return
        self._held += (data[at : at + self._piece_bytes] for at in range(0, size, self._piece_bytes))
        if len(self._held) > self._most_held:
            self._transport.pause_reading()
        self._feed_soon()

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost.append(exc)
        self._report_loss()

    # To the protocol.

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def pause_reading(self) -> None:
        self._wanted = False

    def resume_reading(self) -> None:
        self._wanted = True
        self._feed_soon()

    def close(self) -> None:
        self._drop_held()
        self._transport.close()

    def abort(self) -> None:
        self._drop_held()
        self._transport.abort()

    def _feed_soon(self) -> None:
        if self._held and self._wanted and not self._feeding:
            self._feeding = asyncio.create_task(self._feed())

    async def _feed(self) -> None:
        try:
            while self._held and self._wanted:
                await self._share.wait_unless_covered(self._budget, 1 + len(self._held[0]) / MESSAGE_BYTES)
                if self._held and self._wanted:
                    self._protocol.data_received(self._held.popleft())
        except Exception:  # as the event loop would: the fault ends this connection, and its user notices that
            log.exception("connection_crashed")
            self.abort()
        finally:
            self._feeding = None
        if not self._held and not self.is_closing():
            self._transport.resume_reading()
        self._report_loss()

    def _drop_held(self) -> None:
        self._held.clear()
        if self._lost:
            asyncio.get_running_loop().call_soon(self._report_loss)

    def _report_loss(self) -> None:
        if self._lost and not self._held:
            self._on_lost(self)
            self._protocol.connection_lost(self._lost.pop())
