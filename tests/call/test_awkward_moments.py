"""Where two things happen at once: goodbyes, late transcripts, and backends with habits of their own."""

import pytest

from gateway.audio.sound import Audio, silence
from gateway.call.transcript import transcript
from tests.support.sounds import RATE, bot_says, caller_says, tone, tone_seconds, tone_times
from tests.support.virtual import APOLOGY_HZ, Echo, VirtualCall

OLD, NEW = 400, 900
SPEECH = "Please make it Saturday morning."


def goodbye(caller, at_s):
    call = VirtualCall()
    call.voice.play(tone(OLD, 2))
    call.line.hang_up()
    call.run(at_s)
    call.say(caller_says(caller))
    for _ in range(round((caller_says(caller).seconds + 1.2) * 50)):
        call.run(0.02)
        assert call.outcome is None
    return call


def test_a_lone_wait_during_the_goodbye_needs_no_recogniser():
    call = goodbye("Wait.", 1)
    call.run(5)
    assert (call.outcome, len(call.backend.turns)) == (None, 1)


@pytest.mark.parametrize(("answers", "outcome"), [(True, None), (False, "bot_hung_up")])
def test_a_caller_who_speaks_up_as_the_goodbye_ends_is_heard_out(answers, outcome):
    call = goodbye(SPEECH, 1.96)
    if answers:
        call.voice.play(tone(NEW, 1))
    call.run(4)
    assert call.outcome == outcome


def test_classic_mode_does_not_supersede_a_notice():
    call = VirtualCall(barge_in={"mode": "classic"})
    call.voice.announce("a", interruptible=False)
    call.say(caller_says(SPEECH))
    call.run(1)
    call.voice.play(tone(OLD, 1), "a")
    call.run(3)
    assert tone_seconds(call.heard, OLD) == 1


def test_silence_that_a_bot_streams_between_replies_is_no_reply():
    call = VirtualCall()
    for step in range(250):
        if step == 50:
            call.say(caller_says(SPEECH))
        call.voice.play(Audio(silence(160), RATE))
        call.run(0.02)
    call.voice.play(tone(NEW, 1))
    call.run(1)
    assert (call.backend.interruptions, len(call.backend.turns), tone_seconds(call.heard, NEW)) == ([], 1, 1)


def test_an_earlier_turns_late_transcript_does_not_let_stale_audio_through():
    call = VirtualCall(barge_in={"mode": "classic"})
    call.say(caller_says("Friday."))
    call.run(1.4)
    call.voice.play(tone(OLD, 5))
    call.run(0.6)
    call.say(caller_says(SPEECH))
    call.run(0.5)
    call.line.transcript("Friday.")
    call.voice.play(tone(OLD, 2))
    call.run(2)
    assert tone_times(call.heard, OLD)[-1] < 2.4


def test_a_sound_without_words_does_not_excuse_a_hung_backend():
    call = VirtualCall(response_timeout_s=3)
    call.line.owe_answer(True)
    call.run(2)
    call.line.transcript("")
    call.run(3)
    assert tone_seconds(call.heard, APOLOGY_HZ) == 1


def test_the_time_that_the_caller_talks_is_not_held_against_the_backend():
    call = VirtualCall(response_timeout_s=1)
    call.line.owe_answer(True)
    call.say(caller_says(SPEECH))
    call.run(2.8)
    assert not call.events("backend_failed")


@pytest.mark.parametrize(("words", "is_a_turn"), [("周六上午", True), ("下午还是周六上午", False)])
def test_a_mandarin_choice_among_those_offered_is_not_echo_but_the_whole_offer_is(words, is_a_turn):
    call = VirtualCall(bot_says(SPEECH).worded("您要周五下午还是周六上午？"), language="zh", echo=Echo(0.1, 12))
    call.run(bot_says(SPEECH).seconds)
    call.say(caller_says("Saturday."))
    call.run(1.5)
    assert call.events("echo_found")
    assert call.line.transcript(words) is is_a_turn


def test_a_ducked_reply_that_ends_before_its_verdict_is_in_the_transcript_once():
    greeting = bot_says("Our technician comes on the day that you have chosen.")
    call = VirtualCall(greeting, barge_in={"on_speech": "duck"})
    call.run(greeting.seconds - 0.4)
    call.say(caller_says(SPEECH))
    call.run(2)
    assert (len(call.events("reply_ended")), len(call.events("interrupted"))) == (1, 1)
    assert len(transcript(call.timeline)) == 1
