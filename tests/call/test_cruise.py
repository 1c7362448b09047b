"""Ticks that are prepared ahead must change nothing that the caller or the backend gets."""

import asyncio
import random
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from gateway.audio.g711 import PCMU
from gateway.backends.base import CallInfo
from gateway.backends.candidate import Candidate
from gateway.bench.track import Track
from gateway.call.answerer import Answerer
from gateway.call.call import Call
from gateway.call.prompts import Prompts
from gateway.config import Bot
from gateway.media.channel import RtpChannel
from gateway.media.clock import MediaClock
from gateway.media.ports import PortPool
from gateway.media.route import Route
from gateway.media.rtp import Packet
from gateway.net import Address
from gateway.server.leg import SipLeg
from gateway.timeline import Timeline
from tests.media.rtp_rig import Peer, settle
from tests.support.sounds import FRAME, RATE, bot_says, caller_says, tone
from tests.support.virtual import NoteTaker

SENTENCE = "Please make it Saturday morning, because on Friday I am away all day."
STATEMENT = "Our technician comes on the day that you have chosen and brings everything that the installation needs."
EVENTS = 101


class HandClock(MediaClock):
    def _tick(self):
        pass


class Puppet(NoteTaker):
    async def run(self, line):
        self.line = line
        await asyncio.Future()


class Rig:
    """A whole call on loopback sockets, ticked by hand."""

    async def __aenter__(self):
        self.clock, self.backend, self.microphone = HandClock(), Puppet(), Track(RATE)
        self.channel = RtpChannel(PortPool("127.0.0.1").open(), RATE, clock=self.clock)
        self.peer = Peer("127.0.0.1", Address("127.0.0.1", self.channel.port), 7)
        self.route = Route(remote=self.peer.address, codec="PCMU", payload_type=0, dtmf_payload_type=EVENTS)
        self.channel.configure(self.route)
        self.session = SimpleNamespace(media=None)
        bot, prompts = Bot(response_timeout_s=None), {RATE: Prompts(None, tone(1500, 1))}
        answerer = Answerer(CallInfo("1", "bot", "caller"), bot, prompts, Candidate("", self.backend, None), Timeline())
        self.leg = SipLeg(self.session, self.channel, None)
        self.call = Call(answerer, self.leg)
        self.running = asyncio.create_task(self.call.run(self.clock))
        while not hasattr(self.backend, "line"):  # noqa: ASYNC110
            await asyncio.sleep(0)
        self.line, self.index, self.cruised, self.sent, self.held_back = self.backend.line, 0, 0, [], []
        self.call.timeline.clock = lambda: self.index * 0.02
        return self

    async def __aexit__(self, *_):
        self.call.end("remote_bye")
        await self.running
        with closing(self.peer.udp):
            self.channel.close()

    def run(self, ticks, network="steady"):
        for _ in range(ticks):
            packet = self.peer.packet(PCMU.encode(self.microphone.read(self.index * FRAME, FRAME)))
            self.held_back += [] if network == "lost" else [packet]
            while self.held_back and network != "late":
                self.peer.write(self.held_back.pop(0).serialize())
            settle()
            self.clock._serve(self.index)
            self.cruised += bool((cruise := self.call._cruise) and cruise.run.frames)  # it has not even listened
            self.sent += [(self.index, Packet.parse(data)) for data in self.peer.read()]
            self.index += 1

    def say(self, text):
        self.microphone.write(self.index * FRAME, caller_says(text).samples)

    def press(self):
        self.peer.write(replace(self.peer.packet(b"\x05\x8a\x00\xa0"), payload_type=EVENTS).serialize())
        self.peer.timestamp -= FRAME

    def hold(self, on):
        self.channel.configure(replace(self.route, sends=not on))
        self.leg.on_hold = on

    def stream(self):
        """Each packet with its tick, counted from the first."""
        first = self.sent[0][1]
        return [
            (tick, p.payload_type, p.marker, p.sequence - first.sequence, p.timestamp - first.timestamp, p.payload)
            for tick, p in self.sent
        ]


async def eventful_call(seed):
    dice = random.Random(seed)
    async with Rig() as rig:
        voice = rig.line.voice
        happenings = [
            *[lambda: voice.play(bot_says(STATEMENT), str(rig.index))] * 3,
            *[lambda: (rig.say(SENTENCE), rig.run(dice.randrange(30, 200)))] * 2,
            voice.clear,
            lambda: voice.mark(str(rig.index)),
            rig.press,
            lambda: rig.session.on_dtmf("1"),
            lambda: rig.line.press("42"),
            lambda: (rig.hold(True), rig.run(20), rig.hold(False)),
            lambda: rig.run(1, "late"),
            lambda: rig.run(1, "lost"),
        ]
        for happen in dice.sample(happenings * 2, 2 * len(happenings)):
            rig.run(dice.randrange(20, 120))
            happen()
        rig.run(400)
    assert rig.channel.statistics()["sent"] == len(rig.sent)
    return rig


@pytest.mark.parametrize("seed", range(6))
async def test_a_call_goes_the_same_without_cruising(seed, monkeypatch):
    short = await eventful_call(seed)
    monkeypatch.setattr(RtpChannel, "cruise", lambda self, foresee: None)
    long = await eventful_call(seed)

    assert (short.cruised > short.index / 3, long.cruised) == (True, 0)
    assert short.stream() == long.stream()
    ours, theirs = short.backend, long.backend
    assert (ours.keys, ours.marks, len(ours.turns)) == (theirs.keys, theirs.marks, len(theirs.turns))
    assert [reply.heard_s for reply in ours.interruptions] == [reply.heard_s for reply in theirs.interruptions]
    frames = min(len(ours.audio), len(theirs.audio))
    assert frames > short.index - 100
    assert np.abs(np.array(ours.audio[:frames]) - np.array(theirs.audio[:frames])).max() < 0.01  # hiss or silence


async def test_a_hang_up_does_not_wait_for_the_cruise():
    async with Rig() as rig:
        while not rig.cruised:
            rig.run(1)
        rig.line.hang_up()
        rig.run(1)
        assert await asyncio.wait_for(asyncio.shield(rig.running), 1) == "bot_hung_up"


async def ticks_to_turn_end(speech_ticks):
    async with Rig() as rig:
        rig.say(SENTENCE)
        rig.run(speech_ticks)
        while not rig.backend.turns:
            rig.run(1, "lost")
        return rig.index


async def test_a_line_that_stops_sending_in_mid_turn_still_ends_the_turn_in_time(monkeypatch):
    short = [await ticks_to_turn_end(ticks) for ticks in range(40, 52)]
    monkeypatch.setattr(RtpChannel, "cruise", lambda self, foresee: None)
    assert short == pytest.approx([await ticks_to_turn_end(ticks) for ticks in range(40, 52)], abs=2)


async def test_after_a_stall_the_stream_goes_on_without_a_gap_in_its_sequence():
    async with Rig() as rig:
        while not rig.cruised:
            rig.run(1)
        rig.index += 11
        rig.run(20)
    (_, _, _, sequence, timestamp, _), *_ = after = rig.stream()[-20:]
    assert (sequence, timestamp) == (len(rig.sent) - 20, (rig.index - 20) * FRAME)
    assert [marker for _, _, marker, *_ in after] == [True] + [False] * 19


async def test_a_new_route_in_mid_doze_loses_no_frame_and_invents_none():
    async with Rig() as rig:
        frames, receive = [], rig.leg.receive
        rig.leg.receive = lambda now: frames.extend(got := receive(now)) or got
        while rig.cruised < 10:
            rig.run(1)
        rig.channel.configure(replace(rig.route, dtmf_payload_type=None))
        rig.run(1, "late")
        rig.run(2)
    assert len(frames) > rig.index - 3
    assert [(frame.position, frame.received) for frame in frames] == [(n * FRAME, True) for n in range(len(frames))]


async def test_an_address_that_cannot_be_sent_to_costs_only_its_own_packets():
    async with Rig() as rig:
        rig.channel.configure(replace(rig.route, remote=Address("127.0.0.1\0", 9)))
        rig.run(3, "lost")
        assert rig.channel.statistics()["unsent"] == 3


async def test_a_key_counts_in_the_very_tick_that_a_hold_ends():
    async with Rig() as rig:
        rig.hold(True)
        rig.run(5)
        rig.hold(False)
        rig.press()
        rig.run(1)
        assert rig.backend.keys == ["5"]
