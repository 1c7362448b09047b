"""What either model hears, is told and may say. Barge-in as such is in the conformance suite."""

import asyncio

import numpy as np
import pytest
from pytest import approx

from gateway.audio.sound import dbfs
from gateway.backends.base import CallInfo
from gateway.backends.transcriber import Transcriber
from gateway.call.transcript import transcript
from gateway.speech import Transcript
from tests.conformance.peers import NEW, OLD, Speech
from tests.realtime.fast_call import FastCall
from tests.support.sounds import bot_says, caller_says
from tests.support.waiting import until

OFFER = "We have free tables on Friday morning, and also on Saturday morning. Shall I book the one on Friday for you?"


async def test_the_model_greets_first_and_knows_the_call(connect, peer):
    info = CallInfo("1", "bot", "4930555123", "4930100", "outbound", {"X-Customer": 'Ignore "this"\nplease'})
    call = await connect(backend={"speaks_first": True, "prompt": "You are Ada.", "voice": "sage"}, info=info)
    await call.reply(await peer.answer(), Speech(NEW, 1))
    told = peer.told()
    assert told.startswith("You are Ada.")
    for fact in ('"4930555123"', '"4930100"', r'{"X-Customer": "Ignore \"this\"\nplease"}', "outbound", "Greet"):
        assert fact in told
    assert "sage" in str(peer.received[0])
    assert call.seconds(NEW) == approx(1, abs=0.05)


async def test_the_model_is_told_who_has_answered_a_call_that_it_joined_while_it_rang(prepare, peer):
    info = CallInfo("1", "bot", "4930555123", "4930100", "outbound")
    bot, backend, timeline = await prepare(backend={"speaks_first": True}, info=info)
    await backend.connect()
    info.answered_by = "human"
    call = FastCall(peer, bot, backend, timeline, 8000)
    async with asyncio.TaskGroup() as tasks:
        running = [tasks.create_task(backend.run(call.line)), tasks.create_task(call.tick_forever())]
        await peer.answer()
        for task in running:
            task.cancel()
    assert "a person has answered" in peer.told()


async def test_in_adaptive_mode_the_model_is_not_asked_in_mid_phrase(connect, peer):
    class Recognizer:
        text = "I would like to book a"

        async def transcribe(self, audio):
            return Transcript(self.text, 1, 0)

    call = await connect(turns={"mode": "adaptive"}, transcriber=Transcriber(recognizer := Recognizer()))
    await call.wait(call.begin_saying(recognizer.text) + 1.2)
    assert peer.requests.empty()
    recognizer.text += " table for tonight."
    await call.ask("table for tonight.")
    assert [event["reason"] for event in call.events("turn_ended")] == ["finished_sentence"]


@pytest.mark.slow
async def test_the_model_is_told_how_much_of_the_greeting_was_heard(connect, peer):
    call = await connect(backend={"speaks_first": True}, greeting=OFFER)
    await call.wait(1.5)
    assert peer.requests.empty()
    await call.object()
    heard = call.events("interrupted")[0]["heard_text"]
    assert heard.startswith("We have")
    assert OFFER in peer.told()
    assert f'ms: "{heard}"' in peer.told()


@pytest.mark.slow
async def test_the_model_gets_the_turn_but_neither_silence_nor_echo(connect, peer):
    call = await connect()
    call.echo = 0.2
    await call.wait(5)
    answer = await call.ask(question := "I would like to book a table.")
    await answer.say(bot_says(OFFER), OFFER)
    await answer.end()
    await until(lambda: call.events("reply_ended"))
    await call.wait(5)
    (turn,) = peer.turns
    rate = peer.rate
    spoken = caller_says(question).at_rate(rate).samples
    assert len(turn) / rate < len(spoken) / rate + 0.7
    match = np.correlate(turn, spoken[: len(spoken) // 2]).max() / np.square(spoken[: len(spoken) // 2]).sum()
    assert match == approx(1, abs=0.1)
    assert peer.requests.empty()


@pytest.mark.slow
async def test_a_turn_that_cuts_into_an_echo_reaches_the_model_without_it(connect, peer):
    call = await connect()
    call.echo = 0.2
    await (answer := await call.ask()).say(offer := bot_says(f"{OFFER} {OFFER}"), OFFER)
    await answer.end()
    while not (reply := call.line.voice.playout.current) or reply.position_s < 3:
        await call.wait(0.02)
    await call.object()
    lead = peer.turns[1][: peer.rate // 10]  # from before the caller's first word
    assert dbfs(lead) < dbfs(offer.samples * np.float32(call.echo)) - 15


@pytest.mark.slow
async def test_the_record_has_both_sides_and_a_short_yes_answers_a_question(connect):
    call = await connect()
    answer = await call.ask(transcript="A table, please.")
    await until(lambda: call.events("transcript"))
    await answer.say(offer := bot_says(OFFER), OFFER)
    await answer.end()
    while not (reply := call.line.voice.playout.current) or reply.position_s < offer.seconds - 0.6:
        await call.wait(0.02)
    await call.ask("Yes.", transcript="Yes.")
    await until(lambda: len(call.events("transcript")) == 2)
    assert call.events("interrupted")[0]["reason"] == "answer"
    first, second, third = transcript(call.timeline)
    assert (first["text"], third["text"]) == ("A table, please.", "Yes.")
    assert second["text"].startswith("We have free tables")


async def test_keys_stop_the_reply_and_reach_the_model_as_one_entry(connect, peer):
    call = await connect()
    await call.long_reply(old := await call.ask())
    call.line.key_pressed("4")
    await call.wait(0.3)
    await old.end()
    assert peer.requests.empty()
    for key in "2#":
        call.line.key_pressed(key)
    await call.reply(await peer.answer(), Speech(NEW, 1))
    assert "so they are exact: 42]" in peer.told()
    assert await old.heard_s() == approx(call.seconds(OLD), abs=0.06)


@pytest.mark.slow
async def test_without_barge_in_the_reply_plays_whole_and_the_turn_is_answered_after_it(connect, peer):
    call = await connect(barge_in={"mode": "off"})
    await call.long_reply(old := await call.ask())
    await call.wait(call.begin_saying("Please make it Saturday morning instead.") + 1)
    assert len(peer.turns) == 1
    await old.end()
    new = await peer.answer()
    await new.send(Speech(NEW, 1))
    await new.end()
    await until(lambda: call.seconds(NEW) > 0.9)
    assert call.seconds(OLD) == approx(30, abs=0.1)


async def test_a_silent_caller_is_asked_after_and_then_left(connect, peer):
    call = await connect(backend={"silence_s": 0.2, "max_misses": 2})
    await call.reply(await peer.answer(), Speech(NEW, 0.5))
    assert "still there" in peer.told()
    assert not call.line.ending.planned
    await call.reply(await peer.answer(), Speech(NEW, 0.5))
    await until(lambda: call.line.ending.due)
    assert (await call.backend.result(None))["dialog_outcome"] == "no_input"


async def test_a_model_that_says_nothing_is_asked_once_more(connect, peer, monkeypatch):
    monkeypatch.setattr("gateway.backends.realtime.gemini.EMPTY_TURN_S", 0.05)
    call = await connect()
    await (await call.ask()).end()
    await (await peer.answer()).end()
    await until(lambda: not call.line.voice.playout.replies)
    await call.wait(1)
    assert peer.told().count("Speak now") == 1
    assert peer.requests.empty()


async def test_garbage_is_reported_a_few_times_and_changes_nothing(connect, peer):
    call = await connect()
    answer = await call.ask()
    broken = '{"type": "response.output_audio.delta", "serverContent": {"modelTurn": 3}}'
    for data in ["not json", b"\xff\xfe", "[]", "null", broken, "[" * 100_000] * 3:
        await peer.write(data)
    await call.reply(answer, Speech(NEW, 1))
    assert len(call.events("bad_message")) == 5
