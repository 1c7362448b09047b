"""What the stand-ins for the speech-to-speech services have in common."""

import asyncio
import json
from collections import deque
from contextlib import suppress

from aiohttp import web

from tests.conformance.peers import SECRET, Peer
from tests.support.waiting import until

PATIENT = {"timeout_s": 30, "slow_s": 60}  # the machine may be starved


class SpeechModelPeer(Peer):
    """Besides `Answer`'s, an answer has `say(audio, text)`, `call(name, **arguments)` and `result()`."""

    imagines_speech = True
    route = base_path = None

    def __init__(self):
        super().__init__()
        self.received = []  # over all connections
        self.sessions = []  # what each connection was sent
        self.turns = []  # the samples of each
        self.transcripts = deque()  # of the coming turns
        self.statuses = deque()  # with which the coming handshakes are refused
        self.mute = False  # never confirms a set-up
        self.broken = False
        self.requests = asyncio.Queue()

    async def start(self, **settings):
        address = await self.serve([web.get(self.route, self._accept)])
        backend = {"type": self.name, "base_url": f"ws://{address}{self.base_path}", "api_key": SECRET}
        return {"backend": backend | {"speaks_first": False, "silence_s": None} | PATIENT | settings}

    async def answer(self):
        return await self.requests.get()

    async def context(self):
        return self.told()

    def told(self, session=-1):
        return "\n".join(_texts(self.sessions[session]))

    async def is_told(self, text):
        await until(lambda: text in self.told())

    def drop(self):
        if self.request.transport:
            self.request.transport.abort()

    async def fail(self):
        self.broken = True
        self.drop()

    async def _accept(self, request):
        if self.broken or self.statuses:
            return web.Response(status=self.statuses.popleft() if self.statuses else 503, text=SECRET)
        self.request, self.socket = request, (socket := web.WebSocketResponse(max_msg_size=0))
        await socket.prepare(request)
        self.sessions.append(session := [])
        await self.opened()
        async for frame in socket:
            self.received.append(message := json.loads(frame.data))
            session.append(message)
            if socket is self.socket:
                await self.obey(message)
        return socket

    async def write(self, data):
        with suppress(ConnectionError):
            await (self.socket.send_str(data) if isinstance(data, str) else self.socket.send_bytes(data))


def _texts(tree):
    if isinstance(tree, dict):
        for key, value in tree.items():
            yield from (
                [value] if key in ("text", "instructions", "output") and isinstance(value, str) else _texts(value)
            )
    elif isinstance(tree, list):
        for value in tree:
            yield from _texts(value)
