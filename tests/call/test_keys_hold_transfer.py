"""What a PBX adds to a conversation, on a virtual clock."""

import asyncio
from unittest.mock import Mock

import numpy as np
import pytest

from gateway.audio.sound import Frame, silence
from gateway.backends.pipeline.speech_input import SpeechInput
from gateway.call.conversation import Conversation
from gateway.call.prompts import Prompts
from gateway.config import Bot
from gateway.timeline import Timeline
from tests.support.hours import ALWAYS_CLOSED
from tests.support.sounds import bot_says, caller_says, tone, tone_seconds
from tests.support.virtual import APOLOGY_HZ, NoteTaker, Ticker, VirtualCall

HZ = 400
SPEECH = "Please make it Saturday morning."
PERSON = {"fallback": "200", "allow": ["3XX"]}


def press(call, keys):
    for key in keys:
        call.line.key_pressed(key)
        call.run(0.3)


@pytest.mark.parametrize(("mode", "played_s"), [("adaptive", 0.1), ("classic", 0.1), ("off", 1)])
def test_a_key_interrupts_at_once(mode, played_s):
    call = VirtualCall(tone(HZ, 1), barge_in={"mode": mode})
    call.run(0.1)
    press(call, "5")
    call.run(1)
    assert (tone_seconds(call.heard, HZ), call.backend.keys) == (pytest.approx(played_s, abs=0.021), ["5"])


def test_an_entry_ends_with_a_hash_or_a_pause():
    call = VirtualCall(transfer=PERSON)
    press(call, "12#0#07")
    assert call.backend.entries == ["12", "0"]
    call.run(2)
    assert (call.backend.entries, call.line.ending.due) == (["12", "0", "07"], None)


def test_a_lone_zero_asks_for_a_person_and_reaches_the_dialog_if_that_fails():
    call = VirtualCall(transfer=PERSON)
    press(call, "0")
    call.run(2)
    assert (call.line.ending.due.to, call.backend.entries) == ("200", [])
    call.line.ending.hand_over_failed(call.line.ending.due, "busy")
    assert (call.line.ending.due, call.backend.entries) == (None, ["0"])


def test_on_hold_the_bot_waits_ignores_the_music_and_loses_nothing():
    call = VirtualCall(response_timeout_s=2)
    call.voice.play(tone(HZ, 3))
    call.run(1)
    call.line.caller_away(True)
    call.say(caller_says(SPEECH))
    call.run(10)
    assert tone_seconds(call.heard, HZ) == pytest.approx(1, abs=0.021)
    call.line.caller_away(False)
    call.run(3)
    assert tone_seconds(call.heard, HZ) >= 3
    assert (call.backend.turns, call.backend.interruptions, call.outcome) == ([], [], None)


async def test_a_dialog_does_not_take_a_hold_for_silence():
    hearing = SpeechInput(Mock())
    listening = asyncio.create_task(hearing.arrives_within(0.05))
    await asyncio.sleep(0)
    hearing.away(True)
    await asyncio.sleep(0.15)
    assert not listening.done()
    hearing.away(False)
    assert not await listening


def test_a_transfer_waits_for_the_queued_audio_and_the_caller_can_stop_it():
    patient, impatient = VirtualCall(transfer=PERSON), VirtualCall(transfer=PERSON)
    for call in (patient, impatient):
        call.voice.play(tone(HZ, 2))
        call.line.transfer("301")
        call.run(1)
        assert call.line.ending.due is None
    impatient.say(caller_says(SPEECH))
    for call in (patient, impatient):
        call.run(3)
    assert (patient.line.ending.due.to, impatient.line.ending.due) == ("301", None)
    assert impatient.backend.transfer_failures == ["the caller cut in"]


@pytest.mark.parametrize("target", ["900", "3011", "sip:301@elsewhere"])
def test_a_target_that_is_not_listed_is_refused(target):
    call = VirtualCall(transfer=PERSON)
    call.line.transfer(target)
    assert (call.line.ending.due, call.backend.transfer_failures) == (None, ["it is not in transfer.allow"])


@pytest.mark.parametrize(
    ("target", "after_hours", "rung"), [("200", None, None), ("200", "500", "500"), ("301", None, "301")]
)
def test_a_closed_desk_is_not_rung(target, after_hours, rung):
    call = VirtualCall(transfer=PERSON | {"after_hours": after_hours}, hours=ALWAYS_CLOSED)
    call.line.transfer(target)
    assert getattr(call.line.ending.due, "to", None) == rung
    assert call.backend.transfer_failures == ([] if rung else ["the desk is closed"])


def test_at_a_closed_desk_the_backend_gets_the_zero_and_its_failure_an_apology():
    call = VirtualCall(transfer=PERSON, hours=ALWAYS_CLOSED)
    press(call, "0")
    call.run(2)
    assert (call.line.ending.due, call.backend.entries) == (None, ["0"])
    call.line.ending.backend_failed("it broke")
    call.run(2)
    assert (tone_seconds(call.heard, APOLOGY_HZ), call.outcome) == (1, "backend_failed")


def test_a_failed_backend_goes_to_the_fallback_and_apologises_only_if_that_fails_too():
    call = VirtualCall(transfer=PERSON)
    call.line.ending.backend_failed("it broke")
    call.run(0.1)
    assert (call.line.ending.due.to, call.heard.any()) == ("200", False)
    call.line.ending.hand_over_failed(call.line.ending.due, "busy")
    call.run(2)
    assert (tone_seconds(call.heard, APOLOGY_HZ), call.outcome) == (1, "backend_failed")


@pytest.mark.parametrize("mode", ["adaptive", "classic"])
def test_a_wideband_call_is_interrupted_and_its_turn_stays_wideband(mode):
    backend, timeline = NoteTaker(), Timeline()
    greeting = bot_says("Our technician comes on the day that you have chosen.")
    line = Conversation(bot := Bot(barge_in={"mode": mode}), Prompts(greeting, greeting), backend, 16000, timeline)
    advance = Ticker(line, bot)
    heard = np.concatenate([silence(24000), caller_says(SPEECH).at_rate(16000).samples, silence(32000)])
    for tick in range(200):
        played = advance(0.02 * (tick + 1), [Frame(tick * 320, heard[tick * 320 :][:320])])
        if mode == "adaptive":
            heard[(tick + 11) * 320 :][:320] += played / 4
    assert ([turn.audio.rate for turn in backend.turns], len(backend.interruptions)) == ([16000], 1)
    assert backend.interruptions[0].heard_s > 1.4
