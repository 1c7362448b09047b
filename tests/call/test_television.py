"""Talk that is further from the phone than the caller, and goes on whatever the bot does."""

import numpy as np
import pytest

from gateway.audio.sound import Audio
from tests.support.sounds import RATE, caller_says, tone
from tests.support.virtual import VirtualCall

NEWS = "The government announced today that the new bridge will open in spring and that traffic is to be diverted"
SPEECH = "Please make it Saturday morning."
CALLER_DBFS = -20


def television(below_db):
    return Audio(np.tile(caller_says(NEWS, CALLER_DBFS - below_db).samples, 4), RATE)


def take_turn(call, dbfs=CALLER_DBFS):
    """The new turns, with their start and end from the caller's first sound."""
    began, known = call.now, len(call.backend.turns)
    call.say(speech := caller_says(SPEECH, dbfs))
    call.run(speech.seconds + 1.2)
    return [(turn.began_at - began, turn.last_speech_at - began) for turn in call.backend.turns[known:]]


def only_the_caller():
    return [pytest.approx((0, caller_says(SPEECH).words[-1].end_s), abs=0.4)]


@pytest.mark.parametrize("below_db", [14, 20])
def test_a_television_that_is_on_from_the_start_is_in_no_turn_after_the_first(below_db):
    call = VirtualCall(tone(400, 2))
    call.say(television(below_db))
    call.run(2.5)
    take_turn(call)
    call.run(2)
    assert len(call.backend.turns) == 1
    call.voice.play(tone(900, 1))
    call.run(6)
    assert len(call.backend.turns) == 1
    assert take_turn(call) == only_the_caller()


@pytest.mark.parametrize("after_s", [1.5, 6])
def test_a_television_that_is_turned_on_later_is_left_out(after_s):
    call = VirtualCall()
    take_turn(call)
    call.say(television(16))
    call.run(after_s)
    assert take_turn(call) == only_the_caller()
    assert len(call.backend.turns) == 2


def test_a_caller_who_moves_away_from_the_phone_is_still_heard():
    call = VirtualCall()
    take_turn(call)
    assert take_turn(call, CALLER_DBFS - 16) == only_the_caller()
