"""Each function is one call. What counts is the audio that reached the caller's phone."""

import asyncio
from dataclasses import dataclass

from pytest import approx

from gateway.bench.phone import Phone
from gateway.call.call import Call
from tests.conformance.peers import HZ, NEW, OLD, Peer, Speech
from tests.support.sounds import caller_says, tone_times
from tests.support.virtual import APOLOGY_HZ
from tests.support.waiting import until

CALLER = "4930555123"
QUESTION = "I would like to book a table."
OBJECTION = "Please make it Saturday morning instead."
APOLOGY_S = 0.4
LOSS_S = 0.15  # of a tone: its ramps, and a packet or two on a starved machine

SCENARIOS = []


def scenario(*, needs=None, refusing=False, **settings):
    """`needs` names an attribute of the peer. The other keywords are the bot's settings."""

    def register(play):
        play.needs, play.refusing, play.settings = needs, refusing, settings
        SCENARIOS.append(play)
        return play

    return register


@dataclass
class Scene:
    phone: Phone
    peer: Peer
    call: Call

    def events(self, name):
        return [event.details for event in self.call.timeline if event.name == name]

    def times(self, word):
        return tone_times(self.phone.heard.samples, HZ.get(word, word))

    def seconds(self, word):
        return len(self.times(word)) * 0.02

    async def hears(self, word, seconds):
        while self.seconds(word) < seconds - LOSS_S:
            assert self.phone.connected, f"the call ended after {self.seconds(word):.2f} s of `{word}`"
            await asyncio.sleep(0.1)

    async def say(self, text):
        self.peer.words = text
        return await self.phone.say(caller_says(text))

    async def take_turn(self):
        """Says it again if a stall of the machine has swallowed it."""
        turns = len(self.events("turn_ended"))
        while self.phone.connected and len(self.events("turn_ended")) == turns:
            await self.say(QUESTION)
            await self.phone.until(lambda: len(self.events("turn_ended")) > turns, 5)

    async def ask(self):
        await self.take_turn()
        return await self.peer.answer()

    async def long_reply(self, *, complete=False):
        """Returns when the caller has heard a second of it."""
        answer = await self.ask()
        await answer.send(Speech(OLD, 10))
        if complete:
            await answer.end()
        await self.hears(OLD, 1)
        return answer

    async def cut_in(self):
        """The old reply stops within the caller's sentence. Returns how much of it was heard."""
        ended = await self.say(OBJECTION) + caller_says(OBJECTION).seconds
        await until(lambda: self.events("interrupted"))
        assert all(self.times(OLD) < ended), "the bot talked through the caller's sentence"
        return self.seconds(OLD)

    async def new_reply(self, answer):
        """It plays whole, and nothing of the old one does."""
        old_s = self.seconds(OLD)
        await answer.send(Speech(NEW, 1))
        await answer.end()
        await self.hears(NEW, 1)
        await self.phone.wait(0.6)
        assert self.seconds(NEW) == approx(1, abs=LOSS_S)
        assert self.seconds(OLD) == old_s, "old audio played after the interruption"

    async def apology(self):
        await until(lambda: not self.phone.connected)
        assert self.seconds(APOLOGY_HZ) == approx(APOLOGY_S, abs=LOSS_S)
        (failure,) = self.events("backend_failed")
        return failure["cause"]

    async def told(self, answer, played_s):
        """The record and the far side both know how much was played."""
        recorded_s = self.events("interrupted")[0]["heard_ms"] / 1000
        assert recorded_s == approx(played_s, abs=LOSS_S)
        if self.peer.heard_precision_s is not None:
            assert recorded_s - self.peer.heard_precision_s <= await answer.heard_s() <= recorded_s + 0.001


@scenario(sip_headers=["CSeq"])
async def a_reply_plays_whole_and_the_bot_knows_the_call(scene):
    await scene.new_reply(await scene.ask())
    context = await scene.peer.context()
    assert CALLER in context
    assert scene.call.info.dialled in context
    assert scene.call.info.parameters["CSeq"] in context
    assert not scene.events("speech_suspected")


@scenario()
async def an_interruption_stops_a_finished_reply_and_the_bot_learns_what_was_heard(scene):
    old = await scene.long_reply(complete=True)
    played_s = await scene.cut_in()
    if not scene.peer.announces:
        await old.end()  # such a bot has only this way of saying that it has moved on
    await scene.new_reply(await scene.peer.answer())
    await scene.told(old, played_s)


@scenario()
async def stale_audio_is_dropped(scene):
    old = await scene.long_reply()
    speaking = asyncio.ensure_future(scene.cut_in())
    await until(lambda: scene.events("interrupted"))
    for _ in range(3):
        await old.send(Speech(OLD, 1))
        await asyncio.sleep(0.1)
    await old.end()
    played_s = await speaking
    await scene.new_reply(await scene.peer.answer())
    await scene.told(old, played_s)


@scenario()
async def after_a_false_alarm_the_reply_resumes(scene):
    answer = await scene.ask()
    await answer.send(Speech(OLD, 4))
    await answer.end()
    await scene.hears(OLD, 1)
    await scene.say("Yeah.")
    await until(lambda: scene.events("false_alarm") or scene.events("interrupted"))
    await scene.hears(OLD, 4)
    await until(lambda: scene.events("reply_ended"))
    assert scene.events("speech_suspected")
    assert not scene.events("interrupted")
    assert scene.events("reply_ended")[0]["heard_ms"] == approx(4000, abs=60)
    assert len(scene.events("turn_ended")) == 1, "the false alarm reached the bot as a turn"


@scenario(needs="imagines_speech")
async def speech_reported_on_a_silent_line_stops_nothing(scene):
    answer = await scene.ask()
    await answer.send(Speech(OLD, 3))
    await scene.hears(OLD, 1)
    await scene.peer.report_speech()
    await scene.hears(OLD, 2)
    await answer.end()
    await scene.hears(OLD, 3)
    assert not scene.events("interrupted")


@scenario()
async def a_bot_that_never_notices_the_caller_stops_anyway(scene):
    old = await scene.long_reply()
    played_s = await scene.cut_in()
    await old.send(Speech(OLD, 2))
    await scene.phone.wait(1)
    assert scene.seconds(OLD) == played_s


@scenario(needs="has_reply_ids")
async def of_old_and_new_audio_interleaved_only_the_new_plays(scene):
    old = await scene.long_reply()
    played_s = await scene.cut_in()
    await old.end()
    new = await scene.peer.answer()
    for _ in range(8):
        await old.send(Speech(OLD, 0.25))
        await new.send(Speech(NEW, 0.25))
        await asyncio.sleep(0.2)
    await new.end()
    await scene.hears(NEW, 2)
    await scene.phone.wait(0.6)
    assert scene.seconds(OLD) == played_s


@scenario(needs="announces")
async def a_stall_does_not_count_as_heard(scene):
    old = await scene.ask()
    await old.send(Speech(OLD, 0.5))
    await scene.hears(OLD, 0.5)
    await scene.phone.wait(2)
    played_s = await scene.cut_in()
    await old.send(Speech(OLD, 1))
    await old.end()
    await scene.new_reply(await scene.peer.answer())
    assert scene.events("interrupted")[0]["heard_ms"] <= 500
    await scene.told(old, played_s)


@scenario(needs="announces")
async def a_reply_interrupted_before_its_audio_never_plays(scene):
    old = await scene.ask()
    await scene.cut_in()
    await old.send(Speech(OLD, 1))
    await old.end()
    await scene.new_reply(await scene.peer.answer())
    assert scene.seconds(OLD) == 0
    await scene.told(old, 0)


@scenario()
async def a_breakdown_ends_in_the_apology(scene):
    answer = await scene.ask()
    await answer.send(Speech(OLD, 1))
    await scene.hears(OLD, 0.5)
    await scene.peer.fail()
    assert "response_timeout_s" not in await scene.apology()


@scenario(needs="has_key", refusing=True)
async def a_refused_key_ends_in_the_apology(scene):
    await scene.take_turn()
    assert "key" in (await scene.apology()).lower()


@scenario(response_timeout_s=3)
async def a_hang_ends_in_the_apology(scene):
    await scene.take_turn()
    assert "response_timeout_s" in await scene.apology()
