"""ElevenLabs and Cartesia, checked in both directions against the types of the `elevenlabs` and `cartesia` packages."""

import asyncio
import json
from base64 import b64encode
from typing import get_type_hints

import cartesia
from aiohttp import web
from cartesia.types import tts_sse_event
from cartesia.types.supported_language import SupportedLanguage
from cartesia.types.tts_generate_sse_params import TTSGenerateSSEParams
from cartesia.types.tts_model import TTSModel
from elevenlabs.text_to_speech.raw_client import RawTextToSpeechClient
from elevenlabs.types import StreamingAudioChunkWithTimestampsResponse
from pydantic import TypeAdapter

from gateway.audio.sound import Word, spread
from tests.hosted.openai_audio import body, pcm
from tests.hosted.vendor import KEY, Vendor, named, refusal, strict
from tests.support.sounds import tone

VOICE = "a1b2-c3d4"
CHUNK_S = 0.3


class TimedVoice(Vendor):
    content_type = None

    def __init__(self, key=KEY):
        super().__init__(key)
        self.voice = lambda text: tone(400, len(text) * 0.07).worded(text)  # its words are what is reported
        self.stalls_after_s = None
        self.requests, self.queries, self.texts, self.abandoned = [], [], [], []

    def settings(self, **more):
        return super().settings(**{"voice": VOICE} | more)

    async def speak(self, request, text, rate):
        assert any(map(str.isalnum, text)), "the services refuse a text with nothing to say"
        self.requests.append(await request.json())
        self.queries.append(dict(request.query))
        self.texts.append(text)
        audio = self.voice(text)
        data, size = pcm(audio, rate), round(CHUNK_S * rate) * 2 + 1  # every other chunk ends inside a sample
        parts = []
        for at in range(0, len(data), size):
            from_s, to_s = at / 2 / rate, (at + size) / 2 / rate if at + size < len(data) else float("inf")
            if self.stalls_after_s is not None and from_s >= self.stalls_after_s:
                parts.append(lambda _: asyncio.Event().wait())
            parts += self.messages(b64encode(data[at : at + size]).decode(), audio.words, from_s, to_s)
        try:
            return await body(*parts, *self.ending(), content_type=self.content_type)(request)
        except (asyncio.CancelledError, ConnectionError):
            self.abandoned.append(text)
            raise

    def ending(self):
        return []


class ElevenLabs(TimedVoice):
    kind, key_header, content_type = "elevenlabs", "xi-api-key", "application/json"
    _ARGUMENTS = get_type_hints(RawTextToSpeechClient.stream_with_timestamps)
    _QUERY = frozenset({"enable_logging", "optimize_streaming_latency", "output_format"})

    def routes(self):
        return [web.post("/v1/text-to-speech/{voice}/stream/with-timestamps", self._stream)]

    async def _stream(self, request):
        fields = await request.json()
        assert set(request.query) <= self._QUERY <= set(self._ARGUMENTS)
        assert not set(fields) & {*self._QUERY, "voice_id", "request_options"}
        for name, value in fields.items():
            checked = TypeAdapter(self._ARGUMENTS[name]).validate_python(value)
            assert not getattr(checked, "model_extra", None), value
        assert "language_code" not in fields or fields["model_id"] != "eleven_multilingual_v2"
        assert len(fields.get("language_code", "")) <= 3, "ISO 639, without a region"
        output = request.query["output_format"]
        assert output in named(self._ARGUMENTS["output_format"])
        if request.match_info["voice"] != VOICE:
            detail = {"status": "voice_not_found", "message": "A voice with that ID was not found."}
            return web.json_response({"detail": detail}, status=404)
        return await self.speak(request, fields["text"], int(output.removeprefix("pcm_")))

    def messages(self, audio, words, from_s, to_s):
        """A chunk's characters may end inside a word, and a chunk may have none."""
        characters = []
        for text, start, end in words:
            letters = text.rstrip(".,?!")
            pause = (Word(mark, end, end + 0.05) for mark in f"{text[len(letters) :]} ")
            characters += (it for it in (*spread(" ".join(letters), start, end), *pause) if from_s <= it.start_s < to_s)
        names = "characters", "character_start_times_seconds", "character_end_times_seconds"
        times = dict(zip(names, map(list, zip(*characters, strict=True)), strict=True)) if characters else None
        chunk = {"audio_base64": audio, "alignment": times, "normalized_alignment": times}
        return [json.dumps(strict(StreamingAudioChunkWithTimestampsResponse, chunk)).encode() + b"\n\n"]


class Cartesia(TimedVoice):
    kind, login, root, content_type = "cartesia", "Bearer", "", "text/event-stream"
    _REQUEST = TypeAdapter(TTSGenerateSSEParams)
    _VERSION = cartesia.Cartesia(api_key=KEY).default_headers["cartesia-version"]

    def routes(self):
        return [web.post("/tts/sse", self._stream)]

    async def _stream(self, request):
        fields = await request.json()
        assert request.headers["Cartesia-Version"] == self._VERSION
        assert self._REQUEST.validate_python(fields) == fields  # validation drops unknown keys
        assert fields["model_id"] in named(TTSModel)
        assert not {"language", "locale"} <= set(fields)
        assert fields.get("language", "en").partition("-")[0] in named(SupportedLanguage)
        assert 0.6 <= fields["generation_config"]["speed"] <= 1.5
        assert fields["output_format"]["encoding"] == "pcm_s16le"
        assert fields["add_timestamps"]
        assert fields["use_normalized_timestamps"] is False
        if fields["voice"]["id"] != VOICE:
            return await refusal(404, "A voice with that ID was not found.")(request)
        return await self.speak(request, fields["transcript"], fields["output_format"]["sample_rate"])

    def messages(self, audio, words, from_s, to_s):
        """A word's times follow the audio in which it ends."""
        events = [event(tts_sse_event.TTSSSEChunkEvent, "chunk", data=audio, step_time=12.5)]
        if ended := [(text, float(start), float(end)) for text, start, end in words if from_s < end <= to_s]:
            times = dict(zip(("words", "start", "end"), map(list, zip(*ended, strict=True)), strict=True))
            events.append(event(tts_sse_event.TTSSSETimestampsEvent, "timestamps", word_timestamps=times))
        return events

    def ending(self):
        return [event(tts_sse_event.TTSSSEDoneEvent, "done", done=True, status_code=200)]


def event(kind, name, **fields):
    message = strict(kind, {"type": name, "done": False, "status_code": 206, **fields})
    return f"event: {name}\r\ndata: {json.dumps(message)}\r\n\r\n".encode()


def cartesia_error(status, message):
    fields = {"status_code": status, "message": message, "title": "Error", "request_id": "r", "done": True}
    return body(event(tts_sse_event.TTSSSEErrorEvent, "error", **fields), content_type=Cartesia.content_type)
