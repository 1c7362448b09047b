"""Tries out everything remote that the bots depend on, without a call."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from gateway.actions import Ledger
from gateway.audio.sound import TELEPHONE_RATE, Audio, silence
from gateway.backends.base import Backend, CallInfo
from gateway.backends.transcriber import Transcriber, transcriber_for
from gateway.config import Config, LlmDialog, PiperTts
from gateway.config.hosted import DeepgramAsr
from gateway.config.schema import LocalAsr
from gateway.errors import GatewayError
from gateway.link import WebClient
from gateway.server.bots import ReadyBot
from gateway.speech import LocalSpeech
from gateway.timeline import Timeline

AT_ONCE = 4  # many bots often share one account and its rate limit
LIMIT_S = 60


class Finding(NamedTuple):
    setting: str
    kind: str
    failure: str | None
    seconds: float


class _Probe(NamedTuple):
    setting: str
    kind: str
    attempt: Callable[[], Awaitable[object]]


async def probe(config: Config) -> AsyncIterator[Finding]:
    """In the order of the configuration. Local models are not loaded, and nothing is stored."""
    async with AsyncExitStack() as stack:
        web, speech, slots = WebClient(), LocalSpeech(config.speech), asyncio.Semaphore(AT_ONCE)
        stack.push_async_callback(web.close)
        ledger = await stack.enter_async_context(Ledger(Path(stack.enter_context(TemporaryDirectory())), config.bots))
        tries = [
            asyncio.create_task(_try(name, each, slots))
            for name, settings in config.bots.items()
            for each in _probes(name, ReadyBot(settings, speech, web), ledger, web)
        ]
        for each in tries:
            stack.callback(each.cancel)
        for each in tries:
            yield await each


def _probes(name: str, bot: ReadyBot, ledger: Ledger, web: WebClient) -> Iterator[_Probe]:
    settings, info = bot.settings, CallInfo("gateway-check", name, "gateway-check", name)
    for key, factory in bot.factories.items():
        if model := factory.language_model:
            yield _Probe(f"{key}.dialog", model.type, partial(_ask, model, bot, web))
        elif not factory.has_dialog:
            candidate = bot.candidate(key, info, ledger.for_call(info.id, name, info.caller, Timeline()))
            yield _Probe(key, candidate.kind, partial(_connect, candidate.backend))
    if bot.recognizes and isinstance(settings.asr, DeepgramAsr):
        yield _Probe("asr", settings.asr.type, partial(_connect, transcriber_for(bot.recognizer)))
    elif bot.recognizes and not isinstance(settings.asr, LocalAsr):
        quiet = Audio(silence(TELEPHONE_RATE // 2), TELEPHONE_RATE)
        yield _Probe("asr", settings.asr.type, partial(bot.recognizer.transcribe, quiet))
    if bot.synthesizes and not isinstance(settings.tts, PiperTts):
        yield _Probe("tts", settings.tts.type, partial(bot.synthesizer.synthesize, "OK.", TELEPHONE_RATE))


async def _try(bot: str, probe: _Probe, slots: asyncio.Semaphore) -> Finding:
    failure, clock = None, asyncio.get_running_loop().time
    async with slots:
        began = clock()
        try:
            async with asyncio.timeout(LIMIT_S):
                await probe.attempt()
        except* GatewayError as errors:
            failure = str(errors.exceptions[0])
        except* TimeoutError:
            failure = "timed out"
        except* Exception as errors:  # noqa: BLE001 - a user's engine may raise anything, and quote its key
            failure = f"raised {type(errors.exceptions[0]).__name__}"
    return Finding(f"bots.{bot}.{probe.setting}", probe.kind, failure, clock() - began)


async def _connect(part: Backend | Transcriber) -> None:
    try:
        await part.connect()
    finally:
        await part.close()


async def _ask(model: LlmDialog, bot: ReadyBot, web: WebClient) -> None:
    """With the tools, which some servers refuse. What the model calls is not carried out."""
    from gateway.dialog.llm import Endpoint, Tools  # a slow import

    request = {"messages": [{"role": "user", "content": "Say OK."}], "tools": Tools(bot.settings).definitions}
    await Endpoint(model, web.session).complete(request, lambda text: None)
