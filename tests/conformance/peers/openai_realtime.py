"""A stand-in for OpenAI Realtime. Every message, in both directions, has to pass the SDK's types."""

import base64
import itertools
import json

from openai.types.realtime import RealtimeClientEvent, RealtimeServerEvent
from pydantic import BaseModel, TypeAdapter

from gateway.audio.g711 import PCMU
from tests.conformance.peers import SECRET, Answer
from tests.conformance.peers.speech_model import SpeechModelPeer
from tests.support.waiting import until

CLIENT_EVENT, SERVER_EVENT = TypeAdapter(RealtimeClientEvent), TypeAdapter(RealtimeServerEvent)
G711 = {"type": "audio/pcmu"}
BYTES_A_MS = 8

_numbers = itertools.count(1)


def validate(adapter, message):
    """The SDK's types let unknown keys pass."""

    def walk(value):
        if isinstance(value, BaseModel):
            assert not value.model_extra, f"{type(value).__name__} has no {list(value.model_extra)}"
            value = list(vars(value).values())
        for each in value if isinstance(value, list) else ():
            walk(each)

    walk(adapter.validate_python(message, strict=True))


class Response(Answer):
    def __init__(self, peer, request):
        self.peer, self.request = peer, request
        self.id, self.item = f"resp_{next(_numbers)}", None
        self.cancelled = self.done = False
        self.output = []

    async def send(self, speech):
        await self.say(speech.audio(8000), speech.text)

    async def say(self, audio, text=""):
        if self.item is None:
            self.item = await self._add({"type": "message", "role": "assistant", "content": []})
        place = {"response_id": self.id, "item_id": self.item, "output_index": 0, "content_index": 0}
        await self.peer.send("response.output_audio_transcript.delta", delta=text, **place)
        payload = PCMU.encode(audio.at_rate(8000).samples)
        self.peer.lengths[self.item] += len(payload)
        for start in range(0, len(payload), 4000):
            delta = base64.b64encode(payload[start : start + 4000]).decode()
            await self.peer.send("response.output_audio.delta", delta=delta, **place)

    async def call(self, name, **arguments):
        """Ends the response too."""
        self.call_id = f"call_{next(_numbers)}"
        call = {"call_id": self.call_id, "name": name, "arguments": json.dumps(arguments)}
        self.call_item = await self._add({"type": "function_call", **call})
        self.peer.calls[self.call_id] = None
        place = {"response_id": self.id, "item_id": self.call_item, "output_index": len(self.output) - 1}
        await self.peer.send("response.function_call_arguments.done", **place, **call)
        del place["item_id"]
        await self.peer.send("response.output_item.done", **place, item=self.output[-1])
        await self.end()

    async def result(self):
        return json.loads(await until(lambda: self.peer.calls[self.call_id]))

    async def end(self, status=None, **details):
        status = status or ("cancelled" if self.cancelled else "completed")
        self.done = True
        body = {"id": self.id, "status": status, "output": self.output, "status_details": {"type": status, **details}}
        await self.peer.send("response.done", response=body)

    async def heard_s(self):
        await until(lambda: self.item in self.peer.heard_ms)
        return self.peer.heard_ms[self.item] / 1000

    async def _add(self, item):
        self.output.append(item := {"id": f"item_{next(_numbers)}", **item})
        self.peer.lengths[item["id"]] = 0
        index = len(self.output) - 1
        await self.peer.send("response.output_item.added", response_id=self.id, output_index=index, item=item)
        return item["id"]


class OpenAiRealtimePeer(SpeechModelPeer):
    name = "openai_realtime"
    route, base_path = "/v1/realtime", "/v1"
    rate = 8000

    def __init__(self):
        super().__init__()
        self.heard_ms, self.deleted, self.turn_items = {}, [], []
        self.refusals = []  # error codes for the coming requests

    async def send(self, type, **body):
        validate(SERVER_EVENT, message := {"type": type, "event_id": f"event_{next(_numbers)}", **body})
        await self.write(json.dumps(message))

    async def error(self, code, about=None, type="invalid_request_error", message=f"Something about {SECRET}."):
        cause = about and about.get("event_id")
        await self.send("error", error={"type": type, "code": code, "message": message, "event_id": cause})

    async def report_speech(self):
        await self.send("input_audio_buffer.speech_started", audio_start_ms=0, item_id="item_imagined")

    async def transcribe(self, item, text):
        body = {"item_id": item, "content_index": 0, "transcript": text, "usage": {"type": "duration", "seconds": 1.0}}
        await self.send("conversation.item.input_audio_transcription.completed", **body)

    async def opened(self):
        self.buffer, self.lengths, self.calls, self.latest, self.session = b"", {}, {}, None, None
        if self.refusing or self.request.headers.get("Authorization") != f"Bearer {SECRET}":
            await self.error("invalid_api_key", message=f"Incorrect API key provided: {SECRET}.")
            await self.socket.close(code=3000, message=b"invalid_request_error.invalid_api_key")
        elif not self.request.query["model"].startswith("gpt-realtime"):
            await self.error("model_not_found")
            await self.socket.close(code=4004)
        else:
            await self.send("session.created", session={"type": "realtime"})

    async def obey(self, message):
        """What the service would answer with an error that a careful client can avoid fails the test."""
        validate(CLIENT_EVENT, message)
        assert self.session or message["type"] == "session.update"
        active = self.latest if self.latest and not self.latest.done else None
        match message:
            case {"type": "session.update", "session": session}:
                audio = session["audio"]
                assert audio["input"]["format"] == audio["output"]["format"] == G711
                assert audio["input"]["turn_detection"] is None
                self.session = session
                if not self.mute:
                    await self.send("session.updated", session=session)
            case {"type": "input_audio_buffer.append", "audio": audio}:
                self.buffer += base64.b64decode(audio, validate=True)
            case {"type": "input_audio_buffer.commit"}:
                assert len(self.buffer) >= 100 * BYTES_A_MS
                self.turns.append(PCMU.decode(self.buffer))
                self.buffer = b""
                self.turn_items.append(item := f"item_{next(_numbers)}")
                await self.send("input_audio_buffer.committed", item_id=item)
                if self.transcripts:
                    await self.transcribe(item, self.transcripts.popleft())
            case {"type": "response.create"} if self.refusals:
                await self.error(self.refusals.pop(0))
            case {"type": "response.create"} if active:
                await self.error("conversation_already_has_active_response", message)
            case {"type": "response.create"}:
                self.latest = Response(self, message)
                await self.send("response.created", response={"id": self.latest.id, "status": "in_progress"})
                self.requests.put_nowait(self.latest)
            case {"type": "response.cancel"} if active and message.get("response_id") in (None, active.id):
                active.cancelled = True
            case {"type": "response.cancel"}:
                await self.error("response_cancel_not_active", message)
            case {"type": "conversation.item.truncate", "item_id": item, "audio_end_ms": end_ms}:
                assert 0 < end_ms * BYTES_A_MS <= self.lengths[item]
                assert not active or active.cancelled or active.item != item, "truncated before the cancellation"
                self.heard_ms[item] = end_ms
                await self.send("conversation.item.truncated", item_id=item, content_index=0, audio_end_ms=end_ms)
            case {"type": "conversation.item.delete", "item_id": item}:
                assert item in self.lengths
                assert item not in self.deleted
                self.heard_ms[item] = 0
                self.deleted.append(item)
                await self.send("conversation.item.deleted", item_id=item)
            case {"type": "conversation.item.create", "item": {"type": "function_call_output"} as item}:
                assert self.calls[item["call_id"]] is None
                self.calls[item["call_id"]] = item["output"]
            case _:
                assert message["type"] == "conversation.item.create"
