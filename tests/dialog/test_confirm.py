"""An action's `confirm`, with the `llm` dialog and the example's bot."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path

import aiohttp
import pytest
from pydantic import ValidationError

from gateway.actions import Ledger
from gateway.config import Bot, load
from gateway.dialog import Expect, TextCall
from gateway.dialog.factory import dialog_factory
from gateway.dialog.llm.read_back import ReadBack
from gateway.timeline import Timeline
from tests.dialog.scripted_model import tool
from tests.realtime.booking import FRIDAY, SATURDAY, booked
from tests.support.waiting import until

EXAMPLE = Path(__file__).parents[2] / "config/llm.yaml"
BOOK_FRIDAY, BOOK_SATURDAY = tool("submit_booking", **FRIDAY), tool("submit_booking", **SATURDAY)
IS_IT_FRIDAY = "Let me read that back: Friday, March 7, 2031, morning. Is that correct?"
AGAIN = "Let me read that back: Friday, March 7, 2031, morning. Please say yes or no. Is that correct?"


@pytest.fixture
async def call(model, service, tmp_path, monkeypatch):
    monkeypatch.setenv("BOOKING_URL", service.url)
    monkeypatch.setenv("LLM_URL", model.url)
    bot = load(EXAMPLE).bots["assistant"]
    dialog = bot.backend.dialog.model_copy(update={"slow_s": 60})
    bot = bot.model_copy(update={"backend": bot.backend.model_copy(update={"dialog": dialog})})
    async with AsyncExitStack() as stack:
        ledger = await stack.enter_async_context(Ledger(tmp_path, {"bot": bot}))
        call = await stack.enter_async_context(TextCall(ledger.for_call("call", "bot", "555", timeline := Timeline())))
        call.timeline = timeline  # its first event is the submission
        await call.start(dialog_factory(bot)(await stack.enter_async_context(aiohttp.ClientSession())))
        yield call


async def test_values_are_submitted_only_after_a_yes_to_their_read_back(call, model, service):
    model.will(BOOK_FRIDAY, "Booked.")
    assert await call.answer("Yes, I confirm Friday morning") == IS_IT_FRIDAY
    assert (call.actions.all(), call.fields, call.expected) == ([], {}, Expect.yes_no())
    assert await call.answer("Yes.") == "Booked."
    assert (booked(service), model.results[0]["status"], call.fields) == ([FRIDAY], "succeeded", {"booking": FRIDAY})
    model.will(BOOK_FRIDAY, "It is.")
    assert await call.answer("Is it booked?") == "It is."
    assert len(service.writes) == 1


async def test_a_correction_goes_to_the_model_and_is_read_back_too(call, model, service):
    model.will(BOOK_FRIDAY, BOOK_SATURDAY, "Booked.", BOOK_FRIDAY, "It stays.")
    await call.answer("Saturday morning")
    assert "Saturday, March 8" in await call.answer("Yes, but on Saturday")
    assert model.results[0]["error"].startswith("Nothing was submitted")
    assert model.history[-1] == ("user", "Yes, but on Saturday")
    await call.answer("That's right")
    assert await call.answer("Or Friday") == IS_IT_FRIDAY
    assert await call.answer("No") == "It stays."
    assert (booked(service), len(service.writes)) == ([SATURDAY], 1)


async def test_a_model_cannot_turn_a_no_into_a_yes(call, model):
    model.will(BOOK_FRIDAY, BOOK_FRIDAY)
    await call.answer("Tuesday morning")
    assert await call.answer("No") == AGAIN
    assert call.actions.all() == []


async def test_a_yes_to_a_later_question_submits_nothing(call, model):
    model.will(BOOK_FRIDAY, "There is. Do you drive?", "Good.")
    await call.answer("Friday morning")
    await call.answer("Is there a car park?")
    assert await call.answer("Yes") == "Good."
    assert call.actions.all() == []


@pytest.mark.parametrize("words_heard", [0, 5, 9, 10, 11])
async def test_a_yes_counts_only_after_the_values(call, model, service, words_heard):
    model.will(BOOK_FRIDAY, "Booked.")
    call.cut_in("Yes", after=words_heard, on="Let me")
    heard = await call.answer("Friday morning")
    is_early = words_heard <= IS_IT_FRIDAY.split().index("Is")
    assert heard.endswith(AGAIN if is_early else "Booked.")
    assert booked(service) == ([] if is_early else [FRIDAY])


async def test_a_guess_of_the_recogniser_is_no_yes(call, model, service):
    model.will(BOOK_FRIDAY, "Booked.")
    await call.answer("Friday morning")
    assert await call.answer("Yes", confidence=0.1) == AGAIN
    assert (await call.answer("Yes"), booked(service)) == ("Booked.", [FRIDAY])


async def test_silence_ends_the_read_backs_even_if_the_model_insists(call, model):
    model.will(BOOK_FRIDAY, BOOK_FRIDAY, "Hello?")
    await call.answer("Friday morning")
    assert await call.stay_silent() == AGAIN
    assert await call.stay_silent() == "Hello?"
    assert call.actions.all() == []
    model.will(BOOK_FRIDAY)
    assert await call.answer("Yes, I'm here") == AGAIN


@pytest.mark.parametrize(("rest", "bookings"), [("thank you", [FRIDAY]), ("but on Saturday", [])])
async def test_what_follows_a_yes_at_once_is_part_of_the_answer(call, model, service, rest, bookings):
    model.will(BOOK_FRIDAY, "I see.")
    await call.answer("Friday morning")
    call.speak("Yes")
    call.begin_speaking()
    await asyncio.sleep(0.02)
    assert (await call.answer(rest), booked(service)) == ("I see.", bookings)


async def test_values_that_are_held_do_not_leave_while_their_correction_is_read_back(call, model, service):
    model.will(BOOK_FRIDAY, BOOK_SATURDAY, "Booked.")
    await call.answer("Friday morning")
    call.timeline.listeners.append(lambda event: call.timeline.listeners.clear() or call.begin_speaking())
    call.speak("Yes")
    await until(call.actions.all)
    assert "Saturday" in await call.answer("No, wait, Saturday")
    assert model.results[0]["status"] == "not_sent"
    assert (len(service.writes), call.fields) == (0, {})
    assert await call.answer("Yes") == "Booked."
    assert (booked(service), len(service.writes)) == ([SATURDAY], 1)


def read_back(language="en", parameters=None, **action):
    action = {"confirm": True, "create": "http://127.0.0.1/", "parameters": parameters or {}, **action}
    return ReadBack(Bot.model_validate({"language": language, "actions": {"call_back": action}}))


@pytest.mark.parametrize(
    ("language", "agreeing", "others"),
    [
        (
            "en",
            "Yes.|Yeah, that's right, thank you|Yes, Friday morning.|Yes, that is correct|That would be fine|Yes it is",
            "No.|Yes?|Yes, Saturday|Yes, at 7|Yes, for Miller|Yes, but|Yes, no|Not correct|Thank you|Mm-hm|Friday|"
            "Yes, not Friday|Yes, if it is free|I think so maybe|Yes, cancel it|Yes, another one|Is that correct",
        ),
        ("de", "Ja.|Ja, das ist richtig|Ja genau, Freitag", "Nein|Ja, aber Samstag|Stimmt nicht|Ja, für Müller"),
        ("zh", "对的。|是的，没错", "不对|对吗？|对，星期六|不是"),
        ("fr", "Oui.|Oui, c'est ça, merci|Oui, vendredi matin", "Non|Pas d'accord|Oui, samedi|Oui, mais|Merci"),
    ],
)
def test_what_is_a_yes(language, agreeing, others):
    wording, answers = read_back(language), f"{agreeing}|{others}".split("|")
    assert [answer for answer in answers if wording.is_yes(answer, FRIDAY)] == agreeing.split("|")


@pytest.mark.parametrize(
    ("language", "values", "spoken"),
    [
        ("en", {"at": "2031-03-07T14:30:00+01:00", "party_size": 4}, "Friday, March 7, 2031, 2:30 PM, party size 4"),
        ("en", {"from": "09:00", "until": "17:00"}, "from 9:00 AM, until 5:00 PM"),
        ("en", {"phone": "+4930", "urgent": False}, "phone plus 4 9 3 0, urgent no"),
        ("en", {"items": list("abcd"), "note": "{values}\n2031-02-30"}, "items a, b, c, d, note {values} 2031-02-30"),
        ("en", {}, "call back"),
        ("de", {"tag": "2031-03-07", "betrag": 12.5}, "Freitag, 7. März 2031, betrag 12,5"),
        ("fr", {"jour": "2031-03-07", "moment": "morning"}, "vendredi 7 mars 2031, moment matin"),
    ],
)
def test_how_values_are_said(language, values, spoken):
    statement = read_back(language, dict.fromkeys(values)).statement("call_back", values)
    assert statement.partition(": ")[2] == f"{spoken}."


def test_a_bot_may_word_the_read_back_and_name_a_value():
    parameters = {"day": None, "n": {"type": "integer", "title": "guests"}}
    values = {"day": "2031-03-07", "n": 2}
    assert read_back("en", parameters).statement("call_back", values).endswith("2031, guests 2.")
    own = read_back("en", parameters, read_back="A table for {n} on {day}.")
    assert own.statement("call_back", values) == "A table for 2 on Friday, March 7, 2031."


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({"read_back": "On {day}.", "confirm": False}, "needs `confirm: true`"),
        ({"read_back": "On {date}."}, "only {day}"),
        ({"read_back": "On { day }."}, "only {day}"),
        ({"read_back": "I will book it."}, "must name the action's values"),
        ({"read_back": "On {day}?"}, "must be a statement"),
    ],
)
def test_a_read_back_that_cannot_work_is_refused(action, message):
    with pytest.raises(ValidationError, match=message):
        read_back("en", {"day": None}, **action)
