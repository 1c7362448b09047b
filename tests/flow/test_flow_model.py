"""`understand: llm`, against a scripted endpoint. What a real model makes of callers is measured by `reception.py`."""

import json

import pytest
from aiohttp import web

from tests.dialog.scripted_model import HANG
from tests.flow.rig import talk

BOOK, OLD, NEW = ("I'd like a check-up", "Tuesday at ten"), "2027-01-05 10:00", "2026-12-29 10:00"
ODD = "Purple monkey dishwasher"


@pytest.fixture
def dial(reception, model):
    def dial(timeout_s=20, **dialog):
        understand = {"type": "llm", "base_url": model.url, "model": "m", "timeout_s": timeout_s}
        return reception.dial(understand=understand, **dialog)

    return dial


def proposes(*commands):
    return [json.dumps({"commands": [{"command": each} if isinstance(each, str) else each for each in commands]})]


def sets(field, value):
    return {"command": "set", "field": field, "value": value}


START = {"command": "start", "task": "book"}


async def test_the_model_is_not_asked_where_the_rules_are_sure(dial, model, reception):
    call = await dial()
    await talk(call, *BOOK, "Yes", "My cheek is dreadfully puffy and swollen")
    assert (model.requests, reception.appointments(), call.transfers) == ([], [NEW, OLD], ["201"])


async def test_its_values_are_read_back_even_where_the_task_goes_without(dial, model, reception):
    call = await dial(tasks={"book": {"confirm": False}})
    model.will(proposes(START, sets("treatment", "checkup"), sets("day", "2026-12-29"), sets("time", "ten"), "confirm"))
    assert await call.answer(ODD) == "All right. check-up, Tuesday, 10 AM. Is that correct?"
    assert (reception.appointments(), json.loads(model.requests[0]["messages"][1]["content"])["caller"]) == ([OLD], ODD)
    assert [event.details["by"] for event in call.timeline if event.name == "understood"] == ["model"]


async def test_its_values_are_checked(dial, model):
    call = await dial()
    model.will(proposes(START, sets("treatment", "implant"), sets("day", "2026-12-27"), sets("dob", "1970-09-03")))
    assert (await call.answer(ODD)).startswith("We see patients from Monday to Friday. Is it for a check-up")
    assert call.fields == {}


@pytest.mark.parametrize(
    ("words", "held"),
    [("Champion", [NEW, OLD]), ("Champion, if Dr Patel treats me", [OLD]), ("I hardly can't fly", [OLD])],
)
async def test_its_yes_counts_only_where_nothing_speaks_against_one(dial, model, reception, words, held):
    model.will(proposes("confirm"))
    await talk(await dial(), *BOOK, words)
    assert (len(model.requests), reception.appointments()) == (1, held)


async def test_its_cancel_is_asked_about(dial, model, reception):
    model.will(proposes("cancel"))
    assert "shall I cancel" in await talk(await dial(), *BOOK, "Yes", ODD)
    assert reception.appointments() == [NEW, OLD]


async def test_an_unsent_action_stays_back_while_it_thinks(dial, model, reception):
    call = await dial()
    await talk(call, *BOOK)
    model.will([0.1, *proposes("wait")])
    call.speak("Yes")
    assert await call.answer(ODD) == "Of course. What should I change?"
    assert reception.appointments() == [OLD]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ([HANG], "timeout_s"),
        (web.Response(status=503), "answered 503"),
        (["Sure! Here you go"], "not JSON"),
        (proposes({"command": "start", "task": "on_call"}), "schema"),
    ],
)
async def test_the_rules_decide_if_it_is_slow_or_down_or_talks_nonsense(dial, model, reply, cause):
    call = await dial(timeout_s=0.2 if reply == [HANG] else 20)
    model.will(reply)
    assert await call.answer("My grandmother recommends getting a check-up") == "Which day would suit you?"
    assert [cause in event.details["cause"] for event in call.timeline if event.name == "model_passed_over"] == [True]
