"""Tries out everything remote that the bots depend on, without a call."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack
from functools import partial
from typing import NamedTuple

from gateway.audio.sound import TELEPHONE_RATE
from gateway.backends.base import CallInfo
from gateway.backends.registry import BackendFactory, RealtimeFactory
from gateway.config import Config, LlmDialog, PiperTts
from gateway.config.llm import LlmUnderstanding
from gateway.config.retired import retirement
from gateway.config.schema import LocalAsr, StreamBackend
from gateway.config.section import Section
from gateway.errors import GatewayError
from gateway.link import WebClient
from gateway.server.bots import ReadyBot
from gateway.server.probe.language_model import LanguageModel, ask_for_json
from gateway.server.probe.script import HELLO, Report, hello
from gateway.server.probe.speech_model import SpeechModel
from gateway.server.probe.stream import StreamBot
from gateway.speech import LocalSpeech, Recognizer, Synthesizer
from gateway.speech.hosted import HostedSynthesizer

AT_ONCE = 4  # many bots often share one account and its rate limit
ANSWER_S = 60  # for an engine, or a bot without a `response_timeout_s`
POLL_S = 0.005


class Finding(NamedTuple):
    setting: str
    kind: str
    failure: str | None
    report: Report


class _Probe(NamedTuple):
    setting: str
    settings: Section
    attempt: Callable[[Report], Awaitable[object]]


async def probe(config: Config) -> AsyncIterator[Finding]:
    """In the order of the configuration. Local models are not loaded, and nothing is stored."""
    async with AsyncExitStack() as stack:
        web, speech, slots = WebClient(), LocalSpeech(config.speech), asyncio.Semaphore(AT_ONCE)
        stack.push_async_callback(web.close)
        tries = [
            asyncio.create_task(_try(name, each, slots))
            for name, settings in config.bots.items()
            for each in _probes(name, ReadyBot(settings, speech, web), web)
        ]
        for each in tries:
            stack.callback(each.cancel)
        for each in tries:
            yield await each


def _probes(name: str, bot: ReadyBot, web: WebClient) -> Iterator[_Probe]:
    settings, info = bot.settings, CallInfo("gateway-check", name, "gateway-check", name)
    for key, factory in bot.factories.items():
        if model := factory.language_model:
            setting = f"{key}.dialog" if isinstance(model, LlmDialog) else f"{key}.dialog.understand"
            yield _Probe(setting, model, partial(_converse, factory, info, web))
        elif not factory.has_dialog:
            yield _Probe(key, factory.settings, partial(_converse, factory, info, web))
    if bot.recognizes and not isinstance(settings.asr, LocalAsr):
        yield _Probe("asr", settings.asr, partial(_recognize, bot.recognizer))
    if bot.synthesizes and not isinstance(settings.tts, PiperTts):
        yield _Probe("tts", settings.tts, partial(_synthesize, bot.synthesizer))


async def _try(bot: str, probe: _Probe, slots: asyncio.Semaphore) -> Finding:
    failure, report = None, Report()
    async with slots:
        try:
            await probe.attempt(report)
        except* GatewayError as errors:
            failure = str(errors.exceptions[0])
        except* Exception as errors:  # noqa: BLE001 - a user's engine may raise anything, and quote its key
            failure = f"raised {type(errors.exceptions[0]).__name__}"
    kind, model = (getattr(probe.settings, name, "") for name in ("type", "model"))
    if failure and report.step:
        failure = f"at {report.step}: {failure}"
    if failure and (advice := retirement(model)):
        failure += f". At its vendor, {advice}"
    return Finding(f"bots.{bot}.{probe.setting}", kind, failure, report)


async def _converse(factory: BackendFactory[Section], info: CallInfo, web: WebClient, report: Report) -> None:
    bot = factory.bot
    limit_s = bot.response_timeout_s or ANSWER_S
    match factory.language_model or factory.settings:
        case LlmDialog() as model:
            await LanguageModel(model, bot, info, web.session, report, limit_s).run()
        case LlmUnderstanding() as model:
            await ask_for_json(model, web.session, report)
        case StreamBackend() as stream:
            await StreamBot(stream, info, web, report, limit_s).run()
        case _:
            assert isinstance(factory, RealtimeFactory)
            await SpeechModel(factory.settings, bot, info, factory.sessions(web), report, limit_s).run()


async def _recognize(recognizer: Recognizer, report: Report) -> None:
    began = time.monotonic()
    async with report.during("", ANSWER_S):
        text = (await recognizer.transcribe(hello())).text
    if text:
        report.timed(f'heard "{text[:100]}" in', time.monotonic() - began)
    else:
        report.doubts.append(f'it heard no words in "{HELLO}"')


async def _synthesize(synthesizer: Synthesizer, report: Report) -> None:
    began = time.monotonic()
    async with report.during("", ANSWER_S), asyncio.TaskGroup() as tasks:
        if isinstance(synthesizer, HostedSynthesizer):
            speaking = tasks.create_task(synthesizer.fill(clause := synthesizer.begin_clause("OK.", TELEPHONE_RATE)))
            while not (clause.seconds or speaking.done()):  # noqa: ASYNC110 - a call looks on each tick, too
                await asyncio.sleep(POLL_S)
        else:
            await synthesizer.synthesize("OK.", TELEPHONE_RATE)
        report.timed("first audio", time.monotonic() - began)
