"""Deepgram's /v2/listen, checked in both directions against the `deepgram-sdk` package's types.

As Deepgram documents, its time is that of the audio, it sends an update for every quarter of a second, and a forced end
has only the words that it has decoded.
"""

import inspect
import itertools

from aiohttp import web
from deepgram.listen.v2 import types
from deepgram.listen.v2.client import AsyncV2Client
from deepgram.types import ListenV2Encoding, ListenV2Model

from tests.hosted.deepgram_listen import DeepgramListen, Listening
from tests.hosted.vendor import KEY, named, strict

PARAMETERS = set(inspect.signature(AsyncV2Client.connect).parameters) - {"self", "authorization", "request_options"}
CONTROLS = {"ForceEndTurn": types.ListenV2ForceEndTurn, "CloseStream": types.ListenV2CloseStream}
UPDATE_S = 0.24
DECODING_S = 0.15  # of audio after a word, before the word is known
EAGER_S = 0.16


class FluxListening(Listening):
    async def begin(self):
        self._numbers, self._turn_index, self._state, self._updated_s = itertools.count(), 0, None, 0
        self._window_start_s = 0.0
        await self.tell(types.ListenV2Connected, type="Connected")

    def decoded(self):
        return [word for word in self.open_words() if word.end_s + DECODING_S <= self.seconds]

    async def hear(self, data):
        self.record(data)
        words, coming = self.decoded(), self.open_words()
        quiet_s = self.seconds - coming[-1].end_s if coming and not self._is_in_a_word() else 0
        if words and not self._state:
            await self.turn_info("StartOfTurn")
        elif self._state == "EagerEndOfTurn" and quiet_s < EAGER_S:
            await self.turn_info("TurnResumed")
        elif words and quiet_s >= self.server.ends_after_s:
            await self.turn_info("EndOfTurn", trigger="model")
        elif words and quiet_s >= EAGER_S and "eager_eot_threshold" in self.query and self._state != "EagerEndOfTurn":
            await self.turn_info("EagerEndOfTurn")
        elif self.seconds - self._updated_s >= UPDATE_S - 0.001:
            await self.turn_info("Update")

    async def obey(self, message):
        self.controls.append(kind := strict(CONTROLS[message["type"]], message)["type"])
        if kind == "CloseStream":
            await self.socket.close()
        elif self._state:
            await self.turn_info("EndOfTurn", trigger="manual")
        else:
            await self.tell(types.ListenV2Warning, type="Warning", code="FORCE_END_TURN_NO_ACTIVE_TURN", description="")

    async def turn_info(self, event, **more):
        assert event in named(types.ListenV2TurnInfoEvent)
        words = self.decoded()
        listed = [
            {"word": text, "confidence": 0.9}
            | ({"start": float(start), "end": float(end)} if self.server.times else {})
            for text, start, end in words
        ]
        more |= {"transcript": " ".join(word.text for word in words), "words": listed, "turn_index": self._turn_index}
        more |= {"audio_window_start": self._window_start_s, "audio_window_end": self.seconds}
        self._updated_s, self._state = self.seconds, self._state if event == "Update" else event
        if event == "EndOfTurn":
            self.final_s, self._window_start_s = words[-1].end_s if words else self.final_s, self.seconds
            self._state, self._turn_index = None, self._turn_index + 1
        self.server.sent.append(event)
        await self.tell(types.ListenV2TurnInfo, type="TurnInfo", event=event, end_of_turn_confidence=0.5, **more)

    async def tell(self, kind, **fields):
        await self.send(kind, {"request_id": "r", "sequence_id": next(self._numbers), **fields})

    def _is_in_a_word(self):
        return any(word.start_s <= self.seconds < word.end_s for word in self._scripted)


class DeepgramFlux(DeepgramListen):
    def __init__(self, key=KEY):
        super().__init__(key)
        self.ends_after_s = 0.3  # of silence
        self.times = True  # the SDK's types leave them optional

    def settings(self, **more):
        return super().settings(**{"model": "flux-general-en"} | more)

    def routes(self):
        return [web.get("/v2/listen", self._listen)]

    async def _listen(self, request):
        query = request.query
        assert set(query) <= PARAMETERS
        assert query["model"] in named(ListenV2Model)
        assert query["encoding"] in named(ListenV2Encoding)
        assert "language_hint" not in query or query["model"] == "flux-general-multi"
        assert float(query.get("eager_eot_threshold", 0)) <= float(query.get("eot_threshold", 0.7))
        return await self.converse(request, FluxListening)
