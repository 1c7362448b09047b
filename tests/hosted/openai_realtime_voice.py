"""OpenAI's Realtime API as a voice, after the Speech API's end. Every message has to pass the SDK's types."""

import asyncio
import base64

from aiohttp import web

from tests.conformance.peers.openai_realtime import CLIENT_EVENT, SERVER_EVENT, validate
from tests.hosted.openai_audio import ODD_CHUNK, pcm
from tests.hosted.vendor import KEY, Vendor, refusal
from tests.support.sounds import tone

MODEL = "gpt-realtime-2.1-mini"
VOICES = ("alloy", "ash", "ballad", "coral", "echo", "sage", "shimmer", "verse", "marin", "cedar")


class OpenAiRealtimeVoice(Vendor):
    kind, login = "openai", "Bearer"

    def __init__(self, key=KEY):
        super().__init__(key)
        self.voice = lambda text: tone(400, len(text) * 0.07)
        self.endings = []  # of the coming responses: a status with its details, or None for no end at all
        self.sessions, self.texts, self.sockets = [], [], set()

    def settings(self, **more):
        return super().settings(**{"model": MODEL} | more)

    def routes(self):
        gone = refusal(404, "The model does not exist or you do not have access to it.")
        return [web.get("/v1/realtime", self._talk), web.post("/v1/audio/speech", gone)]

    async def _talk(self, request):
        assert request.query["model"].startswith("gpt-realtime")
        await (socket := web.WebSocketResponse()).prepare(request)
        self.sockets.add(socket)
        try:
            await send(socket, "session.created", session={"type": "realtime"})
            async for frame in socket:
                validate(CLIENT_EVENT, message := frame.json())
                if self.faults:  # ordered after this connection was made
                    return await self.faults.pop(0)(request)
                if message["type"] == "session.update":
                    await self._set_up(socket, message["session"])
                else:
                    await self._respond(socket, message["response"])
        except ConnectionError:
            pass
        finally:
            self.sockets.remove(socket)
        return socket

    async def _set_up(self, socket, session):
        self.sessions.append(session)
        output = session["audio"]["output"]
        assert 0.25 <= output["speed"] <= 1.5
        if isinstance(output["voice"], str) and output["voice"] not in VOICES:
            message = f"Invalid value: '{output['voice']}'."
            await send(socket, "error", error={"type": "invalid_request_error", "message": message})
        else:
            await send(socket, "session.updated", session=session)

    async def _respond(self, socket, response):
        assert response["conversation"] == "none"  # else one caller's words would reach the next call's clause
        self.texts.append(text := response["input"][0]["content"][0]["text"])
        audio, place = (
            pcm(self.voice(text)),
            {"response_id": "r", "item_id": "i", "output_index": 0, "content_index": 0},
        )
        await send(socket, "response.created", response={"id": "r", "status": "in_progress"})
        for at in range(0, len(audio), ODD_CHUNK):
            delta = base64.b64encode(audio[at : at + ODD_CHUNK]).decode()
            await send(socket, "response.output_audio.delta", delta=delta, **place)
            await asyncio.sleep(0)
        if ending := self.endings.pop(0) if self.endings else {"status": "completed"}:
            await send(socket, "response.done", response={"id": "r", **ending})
            await send(socket, "rate_limits.updated", rate_limits=[])


async def send(socket, kind, **body):
    validate(SERVER_EVENT, message := {"type": kind, "event_id": "event", **body})
    await socket.send_json(message)
