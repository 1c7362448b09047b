"""A call with a real socket to a stand-in model and a real ledger, on a media clock that runs fast."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from gateway.actions import Ledger
from gateway.backends.base import CallInfo
from gateway.backends.registry import CallParts, backend_factory
from gateway.config import Bot
from gateway.errors import GatewayError
from gateway.link import WebClient
from gateway.net import Address
from gateway.timeline import Timeline
from tests.conformance.peers import SECRET
from tests.conformance.peers.gemini_live import GeminiLivePeer
from tests.conformance.peers.openai_realtime import OpenAiRealtimePeer
from tests.realtime.booking import GatedService, booking_settings
from tests.realtime.fast_call import FastCall

INFO = CallInfo("call-1", "bot", "4930555123", "100")


@pytest.fixture(
    params=[OpenAiRealtimePeer, pytest.param(GeminiLivePeer, marks=pytest.mark.slow)], ids=lambda kind: kind.name
)
def peer(request):
    return request.param()


@pytest.fixture(autouse=True)
def patient_set_up(monkeypatch):
    monkeypatch.setattr("gateway.backends.realtime.session.CONFIRMATION_S", 60)


@pytest.fixture
async def service(tmp_path):
    async with GatedService(tmp_path / "bookings.db", Address("127.0.0.1", 0)) as service:
        yield service


@pytest.fixture
async def prepare(peer, service, tmp_path):
    """Makes a backend that is not connected yet. `backend` has settings for it, and the other keywords for its bot."""
    timeline = Timeline()

    async def make(backend=(), info=INFO, transcriber=None, synthesizer=None, **settings):
        settings = {"response_timeout_s": None} | booking_settings(service.url) | settings
        bot = Bot.model_validate(settings | await peer.start(**dict(backend)))
        ledger = await stack.enter_async_context(Ledger(tmp_path, {"bot": bot}))
        stack.push_async_callback((web := WebClient()).close)
        actions = ledger.for_call(info.id, "bot", info.caller, timeline)
        made = backend_factory(bot.backend, bot).make(CallParts(info, web, actions, transcriber, synthesizer))
        stack.push_async_callback(made.close)
        return bot, made, timeline

    async with peer.stack, AsyncExitStack() as stack:
        yield make
    assert not peer.errors
    assert SECRET not in str(list(timeline))


@pytest.fixture
async def connect(peer, prepare):
    """`call.running` fails with what would end the call; a test that expects that awaits it."""
    tasks = []

    async def make(rate=8000, **settings):
        bot, backend, timeline = await prepare(**settings)
        await backend.connect()
        call = FastCall(peer, bot, backend, timeline, rate)
        call.running = asyncio.create_task(backend.run(call.line))
        tasks.extend([call.running, asyncio.create_task(call.tick_forever())])
        return call

    yield make
    for task in tasks:
        task.cancel()
    for outcome in await asyncio.gather(*tasks, return_exceptions=True):
        assert isinstance(outcome, asyncio.CancelledError | GatewayError), outcome
        assert SECRET not in str(outcome)
