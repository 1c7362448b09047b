"""Words are an answer to the question first; a negation keeps to its clause; triggers come in many forms."""

from datetime import UTC, datetime

import pytest

from gateway.dialog.understand.terms import is_stated
from tests.flow.rig import booked, talk

NOTED = {"done": "Noted."}


@pytest.fixture
def ask(dial):
    def ask(fields, **others):
        return dial(tasks={"ask": {"fields": fields, "say": NOTED}, **others}, start="ask", bot={"greeting": None})

    return ask


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("No, I can't make it", False),
        ("I'm afraid I won't be able to make it", False),
        ("No, I have to cancel, my car has broken down", False),
        ("Yes, I can make it", True),
        ("Yes, I can't wait", True),
        ("Wrong number", None),
        ("No, you have the wrong person", None),
        ("I don't know yet", None),
    ],
)
async def test_a_yes_no_field(ask, words, value):
    call = await ask({"coming": {"type": "yes_no", "ask": "Are you coming?"}})
    await call.answer(words)
    assert call.fields.get("coming") is value


@pytest.mark.parametrize(("words", "name"), [("Price", "Price"), ("What is the price?", None)])
async def test_a_trigger_alone_is_free_text(ask, words, name):
    call = await ask({"surname": {"type": "text", "ask": "Your name?"}}, price={"say": {"done": "Ten pounds."}})
    assert ("Ten pounds" in await call.answer(words), call.fields.get("surname")) == (name is None, name)


@pytest.mark.parametrize("dob", [{"type": "date"}, {"type": "day", "min": -44000, "max": 0}])
async def test_a_weekday_corrects_the_day_and_not_the_date_of_birth(dial, service, dob):
    fields = {"dob": dob, "day": {"type": "day"}}
    call = await dial(tasks={"book": {"fields": fields, "action": "book", "using": {"part": "morning"}}})
    await talk(call, "2nd of July 1962", "Tuesday", "No, Wednesday", "Yes")
    assert (booked(service), call.fields["dob"]) == ([("2027-01-06", "morning")], "1962-07-02")


async def test_a_weekday_is_in_the_week_of_the_day_that_it_corrects(dial, service):
    call = await dial(now=datetime(2026, 12, 25, 12, tzinfo=UTC))
    await talk(call, "Friday afternoon", "Yes", "Wait, make it Saturday", "Yes")
    assert booked(service) == [("2027-01-02", "afternoon")]


async def test_the_menu_has_only_the_tasks_that_a_caller_may_ask_for(dial):
    tasks = {
        "orders": {"branches": [{"when": "today", "go_to": "inner"}]},
        "inner": {"say": NOTED},
        "bills": {"say": NOTED},
    }
    call = await dial(tasks=tasks, start=None)
    assert "ask about orders or bills." in await call.answer("purple monkey")


async def test_that_is_the_record_of_this_call_even_where_a_task_has_cancel_as_its_trigger(dial, service):
    book = {"fields": {"day": {"type": "day"}}, "action": "book", "using": {"part": "morning"}}
    call = await dial(
        tasks={
            "book": book,
            "other": {"triggers": ["cancel"], "action": "book", "using": {"day": "{today}", "part": "afternoon"}},
        }
    )
    await talk(call, "Friday", "Yes", "Actually cancel that appointment", "Yes")
    assert booked(service) == []


async def test_after_a_wait_the_question_is_still_open(ask):
    call = await ask({"count": {"type": "number"}, "floor": {"type": "number"}})
    assert await talk(call, "Three", "Hang on, let me check") == "Of course. Go ahead."
    await call.answer("Seven")
    assert call.fields == {"count": 3, "floor": 7}


@pytest.mark.parametrize(
    ("language", "trigger", "stated", "unstated"),
    [
        (
            "en",
            "pain",
            "so painful|I can't take the pain|the pain won't stop|No, pain|if it wasn't so painful|not without pain",
            "no pain|painting|Mr Paine|pain free|no discomfort or pain",
        ),
        ("en", "bleeding", "it bleeds|it won't stop bleeding", "it isn't bleeding|the bleeding has stopped"),
        (
            "en",
            "emergency",
            "not sure if it's an emergency|emergencies",
            "I wouldn't say it's an emergency|non-emergency",
        ),
        ("en", "hurt", "it's never hurt this much|it hasn't stopped hurting", "it's stopped hurting"),
        ("en", "can't breathe", "I'm unable to breathe|I can hardly breathe", "I can breathe"),
        ("en", "broken", "I broke it", "in my lunch break"),
        ("en", "call back", "call me back|calling back", "call the back office"),
        (
            "de",
            "Schmerzen",
            "Zahnschmerzen|es schmerzt|Ich kann vor Schmerzen nicht mehr",
            "keine Zahnschmerzen|schmerzfrei",
        ),
        ("de", "absagen", "abgesagt|Terminabsage|ich sage den Termin ab", "ich sage Ihnen Bescheid|nicht absagen"),
        ("de", "offen", "haben Sie offen", "getroffen|offensichtlich|hoffen"),
        ("zh", "疼", "牙很疼|疼得不行", "不疼"),
    ],
)
def test_triggers(language, trigger, stated, unstated):
    expected = dict.fromkeys(stated.split("|"), True) | dict.fromkeys(unstated.split("|"), False)
    assert {text: is_stated(text, language, [trigger]) for text in expected} == expected
