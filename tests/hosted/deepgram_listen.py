"""Deepgram's /v1/listen, checked in both directions against the `deepgram-sdk` package's types."""

import asyncio
import inspect
import itertools
import json

import numpy as np
from aiohttp import WSMsgType, web
from deepgram.listen.v1 import types
from deepgram.listen.v1.client import AsyncV1Client
from deepgram.types import ListenV1Encoding, ListenV1Model

from gateway.audio.g711 import PCMU
from gateway.audio.sound import Word, silence
from tests.hosted.vendor import KEY, Vendor, named, strict
from tests.support.sounds import caller_says

PARAMETERS = set(inspect.signature(AsyncV1Client.connect).parameters) - {"self", "authorization", "request_options"}
CONTROLS = {
    "KeepAlive": types.ListenV1KeepAlive,
    "Finalize": types.ListenV1Finalize,
    "CloseStream": types.ListenV1CloseStream,
}
VOCABULARY = {"one": 400, "two": 600, "three": 800, "four": 1000, "five": 1200, "你": 1400, "好": 1600}
AUDIBLE = 0.01
INTERIM_S = 0.1
SEGMENT_S = 1.5  # after this, the words so far are made final although the speech goes on


def tone_words(samples, rate):
    """A recogniser that really listens: each word of the VOCABULARY is a tone."""
    size, names = rate // 50, {hz: word for word, hz in VOCABULARY.items()}
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    pitches = np.abs(np.fft.rfft(frames)).argmax(axis=1) * 50 * (np.abs(frames).max(axis=1) > AUDIBLE)
    words, at = [], 0
    for hz, run in itertools.groupby(pitches):
        count = len(list(run))
        if hz in names and count > 2:
            words.append(Word(names[hz], at / 50, (at + count) / 50))
        at += count
    return words


class Listening:
    """One connection. Its times count the audio that it has been sent."""

    def __init__(self, server, request, socket):
        self.server, self.request, self.socket, self.query = server, request, socket, request.query
        self.rate, self.samples, self.controls = int(self.query["sample_rate"]), silence(0), []
        self.final_s = self._interim_s = 0.0
        self._scripted = []

    @property
    def seconds(self):
        return len(self.samples) / self.rate

    async def begin(self):
        pass

    def record(self, data):
        assert data, "an empty message ends the stream"
        new = PCMU.decode(data) if self.query["encoding"] == "mulaw" else np.frombuffer(data, "<i2") / 32768
        if self.server.coming and len(loud := np.flatnonzero(abs(new) > AUDIBLE)):
            said, self.server.coming = self.server.coming, None
            shift = self.seconds + loud[0] / self.rate - np.flatnonzero(abs(said.samples) > AUDIBLE)[0] / said.rate
            self._scripted += [Word(text, start + shift, end + shift) for text, start, end in said.words]
        self.samples = np.concatenate([self.samples, new])

    async def hear(self, data):
        self.record(data)
        words = self.open_words()
        if words and self.seconds - words[-1].end_s >= int(self.query.get("endpointing", 10)) / 1000:
            await self.send_results(words, self.seconds, is_final=True, speech_final=True)
        elif len(words) > 1 and words[-2].end_s - self.final_s >= SEGMENT_S:
            await self.send_results(words[:-1], words[-2].end_s, is_final=True)
        elif self.seconds - self._interim_s >= INTERIM_S and self.query.get("interim_results") == "true":
            self._interim_s = self.seconds
            await self.send_results(words, self.seconds)

    async def obey(self, message):
        self.controls.append(kind := strict(CONTROLS[message["type"]], message)["type"])
        if kind == "Finalize" and self.seconds - self.final_s >= self.server.least_flush_s:
            await self.send_results(self.open_words(), self.seconds, is_final=True, from_finalize=True)
        elif kind == "CloseStream":
            summary = {"type": "Metadata", "transaction_key": "", "request_id": "r", "sha256": "", "created": ""}
            await self.send(types.ListenV1Metadata, summary | {"duration": self.seconds, "channels": 1})
            await self.socket.close()

    async def send(self, kind, message):
        await self.socket.send_json(strict(kind, message))

    def open_words(self):
        words = self._scripted or tone_words(self.samples, self.rate)
        return [word for word in words if self.final_s < (word.start_s + word.end_s) / 2 <= self.seconds]

    async def send_results(self, words, end_s, **flags):
        listed = [
            {"word": text.lower().strip(".,?!"), "punctuated_word": text, "confidence": 0.9}
            | {"start": float(start), "end": float(min(end, end_s))}
            for text, start, end in words
        ]
        best = {"transcript": " ".join(word.text for word in words), "confidence": 0.9 * bool(words), "words": listed}
        model = {"name": "general-nova-3", "version": "1", "arch": "nova-3"}
        message = {"type": "Results", "channel_index": [0, 1], "channel": {"alternatives": [best]}}
        message |= {"start": round(float(self.final_s), 3), "duration": round(float(end_s - self.final_s), 3)}
        message |= {"is_final": False, "speech_final": False, "from_finalize": False, **flags}
        message |= {"metadata": {"request_id": "r", "model_uuid": "m", "model_info": model}}
        if message["is_final"]:
            self.final_s = end_s
        self.server.sent.append(best["transcript"])
        await self.send(types.ListenV1Results, message)


class DeepgramListen(Vendor):
    kind, login = "deepgram", "Token"

    def __init__(self, key=KEY):
        super().__init__(key)
        self.connections, self.sent, self.coming = [], [], None
        self.idle_s = 10
        self.least_flush_s = 0.01  # a Finalize with less audio before it gets no answer
        self.working = asyncio.Event()  # while it is clear, what arrives has to wait
        self.working.set()

    def expect(self, text):
        """The next sound is this sentence. Returns it."""
        self.coming = caller_says(text)
        return self.coming

    def routes(self):
        return [web.get("/v1/listen", self._listen)]

    async def _listen(self, request):
        assert set(request.query) <= PARAMETERS
        assert request.query["model"] in named(ListenV1Model)
        assert request.query["encoding"] in named(ListenV1Encoding)
        return await self.converse(request, Listening)

    async def converse(self, request, kind):
        await (socket := web.WebSocketResponse()).prepare(request)
        self.connections.append(listening := kind(self, request, socket))
        try:
            await listening.begin()
            while (message := await socket.receive(self.idle_s)).type in (WSMsgType.BINARY, WSMsgType.TEXT):
                await self.working.wait()
                is_audio = message.type is WSMsgType.BINARY
                await (listening.hear(message.data) if is_audio else listening.obey(json.loads(message.data)))
        except TimeoutError:
            await socket.close(code=1011, message=b"NET-0001")
        except ConnectionError:
            pass
        return socket
