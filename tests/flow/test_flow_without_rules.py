"""A French flow, whose language model is a scripted endpoint."""

import json
from contextlib import AsyncExitStack

import pytest

from gateway.actions.ledger import Ledger
from gateway.config import Bot
from gateway.dialog.factory import dialog_factory
from gateway.dialog.text import TextCall
from gateway.link import WebClient
from tests.flow.rig import NOW, actions_for, booked, talk
from tests.flow.test_flow_model import START, proposes, sets

WISH = "Je voudrais venir vendredi après-midi"
FRIDAY = proposes(START, sets("day", "Friday"), sets("part", "afternoon"))


@pytest.fixture
async def dial(service, model, tmp_path):
    async def dial(language="fr", **more_fields):
        fields = {
            "day": {"type": "day"},
            "part": {"type": "part_of_day"},
        }
        tasks = {
            "book": {"triggers": ["rendez-vous"], "fields": fields | more_fields, "action": "book"},
            "emergency": {"triggers": ["saigne"], "urgent": True, "say": {"done": "Appelez le 15."}},
        }
        create = {"url": f"{service.url}/bookings", "body": {"phone": "{caller}", "day": "{day}", "part": "{part}"}}
        understand = {"type": "llm", "base_url": model.url, "model": "m", "timeout_s": 20}
        settings = {"language": language, "timezone": "UTC", "actions": {"book": {"create": create}}}
        bot = Bot.model_validate(
            settings | {"backend": {"dialog": {"type": "flow", "tasks": tasks, "understand": understand}}}
        )
        actions = actions_for(await stack.enter_async_context(Ledger(tmp_path, {"a": bot})), "a")
        stack.push_async_callback(actions.close)
        stack.push_async_callback((web := WebClient()).close)
        call = await stack.enter_async_context(TextCall(actions, language=language))
        call.opening = await call.start(dialog_factory(bot, now=lambda: NOW)(web.session))
        return call

    async with AsyncExitStack() as stack:
        yield dial


async def test_the_model_gives_the_values_and_a_plain_yes_needs_no_model(dial, model, service):
    model.will(FRIDAY)
    call = await dial()
    assert call.opening == "Que puis-je faire pour vous ?"
    assert await call.answer(WISH) == "Très bien. vendredi après-midi. Est-ce correct ?"
    assert await call.answer("Oui, c'est ça.") == "C'est fait : vendredi après-midi. Autre chose ?"
    assert await call.answer("Non merci.") == "Merci. Au revoir."
    ((instructions, turn),) = (request["messages"] for request in model.requests)
    assert "The caller speaks French." in instructions["content"]
    assert (json.loads(turn["content"])["caller"], booked(service)) == (WISH, [("2027-01-08", "afternoon")])


@pytest.mark.parametrize(
    ("words", "bookings"), [("Oui, ça me va très bien", 1), ("Oui, enfin non, attendez", 0), ("Il pleut", 0)]
)
async def test_the_models_yes_needs_a_yes_among_the_words_and_no_objection(dial, model, service, words, bookings):
    model.will(FRIDAY, proposes("confirm"))
    await talk(await dial(), WISH, words)
    assert (len(model.requests), len(booked(service))) == (2, bookings)


async def test_the_bots_own_words_need_no_model(dial, model):
    call = await dial()
    assert await call.answer("Rendez-vous.") == "Quel jour vous convient ?"
    assert "Appelez le 15." in await call.answer("Ma fille saigne beaucoup")
    assert not model.requests


async def test_a_word_that_is_also_english_is_not_read_as_english(dial, model):
    model.will(proposes(START), proposes())
    call = await dial("nl")
    await call.answer("Ik wil een afspraak")
    assert "niet verstaan" in await call.answer("Zet mij maar op de lijst, ten name van Sun")
    assert call.fields == {}


async def test_values_are_read_back_in_the_bots_language(dial, model):
    values = {"day": "January 22", "part": "morning", "at": "3:30 PM", "born": "2 July 1962", "mail": "a.b@gmail.com"}
    model.will(proposes(START, *(sets(*each) for each in values.items())))
    call = await dial("es", at={"type": "time"}, born={"type": "date"}, mail={"type": "email"})
    assert await call.answer("Se lo digo todo") == (
        "Muy bien. viernes, 22 de enero, por la mañana, 15:30, 2 de julio de 1962, "
        "A, punto B, arroba gmail, punto com. ¿Es correcto?"
    )
