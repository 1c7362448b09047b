"""Gives a bot the speech engines that it names: the local ones, hosted ones, or the user's own classes."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from gateway.audio import Audio
from gateway.config import Bot, Plugin
from gateway.config.hosted import CartesiaTts, DeepgramAsr, ElevenLabsTts, OpenAiAsr, OpenAiTts
from gateway.link import WebClient
from gateway.plugins import load_plugin
from gateway.speech.hosted import (
    CartesiaSynthesizer,
    Deepgram,
    ElevenLabsSynthesizer,
    Flux,
    OpenAiRealtimeVoice,
    OpenAiRecognizer,
    OpenAiSynthesizer,
)
from gateway.speech.interface import Recognizer, SpeechError, Synthesizer, Transcript
from gateway.speech.local import HUNG_S, LocalSpeech
from gateway.speech.memo import AudioMemo

T = TypeVar("T")


def recognizer_for(bot: Bot, speech: LocalSpeech, web: WebClient) -> Recognizer:
    if isinstance(bot.asr, Plugin):
        return _OwnRecognizer(bot.asr.target, load_plugin(bot.asr, Recognizer.transcribe)())
    if isinstance(bot.asr, OpenAiAsr):
        return OpenAiRecognizer(bot.asr, bot.language, web, bot.vocabulary)
    if isinstance(bot.asr, DeepgramAsr):
        return (Flux if bot.asr.is_flux else Deepgram)(bot.asr, bot.language, web, bot.vocabulary)
    return speech.recognizer(bot.asr, bot.language, bot.vocabulary)


def synthesizer_for(bot: Bot, speech: LocalSpeech, web: WebClient) -> Synthesizer:
    if isinstance(bot.tts, Plugin):
        return _OwnSynthesizer(bot.tts.target, load_plugin(bot.tts, Synthesizer.synthesize)(), AudioMemo())
    if isinstance(bot.tts, OpenAiTts):
        return (OpenAiRealtimeVoice if bot.tts.is_realtime else OpenAiSynthesizer)(bot.tts, web)
    if isinstance(bot.tts, ElevenLabsTts):
        return ElevenLabsSynthesizer(bot.tts, bot.language, web)
    if isinstance(bot.tts, CartesiaTts):
        return CartesiaSynthesizer(bot.tts, bot.language, web)
    return speech.synthesizer(bot.tts, bot.language)


@dataclass(frozen=True)
class _OwnRecognizer:
    name: str
    engine: Recognizer

    async def transcribe(self, audio: Audio, *, urgent: bool = False) -> Transcript:
        return await _checked(self.name, self.engine.transcribe(audio, urgent=urgent), Transcript)


@dataclass(frozen=True)
class _OwnSynthesizer:
    name: str
    engine: Synthesizer
    memo: AudioMemo

    async def synthesize(self, text: str, rate: int) -> Audio:
        return await self.memo.get((text, rate), partial(self._render, text, rate))

    async def _render(self, text: str, rate: int) -> Audio:
        audio = await _checked(self.name, self.engine.synthesize(text, rate), Audio)
        samples = np.asarray(audio.samples)
        if samples.ndim != 1 or samples.dtype.kind != "f":
            raise SpeechError(f"{self.name} must return mono samples as floats from -1 to 1")
        return Audio(samples.astype(np.float32), audio.rate, audio.words).at_rate(rate)


async def _checked(name: str, work: Awaitable[T], kind: type[T]) -> T:
    try:
        result = await asyncio.wait_for(work, HUNG_S)
    except TimeoutError:
        raise SpeechError(f"{name} timed out") from None
    if not isinstance(result, kind):
        raise SpeechError(f"{name} returned {type(result).__name__} instead of {kind.__name__}")
    return result
