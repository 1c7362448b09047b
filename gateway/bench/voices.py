"""The caller's synthetic voices. Unlike a bot's, they say a text the same way in every run."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from gateway.audio.sound import TELEPHONE_RATE, Audio
from gateway.config import PiperTts
from gateway.config.language import primary
from gateway.errors import GatewayError
from gateway.speech import CALLER_VOICE, LocalSpeech, SpeechError
from gateway.speech.models import default_voice, voice_file

Speak = Callable[[str, str | None, float], Awaitable[Audio]]  # text, voice, rate


@asynccontextmanager
async def voices(language: str) -> AsyncIterator[Speak]:
    """A voice is loaded when it first speaks, so a suite of recordings needs no model."""
    loaded: dict[str | None, tuple[LocalSpeech, str | None]] = {}

    async def speak(text: str, voice: str | None, rate: float) -> Audio:
        if voice not in loaded:
            loaded[voice] = speech, file = (
                LocalSpeech(),
                await asyncio.to_thread(deterministic_copy, voice, language, folder),
            )
            speech.synthesizer(PiperTts(voice=file), language)
            await speech.start()
        speech, file = loaded[voice]
        audio = await speech.synthesizer(PiperTts(voice=file, speed=rate), language).synthesize(text, TELEPHONE_RATE)
        if not audio.seconds:
            raise GatewayError(f"there is nothing to pronounce in {text!r}")
        return audio

    with TemporaryDirectory() as folder:
        try:
            yield speak
        finally:
            await asyncio.gather(*(speech.close() for speech, _ in loaded.values()))


def deterministic_copy(voice: str | None, language: str, folder: str) -> str | None:
    """A copy of the voice with its randomness turned off; None leaves the choice of a stand-in to the engine."""
    try:
        original = voice_file(voice or (CALLER_VOICE if primary(language) == "en" else default_voice(language)))
    except SpeechError:
        if voice or primary(language) == "en":
            raise
        return None
    settings = json.loads(Path(f"{original}.json").read_bytes())
    settings["inference"] = settings.get("inference", {}) | {"noise_scale": 0, "noise_w": 0}
    (copy := Path(mkdtemp(dir=folder), original.name)).symlink_to(original)
    Path(f"{copy}.json").write_text(json.dumps(settings), encoding="utf-8")
    return str(copy)
