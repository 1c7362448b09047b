"""Whole calls on the media engine, which the tests tick by hand. Only their legs are stand-ins."""

import asyncio
from collections import deque
from contextlib import asynccontextmanager

import numpy as np
import pytest
from structlog.testing import capture_logs

from gateway.audio.g711 import PCMU
from gateway.audio.sound import Frame, amplitude
from gateway.backends.base import CallInfo
from gateway.backends.candidate import Candidate
from gateway.backends.stream import Stream
from gateway.call.call import Call
from gateway.call.engine import MediaEngine
from gateway.call.pending import PendingCall
from gateway.call.prompts import Prompts
from gateway.config import Bot
from gateway.config.schema import StreamBackend
from gateway.dsp.analyzer import LineAnalyzer
from gateway.link import Link, WebClient
from gateway.media.depacketizer import Depacketizer
from gateway.media.rtp import Packet
from gateway.timeline import Timeline
from tests.support.servers import stream_bot
from tests.support.sounds import FRAME, RATE, tone, tone_seconds, tone_times
from tests.support.virtual import APOLOGY_HZ, NoteTaker

GREETING_HZ = 400
LINES = ("silent", "noisy", "without packets")


class Leg:
    rate, on_hold, sending_digits = RATE, False, False

    def __init__(self, line):
        self.keys, self.sent = deque(), []
        self._line, self._noise = line, np.random.default_rng(0)
        self._receiver = Depacketizer({0: PCMU}, RATE)

    @property
    def heard(self):
        return np.concatenate(self.sent)

    def receive(self):
        pass

    def decode(self, now):
        if self._line != "without packets":
            number = len(self.sent)
            samples = self._noise.normal(0, amplitude(-46) * (self._line == "noisy"), FRAME).astype(np.float32)
            self._receiver.push(Packet(0, number, number * FRAME, 1, PCMU.encode(samples)), now)
        return self._receiver.pull(now)

    def encode(self, position, samples):
        self._encoded = samples

    def send(self):
        self.sent.append(self._encoded)


class IdleBackend(NoteTaker):
    async def run(self, line):
        self.line = line
        await asyncio.Future()


class RunningCall:
    def __init__(self, engine, name, line, backend, greeting, settings):
        self.leg, self.backend = Leg(line), backend
        prompts = {RATE: Prompts(greeting, tone(APOLOGY_HZ, 0.2))}
        info, candidate = CallInfo(name, "bot", "caller"), Candidate("test", backend, None)
        self.pending = PendingCall(info, Bot.model_validate(settings), prompts, candidate, Timeline())
        self.call = Call(self.pending, self.leg)
        self.running = asyncio.create_task(engine.run(self.call))

    @property
    def outcome(self):
        return self.running.result() if self.running.done() else None


class Node:
    def __init__(self):
        self.engine, self.calls, self.ticks = MediaEngine(), [], 0

    async def answer(self, name, line="noisy", backend=None, greeting=None, **settings):
        self.calls.append(call := RunningCall(self.engine, name, line, backend or IdleBackend(), greeting, settings))
        self.engine.clock.index = self.ticks
        await asyncio.sleep(0)
        await call.pending.connecting
        await self.run(0)
        return call

    async def run(self, ticks):
        for _ in range(ticks):
            self.engine.tick(self.ticks)
            self.ticks += 1
            await self._settle()
        await self._settle()

    async def _settle(self):
        for _ in range(8):  # enough for a message to cross a loopback socket and be read
            await asyncio.sleep(0)

    async def hang_up(self):
        for call in self.calls:
            call.call.end("remote_bye")
            await call.running
            await call.call.result(asyncio.Future())
        self.calls.clear()


@pytest.fixture
async def node(monkeypatch):
    node = Node()
    monkeypatch.setattr(node.engine.clock, "start", lambda: None)
    yield node
    await node.hang_up()


@asynccontextmanager
async def stream_call(node, line="noisy", **options):
    """Yields the call and its bot's end of the socket."""
    web = WebClient()
    async with stream_bot(lambda bot: asyncio.sleep(0)) as (url, connections):
        backend = Stream(StreamBackend(type="stream", url=url), CallInfo("stream", "bot", "caller"), web)
        try:
            yield await node.answer("stream", line, backend, **options), connections[0]
        finally:
            await node.hang_up()
            await web.close()


def bug(*_):
    raise RuntimeError("a bug")


def crashes(logs):
    return [(entry["call_id"], type(entry["exc_info"])) for entry in logs if entry["event"] == "call_crashed"]


def assert_unharmed(call):
    """In 30 ticks."""
    assert (call.outcome, len(call.leg.sent), len(call.backend.audio)) == (None, 30, 30)
    assert tone_seconds(call.leg.heard, GREETING_HZ) == pytest.approx(0.6)


def half_a_frame(now):
    return [Frame(round(now * RATE), np.zeros(FRAME // 2, np.float32))]


FAULTS = {
    "receive": (lambda it: setattr(it.leg, "receive", bug), RuntimeError),
    "decode": (lambda it: setattr(it.leg, "decode", bug), RuntimeError),
    "the analyzer's batch": (lambda it: setattr(it.leg, "decode", half_a_frame), ValueError),
    "decide": (lambda it: setattr(it.backend, "hear", bug), RuntimeError),
    "play out": (lambda it: (setattr(it.backend, "marked", bug), it.backend.line.voice.mark("end")), RuntimeError),
    "encode": (lambda it: setattr(it.leg, "encode", bug), RuntimeError),
    "send": (lambda it: setattr(it.leg, "send", bug), RuntimeError),
    "the backend's flush": (lambda it: setattr(it.backend, "flush", bug), RuntimeError),
    "a tap": (lambda it: it.call.taps.append(bug), RuntimeError),
}


@pytest.mark.parametrize("place", FAULTS)
async def test_an_exception_in_one_calls_work_is_logged_and_ends_only_that_call(node, place):
    spoil, error = FAULTS[place]
    with capture_logs() as logs:
        before = await node.answer("before", greeting=tone(GREETING_HZ, 1))
        faulty = await node.answer("faulty", greeting=tone(GREETING_HZ, 0.3))
        after = await node.answer("after", greeting=tone(GREETING_HZ, 1))
        await node.run(10)
        spoil(faulty)
        await node.run(20)
    assert (faulty.outcome, crashes(logs)) == ("internal_error", [("faulty", error)])
    assert len(faulty.leg.sent) <= 16
    assert_unharmed(before)
    assert_unharmed(after)


async def test_a_batch_that_fails_through_no_single_call_is_logged_and_ends_none(node, monkeypatch):
    with capture_logs() as logs:
        calls = [await node.answer(name, greeting=tone(GREETING_HZ, 1)) for name in "ab"]
        await node.run(10)
        with monkeypatch.context() as patch:
            analyze = LineAnalyzer.analyze
            patch.setattr(LineAnalyzer, "analyze", lambda *given: (bug if len(given[1]) > 1 else analyze)(*given))
            await node.run(1)
        await node.run(19)
    assert [type(entry["exc_info"]) for entry in logs if entry["log_level"] == "error"] == [RuntimeError]
    for call in calls:
        assert_unharmed(call)


async def test_a_deferred_write_that_fails_ends_only_its_call_and_closes_the_bots_socket(node, monkeypatch):
    with capture_logs() as logs:
        other = await node.answer("other", greeting=tone(GREETING_HZ, 1))
        async with stream_call(node) as (faulty, bot):
            await node.run(10)
            monkeypatch.setattr(Link, "send", bug)
            await node.run(20)
            assert (faulty.outcome, crashes(logs)) == ("internal_error", [("stream", RuntimeError)])
            assert_unharmed(other)
            await faulty.call.result(asyncio.Future())
            assert bot.socket.closed


async def test_a_call_that_follows_a_crashed_one_starts_afresh(node):
    faulty = await node.answer("faulty", greeting=tone(GREETING_HZ, 1))
    await node.run(10)
    faulty.leg.decode = half_a_frame
    await node.run(1)
    following = await node.answer("following", greeting=tone(GREETING_HZ, 1))
    await node.run(30)
    assert faulty.outcome == "internal_error"
    assert_unharmed(following)


@pytest.mark.parametrize(
    ("tick_s", "extra", "behind"), [(0.002, 1, [0] * 5), (0.016, 1, [1, 1, 1, 1, 0]), (0.016, 4, [1, 1, 1, 1, 0])]
)
async def test_a_busy_engine_leaves_a_call_at_most_one_frame_behind_and_soon_catches_up(node, tick_s, extra, behind):
    call = await node.answer("call")
    node.engine.clock.tick_s = tick_s
    await node.run(101)
    call.call.waiting += [Frame(number * FRAME, np.zeros(FRAME, np.float32)) for number in range(extra)]
    unheard = []
    for _ in range(5):
        await node.run(1)
        unheard.append(node.ticks + extra - len(call.backend.audio))
    assert unheard == behind


@pytest.mark.parametrize("line", ["silent", "noisy"])
@pytest.mark.parametrize("bot_talks", [False, True])
async def test_a_stream_bot_gets_its_audio_in_bundles_of_60_ms_on_any_line(node, line, bot_talks):
    async with stream_call(node, line, greeting=tone(GREETING_HZ, 3) if bot_talks else None) as (_, bot):
        frames_so_far = []
        for _ in range(150):
            await node.run(1)
            frames_so_far.append(sum(message["event"] == "media" for message in bot.received))
    assert frames_so_far == [ticks - ticks % 3 for ticks in range(1, 151)]


@pytest.mark.parametrize("ticks", [30, 31, 32])
async def test_any_other_message_leaves_in_its_own_tick_behind_the_audio_before_it(node, ticks):
    async with stream_call(node, "silent") as (call, bot):
        await node.run(ticks)
        call.leg.keys.append("5")
        await node.run(1)
        assert [message["event"] for message in bot.received[2:]] == ["media"] * ticks + ["dtmf", "media"]


@pytest.mark.parametrize("line", LINES)
async def test_the_response_timeout_runs_out_on_time(node, line):
    call = await node.answer("call", line, response_timeout_s=1.01)
    await node.run(100)
    call.backend.line.owe_answer(True)
    await node.run(60)
    assert tone_times(call.leg.heard, APOLOGY_HZ)[0] == pytest.approx(3.02)


@pytest.mark.parametrize("line", LINES)
async def test_an_entry_of_keys_ends_2_s_after_the_last(node, line):
    call = await node.answer("call", line)
    await node.run(100)
    call.leg.keys.append("5")
    await node.run(100)
    assert call.backend.entries == []
    await node.run(2)
    assert call.backend.entries == ["5"]


@pytest.mark.parametrize("line", LINES)
async def test_a_hang_up_follows_the_last_sound_by_300_ms(node, line):
    call = await node.answer("call", line, greeting=tone(GREETING_HZ, 2))
    call.backend.line.hang_up()
    await node.run(130)
    assert call.outcome == "bot_hung_up"
    assert len(call.leg.sent) in (115, 116)
