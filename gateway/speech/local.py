"""The engines of one gateway process, shared by all its bots and calls."""

import asyncio
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import structlog

from gateway.audio import Audio
from gateway.config.language import code_among, primary
from gateway.config.lexicon import entries_in
from gateway.config.schema import LocalAsr, ParakeetAsr, PiperTts, Speech
from gateway.speech.cores import allowed_cores, cpu_quota, worker_sizes
from gateway.speech.hints import PROMPT_BYTES, fitting
from gateway.speech.interface import Recognizer, SpeechError, Synthesizer, Transcript
from gateway.speech.jobs import Overloaded
from gateway.speech.load import objection
from gateway.speech.memo import AudioMemo
from gateway.speech.models import (
    DEFAULT_VOICE,
    default_voice,
    default_whisper,
    parakeet_folder,
    voice_file,
    whisper_folder,
)
from gateway.speech.pool import Pool
from gateway.speech.worker import Engine, Worker
from gateway.threads import in_daemon_thread

log = structlog.get_logger()

HUNG_S = 30  # generous, since a niced worker on a busy host is slow without being stuck
VERDICT_WAIT_S = 2.5  # by then the call has decided without the words
UNHEARD = Transcript("", 0, 0)  # somebody spoke, and the words are not known
_ESPEAK = Engine("gateway.speech.espeak:Espeak")


@dataclass(eq=False)
class _Model:
    pool: Pool
    fetch: Callable[[], Engine]
    has_stand_in: bool = False
    engine: Engine | None = None
    started: bool = False

    def pulled(self) -> Engine:
        if self.engine is None:
            raise SpeechError("the speech engines were not started with this model")
        return self.engine

    @contextmanager
    def fetching(self) -> Iterator[None]:
        try:
            yield
        except SpeechError as error:
            if not self.has_stand_in:
                raise
            if not shutil.which("espeak-ng"):
                raise SpeechError(f"{error} Installing espeak-ng would give a stand-in voice.") from error
            log.warning("voice unavailable, using espeak-ng instead", reason=str(error))
            self.engine = _ESPEAK


@dataclass(frozen=True)
class LocalRecognizer:
    _model: _Model
    _language: str
    _vocabulary: tuple[str, ...]
    _max_wait_s: float
    _overtakes: bool = False

    @property
    def overtaking(self) -> "LocalRecognizer":
        """As exact as this one, but it queues among the urgent jobs."""
        return replace(self, _overtakes=True)

    @property
    def busy(self) -> bool:
        """No worker is free, so this is no time for work that may prove needless."""
        return self._model.pool.busy

    async def transcribe(self, audio: Audio, *, urgent: bool = False) -> Transcript:
        """A turn that is dropped comes back as `UNHEARD`, since an error would end its call."""
        job = (self._model.pulled(), audio, self._language, urgent, self._vocabulary)
        wait_s = min(VERDICT_WAIT_S, self._max_wait_s) if urgent else self._max_wait_s
        try:
            transcript: Transcript = await self._model.pool.run(
                *job, limit_s=HUNG_S + 2 * audio.seconds, wait_s=wait_s, urgent=urgent or self._overtakes
            )
        except Overloaded as error:
            if urgent:
                raise
            log.warning("turn_dropped", cause=str(error))
            return UNHEARD
        return transcript


@dataclass(frozen=True)
class _Synthesizer:
    model: _Model
    language: str
    speed: float
    lexicon: dict[str, str]
    memo: AudioMemo

    async def synthesize(self, text: str, rate: int) -> Audio:
        """Never expires: a late reply is better than none, and one that is no longer wanted is cancelled."""
        job = (self.model.pulled(), text, self.language, self.speed, rate, entries_in(text, self.lexicon))
        return await self.memo.get(job, partial(self.model.pool.run, *job, limit_s=HUNG_S + len(text) / 10))


class LocalSpeech:
    """Ask for every recognizer and synthesizer first, then `start`. Both can be done again while calls run."""

    def __init__(self, settings: Speech | None = None) -> None:
        self._settings = settings or Speech()
        self._sizes = sizes = worker_sizes(self._settings, allowed_cores(), cpu_quota())
        cores = asyncio.Semaphore(sizes.at_once)
        # Two pools, so that a reply never waits behind somebody's long utterance.
        self._asr, self._tts = Pool(sizes.asr, cores=cores), Pool(sizes.tts, cores=cores)
        self._models: dict[tuple[str, str], _Model] = {}
        self._memo = AudioMemo()
        self._starting = asyncio.Lock()
        self._serving = False

    def recognizer(self, settings: LocalAsr, language: str, vocabulary: tuple[str, ...] = ()) -> Recognizer:
        """A `vocabulary` takes the place of the settings' own."""
        vocabulary = vocabulary or settings.vocabulary
        if isinstance(settings, ParakeetAsr):
            name, fetch = settings.model, _parakeet
        else:
            name, fetch = settings.model or default_whisper(language), _whisper
            vocabulary = fitting(vocabulary, PROMPT_BYTES)
        model = self._models.setdefault((settings.type, name), _Model(self._asr, partial(fetch, name)))
        return LocalRecognizer(model, language, vocabulary, self._settings.max_wait_s)

    def synthesizer(self, settings: PiperTts, language: str) -> Synthesizer:
        name = settings.voice or DEFAULT_VOICE.get(code_among(language, DEFAULT_VOICE) or "")
        has_stand_in = not settings.voice and primary(language) != "en"
        key = ("piper or espeak" if has_stand_in else "piper", name or language)
        model = self._models.setdefault(key, _Model(self._tts, partial(_piper, name, language), has_stand_in))
        return _Synthesizer(model, language, settings.speed, settings.lexicon, self._memo)

    @property
    def fault(self) -> str | None:
        """Why the engines are not healthy, if they are not."""
        return self._asr.fault or self._tts.fault

    def refusal(self, calls: int) -> str | None:
        """Why they cannot take another call beside the `calls` that use them, if they cannot."""
        limit = self._settings.max_calls
        if limit != "auto":
            return "speech.max_calls is reached" if limit != "off" and calls >= limit else None
        for work, pool in (("recognition", self._asr), ("synthesis", self._tts)):
            if cause := objection(pool.load, calls, self._sizes.asr, self._settings.max_wait_s):
                return f"local speech {work} is at its limit: {cause}"
        return None

    def pull(self) -> None:
        """Fetches whatever is not cached yet. Blocks."""
        for model in list(self._models.values()):
            with model.fetching():
                model.engine = model.engine or model.fetch()

    async def start(self) -> None:
        """Returns when the workers have the models that are new. If it fails or is cancelled, those are forgotten."""
        async with self._starting:
            new = [model for model in self._models.values() if not model.started]
            loaded = {model.engine for model in self._models.values() if model.started}

            def engines(pool: Pool) -> list[Engine]:
                wanted = dict.fromkeys(model.engine for model in new if model.pool is pool)
                return [engine for engine in wanted if engine and engine not in loaded]

            try:
                await (_pull_elsewhere(new) if self._serving else in_daemon_thread(self.pull))
                async with asyncio.TaskGroup() as tasks:
                    for pool in (self._asr, self._tts):
                        tasks.create_task(pool.start(engines(pool)))
            except BaseException as error:
                self.forget_new_models()
                await asyncio.gather(*(pool.unload(engines(pool)) for pool in (self._asr, self._tts)))
                if isinstance(error, ExceptionGroup):
                    raise error.exceptions[0] from None
                raise
            for model in new:
                model.started = True
            self._serving = True

    def forget_new_models(self) -> None:
        """For whoever has asked for models, and then gives up before `start`."""
        self._models = {key: model for key, model in self._models.items() if model.started}

    async def close(self) -> None:
        await asyncio.gather(self._asr.close(), self._tts.close())


def _whisper(model: str) -> Engine:
    return Engine("gateway.speech.whisper:Whisper", (str(whisper_folder(model)),))


def _parakeet(model: str) -> Engine:
    return Engine("gateway.speech.parakeet:Parakeet", (str(parakeet_folder(model)),))


def _piper(voice: str | None, language: str) -> Engine:
    return Engine("gateway.speech.piper:Piper", (str(voice_file(voice or default_voice(language))),))


async def _pull_elsewhere(models: list[_Model]) -> None:
    """In a process: a thread that converts a model holds the interpreter for many ticks of the media clock."""
    if not models:
        return
    worker = await Worker.spawn()
    try:
        for model in models:
            with model.fetching():
                model.engine = model.engine or await worker.call(model.fetch)
    finally:
        await worker.kill()
