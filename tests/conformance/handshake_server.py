"""A WebSocket server that decides when, and whether, to let each connection in."""

import asyncio
import time
from contextlib import asynccontextmanager

from aiohttp import web

from tests.conformance.peers import SECRET, Peer


class HandshakeServer:
    def __init__(self):
        self.refusals = []  # responses for the first tries
        self.open = asyncio.Event()  # until then a handshake waits
        self.reads = True
        self.ping_s = None
        self.tries, self.received, self.closed = [], [], 0

    def events(self):
        return [message["event"] for message in self.received]

    async def handle(self, request):
        self.tries.append(time.monotonic())
        self.request = request
        if self.refusals:
            return self.refusals.pop(0)
        await self.open.wait()
        socket = web.WebSocketResponse(heartbeat=self.ping_s)
        try:
            await socket.prepare(request)
            if not self.reads:
                request.transport.pause_reading()
                await asyncio.Future()
            async for message in socket:
                self.received += [message.json()] if message.type is web.WSMsgType.TEXT else []
        finally:
            self.closed += 1
        return socket


@asynccontextmanager
async def handshake_server(*refusals, is_open=True):
    server, host = HandshakeServer(), Peer()
    server.refusals += refusals
    if is_open:
        server.open.set()
    async with host.stack:
        server.url = f"ws://me:{SECRET}@{await host.serve([web.get('/', server.handle)])}/?key={SECRET}"
        yield server
    assert not host.errors


def refusal(status, retry_after=None):
    headers = {"Retry-After": retry_after} if retry_after else {}
    return web.Response(status=status, text=f"the key {SECRET} is no good", headers=headers)
