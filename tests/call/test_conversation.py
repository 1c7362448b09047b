"""Classic barge-in, stale audio and failures, on a virtual clock."""

import logging

import numpy as np
import pytest

from gateway.audio.g711 import PCMU
from gateway.audio.sound import Audio
from gateway.timeline import KEPT_FIRST, KEPT_LAST
from tests.support.sounds import caller_says, tone, tone_seconds, tone_times
from tests.support.virtual import APOLOGY_HZ, VirtualCall

OLD, NEW = 400, 900
SPEECH = "Please make it Saturday morning."


def classic(greeting=None, barge_in=(), **settings):
    return VirtualCall(greeting, barge_in={"mode": "classic", **dict(barge_in)}, **settings)


def interrupted_call(reply_id=None, **settings):
    call = classic(**settings)
    call.voice.play(tone(OLD, 30), reply_id)
    call.run(2)
    call.say(caller_says(SPEECH))
    call.run(0.6)
    return call


def keep_sending(call, hz, seconds, reply_id=None):
    for _ in range(round(seconds * 10)):
        call.voice.play(tone(hz, 0.1), reply_id)
        call.run(0.1)


def test_a_fully_generated_reply_is_flushed_and_the_backend_is_told():
    call = interrupted_call("a")
    call.run(10)
    (reply,) = call.backend.interruptions
    assert 2.2 < tone_times(call.heard, OLD)[-1] < 2.4
    assert (reply.id, reply.heard_s) == ("a", pytest.approx(tone_seconds(call.heard, OLD)))


def test_the_turn_holds_the_interrupting_words_from_their_first_sample():
    call = interrupted_call()
    call.run(3)
    (turn,) = call.backend.turns
    assert PCMU.decode(PCMU.encode(caller_says(SPEECH).samples[:8000])).tobytes() in turn.audio.samples.tobytes()


def test_a_reply_that_was_requested_but_not_yet_audible_never_plays():
    call = classic()
    call.voice.announce("a")
    call.say(caller_says(SPEECH))
    call.run(0.16)
    call.voice.play(tone(OLD, 1), "a")
    call.run(7)
    call.voice.play(tone(OLD, 1), "a")
    call.run(1)
    assert not call.heard.any()
    assert call.reasons("interrupted") == ["superseded"]


def test_mode_off_plays_on_and_still_passes_the_turn_on():
    call = interrupted_call(barge_in={"mode": "off"})
    call.run(2.4)
    call.line.transcript("stop")
    call.run(1)
    assert (tone_seconds(call.heard, OLD), len(call.backend.turns)) == (6, 1)


@pytest.mark.parametrize("boundary", [lambda call: call.line.transcript("Saturday"), lambda call: call.voice.clear()])
def test_stale_audio_is_dropped_until_a_boundary(boundary):
    call = interrupted_call()
    keep_sending(call, OLD, 2)
    boundary(call)
    keep_sending(call, NEW, 1)
    assert tone_times(call.heard, OLD)[-1] < 2.4
    assert tone_seconds(call.heard, NEW) == 1
    assert call.events("stale_audio_dropped")[0].details["dropped_ms"] == 2000


def test_without_a_boundary_audio_returns_after_5_s_with_a_warning():
    call = interrupted_call()
    keep_sending(call, NEW, 6)
    assert tone_times(call.heard, NEW)[0] - call.events("interrupted")[0].at == pytest.approx(5, abs=0.13)
    assert [event.level for event in call.events("stale_limit_reached")] == [logging.WARNING]


def test_a_backend_that_stops_by_itself_gets_no_warning():
    call = interrupted_call()
    keep_sending(call, OLD, 1)
    call.run(6)
    assert not call.events("stale_limit_reached")


def test_an_interrupted_id_never_plays_again_and_a_new_id_plays_at_once():
    call = interrupted_call("a")
    call.run(3)
    for _ in range(100):
        call.voice.play(tone(OLD, 0.1), "a")
        keep_sending(call, NEW, 0.1, "b")
    assert tone_times(call.heard, OLD)[-1] < 2.4
    assert tone_seconds(call.heard, NEW) == 10


def test_a_boundary_between_onset_and_verdict_means_nothing_is_dropped():
    call = classic()
    call.voice.play(tone(OLD, 30), "a")
    call.run(2)
    call.say(caller_says(SPEECH))
    call.run(0.18)
    call.voice.play(tone(NEW, 0.2), "b")
    call.run(3)
    call.voice.play(tone(NEW, 1))
    call.run(1)
    assert tone_times(call.heard, OLD)[-1] < 2.4
    assert tone_seconds(call.heard, NEW) == pytest.approx(1.2)


def test_a_turns_late_transcript_does_not_interrupt_its_own_answer():
    call = classic()
    call.say(caller_says(SPEECH))
    call.run(2.6)
    call.voice.play(tone(NEW, 2))
    call.run(0.6)
    call.line.transcript("Please make it")
    call.line.transcript("Saturday morning")
    call.run(2)
    assert tone_seconds(call.heard, NEW) == 2
    assert call.reasons("interruption_discarded") == ["speech_before_reply"] * 2


def test_the_transcript_of_speech_too_soft_to_trigger_is_binding_and_the_answer_plays():
    call = classic()
    call.voice.play(tone(OLD, 30))
    call.run(1)
    call.say(caller_says("Stop it.", -46))
    call.run(1.5)
    call.line.transcript("Stop it.")
    keep_sending(call, NEW, 1.1)
    assert call.reasons("interrupted") == ["transcript"]
    assert tone_seconds(call.heard, NEW) >= 1


@pytest.mark.parametrize(("gap_s", "replies"), [(0.4, 1), (0.6, 2)])
def test_audio_without_an_id_is_a_new_reply_after_500_ms(gap_s, replies):
    call = classic()
    keep_sending(call, OLD, 1)
    call.run(gap_s)
    keep_sending(call, OLD, 1)
    call.run(1)
    assert len(call.events("reply_started")) == len(call.events("reply_ended")) == replies


def test_clear_spares_the_gateways_own_greeting():
    call = classic(tone(NEW, 1))
    call.voice.play(tone(OLD, 1))
    call.run(0.5)
    call.voice.clear()
    call.run(2)
    assert (tone_seconds(call.heard, NEW), tone_seconds(call.heard, OLD)) == (1, 0)


def test_the_apology_is_neither_stale_nor_interruptible():
    call = interrupted_call()
    call.line.ending.backend_failed("it broke")
    call.run(1.1)
    assert call.outcome is None
    call.run(0.4)
    assert (tone_seconds(call.heard, APOLOGY_HZ), call.outcome) == (1, "backend_failed")


@pytest.mark.parametrize(("speaks", "outcome"), [(True, "backend_failed"), (False, None)])
def test_a_backend_has_hung_only_if_it_owes_an_answer(speaks, outcome):
    call = classic()
    if speaks:
        call.say(caller_says(SPEECH))
    call.run(20)
    assert call.outcome == outcome


def test_a_reply_that_stalls_halfway_ends_in_the_apology():
    call = classic(response_timeout_s=2)
    call.voice.announce("a")
    call.voice.play(tone(OLD, 1), "a")
    call.run(5)
    assert 3 <= tone_times(call.heard, APOLOGY_HZ)[0] <= 3.2


def test_a_hang_up_waits_for_the_goodbye_and_an_interruption_calls_it_off():
    patient, impatient = classic(), classic()
    for call in (patient, impatient):
        call.voice.play(tone(OLD, 2))
        call.line.hang_up()
        call.run(1)
        assert call.outcome is None
    impatient.say(caller_says("Wait a moment."))
    for call in (patient, impatient):
        call.run(3)
    assert (patient.outcome, impatient.outcome) == ("bot_hung_up", None)


def test_endless_sound_is_cut_into_bounded_turns_with_nothing_lost():
    call = classic(turns={"max_utterance_s": 2}, response_timeout_s=None)
    call.say(Audio(np.tile(caller_says(SPEECH).samples, 6), 8000))
    call.run(15)
    lengths = [turn.audio.seconds for turn in call.backend.turns]
    assert max(lengths) <= 2
    assert sum(lengths) >= 6 * caller_says(SPEECH).seconds - 0.3


def test_a_bot_that_streams_for_ever_fills_a_bounded_queue():
    call = classic(max_queued_s=3)
    for _ in range(100):
        call.voice.play(tone(OLD, 1))
        call.run(0.02)
    assert 2.9 < call.voice.queued_s <= 3
    assert len(call.events("queue_full")) == 1


def test_the_timeline_keeps_its_beginning_and_its_end():
    call = classic()
    for number in range(5000):
        call.line.transcript(str(number))
    texts = [event.details["text"] for event in call.timeline]
    assert (texts[0], texts[-1], len(texts)) == ("0", "4999", KEPT_FIRST + KEPT_LAST)
    assert call.timeline.left_out == 5000 - len(texts)


def test_speech_then_no_rtp_for_35_s_ends_the_turn_and_not_the_call():
    call = classic(suppress_silence=True)
    call.say(caller_says(SPEECH))
    call.run(3)
    assert len(call.backend.turns) == 1
    call.voice.play(tone(NEW, 1))
    call.run(35)
    assert (tone_seconds(call.heard, NEW), call.outcome) == (1, None)
