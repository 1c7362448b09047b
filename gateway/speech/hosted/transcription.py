"""`asr: {type: openai}`: one request to /audio/transcriptions for each stretch of speech."""

import math
import wave
from functools import partial
from io import BytesIO
from statistics import fmean
from typing import Any

import aiohttp
from pydantic import BaseModel, ValidationError

from gateway.audio import TELEPHONE_RATE, Audio, silence, to_pcm16
from gateway.config.engine_languages import WHISPER
from gateway.config.hosted import OpenAiAsr
from gateway.config.language import code_among, primary
from gateway.link import LinkError, WebClient, has_too_many_values, read_piece, retried
from gateway.speech.hints import openai_hints
from gateway.speech.hosted.service import Service, flattened
from gateway.speech.hosted.span import MOST_CHARACTERS
from gateway.speech.interface import Transcript
from gateway.speech.wording import without_tags

SHORTEST_S = 0.25  # OpenAI refuses very short files
LARGEST_ANSWER = 1 << 20
NO_SPEECH = 0.6  # above this, Whisper has made its words up


class _Token(BaseModel):
    logprob: float | None = None


class _Segment(BaseModel):
    avg_logprob: float | None = None
    no_speech_prob: float | None = None


class _Answer(BaseModel):
    text: str
    logprobs: list[_Token] | None = None
    segments: list[_Segment] | None = None

    def transcript(self) -> Transcript:
        segments = self.segments or []
        scores = [token.logprob for token in self.logprobs or ()] or [segment.avg_logprob for segment in segments]
        known = [min(score, 0) for score in scores if score is not None and not math.isnan(score)]
        no_speech = min((segment.no_speech_prob or 0 for segment in segments), default=0)
        # Brackets hold a noise, such as "(coughs)", or else an area code.
        text = self.text[:MOST_CHARACTERS]
        text = " ".join(text.split()) if any(map(str.isdigit, text)) else without_tags(text)
        if not text or no_speech > NO_SPEECH:
            return Transcript("", 0, no_speech or 1)
        return Transcript(text, math.exp(fmean(known or [0])), no_speech)


class OpenAiRecognizer:
    def __init__(self, settings: OpenAiAsr, language: str, web: WebClient, vocabulary: tuple[str, ...] = ()) -> None:
        self.settings = settings
        self._service = Service(settings, web, "recogniser", "/audio/transcriptions")
        hints = openai_hints(settings.model, vocabulary, settings.prompt)
        fields = {
            "model": settings.model,
            **hints,
            **_dialect(settings.model, code_among(language, WHISPER) or primary(language)),
        }
        self._fields = list(flattened(fields | (settings.extra_body or {}), "[]"))

    async def connect(self) -> None:
        """Only a real request shows that the address, the key and the model all work."""
        if not self._service.known_to_work:
            await self.transcribe(Audio(silence(0), TELEPHONE_RATE))

    async def transcribe(self, audio: Audio, *, urgent: bool = False) -> Transcript:
        return await retried(partial(self._request, _wav(audio), audio.seconds), self.settings.attempts)

    async def _request(self, wav: bytes, seconds: float) -> Transcript:
        form = aiohttp.FormData(self._fields, quote_fields=False)
        form.add_field("file", wav, filename="speech.wav", content_type="audio/wav")
        name, body = self._service.name, bytearray()
        async with self._service.post(2 * self.settings.timeout_s + seconds, data=form) as response:
            while chunk := await read_piece(response):
                body += chunk
                if len(body) > LARGEST_ANSWER:
                    raise LinkError(f"{name} sent an endless answer", passing=False)
            if has_too_many_values(body):
                raise LinkError(f"{name} sent an answer of too many values", passing=False)
            try:
                return _Answer.model_validate_json(body).transcript()
            except ValidationError:
                raise LinkError(f"{name} sent something other than a transcription in JSON") from None


def _dialect(model: str, language: str) -> dict[str, Any]:
    """Each family takes the language and gives its confidence in its own way, and refuses the others'."""
    if "whisper" in model.lower():
        return {"language": language, "response_format": "verbose_json"}
    hint = {"languages": [language]} if model.startswith("gpt-transcribe") else {"language": language}
    scored = model.startswith("gpt-") and "diarize" not in model
    return {**hint, "response_format": "json", "include": ["logprobs"] if scored else None}


def _wav(audio: Audio) -> bytes:
    file = BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, audio.rate, 0, "NONE", ""))
        writer.writeframes(to_pcm16(audio.samples).tobytes().ljust(2 * round(SHORTEST_S * audio.rate), b"\0"))
    return file.getvalue()
