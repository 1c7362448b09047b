"""The one rule that holds unsent actions, whichever backend the call has."""

import asyncio

import pytest

from gateway.dialog.caller_input import CallerInput


class Switch:
    """Notes what the actions are told."""

    def __init__(self):
        self.told = []

    def hold(self):
        self.told.append("hold")

    def release(self):
        self.told.append("release")


@pytest.fixture
def actions():
    return Switch()


@pytest.fixture
def caller(actions):
    return CallerInput(actions)


def test_the_hold_has_no_gap_from_the_first_sound_to_the_judgement(caller, actions):
    caller.sounding(True)
    caller.judged()
    caller.put("wait")
    caller.sounding(False)
    caller.judged()  # of earlier words: these have not been taken yet
    assert caller.take() == "wait"
    assert actions.told == ["hold"]
    caller.judged()
    assert actions.told == ["hold", "release"]


def test_keys_hold_from_the_first_press(caller, actions):
    caller.key_pressed()
    assert actions.told == ["hold"]
    caller.keys_entered("12")
    assert (caller.take_all(), actions.told) == (["12"], ["hold"])
    caller.judged()
    assert actions.told == ["hold", "release"]


def test_a_false_alarm_does_not_end_the_hold_for_earlier_words(caller, actions):
    caller.put("no, Saturday")
    caller.take()
    caller.sounding(True)
    caller.sounding(False)
    assert actions.told == ["hold"]


def test_a_hold_that_an_earlier_backend_left_ends_when_the_new_one_is_ready(caller, actions):
    caller.away(True)
    assert actions.told == []
    caller.judged()
    assert actions.told == ["release"]


@pytest.mark.parametrize("words", [["wait"], []])
async def test_whether_the_caller_spoke_is_known_only_when_the_sound_is_over(caller, words):
    caller.sounding(True)
    spoke = asyncio.create_task(caller.caller_spoke())
    await asyncio.sleep(0)
    assert not spoke.done()
    for each in words:
        caller.put(each)
    caller.sounding(False)
    assert await spoke == bool(words)
