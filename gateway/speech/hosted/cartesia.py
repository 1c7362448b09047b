"""`tts: {type: cartesia}`: server-sent events with audio, and others with the times of its words."""

from collections.abc import AsyncGenerator
from http import HTTPStatus

from pydantic import Base64Bytes

from gateway.audio import Word
from gateway.config.engine_languages import CARTESIA
from gateway.config.hosted import CartesiaTts
from gateway.config.language import code_among, primary
from gateway.link import LinkError, WebClient
from gateway.speech.hosted.decoding import Decoder, Undecodable, lines, parsed, rate_to_ask_for
from gateway.speech.hosted.service import Message, Service, without_nulls
from gateway.speech.hosted.synthesizer import HostedSynthesizer, Part

API_VERSION = "2026-08-14"


class _Times(Message):
    words: list[str]
    start: list[float]
    end: list[float]


class _Event(Message):
    type: str
    data: Base64Bytes | None = None
    word_timestamps: _Times | None = None
    status_code: int = HTTPStatus.INTERNAL_SERVER_ERROR
    message: str | None = None


class CartesiaSynthesizer(HostedSynthesizer):
    gives_times = True

    def __init__(self, settings: CartesiaTts, language: str, web: WebClient) -> None:
        super().__init__(settings, Service(settings, web, "synthesiser", "/tts/sse", root=""))
        extra = dict(settings.extra_body or {})
        code = code_among(language, CARTESIA) or primary(language)
        fields = {
            "model_id": settings.model,
            "voice": {"id": settings.voice},
            "language": None if "locale" in extra else code,  # a request may not have both
            "generation_config": {"speed": settings.speed, **(extra.pop("generation_config", None) or {})},
            "add_timestamps": True,
            "use_normalized_timestamps": False,
        }
        self._fields = without_nulls(fields | extra)

    async def _speak(self, text: str, rate: int, limit_s: float) -> AsyncGenerator[Part]:
        asked = rate_to_ask_for(rate)
        decoder, is_done = Decoder(asked, rate), False
        output = {"container": "raw", "encoding": "pcm_s16le", "sample_rate": asked}
        body = {**self._fields, "transcript": text, "output_format": output}
        headers = {"Cartesia-Version": API_VERSION, "Accept": "text/event-stream"}
        async with self._service.post(limit_s, headers=headers, json=body) as response:
            if response.content_type != "text/event-stream":
                raise Undecodable(f"{response.content_type} instead of events")
            async for line in lines(response):  # to the end, so that the connection is kept
                if not line.startswith(b"data:"):
                    continue
                match event := parsed(_Event, line.removeprefix(b"data:")):
                    case _Event(type="chunk", data=bytes(audio)):
                        yield decoder.feed(audio)
                    case _Event(type="timestamps", word_timestamps=_Times() as times):
                        yield list(map(Word, times.words, times.start, times.end))
                    case _Event(type="error"):
                        raise self._failure(event)
                is_done |= event.type == "done"
            if not is_done:
                raise LinkError(f"{self._service.name} broke off its answer")
            yield decoder.finish()

    def _failure(self, event: _Event) -> LinkError:
        status, service = event.status_code, self._service
        passing = status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS
        return LinkError(f"{service.name} reported error {status}{service.login.quote(event.message)}", passing=passing)
