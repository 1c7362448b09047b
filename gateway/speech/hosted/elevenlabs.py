"""`tts: {type: elevenlabs}`: lines of JSON, each with more audio and perhaps the times of more characters."""

from collections.abc import AsyncGenerator

from pydantic import Base64Bytes

from gateway.audio import Word
from gateway.config.engine_languages import ELEVENLABS_V2_5
from gateway.config.hosted import ElevenLabsTts
from gateway.config.language import code_among, primary
from gateway.link import WebClient
from gateway.speech.hosted.decoding import Decoder, lines, parsed, rate_to_ask_for
from gateway.speech.hosted.service import Message, Service, flattened, without_nulls
from gateway.speech.hosted.synthesizer import HostedSynthesizer, Part


class _Alignment(Message):
    """Its times count from the start of the whole answer."""

    characters: list[str]
    character_start_times_seconds: list[float]
    character_end_times_seconds: list[float]


class _Chunk(Message):
    audio_base64: Base64Bytes | None
    alignment: _Alignment | None = None


class ElevenLabsSynthesizer(HostedSynthesizer):
    gives_times = True

    def __init__(self, settings: ElevenLabsTts, language: str, web: WebClient) -> None:
        path = f"/text-to-speech/{settings.voice}/stream/with-timestamps"
        super().__init__(settings, Service(settings, web, "synthesiser", path))
        extra = dict(settings.extra_body or {})
        # Any `voice_settings` override those that are stored with the voice.
        voice = ({} if settings.speed == 1 else {"speed": settings.speed}) | (extra.pop("voice_settings", None) or {})
        code = code_among(language, ELEVENLABS_V2_5) or primary(language)
        fields = {
            "model_id": settings.model,
            "language_code": code if settings.takes_language else None,
            "voice_settings": voice or None,
        }
        self._fields, self._query = without_nulls(fields | extra), list(flattened(settings.parameters or {}))

    async def _speak(self, text: str, rate: int, limit_s: float) -> AsyncGenerator[Part]:
        asked = rate_to_ask_for(rate)
        decoder, query = Decoder(asked, rate), [*self._query, ("output_format", f"pcm_{asked}")]
        async with self._service.post(limit_s, params=query, json={**self._fields, "text": text}) as response:
            async for line in lines(response):
                chunk = parsed(_Chunk, line)
                if times := chunk.alignment:
                    starts, ends = times.character_start_times_seconds, times.character_end_times_seconds
                    yield list(map(Word, times.characters, starts, ends))
                yield decoder.feed(chunk.audio_base64 or b"")
            yield decoder.finish()
