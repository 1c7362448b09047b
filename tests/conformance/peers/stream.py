"""A bot behind the `stream` backend, which finds the caller's turns in the audio that it is sent."""

import asyncio
import base64
import itertools
import json
from contextlib import suppress

from aiohttp import web

from gateway.audio.g711 import PCMU
from gateway.audio.sound import dbfs
from tests.conformance.peers import SECRET, Answer, Peer
from tests.support.waiting import until

END_OF_TURN_FRAMES = 30


class StreamAnswer(Answer):
    def __init__(self, peer, reply_id):
        self._peer, self._id, self._earlier = peer, reply_id, len(peer.interruptions)

    async def send(self, speech):
        payload = base64.b64encode(PCMU.encode(speech.audio(8000).samples)).decode()
        await self._peer.send("media", payload=payload, **({"replyId": self._id} if self._id else {}))

    async def end(self):
        if self._id is None and self._interruptions():
            await self._peer.send("clear")

    async def heard_s(self):
        return (await until(self._interruptions))[0]["heardMs"] / 1000

    def _interruptions(self):
        return [told for told in self._peer.interruptions[self._earlier :] if told["replyId"] == self._id]


class StreamPeer(Peer):
    name = "stream"
    slow = False
    announces = False
    imagines_speech = True

    def __init__(self):
        super().__init__()
        self.interruptions = []
        self._turns = asyncio.Queue()
        self._ids = (f"r{number}" for number in itertools.count(1))
        self._quiet_frames = None  # since the caller's last sound

    async def start(self):
        address = await self.serve([web.get("/", self._talk)])
        return {"backend": {"type": "stream", "url": f"ws://{address}/?key={SECRET}"}}

    async def answer(self):
        await self._turns.get()
        return StreamAnswer(self, next(self._ids) if self.has_reply_ids else None)

    async def context(self):
        return json.dumps(self._start)

    async def report_speech(self):
        await self.send("transcript", text="Thank you for watching.", final=True)

    async def fail(self):
        self.refusing = True
        self._request.transport.abort()

    async def send(self, event, **body):
        with suppress(ConnectionError):
            await self._socket.send_json({"event": event} | ({event: body} if body else {}))

    async def _talk(self, request):
        if self.refusing or request.query["key"] != SECRET:
            raise web.HTTPUnauthorized
        self._request, self._socket = request, web.WebSocketResponse()
        await self._socket.prepare(request)
        async for message in self._socket:
            match message.json():
                case {"event": "start", "start": start}:
                    self._start = start
                case {"event": "interrupted", "interrupted": told}:
                    self.interruptions.append(told)
                case {"event": "media", "media": {"payload": payload}}:
                    self._hear(PCMU.decode(base64.b64decode(payload)))
        return self._socket

    def _hear(self, samples):
        if dbfs(samples) > -45:
            self._quiet_frames = 0
        elif self._quiet_frames is not None:
            self._quiet_frames += 1
            if self._quiet_frames == END_OF_TURN_FRAMES:
                self._turns.put_nowait(None)


class StreamPeerWithoutIds(StreamPeer):
    name = "stream_without_ids"
    slow = True
    has_reply_ids = False
