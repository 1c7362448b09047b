"""A stream bot that talks half the time: a reply, and a silence as long, whatever it hears."""

import asyncio
import base64
import itertools
import json
import time
from contextlib import AsyncExitStack, suppress
from typing import NamedTuple, Self

from aiohttp import WSMsgType, web

from gateway.audio.sound import FRAME_S
from gateway.bench.load.script import REPLY_S, Script
from gateway.link.site import serving
from gateway.net import Address


class Pacing(NamedTuple):
    """How a reply is sent: in bursts of messages."""

    message_frames: int
    burst_messages: int
    burst_every_s: float


AHEAD = Pacing(5, 10, 0.5)  # twice real time, as a synthesiser might
REAL_TIME = Pacing(2, 1, 2 * FRAME_S)  # as Pipecat does


class TalkingBot:
    def __init__(self, script: Script, listen: Address, *, accept_after_s: float = 0) -> None:
        self.url = ""
        self.streams = 0  # so far
        self.callers_to_pace: set[str] = set()  # by calling number; the others get their replies ahead
        self.paced_callers: set[str] = set()  # those of them whose stream has started
        self._listen, self._accept_after_s = listen, accept_after_s
        self._payloads = {pacing: _payloads(script.reply, pacing.message_frames) for pacing in (AHEAD, REAL_TIME)}
        self._open: set[asyncio.Transport] = set()

    async def __aenter__(self) -> Self:
        app = web.Application()
        app.router.add_get("/", self._serve)
        self._stack = AsyncExitStack()
        address = await self._stack.enter_async_context(serving(app, self._listen, "the bot"))
        self.url = f"ws://{address}/"
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    def drop_all(self) -> int:
        """As a crash would. Returns how many streams there were."""
        for transport in self._open:
            transport.abort()
        return len(self._open)

    async def _serve(self, request: web.Request) -> web.StreamResponse:
        await asyncio.sleep(self._accept_after_s)
        if (transport := request.transport) is None or transport.is_closing():
            return web.Response()
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        self.streams += 1
        self._open.add(transport)
        over = asyncio.Event()
        talking = None
        try:
            async for message in socket:
                if message.type is WSMsgType.TEXT and '"payload"' not in message.data:  # audio is not worth parsing
                    body = json.loads(message.data)
                    if (event := body.get("event")) == "start" and not talking:
                        caller = body.get("start", {}).get("customParameters", {}).get("from_number")
                        if paced := caller in self.callers_to_pace:
                            self.paced_callers.add(caller)
                        talking = asyncio.create_task(self._talk(socket, REAL_TIME if paced else AHEAD, over))
                    elif event in ("mark", "interrupted"):
                        over.set()
        finally:
            self._open.remove(transport)
            if talking:
                talking.cancel()
        return socket

    async def _talk(self, socket: web.WebSocketResponse, pacing: Pacing, over: asyncio.Event) -> None:
        with suppress(ConnectionError):
            for reply in itertools.count(1):
                over.clear()
                due = time.monotonic()
                for number, chunk in enumerate(self._payloads[pacing], 1):
                    await socket.send_str(f'{{"event":"media","media":{{"payload":"{chunk}","replyId":"r{reply}"}}}}')
                    if number % pacing.burst_messages == 0:
                        due += pacing.burst_every_s
                        await asyncio.sleep(max(due - time.monotonic(), 0))
                    if over.is_set():
                        break
                else:
                    await socket.send_json({"event": "mark", "mark": {"name": f"r{reply}"}})
                await over.wait()
                await asyncio.sleep(REPLY_S)


def _payloads(frames: list[bytes], count: int) -> list[str]:
    chunks = (b"".join(frames[first : first + count]) for first in range(0, len(frames), count))
    return [base64.b64encode(chunk).decode() for chunk in chunks]
