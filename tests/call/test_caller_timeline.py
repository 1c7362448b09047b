"""The caller's audio keeps its place in time through a stalled network, a drifting clock and line noise."""

import pytest

from tests.support.sounds import bot_says, caller_says
from tests.support.virtual import Echo, VirtualCall

LONG = "Our technician comes on the day that you have chosen and brings everything that the installation needs along."
OTHER = "You can also leave a message, or call again tomorrow between eight and five, whichever suits you better."
SPEECH = "Please make it Saturday morning."


def bot_talks(call, seconds):
    until = call.now + seconds
    while call.now < until:
        if call.voice.queued_s < 3:
            call.voice.play(bot_says(LONG))
            call.voice.play(bot_says(OTHER))
        call.run(0.5)


def assert_plays_on_and_still_hears_the_caller(call, most_pauses=0):
    pauses = len(call.events("speech_suspected"))
    assert pauses <= most_pauses
    assert [alarm.details["reason"] for alarm in call.events("false_alarm")] == ["echo"] * pauses
    assert call.backend.turns == []
    began = call.now
    call.say(caller_says(SPEECH, -20))
    call.run(3)
    assert call.events("speech_suspected")[pauses].at < began + 0.4
    assert len(call.events("interrupted")) == 1


@pytest.mark.parametrize(("after_s", "stall_s"), [(0, 2), (2, 0.3), (2, 2), (2, 3)])
def test_echo_that_the_network_holds_back_is_still_echo(stall_s, after_s):
    call = VirtualCall(echo=Echo(0.2, 12))
    bot_talks(call, after_s)
    call.stall_network(stall_s)
    bot_talks(call, 6)
    assert_plays_on_and_still_hears_the_caller(call)


@pytest.mark.parametrize("clock", [0.99, 0.999, 1.001, 1.01])
@pytest.mark.parametrize("seconds", [9, pytest.param(200, marks=pytest.mark.slow)])
def test_echo_from_a_caller_whose_clock_drifts_is_still_echo(clock, seconds):
    call = VirtualCall(echo=Echo(0.2, 12))
    call.clock = clock
    bot_talks(call, seconds)
    assert_plays_on_and_still_hears_the_caller(call, most_pauses=1 if (clock, seconds) == (0.99, 200) else 0)
    assert len(call.events("echo_found")) <= 3


@pytest.mark.parametrize("noise_dbfs", [-66, -48, -42])
def test_line_noise_does_not_move_the_onset(noise_dbfs):
    call = VirtualCall(bot_says(LONG))
    call.hiss(noise_dbfs, 5)
    call.run(2)
    call.say(speech := caller_says(SPEECH))
    call.run(2)
    assert call.events("interrupted")[0].details["onset"] == pytest.approx(2 + speech.words[0].start_s, abs=0.08)
