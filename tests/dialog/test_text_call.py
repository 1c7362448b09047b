import asyncio
from unittest.mock import AsyncMock, Mock

import pytest

from gateway.config.phrases import phrasebook
from gateway.dialog import Said, TextCall, Utterance
from gateway.dialog.parrot import Parrot


@pytest.fixture
def actions():
    return Mock(settled=AsyncMock(), submit=AsyncMock())


async def test_the_parrot_keeps_words_whose_answer_was_never_heard(actions):
    async with TextCall(actions, greeting="Hello.") as call:
        assert await call.start(Parrot()) == "Hello."
        call.cut_in("two")
        assert await call.answer("one") == "You said: one two"
        call.cut_in("four", after=2)
        assert await call.answer("three") == "You said: You said: four"
        assert (await call.stay_silent(), await call.mumble()) == ("", phrasebook("en").say.not_understood)
    assert call.outcome == "caller_hung_up"


@pytest.mark.parametrize(("text", "heard"), [("I have booked it.", "I have"), ("已经，订好了。", "已经，")])
async def test_a_cut_leaves_whole_words_and_waiting_words_silence_the_next_prompt(actions, text, heard):
    call = TextCall(actions)
    call.cut_in("wait", after=2)
    assert await call.say(text) == Said(text, heard, True)
    assert await call.say("Bye.") == Said("Bye.", "", True)
    assert (await call.say("Recorded.", interruptible=False)).heard == "Recorded."
    assert not await call.hang_up()
    assert await call.listen() == Utterance("wait")
    assert await call.hang_up()


async def test_a_stream_is_closed_when_the_caller_speaks(actions):
    call, closed = TextCall(actions), []

    async def stream():
        try:
            yield "Well, "
            call.speak("wait")
            await asyncio.Event().wait()
        finally:
            closed.append(True)

    assert (await call.say(stream()), closed) == (Said("Well, ", "Well, ", True), [True])


@pytest.mark.parametrize(
    "go_on", [lambda call: call.listen(0), lambda call: call.hang_up(), lambda call: call.actions.settled("a")]
)
async def test_actions_are_held_until_the_dialog_has_had_the_words_and_goes_on(actions, go_on):
    call = TextCall(actions)
    call.begin_speaking()
    actions.hold.assert_called_once()
    call.speak("wait")
    await call.actions.settled("a")
    await call.listen()
    await call.actions.submit("a", {})
    await call.say("Right.")
    actions.release.assert_not_called()
    await go_on(call)
    actions.release.assert_called_once()


async def test_a_false_alarm_ends_the_hold(actions):
    call = TextCall(actions)
    call.begin_speaking()
    call.false_alarm()
    assert [name for name, *_ in actions.mock_calls] == ["hold", "release"]


async def test_the_parrot_speaks_the_calls_language(actions):
    async with TextCall(actions, language="fr-CA") as call:
        await call.start(Parrot())
        assert await call.answer("Bonjour") == "Vous avez dit : Bonjour"
