"""Adaptive barge-in on lines that return the bot's voice. The rooms are synthetic."""

import numpy as np
import pytest

from gateway.audio.sound import dbfs
from gateway.dsp.history import SampleHistory
from tests.support.sounds import RATE, bot_says, caller_says
from tests.support.virtual import Echo, VirtualCall

LONG = "Our technician comes on the day that you have chosen and brings everything that the installation needs along."
SPEECH = "Please make it Saturday morning."
LINES = pytest.mark.parametrize("line", [{}, {"loss": 0.03}, {"suppress_silence": True}], ids=["clean", "loss", "dtx"])
ECHOES = pytest.mark.parametrize("echo", [Echo(0.04, 20), Echo(0.3, 6, distorted=True), Echo(0.8, 8)], ids=str)


@LINES
@ECHOES
def test_echo_neither_stops_the_bot_nor_reaches_the_backend(echo, line):
    call = VirtualCall(bot_says(LONG), echo=echo, **line)
    call.run(bot_says(LONG).seconds + 2)
    assert not call.events("speech_suspected")
    assert not call.backend.turns
    assert dbfs(call.backend_heard()) < -65
    found = call.events("echo_found")[0].details
    assert found["echo_delay_ms"] == pytest.approx(echo.delay_s * 1000, abs=5)
    assert echo.distorted or found["echo_loss_db"] == pytest.approx(echo.loss_db, abs=4)


@LINES
@ECHOES
def test_the_caller_gets_through_an_echo(echo, line):
    call = VirtualCall(bot_says(LONG), echo=echo, **line)
    call.run(1.6)
    call.say(caller_says(SPEECH))
    call.run(3)
    assert 1.6 < call.events("speech_suspected")[0].at < 1.9
    assert (len(call.events("interrupted")), len(call.backend.turns)) == (1, 1)


@pytest.mark.parametrize("noise_dbfs", [-66, -46])
@pytest.mark.parametrize("device", [{"reverberant": True}, {"wavering": True}, {"distorted": True}], ids=str)
def test_echo_that_no_short_filter_explains_is_known_from_the_first_word(device, noise_dbfs):
    call = VirtualCall(bot_says(LONG), echo=Echo(0.25, 8, **device))
    call.hiss(noise_dbfs, 7)
    call.run(3.5)
    assert not call.events("speech_suspected")
    assert call.events("echo_found")[0].details["echo_delay_ms"] == pytest.approx(250, abs=30)
    call.say(caller_says(SPEECH))
    call.run(3)
    assert call.events("speech_suspected")[0].at < 3.9
    assert len(call.events("interrupted")) == 1


def test_what_the_backend_hears_of_an_interruption_is_the_caller_without_the_echo():
    clean, echoing = (VirtualCall(bot_says(LONG), echo=echo) for echo in (None, Echo(0.5, 6)))
    for call in (clean, echoing):
        call.run(3)
        call.say(caller_says(SPEECH))
        call.run(3)
    wanted, got = (call.backend.turns[0].audio.samples for call in (clean, echoing))
    likeness = np.correlate(got, wanted[: RATE // 2 + 1600], "full").max()
    assert likeness == pytest.approx(wanted[: RATE // 2 + 1600] @ wanted[: RATE // 2 + 1600], rel=0.2)
    assert dbfs(got) == pytest.approx(dbfs(wanted), abs=1)


def test_a_speaker_that_is_turned_on_moved_and_turned_off_in_mid_call():
    call = VirtualCall()
    for echo in (None, Echo(0.2, 8), Echo(0.45, 10), None):
        call.voice.play(bot_says(LONG))
        call.run(1)
        call.echo = echo
        call.run(bot_says(LONG).seconds - 1)
    assert not call.events("interrupted")
    assert len(call.events("speech_suspected")) <= 1
    changes = [event.details.get("echo_delay_ms") for event in call.timeline if event.name.startswith("echo_")]
    assert (changes[0], changes[-2:]) == (200, [450, None])
    call.voice.play(bot_says(LONG))
    call.run(1)
    call.say(caller_says(SPEECH, -32))
    call.run(1.5)
    assert len(call.events("interrupted")) == 1


def test_echo_of_only_the_first_150_ms_of_every_reply_causes_no_restart_loop():
    call, reply = VirtualCall(), bot_says("Our technician comes on the day that you have chosen.")
    for _ in range(4):
        call.voice.play(reply)
        call.echo = Echo(0.12, 6)
        call.run(0.16)
        call.echo = None
        call.run(reply.seconds + 1)
    assert (len(call.events("reply_ended")), call.events("interrupted"), call.backend.turns) == (4, [], [])


def test_echo_that_comes_after_a_short_reply_has_ended_is_no_turn():
    call = VirtualCall(bot_says("Hello."), echo=Echo(0.8, 6))
    call.run(3)
    assert not call.backend.turns
    assert dbfs(call.backend_heard()) < -55


def test_echo_that_a_backend_transcribes_500_ms_after_the_reply_is_no_turn():
    call = VirtualCall(bot_says(LONG), echo=Echo(0.3, 8))
    call.run(bot_says(LONG).seconds + 0.5)
    assert not call.line.transcript("the installation needs along")
    call.run(20)
    assert (call.events("transcript"), call.outcome) == ([], None)


def test_words_that_repeat_the_bot_on_an_echoing_line_are_echo():
    call = VirtualCall(bot_says(LONG), echo=Echo(0.3, 8), words=["technician comes on the day"])
    call.run(next(word.end_s for word in bot_says(LONG).words if word.text == "day"))
    call.say(caller_says("Mumble."))
    call.run(2)
    assert call.reasons("false_alarm") == ["echo"]


def test_a_history_reads_silence_where_nothing_was_written_or_is_left():
    history = SampleHistory(rows=2, frames=3, frame_size=2)
    for number in (0, 1, 3):
        history.write(np.array([1]), np.array([number]), np.array([[2 * number + 1, 2 * number + 2]]))
    assert history.read_row(1, -1, 10).tolist() == [0, 0, 0, 3, 4, 0, 0, 7, 8, 0, 0]
    assert history.read(np.array([0, 1]), np.array([3, 3]), 4).tolist() == [[0, 0, 0, 0], [4, 0, 0, 7]]
    history.clear(1)
    assert not history.read_row(1, 0, 8).any()
