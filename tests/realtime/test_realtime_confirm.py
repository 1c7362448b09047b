"""An action's `confirm`, with a realtime model."""

import pytest

from gateway.backends.transcriber import Transcriber
from gateway.speech import Transcript
from tests.realtime.booking import FRIDAY, SATURDAY, booked, booking_settings
from tests.support.sounds import tone
from tests.support.waiting import until

STATEMENT_S = 4


class Speech:
    """The bot's own voice and recogniser."""

    words = ""

    async def synthesize(self, text, rate):
        return tone(700, STATEMENT_S if "2031" in text else 0.2).at_rate(rate)

    async def transcribe(self, audio, *, urgent=False):
        return Transcript(self.words, 1, 0)


@pytest.fixture
async def dial(connect, service):
    async def dial(**settings):
        settings |= booking_settings(service.url, confirm=True)
        call = await connect(transcriber=Transcriber(speech := Speech()), synthesizer=speech, **settings)
        call.speech = speech
        return call

    return dial


async def questions_asked(call, count):
    await until(lambda: sum(reply.get("text") == "Is that correct?" for reply in call.events("reply_ended")) == count)


def answer(call, words):
    call.speech.words = words
    call.begin_saying("That is all right with me.")


async def test_a_yes_submits_what_was_read_back(dial, service):
    call = await dial()
    await (friday := await call.ask()).call("submit_booking", **FRIDAY)
    await questions_asked(call, 1)
    assert "Friday, March 7, 2031" in call.events("reply_ended")[0]["text"]
    assert call.backend.so_far()["actions"] == []
    answer(call, "Yes.")
    assert (await friday.result())["status"] == "succeeded"
    assert (booked(service), call.events("transcript")[-1]["text"]) == ([FRIDAY], "Yes.")


async def test_the_model_hears_a_correction_and_that_is_read_back_too(dial, peer, service):
    call = await dial()
    await (friday := await call.ask()).call("submit_booking", **FRIDAY)
    await questions_asked(call, 1)
    turns = len(peer.turns)
    answer(call, "No, Saturday.")
    assert (await friday.result())["error"].startswith("Nothing was submitted")
    await (saturday := await peer.answer()).call("submit_booking", **SATURDAY)
    assert len(peer.turns) == turns + 1
    await questions_asked(call, 2)
    answer(call, "Yes.")
    await saturday.result()
    assert (booked(service), len(service.writes)) == ([SATURDAY], 1)


@pytest.mark.parametrize("mode", ["adaptive", "off"])
async def test_a_yes_before_the_last_value_submits_nothing(dial, mode):
    call = await dial(barge_in={"mode": mode})
    await (await call.ask()).call("submit_booking", **FRIDAY)
    await until(lambda: call.events("reply_started"))
    answer(call, "Yes.")
    await until(lambda: any("yes or no" in reply.get("text", "") for reply in call.events("reply_ended")))
    assert call.backend.so_far()["actions"] == []


async def test_the_model_learns_that_a_silent_caller_has_not_confirmed(dial):
    call = await dial(backend={"silence_s": 0.3})
    await (friday := await call.ask()).call("submit_booking", **FRIDAY)
    assert "has not answered" in (await friday.result())["error"]
    assert call.backend.so_far()["actions"] == []
