from datetime import UTC, datetime

import pytest

from tests.flow.rig import NOW

NIGHT = datetime(2027, 1, 4, 22, tzinfo=UTC)
HOURS = {"weekly": {"mon-fri": "08:00-17:30"}, "holidays": "US", "dates": ["2027-01-08"]}
CLOSED = "I'm sorry, we are closed now. We open again on Tuesday at 8 AM."
TASKS = {
    "emergency": {"branches": {"when": "hours.closed", "go_to": "on_call"}, "transfer": "201"},
    "on_call": {"transfer": "202"},
    "sales": {"transfer": "301"},
    "times": {
        "say": {"done": [{"text": "It is {hours.holiday}."}, {"text": "Until {hours.closes}."}, "From {hours.opens}."]}
    },
    "visit": {
        "fields": {"day": {"type": "day"}},
        "branches": {"when": "day.closed", "say": "We are closed on {day}.", "ask_again": "day"},
        "say": {"done": "See you on {day}."},
    },
    "rent": {"fields": {"hours": {"type": "number"}}, "say": {"done": "{hours} hours."}},
}


@pytest.fixture
def ring(dial):
    def ring(now, **transfer):
        transfer = {"fallback": "200", "allow": ["2XX", "3XX"], "desks": ["3XX"], **transfer}
        return dial(now=now, tasks=TASKS, start=None, bot={"hours": HOURS, "transfer": transfer, "greeting": None})

    return ring


@pytest.mark.parametrize(
    ("now", "words", "target"),
    [(NOW, "emergency", "201"), (NIGHT, "emergency", "202"), (NOW, "sales", "301"), (NOW, "A person, please", "200")],
)
async def test_whoever_is_there_is_rung(ring, now, words, target):
    call = await ring(now)
    await call.answer(words)
    assert call.transfers == [target]


@pytest.mark.parametrize("words", ["Can I speak to someone", "sales"])
async def test_a_closed_desk_is_not_rung(ring, words):
    call = await ring(NIGHT)
    reply = await call.answer(words)
    assert reply.startswith(CLOSED) and reply.endswith("?")
    assert (call.transfers, call.outcome) == ([], None)


async def test_the_key_0_is_told_that_the_desk_is_closed(ring):
    call = await ring(NIGHT)
    assert (await call.enter_keys("0")).startswith(CLOSED)


async def test_misunderstanding_does_not_lead_to_a_closed_desk(ring):
    call = await ring(NIGHT)
    for _ in range(3):
        await call.mumble()
    assert (call.transfers, call.outcome) == ([], "not_understood")


async def test_another_target_stands_in_after_hours(ring):
    call = await ring(NIGHT, after_hours="500")
    await call.answer("Can I speak to someone")
    assert call.transfers == ["500"]


@pytest.mark.parametrize(
    ("now", "reply"),
    [(NOW, "Until 5:30 PM."), (NIGHT, "From Tuesday, 8 AM."), (NOW.replace(day=1), "It is New Year's Day.")],
)
async def test_a_prompt_can_say_the_hours(ring, now, reply):
    assert (await (await ring(now)).answer("times")).startswith(reply)


async def test_a_closed_day_can_be_turned_down(ring):
    call = await ring(NOW)
    assert await call.answer("A visit on Friday") == "We are closed on Friday. Which day suits you?"
    assert (await call.answer("Thursday")).startswith("See you on Thursday.")


async def test_a_field_may_be_called_hours(ring):
    call = await ring(NOW)
    await call.answer("rent")
    assert (await call.answer("three")).startswith("3 hours.")
