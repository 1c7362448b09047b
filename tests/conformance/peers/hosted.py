"""The `pipeline` backend with hosted engines."""

from tests.conformance.peers import NEW, SECRET, WORD_S, Speech
from tests.conformance.peers.scripted import DialogPeer
from tests.hosted.deepgram_flux import DeepgramFlux
from tests.hosted.deepgram_listen import DeepgramListen
from tests.hosted.openai_audio import OpenAiAudio
from tests.hosted.openai_realtime_voice import OpenAiRealtimeVoice
from tests.hosted.timed_voices import Cartesia, ElevenLabs
from tests.hosted.vendor import drop


class OpenAiPipeline(DialogPeer):
    name = "pipeline_openai"
    has_key = True

    def __init__(self):
        self.recognizer = self.synthesizer = self.openai = OpenAiAudio(SECRET)
        self.openai.voice = lambda text: Speech.of(NEW if text == "OK." else text).audio(24000)
        super().__init__()

    @property
    def words(self):
        return self.openai.words

    @words.setter
    def words(self, text):
        self.openai.words = text
        if text and self.recognizer is not self.openai:
            self.recognizer.expect(text)

    async def engines(self):
        for server in {self.synthesizer, self.recognizer}:
            await self.stack.enter_async_context(server)
        engines = {"asr": self.recognizer.settings(), "tts": self.synthesizer.settings()}
        if self.refusing:
            self.recognizer.key = "another"
        return engines

    async def fail(self):
        self.synthesizer.faults = [drop] * 100
        await self.latest.send(Speech(NEW, 1))


class OpenAiRealtimeVoicePipeline(OpenAiPipeline):
    name = "pipeline_openai_realtime_voice"

    def __init__(self):
        super().__init__()
        self.synthesizer = OpenAiRealtimeVoice(SECRET)
        self.synthesizer.voice = self.openai.voice


class DeepgramPipeline(OpenAiPipeline):
    name = "pipeline_deepgram"

    def __init__(self):
        super().__init__()
        self.recognizer = DeepgramListen(SECRET)


class FluxPipeline(OpenAiPipeline):
    name = "pipeline_flux"

    def __init__(self):
        super().__init__()
        self.recognizer = DeepgramFlux(SECRET)


class ElevenLabsPipeline(OpenAiPipeline):
    name, vendor = "pipeline_elevenlabs", ElevenLabs
    heard_precision_s = WORD_S + 0.06  # only whole words count

    def __init__(self):
        super().__init__()
        self.synthesizer = self.vendor(SECRET)
        self.synthesizer.voice = lambda text: self.openai.voice(text).worded(text)

    async def engines(self):
        engines = await super().engines()
        if self.refusing:
            self.recognizer.key, self.synthesizer.key = SECRET, "another"
        return engines


class CartesiaPipeline(ElevenLabsPipeline):
    name, vendor = "pipeline_cartesia", Cartesia
