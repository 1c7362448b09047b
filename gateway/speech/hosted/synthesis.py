"""`tts: {type: openai}`: /audio/speech, which gives no word times."""

from collections.abc import AsyncGenerator

from gateway.config.hosted import OpenAiTts
from gateway.link import WebClient, read_piece
from gateway.speech.hosted.decoding import Decoder
from gateway.speech.hosted.service import Service, without_nulls
from gateway.speech.hosted.synthesizer import HostedSynthesizer, Part


class OpenAiSynthesizer(HostedSynthesizer):
    settings: OpenAiTts

    def __init__(self, settings: OpenAiTts, web: WebClient) -> None:
        super().__init__(settings, Service(settings, web, "synthesiser", "/audio/speech"))
        fields = settings.model_dump(include={"model", "voice", "instructions", "speed"})
        self._fields = without_nulls(fields | {"response_format": settings.format, **(settings.extra_body or {})})

    async def _speak(self, text: str, rate: int, limit_s: float) -> AsyncGenerator[Part]:
        async with self._service.post(limit_s, json={**self._fields, "input": text}) as response:
            decoder = Decoder(self.settings.sample_rate, rate, response.content_type)
            while chunk := await read_piece(response):
                yield decoder.feed(chunk)
            yield decoder.finish()
