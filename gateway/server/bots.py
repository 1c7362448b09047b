"""The configured bots, made ready to take calls: models loaded, fixed prompts rendered."""

import asyncio
import time
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
import structlog

from gateway.actions import Ledger
from gateway.actions.call_actions import CallActions
from gateway.audio.sound import TELEPHONE_RATE, WIDEBAND_RATE, Audio
from gateway.audio.wav import read_wav
from gateway.backends.base import CallInfo
from gateway.backends.candidate import Candidate
from gateway.backends.fallback import CurrentTranscriber, Fallback
from gateway.backends.registry import CallParts, backend_factory
from gateway.backends.transcriber import transcriber_for
from gateway.call.pending import PendingCall
from gateway.call.prompts import Prompts
from gateway.config.language import locale_of, name_of
from gateway.config.schema import Bot, LocalAsr, PiperTts, Prompt
from gateway.dialog.briefing import briefing
from gateway.dsp.silero import load_model
from gateway.errors import GatewayError
from gateway.link import LinkError, WebClient
from gateway.speech import LocalSpeech, Recognizer, SpeechError, Synthesizer
from gateway.speech.engines import recognizer_for, synthesizer_for
from gateway.timeline import Timeline

RENDER_AGAIN_S = 60  # between tries, while a local voice stands in
BRIEFING_S = 5  # to synthesise one

log = structlog.get_logger()


class ReadyBot:
    def __init__(self, settings: Bot, speech: LocalSpeech, web: WebClient) -> None:
        """Registers the models that the bot needs; `warm` works once `speech` has started."""
        self.settings, self._speech, self._web = settings, speech, web
        phrases = settings.phrasebook.say
        name_of(settings.language)  # these read files, which the first call must not wait for
        locale_of(settings.language)
        hands_over = settings.apology is None and settings.transfer.falls_back_on("backend_failure")
        self._apology = settings.apology or Prompt(text=phrases.apology)
        self._hand_over = Prompt(text=phrases.hand_over) if hands_over else None
        self._takeover = (settings.takeover or Prompt(text=phrases.takeover)) if settings.fallback_backend else None
        self._offer = Prompt(text=phrases.offer_call) if settings.transfer.mode == "attended" else None
        self._prompts: dict[int, Prompts] = {}
        self._notices: dict[int, Audio] = {}
        self._render_again_at: float | None = None
        self.factories = {key: backend_factory(backend, settings) for key, backend in settings.backends.items()}
        if self.recognizes:
            _ = self.recognizer
        if self.synthesizes:
            _ = self.synthesizer

    @property
    def recognizes(self) -> bool:
        return any(map(self._recognizes, self.settings.backends))

    @property
    def recognizes_locally(self) -> bool:
        """On every call, and not only after a failure."""
        return self._recognizes("backend") and isinstance(self.settings.asr, LocalAsr)

    @property
    def synthesizes(self) -> bool:
        prompts = (self.settings.greeting, self._apology, self._takeover, self.settings.voicemail.message)
        needs_speech = any(factory.needs_speech for factory in self.factories.values())
        return needs_speech or self._offer is not None or any(prompt and not prompt.audio for prompt in prompts)

    @cached_property
    def recognizer(self) -> Recognizer:
        return recognizer_for(self.settings, self._speech, self._web)

    @cached_property
    def synthesizer(self) -> Synthesizer:
        return synthesizer_for(self.settings, self._speech, self._web)

    async def warm(self) -> None:
        """A hosted voice that is down does not stop the start: that is when the fallbacks are needed most."""
        self.preload()
        if self.settings.barge_in.mode == "adaptive":
            load_model()
        try:
            await self._render_all(None)
        except LinkError as error:
            log.warning("prompts_in_local_voice", cause=str(error))
            stand_in = self._speech.synthesizer(PiperTts(), self.settings.language)
            try:
                await self._speech.start()
                await self._render_all(stand_in)
            except SpeechError as second:
                raise SpeechError(f"tts: {error}; and no local voice can stand in for it: {second}") from None
            self._render_again_at = 0

    def preload(self) -> None:
        """Has a server that loads its language models on demand begin with that."""
        for model in filter(None, (factory.language_model for factory in self.factories.values())):
            from gateway.dialog.llm import Endpoint  # a slow import, which its dialog has made already

            Endpoint(model, self._web.session).preload()

    def prepare(self, info: CallInfo, ledger: Ledger) -> PendingCall:
        self.preload()
        if self._render_again_at is not None and time.monotonic() >= self._render_again_at:
            self._render_again_at = time.monotonic() + RENDER_AGAIN_S
            self._rendering = asyncio.create_task(self._render_again())
        timeline = Timeline()
        actions = ledger.for_call(info.id, info.bot, info.caller, timeline)
        first = self.candidate("backend", info, actions)
        if self.settings.fallback_backend is None:
            return PendingCall(info, self.settings, self._prompts, first, timeline)
        both = Fallback(first, partial(self.candidate, "fallback_backend", info, actions), actions, self._notices)
        transcriber = CurrentTranscriber(both) if first.transcriber else None
        return PendingCall(info, self.settings, self._prompts, Candidate(first.kind, both, transcriber), timeline)

    async def brief(self, handoff: dict[str, Any]) -> Audio:
        """For an attended transfer. A voice that fails costs the details, but not the question."""
        try:
            async with asyncio.timeout(BRIEFING_S):
                text = briefing(self.settings, handoff)
                details = [(await self.synthesizer.synthesize(text, TELEPHONE_RATE)).samples] if text else []
        except (GatewayError, TimeoutError) as error:
            log.warning("briefing_failed", call_id=handoff["call_id"], cause=str(error) or "the voice took too long")
            details = []
        return Audio(np.concatenate([*details, self._offer_audio.samples]), TELEPHONE_RATE)

    def candidate(self, key: str, info: CallInfo, actions: CallActions) -> Candidate:
        """One call's backend, by its key in `Bot.backends`."""
        transcriber = transcriber_for(self.recognizer) if self._recognizes(key) else None
        factory = self.factories[key]
        synthesizer = self.synthesizer if factory.needs_speech else None
        backend = factory.make(CallParts(info, self._web, actions, transcriber, synthesizer))
        return Candidate(self.settings.backends[key].type, backend, transcriber)

    def _recognizes(self, key: str) -> bool:
        factory, settings = self.factories[key], self.settings
        ends_turns_by_words = factory.answers_turns and settings.turns.mode == "adaptive"
        return factory.needs_speech or ends_turns_by_words or settings.barge_in.verdict == "local_asr"

    async def _render_again(self) -> None:
        with suppress(LinkError):  # the start has logged it
            await self._render_all(None)
            self._render_again_at = None
            log.info("prompts_in_hosted_voice")

    async def _render_all(self, stand_in: Synthesizer | None) -> None:
        settings = self.settings
        wideband = all(factory.wideband for factory in self.factories.values())
        for rate in (TELEPHONE_RATE, WIDEBAND_RATE) if wideband else (TELEPHONE_RATE,):
            render = partial(self._render, stand_in, rate)
            self._prompts[rate] = Prompts(
                await render(settings.greeting) if settings.greeting else None,
                await render(self._apology),
                await render(self._hand_over) if self._hand_over else None,
                await render(settings.voicemail.message) if settings.voicemail.message else None,
            )
            if self._takeover:
                self._notices[rate] = await render(self._takeover)
        if self._offer:
            self._offer_audio = await self._render(stand_in, TELEPHONE_RATE, self._offer)

    async def _render(self, stand_in: Synthesizer | None, rate: int, prompt: Prompt) -> Audio:
        text = prompt.text or ""
        if prompt.audio:
            audio = (await asyncio.to_thread(read_wav, prompt.audio)).at_rate(rate)
        else:
            audio = await (stand_in or self.synthesizer).synthesize(text, rate)
        return audio if audio.words else audio.worded(text)
