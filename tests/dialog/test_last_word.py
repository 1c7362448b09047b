"""A dialog's hang-up or transfer on a live call, and the caller who speaks up just then."""

import asyncio
from unittest.mock import Mock

import pytest

from gateway.backends.dialog_ending import DialogEnding
from gateway.dialog.caller_input import CallerInput
from tests.support.virtual import VirtualCall


@pytest.fixture
def call():
    return VirtualCall(transfer={"fallback": "200"})


@pytest.fixture
def caller():
    return CallerInput(Mock())


@pytest.mark.parametrize(("words", "outcome"), [(["wait"], None), ([], "booked")])
async def test_a_sound_just_after_the_goodbye_is_heard_out_and_only_words_keep_the_call(call, caller, words, outcome):
    ending = DialogEnding(caller)
    hanging_up = asyncio.create_task(ending.hang_up(call.line, "booked"))
    await asyncio.sleep(0)
    caller.sounding(True)
    await asyncio.sleep(0.6)
    call.run(1)
    assert (hanging_up.done(), call.outcome) == (False, None)
    for each in words:
        caller.put(each)
    caller.sounding(False)
    assert (await hanging_up, ending.outcome) == (not words, outcome)
    assert call.outcome == (outcome and "bot_hung_up")


async def test_words_that_are_waiting_stop_a_transfer_before_it_is_planned(call, caller):
    caller.put("no, stay")
    assert not await DialogEnding(caller).transfer(call.line, "200")
    assert call.line.ending.planned is None


@pytest.mark.parametrize(("failure", "outcome"), [(None, "transferred"), ("busy", None)])
async def test_a_transfer_begins_at_once_and_tells_how_it_went(call, caller, failure, outcome):
    ending = DialogEnding(caller)
    transferring = asyncio.create_task(ending.transfer(call.line, "200"))
    await asyncio.sleep(0)
    assert call.line.ending.due.to == "200"
    ending.transfer_ended(failure)
    assert (await transferring, ending.outcome) == (failure is None, outcome)
