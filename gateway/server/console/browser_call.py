"""One call from the page. It exists from the offer on, so it can be tuned and hung up while it is still connecting."""

import asyncio
from collections.abc import Callable
from typing import Protocol

from gateway.call.call import Call
from gateway.media.route import Route
from gateway.server.console.leg import BrowserLeg


class RtpTransport(Protocol):
    """Moves RTP to and from the browser."""

    name: str

    async def run(self, on_connected: Callable[[], None], on_rtp: Callable[[bytes], None]) -> None:
        """Returns when the browser has hung up, or the connection has failed."""

    def send(self, rtp: bytes) -> None: ...


class BrowserCall:
    def __init__(self, route: Route, transport: RtpTransport, sensitivity: float | None) -> None:
        loop = asyncio.get_running_loop()
        self.route, self.transport = route, transport
        self.leg = BrowserLeg(route, lambda rtp: self.transport.send(rtp))
        self.connected: asyncio.Future[None] = loop.create_future()
        self.hung_up: asyncio.Future[None] = loop.create_future()
        self.begun = asyncio.Event()  # or never will
        self._sensitivity = sensitivity
        self._call: Call | None = None
        self._running: asyncio.Task[None] | None = None

    @property
    def is_connecting(self) -> bool:
        return not (self.connected.done() or self.hung_up.done())

    def carry(self, transport: RtpTransport) -> asyncio.Task[None]:
        """Until the call is connected, one transport may take another's place."""
        if self._running:
            self._running.cancel()
        self.transport = transport
        self._running = asyncio.create_task(transport.run(lambda: self.connected.set_result(None), self.leg.arrive))
        self._running.add_done_callback(lambda task: None if task.cancelled() else self.hang_up())
        return self._running

    def begin(self, call: Call) -> None:
        self._call = call
        self.hung_up.add_done_callback(lambda _: call.end("remote_bye"))
        self.leg.on_lost = lambda: call.end("media_timeout")
        if self._sensitivity is not None and self._sensitivity != call.bot.barge_in.sensitivity:
            call.set_sensitivity(self._sensitivity)
        self.begun.set()

    def set_sensitivity(self, sensitivity: float) -> None:
        self._sensitivity = sensitivity
        if self._call:
            self._call.set_sensitivity(sensitivity)

    def hang_up(self) -> None:
        if not self.hung_up.done():
            self.hung_up.set_result(None)

    def close(self) -> None:
        self.hang_up()
        self.begun.set()
        if self._running:
            self._running.cancel()
