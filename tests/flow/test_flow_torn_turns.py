"""A caller who goes on just as the bot begins has given one answer. And what a flow tells the call to wait for."""

import pytest

from gateway.dialog import Expect
from tests.flow.rig import FRIDAY, SATURDAY, booked, talk

FAULT = {"fault": {"type": "text", "ask": "What is wrong?"}, "street": {"type": "text", "ask": "And where is that?"}}
WHEN = {"at": {"type": "time", "ask": "When?"}, "street": FAULT["street"]}


@pytest.fixture
def ask(dial):
    async def ask(fields, name="booking", **settings):
        task = {"fields": fields, "say": {"done": "That is all noted now."}}
        return await dial(name, tasks={"ask": task}, start="ask", bot={"greeting": None}, **settings)

    return ask


@pytest.mark.parametrize(
    ("first", "heard_words", "second", "fault"),
    [
        ("The heating in the kitchen is.", 3, "dripping.", "The heating in the kitchen is dripping"),
        ("The heating is...", 1, "not right.", "The heating is not right"),
        ("The tap drips.", 1, "In the kitchen.", "The tap drips. In the kitchen"),
    ],
)
async def test_the_second_half_does_not_answer_the_next_question(ask, first, heard_words, second, fault):
    call = await ask(FAULT)
    call.cut_in(second, after=heard_words)
    assert (await call.answer(first)).endswith("And where is that?")
    assert call.fields == {"fault": fault}


async def test_an_early_answer_to_the_next_question_is_still_one(ask):
    call = await ask(FAULT)
    call.cut_in("Mill Lane.", after=3)
    await call.answer("The tap drips.")
    assert call.fields == {"fault": "The tap drips", "street": "Mill Lane"}


async def test_a_turn_in_three_pieces(ask):
    call = await ask(FAULT)
    call.speak("The heating in the")
    call.speak("kitchen is")
    await call.answer("dripping.")
    assert call.fields == {"fault": "The heating in the kitchen is dripping"}


@pytest.mark.parametrize("aside", ["Okay.", "Say that again?"])
async def test_an_aside_is_no_part_of_the_answer(ask, aside):
    call = await ask(FAULT)
    call.cut_in(aside, after=1)
    await call.answer("The tap drips.")
    assert call.fields["fault"] == "The tap drips"


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("booking", "Let's say 10.", "30."),
        ("booking", "Let's say ten,", "thirty."),
        ("booking", "At 10...", "30 a.m."),
        ("booking-de", "Um 10 Uhr.", "30."),
        ("booking-zh", "十点。", "半。"),
    ],
)
@pytest.mark.parametrize("torn", [True, False])
async def test_a_pause_between_the_hour_and_its_minutes(ask, name, first, second, torn):
    call = await ask(WHEN, name)
    if torn:
        call.cut_in(second, after=1)
    await call.answer(first if torn else f"{first} {second}")
    assert call.fields == {"at": "10:30"}


async def test_a_first_half_that_meant_nothing_does_not_count_against_the_caller(dial):
    call = await dial(attempts=1)
    call.cut_in("Friday afternoon.", after=1)
    assert (await call.answer("I was thinking of")).endswith("Shall I book that?")
    assert call.outcome is None


async def test_a_task_that_acted_on_the_first_half_corrects_its_record(dial, service):
    call = await dial(book={"confirm": False})
    await call.answer("Saturday")
    call.cut_in("No, morning.", after=1, on="booked")
    await talk(call, "Afternoon.")
    assert booked(service) == [SATURDAY]


async def test_a_yes_in_two_halves_books_once(dial, service):
    call = await dial()
    await call.answer("Friday afternoon")
    call.cut_in("that suits me nicely.", after=1, on="booked")
    await call.answer("Yes,")
    assert (booked(service), len(service.writes)) == ([FRIDAY], 1)


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ({"type": "digits", "min": 11, "max": 11}, Expect.digits(11)),
        ({"type": "digits"}, Expect.digits()),
        ({"type": "yes_no", "ask": "A router?"}, Expect.yes_no()),
        ({"type": "choice", "options": {"dsl": ["copper"]}}, Expect.choice("dsl", "copper")),
        ({"type": "number"}, Expect.number()),
    ],
)
async def test_a_flow_says_what_it_expects(ask, field, expected):
    assert (await ask({"it": field})).expected == expected


async def test_a_read_back_expects_yes_or_no(dial):
    call = await dial()
    assert call.expected != Expect.yes_no()
    await call.answer("Friday afternoon")
    assert call.expected == Expect.yes_no()
