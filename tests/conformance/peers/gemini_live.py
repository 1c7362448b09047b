"""A stand-in for Gemini Live. Every message, in both directions, has to pass the SDK's types, which know every key.

It also refuses what users of the service have reported: an activity without audio (googleapis/python-genai issue 1720),
and for a thinking model, blocking tools or no thinking level (Pipecat 1.19, `gemini_live/llm.py`).
"""

import base64
import itertools
import json
import re

import numpy as np
from google.genai import types

from gateway.audio.sound import to_pcm16
from tests.conformance.peers import SECRET, Answer
from tests.conformance.peers.speech_model import SpeechModelPeer
from tests.support.waiting import until

CHUNK = 1921  # bytes; odd, so that a sample is split

_numbers = itertools.count(1)


def validate_client(message):
    assert len(message) == 1
    if setup := message.get("setup"):  # the SDK sends this key, but its LiveClientSetup lacks it
        types.RealtimeInputConfig.model_validate(setup["realtimeInputConfig"])
        message = {"setup": {key: value for key, value in setup.items() if key != "realtimeInputConfig"}}
    types.LiveClientMessage.model_validate_json(json.dumps(message))


class ModelTurn(Answer):
    def __init__(self, peer):
        self.peer, self.interrupted, self.done = peer, False, False
        self._told_before = len(peer.told())

    async def send(self, speech):
        await self.say(speech.audio(24000), speech.text)

    async def say(self, audio, text=""):
        pcm = to_pcm16(audio.at_rate(24000).samples).tobytes()
        await self.peer.content(outputTranscription={"text": text})
        for start in range(0, len(pcm), size := max(CHUNK, len(pcm) // 20 | 1)):
            blob = {"mimeType": "audio/pcm;rate=24000", "data": base64.b64encode(pcm[start : start + size]).decode()}
            await self.peer.content(modelTurn={"role": "model", "parts": [{"inlineData": blob}]})

    async def call(self, name, **arguments):
        self.call_id, self._name = f"call_{next(_numbers)}", name
        self.peer.calls[self.call_id] = None
        if not self.peer.thinks:
            self.peer.awaited.add(self.call_id)
        self._told_before = len(self.peer.told())
        await self.peer.send(toolCall={"functionCalls": [{"id": self.call_id, "name": name, "args": arguments}]})
        if self.peer.thinks and not self.peer.talks_on:
            self.done = True
            await self.peer.content(turnComplete=True, interactionStatus="IN_PROGRESS")

    async def result(self):
        """As a tool response or, for a call that was cancelled, as text."""

        def as_text():
            found = re.search(rf"call of {self._name} .* result: (.*)\]", self.peer.told()[self._told_before :])
            return found and json.loads(found[1])

        return await until(lambda: self.peer.calls[self.call_id] or as_text())

    async def end(self):
        self.done = True
        if not self.interrupted:
            await self.peer.content(generationComplete=True)
        elif self.peer.says_interrupted:
            await self.peer.content(interrupted=True)
        await self.peer.content(turnComplete=True)
        await self.peer.offer_handle()

    async def heard_s(self):
        note = await until(lambda: re.search(r"first (\d+) ms|heard none", self.peer.told()[self._told_before :]))
        return int(note[1] or 0) / 1000


class GeminiLivePeer(SpeechModelPeer):
    name = "gemini_live"
    route, base_path = "/ws/google.ai.generativelanguage.v1beta.GenerativeService.BidiGenerateContent", ""
    rate = 16000
    has_reply_ids = False
    says_interrupted = True
    talks_on = False  # after a call that does not block

    def __init__(self):
        super().__init__()
        self.handles, self.setups = [], []
        self.resumable = True

    @property
    def thinks(self):
        return "extended-thinking" in self.setup["model"]

    async def send(self, **message):
        types.LiveServerMessage.model_validate_json(text := json.dumps(message))
        await self.write(text.encode())  # the service sends its JSON in binary frames

    async def content(self, **content):
        await self.send(serverContent=content)

    async def offer_handle(self):
        if self.resumable:
            self.handles.append(f"handle-{next(_numbers)}")
            await self.send(sessionResumptionUpdate={"newHandle": self.handles[-1], "resumable": True})

    async def report_speech(self):
        await self.content(interrupted=True)

    async def close(self, code, reason):
        await self.socket.close(code=code, message=reason.encode())

    async def opened(self):
        self.setup, self.pcm, self.latest, self.calls, self.awaited = None, None, None, {}, set()

    async def obey(self, message):
        validate_client(message)
        assert ("setup" in message) == (self.setup is None)
        match message:
            case {"setup": setup}:
                await self._set_up(setup)
            case {"realtimeInput": {"activityStart": _}}:
                assert self.pcm is None, "an activity is already open"
                self.pcm = b""
                if self.latest and not self.latest.done:
                    self.latest.interrupted = True
                if cancelled := list(self.awaited):
                    self.awaited.clear()
                    await self.send(toolCallCancellation={"ids": cancelled})
            case {"realtimeInput": {"audio": {"data": data, "mimeType": "audio/pcm;rate=16000"}}}:
                self.pcm += base64.b64decode(data, validate=True)
            case {"realtimeInput": {"text": _}}:
                if self.pcm is None:  # a whole turn
                    self._generate()
            case {"realtimeInput": {"activityEnd": _}} if not self.pcm:
                self.errors.append("an activity without audio")
                await self.close(1007, "Precondition check failed.")
            case {"realtimeInput": {"activityEnd": _}}:
                pcm, self.pcm = self.pcm, None
                if any(pcm):
                    self.turns.append(np.frombuffer(pcm, "<i2").astype(np.float32) / 32768)
                    for piece in re.findall(r" ?\S{1,4}", self.transcripts.popleft()) if self.transcripts else ():
                        await self.content(inputTranscription={"text": piece})
                self._generate()
            case {"toolResponse": {"functionResponses": responses}}:
                for response in responses:
                    assert self.calls[response["id"]] is None
                    self.calls[response["id"]] = response["response"]
                    self.awaited.discard(response["id"])
                    assert ("scheduling" in response) == self.thinks
                is_silent = all(response.get("scheduling") == "SILENT" for response in responses)
                if not is_silent and (self.pcm is None or self.thinks):
                    self._generate()
            case _:
                raise AssertionError(f"unexpected: {message}")

    async def _set_up(self, setup):
        assert setup["realtimeInputConfig"]["automaticActivityDetection"] == {"disabled": True}
        self.setup = setup
        self.setups.append(setup)
        if self.refusing or self.request.headers.get("x-goog-api-key") != SECRET:
            await self.close(1007, f"API key not valid: {SECRET}. Please pass a valid API key.")
        elif not setup["model"].startswith("models/gemini-"):
            await self.close(1008, f"{setup['model']} is not found for API version v1beta")
        elif setup["sessionResumption"].get("handle") not in (None, *self.handles):
            await self.close(1008, "BidiGenerateContent session not found")
        elif objection := self._objection(setup):
            await self.close(1007, objection)
        elif not self.mute:
            await self.send(setupComplete={})

    def _objection(self, setup):
        level = setup["generationConfig"].get("thinkingConfig", {}).get("thinkingLevel")
        behaviors = {each.get("behavior") for each in setup["tools"][0]["functionDeclarations"]}
        if not self.thinks:
            return level and "Thinking level is not supported for this model."
        if "BLOCKING" in behaviors:
            return "BLOCKING function calls are not supported for this model."
        return level in (None, "MINIMAL") and "Thinking level must be specified for this model."

    def _generate(self):
        self.latest = ModelTurn(self)
        self.requests.put_nowait(self.latest)


class GeminiWithoutInterrupted(GeminiLivePeer):
    name = "gemini_live_without_interrupted"
    says_interrupted = False

    async def start(self, **settings):
        return await super().start(type="gemini_live", **settings)


class GeminiThinking(GeminiLivePeer):
    name = "gemini_live_thinking"

    async def start(self, **settings):
        return await super().start(**{"type": "gemini_live", "model": "gemini-3.8-live-extended-thinking"} | settings)
