"""A reply that is begun in a pause. The call's clock stands still unless a test moves it."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from gateway.actions import Ledger
from gateway.backends.base import CallInfo
from gateway.backends.registry import CallParts, backend_factory
from gateway.backends.transcriber import Transcriber
from gateway.config import Bot
from gateway.example.service import BookingService
from gateway.link import WebClient
from gateway.net import Address
from gateway.speech import Transcript
from gateway.speech.engines import synthesizer_for
from gateway.timeline import Timeline
from tests.dialog.scripted_model import HANG, ScriptedModel, tool
from tests.hosted.openai_audio import OpenAiAudio
from tests.hosted.vendor import hang, refusal
from tests.realtime.booking import FRIDAY, SATURDAY, booked, booking_settings
from tests.support.sounds import caller_says
from tests.support.virtual import VirtualCall
from tests.support.waiting import until


class PausingCall:
    """It is also the recogniser, which hears what the caller was last given to say."""

    async def start(self, settings, actions, web):
        bot = Bot.model_validate(settings)
        parts = CallParts(CallInfo("c", "bot", "555"), web, actions, Transcriber(self), synthesizer_for(bot, None, web))
        self.backend = backend_factory(bot.backend, bot).make(parts)
        self.call = VirtualCall(**settings | {"backend": self.backend})
        self.running = asyncio.create_task(self.backend.run(self.call.line))

    async def stop(self):
        self.running.cancel()
        await asyncio.wait([self.running])
        await self.backend.close()
        assert self.running.cancelled(), self.running.exception()

    async def transcribe(self, audio, *, urgent=False):
        return Transcript(self.words, 1, 0)

    async def tick_until(self, condition):
        for _ in range(500):
            if condition():
                return
            self.call.run(0.02)
            self.backend.flush()
            for _ in range(5):
                await asyncio.sleep(0)
        pytest.fail("it did not happen")

    async def pause_after(self, words, pause_s=0.4):
        self.words, speech = words, caller_says("Make it Saturday morning.")
        self.call.say(speech)
        end = self.call.now + speech.seconds
        await self.tick_until(lambda: self.call.now > end and self.call.line.turn.silent_frames >= pause_s * 50)

    async def end_turn(self):
        await self.tick_until(lambda: not self.call.line.turn)

    async def hear_reply(self):
        async with asyncio.timeout(10):
            while not (ended := self.call.events("reply_ended")):
                self.call.run(0.02)
                await asyncio.sleep(0.002)
        return ended[0].details["text"]

    @property
    def drafts_used(self):
        return [event.details["used"] for event in self.call.events("early_start")]


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def model(stack):
    return await stack.enter_async_context(ScriptedModel())


@pytest.fixture
async def voice(stack):
    return await stack.enter_async_context(OpenAiAudio())


@pytest.fixture
async def service(stack):
    return await stack.enter_async_context(BookingService(":memory:", Address("127.0.0.1", 0)))


@pytest.fixture
async def dial(stack, model, voice, service, tmp_path):
    async def dial(mode="adaptive", **dialog):
        dialog = {"type": "llm", "base_url": model.url, "model": "m", "slow_s": 60, **dialog}
        settings = {"backend": {"dialog": dialog}, "tts": voice.settings(), "turns": {"mode": mode}}
        settings |= booking_settings(service.url) | {"response_timeout_s": None}
        ledger = await stack.enter_async_context(Ledger(tmp_path, {"bot": Bot.model_validate(settings)}))
        stack.push_async_callback((web := WebClient()).close)
        await (call := PausingCall()).start(settings, ledger.for_call("c", "bot", "555", Timeline()), web)
        stack.push_async_callback(call.stop)
        return call

    return dial


async def test_the_first_clause_is_ready_before_the_turn_ends_and_silent_until_then(dial, model, voice):
    call = await dial()
    model.will("We open at nine. Anything else?")
    await call.pause_after("When do you open?")
    await until(lambda: voice.texts)
    await asyncio.sleep(0.05)
    await call.end_turn()
    assert not call.call.heard[: round(call.call.events("turn_ended")[0].at * 8000)].any()
    assert await call.hear_reply() == "We open at nine. Anything else?"
    assert (len(model.requests), voice.texts, call.drafts_used) == (1, ["We open at nine.", "Anything else?"], [True])


async def test_a_draft_is_dropped_when_the_caller_goes_on(dial, model, voice):
    call = await dial()
    model.will(["Friday is free. ", HANG], "Saturday is free.")
    voice.scripts["Friday is free."] = hang
    await call.pause_after("Is Friday free?")
    await until(lambda: voice.texts)
    await call.pause_after("Is Friday free? I mean Saturday.")
    await until(lambda: voice.abandoned)
    await call.end_turn()
    assert await call.hear_reply() == "Saturday is free."
    assert model.history == [("user", "Is Friday free? I mean Saturday.")]
    assert call.drafts_used == [False, True]


async def test_no_tool_runs_from_a_draft(dial, model, service):
    call = await dial()
    model.will(tool("submit_booking", **FRIDAY), tool("submit_booking", **SATURDAY), "Booked.")
    for number, words in enumerate(("Book Friday.", "Book Friday. No, Saturday."), 1):
        await call.pause_after(words)
        await until(lambda number=number: len(model.requests) == number)
        await asyncio.sleep(0.05)
        assert call.backend.so_far()["actions"] == []
    await call.end_turn()
    assert await call.hear_reply() == "Booked."
    assert (booked(service), len(service.writes)) == ([SATURDAY], 1)


async def test_a_draft_for_other_words_than_the_final_ones_is_not_used(dial, model):
    call = await dial()
    model.will("To the words.", "To the keys.")
    await call.pause_after("When do you open?")
    await until(lambda: model.requests)
    call.backend.keys_entered("42")
    await call.end_turn()
    assert await call.hear_reply() == "To the keys."
    assert call.drafts_used == [False]


async def test_a_dropped_draft_may_fail_without_harm(dial, model):
    call = await dial()
    model.will(await refusal(400)(None), "Saturday is free.")
    await call.pause_after("Is Friday free?")
    await until(lambda: model.requests)
    await asyncio.sleep(0.05)
    await call.pause_after("Is Friday free? I mean Saturday.")
    await call.end_turn()
    assert await call.hear_reply() == "Saturday is free."


@pytest.mark.parametrize(
    ("words", "pause_s", "settings", "requests"),
    [
        ("I would like to", 1.5, {}, 0),
        ("I would like to", 2, {}, 1),
        ("When do you open?", 0.4, {"early_start": False}, 0),
        ("When do you open?", 0.4, {"mode": "fixed"}, 0),
        ("When do you open?", 0.4, {"mode": "fixed", "early_start": True}, 1),
    ],
)
async def test_when_the_model_is_asked_early(dial, model, words, pause_s, settings, requests):
    call = await dial(**settings)
    model.will("Yes?")
    await call.pause_after(words, pause_s)
    await (until(lambda: model.requests) if requests else asyncio.sleep(0.1))
    assert len(model.requests) == requests
