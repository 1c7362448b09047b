"""Dictated and optional fields in whole calls."""

import pytest

from tests.flow.rig import talk

FIELDS = {
    "surname": {"type": "name", "part": "surname"},
    "born": {"type": "date"},
    "number": {"type": "phone"},
    "email": {"type": "email", "optional": True},
}
ANSWERS = ("John Smith", "14 3 85", "07700 900123", "jo dot li at gmail dot com")
VALUES = {"surname": "Smith", "born": "1985-03-14", "number": "+447700900123", "email": "jo.li@gmail.com"}


@pytest.fixture
async def call(dial):
    using = {"day": "2027-01-08", "part": "morning"}
    task = {"fields": FIELDS, "action": "book", "using": using, "say": {"done": "Thank you, {surname}."}}
    return await dial(tasks={"register": task}, start="register", bot={"country": "GB", "greeting": None})


async def test_the_values_are_read_back_letter_by_letter(call):
    assert await talk(call, *ANSWERS) == (
        "All right. Smith, S-M-I-T-H, March 14th 1985, 0 7 7 0 0, 9 0 0, 1 2 3, J-O, dot L-I, at gmail, dot com. "
        "Is that correct?"
    )
    assert "Thank you, Smith." in await call.answer("yes")
    assert call.fields == VALUES


@pytest.mark.parametrize(
    ("correction", "change"),
    [
        ("No, it's S M Y T H E", {"surname": "Smythe"}),
        ("No, the 15th of March 1985", {"born": "1985-03-15"}),
        ("No, the number is 07700 900124", {"number": "+447700900124"}),
        ("No, it's J-O-E at gmail dot com", {"email": "joe@gmail.com"}),
    ],
)
async def test_a_correction_at_the_read_back_changes_only_its_field(call, correction, change):
    await talk(call, *ANSWERS, correction, "yes")
    assert call.fields == VALUES | change


async def test_values_in_parts_are_joined(call):
    assert await talk(call, "Smith", "March 14th") == "And the rest of the date?"
    assert await talk(call, "eighty-five", "07700", "900") == "And the rest of the number?"
    await talk(call, "123", "jo dot li", "at gmail dot com", "yes")
    assert call.fields == VALUES


async def test_a_date_and_a_number_can_be_keyed_and_an_optional_field_skipped(call):
    await call.answer("Smith")
    for keys in ("14031985#", "07700900123#", "#", "1#"):
        await call.enter_keys(keys)
    assert call.fields == VALUES | {"email": None}


@pytest.mark.parametrize("words", ["I don't have one", "No", "I'd rather not", "Sorry, I haven't got email"])
async def test_an_optional_field_can_be_left_out(call, words):
    assert (await talk(call, *ANSWERS[:3], words)).endswith("1 2 3. Is that correct?")


async def test_a_required_field_cannot_be_left_out(call):
    await talk(call, "Smith", "I'd rather not")
    assert call.fields == {"surname": "Smith"}


@pytest.mark.parametrize(("said", "reply"), [("30 February 1985", "no such date"), ("1 May 2030", "isn't possible")])
async def test_an_impossible_date_of_birth_is_asked_again(call, said, reply):
    answer = await talk(call, "Smith", said)
    assert reply in answer and answer.endswith("What is your date of birth?")


@pytest.mark.parametrize(
    ("kind", "words"),
    [("digits", "07700 900124"), ("text", "My name is Jones on the letter"), ("day", "5 May 2026"), ("time", "ASAP")],
)
async def test_the_answer_to_another_field_changes_no_dictated_one(dial, kind, words):
    task = {"fields": FIELDS | {"other": {"type": kind, "ask": "And?"}}, "say": {"done": "Thank you."}}
    call = await dial(tasks={"register": task}, start="register", bot={"country": "GB", "greeting": None})
    await talk(call, *ANSWERS, words)
    assert VALUES.items() <= call.fields.items()
