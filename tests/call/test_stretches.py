"""Frames that pass unjudged must change neither a decision nor what the backend hears."""

import numpy as np
import pytest

from gateway.audio.sound import Audio
from gateway.bargein.listener import Listener
from gateway.config import BargeIn
from tests.support.sounds import RATE, bot_says, caller_says, tone
from tests.support.virtual import Echo, VirtualCall

SENTENCE = "Please make it Saturday morning, because on Friday I am away all day."
STATEMENT = "Our technician comes on the day that you have chosen and brings everything that the installation needs."


def dialog(echo, cut_in_s):
    call = VirtualCall(bot_says("Hello, what can I do for you?"), echo=echo)
    call.say(Audio(np.random.default_rng(0).normal(0, 5e-4, 25 * RATE).astype(np.float32), RATE))
    call.run(5)
    call.say(caller_says(SENTENCE))
    call.run(8)
    call.voice.play(bot_says(STATEMENT))
    call.run(cut_in_s)
    call.say(caller_says(SENTENCE))
    call.run(7)
    return call


@pytest.mark.parametrize("echo", [None, Echo(0.2, 12)], ids=["clean", "echo"])
@pytest.mark.parametrize("cut_in_s", [2.02, 2.06])
def test_a_call_goes_the_same_with_every_frame_judged(echo, cut_in_s, monkeypatch):
    judged, listen = [], Listener.listen
    monkeypatch.setattr(Listener, "listen", lambda self, frame: judged.append(frame) or listen(self, frame))
    short = dialog(echo, cut_in_s)
    assert len(judged) < short.ticks * 2 / 3
    monkeypatch.setattr(Listener, "foresee", lambda self, stretch: None)
    long = dialog(echo, cut_in_s)

    assert np.array_equal(short.heard, long.heard)
    assert [event.name for event in short.timeline] == [event.name for event in long.timeline]
    assert [event.at for event in short.timeline] == pytest.approx([event.at for event in long.timeline], abs=0.1)
    assert len(short.backend.turns) == 2
    ours, theirs = short.backend_heard(), long.backend_heard()
    assert len(theirs) - len(ours) in range(0, 11 * 160, 160)
    assert np.abs(ours - theirs[: len(ours)]).max() < 0.005  # the line's hiss, where a reply begins or ends


def test_a_reply_that_begins_in_mid_turn_is_stopped_at_once():
    call = VirtualCall()
    call.say(caller_says(SENTENCE))
    call.run(1)
    call.voice.play(tone(400, 5))
    call.run(0.4)
    assert call.events("speech_suspected")[0].at <= 1.1


@pytest.mark.parametrize("mode", ["adaptive", "classic"])
def test_a_new_sensitivity_holds_from_the_next_frame(mode):
    call = VirtualCall(tone(400, 20), barge_in={"mode": mode, "sensitivity": 0})
    for sensitivity, interruptions in ((0, 0), (1, 1)):
        call.line.retune(BargeIn(mode=mode, sensitivity=sensitivity))
        call.run(1)
        call.say(caller_says("Please make it Saturday.", dbfs=-39))
        call.run(3)
        assert len(call.events("interrupted")) == interruptions


def test_a_caption_tells_what_was_heard_and_what_was_not():
    call = VirtualCall()
    call.voice.play(tone(400, 4), "a")
    call.voice.caption("a", "aa bb cc dd")
    call.run(2.3)
    call.line.key_pressed("1")
    (cut,) = call.events("interrupted")
    assert (cut.details["heard_text"], cut.details["unheard_text"]) == ("aa bb", "cc dd")


@pytest.mark.parametrize("lead_s", [0.2, 1])
def test_noise_that_sets_in_during_a_turn_does_not_pass_for_talk(lead_s):
    speech = np.trim_zeros(np.where(np.abs(said := caller_says(SENTENCE).samples) < 0.01, 0, said), "b")
    delays = []
    for seed in range(8):
        call, ends_at = VirtualCall(), (len(speech) - seed * 160) / RATE
        call.say(Audio(said[: round(ends_at * RATE)], RATE))
        call.run(ends_at - lead_s)
        call.say(Audio(np.random.default_rng(seed).normal(0, 0.0126, 4 * RATE).astype(np.float32), RATE))
        call.run(4)
        delays.append(call.events("turn_ended")[-1].at - ends_at)
    assert np.mean(delays) < 1
