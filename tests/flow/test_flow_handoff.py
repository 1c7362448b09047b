"""What a flow leaves for whoever takes the call, and the briefing that is made of it."""

import pytest
from pydantic import ValidationError

from gateway.config import Bot
from gateway.dialog import Handoff
from gateway.dialog.briefing import briefing
from tests.flow.reception import bots_for
from tests.flow.rig import talk
from tests.support.waiting import until

DESK = {"fallback": "200", "allow": ["2XX"]}
PERSON = "Can I speak to a person?"


def receptionist(name="reception", **transfer):
    return Bot.model_validate(bots_for("http://service.invalid")[name] | {"transfer": DESK | transfer})


def handoff(**known):
    return {"caller": "+4930123", "task": None, "reason": "bot", "fields": {}, "lookups": {}} | known


@pytest.mark.parametrize(
    ("turns", "task", "reason"),
    [
        (["I'd like a check-up", PERSON], "a new appointment", "request"),
        (["I'd like a check-up", "", "", ""], "a new appointment", "not_understood"),
        ([PERSON], None, "request"),
        (["My tooth is bleeding"], "an emergency", "task"),
    ],
)
async def test_the_handoff_has_the_task_and_the_reason_and_no_look_up_unasked(reception, turns, task, reason):
    call = await reception.dial()
    await talk(call, *turns)
    assert (call.outcome, call.handoff) == ("transferred", Handoff(task, reason, {}))


async def test_only_the_chosen_values_are_handed_over_and_they_follow_a_write(reception):
    call = await reception.dial(transfer={"lookups": ["patient.name", "patient.appointments.0.day", "patient.none"]})
    await until(lambda: call.handoff.lookups)
    assert call.handoff.lookups == {"patient": {"name": "Mrs Taylor", "appointments": {"0": {"day": "2027-01-05"}}}}
    await talk(call, "Cancel my appointment", "Yes")
    await until(lambda: call.handoff.lookups == {"patient": {"name": "Mrs Taylor"}})


async def test_a_step_lends_its_look_up_but_not_its_title(reception):
    call = await reception.dial(caller="+447700900999", transfer={"lookups": "patient.name"})
    await call.answer("I'd like a check-up")
    assert call.handoff == Handoff("a new appointment", None, {})
    await talk(call, "Wilson", "3 September 1970")
    assert call.handoff.lookups == {"patient": {"name": "Mr Wilson"}}


async def test_after_a_key_0_that_reached_nobody_the_bot_says_so_and_goes_on(reception):
    call = await reception.dial()
    call.transfers_succeed = False
    await call.answer("I'd like a check-up")
    assert await call.enter_keys("0") == "I'm sorry, I couldn't reach anyone. Which day would suit you?"


@pytest.mark.parametrize(
    ("known", "text"),
    [
        ({}, "A call from + 4 9 3 0 1 2 3."),
        ({"caller": "", "reason": "backend_failure"}, "The bot has failed."),
        ({"caller": "", "task": "{caller}", "reason": "key_0"}, "It is about {caller}. The caller asked for a person."),
    ],
)
def test_the_usual_briefing_says_what_is_known(known, text):
    assert briefing(receptionist(mode="attended"), handoff(**known)) == text


def test_a_briefing_of_ones_own_speaks_fields_and_look_ups():
    sentences = ["{patient.name} is calling.", "It is about {day.weekday}.", "Born on {dob}."]
    bot = receptionist(mode="attended", lookups=["patient"], briefing=sentences)
    known = handoff(fields={"day": "2026-12-29"}, lookups={"patient": {"name": "Mr Wilson"}})
    assert briefing(bot, known) == "Mr Wilson is calling. It is about Tuesday."


@pytest.mark.parametrize(
    ("transfer", "cause"),
    [
        ({"briefing": "Hello."}, "needs `mode: attended`"),
        ({"lookups": "pateint.name"}, "transfer.lookups names .*pateint"),
        ({"lookups": "{patient.name}"}, "without braces"),
        ({"mode": "attended", "briefing": "On {dya}."}, "transfer.briefing uses .*dya"),
        ({"mode": "attended", "briefing": "On {day."}, "transfer.briefing"),
        ({"mode": "attended", "briefing": "{patient.dob}", "lookups": "patient.name"}, "not in transfer.lookups"),
    ],
)
def test_a_mistake_in_the_settings_is_named(transfer, cause):
    with pytest.raises(ValidationError, match=cause):
        receptionist(**transfer)
