"""Handing a call to a person, and going on when that fails."""

import pytest

from gateway.cli.check import check
from gateway.dialog.understand.person import find_request
from gateway.errors import GatewayError
from tests.flow.rig import FRIDAY, booked, heard, talk
from tests.support.waiting import until

DESK = {"transfer": {"fallback": "200", "allow": ["3XX"]}}
THROUGH = "One moment, I'll put you through."
NOBODY = "I'm sorry, I couldn't reach anyone."
PERSON = "Can I speak to a person?"


@pytest.mark.parametrize(
    ("language", "wanted", "texts"),
    [
        ("en", True, "Operator!|no I want a human|I don't want a robot get me an agent|Why can't I talk to someone?"),
        ("en", True, "no transfer me|Please put me through to one of your colleagues"),
        ("en", False, "I don't want to talk to a person|Don't transfer me|no agent please|No need for an operator"),
        ("en", False, "I don't think I need a human|I no longer want an agent|I do not want to be transferred"),
        ("en", None, "Are you a real person?|I need someone to come|Friday|the agency"),
        ("de", True, "Ich möchte mit einem Mitarbeiter sprechen|Verbinden Sie mich bitte|Einen Menschen, bitte"),
        ("de", True, "Kann ich nicht mit jemandem reden?"),
        ("de", False, "Ich will keinen Mitarbeiter|Ich möchte nicht mit einem Menschen reden|Verbinden Sie mich nicht"),
        ("de", False, "Einen Berater brauche ich nicht"),
        ("de", None, "Sind Sie ein Mensch?|Jemand soll kommen"),
        ("zh", True, "转人工|能不能轉人工客服|我要找真人|要不转人工吧|我想跟人说"),
        ("zh", False, "不要转人工|不用帮我转接人工|我不要人工|人工就不用了|不需要人工"),
        ("zh", None, "你是真人吗|要人工费吗"),
    ],
)
def test_requests_and_refusals(language, wanted, texts):
    found = {text: find_request(text, language, (), ()) for text in texts.split("|")}
    assert {text: request and request.wanted for text, request in found.items()} == dict.fromkeys(found, wanted)


@pytest.mark.parametrize(
    ("name", "words", "reply"),
    [
        ("booking", "I'd like to talk to someone about my appointment", THROUGH),
        ("booking", "Is the boss in?", THROUGH),
        ("booking-de", "Einen Mitarbeiter, bitte.", "Einen Moment, ich verbinde Sie."),
        ("booking-zh", "请帮我转人工。", "请稍等，正在为您转接。"),
    ],
)
async def test_asking_for_a_person(dial, name, words, reply):
    call = await dial(name, bot=DESK, person_phrases=["the boss"])
    assert (await call.answer(words), call.transfers, call.outcome) == (reply, ["200"], "transferred")


@pytest.mark.parametrize("bot", [{}, {"transfer": {"fallback": "200", "when": ["key_0"]}}])
async def test_without_a_fallback_the_bot_says_that_it_cannot(dial, bot):
    call = await dial(bot=bot)
    assert (await call.answer(PERSON)).startswith("I'm sorry, I can't put you through to a person. Which day")
    assert not call.transfers


async def test_a_refusal_or_a_mention_neither_transfers_nor_cancels(dial, service):
    call = await dial(bot=DESK)
    await talk(call, "I need an agent to come on Friday", "I don't need an agent, afternoon", "Yes")
    assert await call.answer("I don't want an agent") == "Anything else?"
    assert (call.transfers, booked(service)) == ([], [FRIDAY])


async def test_options_and_free_text_keep_their_words(dial):
    fields = {"role": {"type": "choice", "options": ["agent", "owner"]}, "note": {"type": "text", "ask": "Why?"}}
    call = await dial(bot=DESK, tasks={"note": {"fields": fields, "say": {"done": "Noted."}}}, start="note")
    await talk(call, "Agent", "My tenant must talk to someone")
    assert (call.transfers, call.fields) == ([], {"role": "agent", "note": "My tenant must talk to someone"})


async def test_an_action_in_flight_is_settled_and_told_first(dial, service):
    call = await dial(bot=DESK)
    await call.answer("Friday afternoon")
    service.delay_s = 0.1
    call.speak("Yes")
    await until(lambda: service.writes)
    reply = await call.answer(PERSON)
    assert (reply.startswith("I have booked"), reply.endswith(THROUGH), booked(service)) == (True, True, [FRIDAY])


async def test_an_unsent_action_is_dropped_and_can_be_confirmed_after_a_failure(dial, service):
    call = await dial(bot=DESK)
    call.transfers_succeed = False
    await call.answer("Friday afternoon")
    call.speak("Yes")
    reply = await call.answer(PERSON)
    assert f"Nothing is booked. {THROUGH} {NOBODY} All right. Friday afternoon" in reply
    assert not service.writes
    await call.answer("Yes")
    assert (booked(service), call.transfers) == ([FRIDAY], ["200"])


async def test_the_person_gets_the_confirmed_values_and_the_correction_survives_a_failure(dial):
    call, seen = await dial(bot=DESK), []

    async def transfer(to):
        seen.append(dict(call.fields))
        return False

    call.transfer = transfer
    reply = await talk(call, "Friday afternoon", "Yes", "Make it Saturday", PERSON)
    assert seen == [{"day": FRIDAY[0], "part": FRIDAY[1]}]
    assert f"still Friday afternoon. {THROUGH} {NOBODY} All right. Saturday afternoon instead" in reply


@pytest.mark.parametrize(("words", "transfers"), [("Thanks", ["200"]), ("", ["200"]), ("No, wait", []), ("Friday", [])])
async def test_cutting_into_the_announcement(dial, words, transfers):
    call = await dial(bot=DESK)
    call.cut_in(words, after=2)
    await call.answer(PERSON)
    assert (call.transfers, NOBODY in heard(call)) == (transfers, False)


async def test_misunderstanding_transfers_once_and_then_the_bot_gives_up(dial):
    call = await dial(bot=DESK)
    call.transfers_succeed = False
    assert (await talk(call, "", "", "")).endswith(f"{THROUGH} {NOBODY} What day suits you?")
    await talk(call, "", "", "")
    assert (call.transfers, call.outcome) == (["200"], "not_understood")


async def test_silence_is_not_transferred(dial):
    call = await dial(bot=DESK, attempts=1)
    await call.stay_silent()
    assert (call.transfers, call.outcome) == ([], "no_answer")


async def test_a_task_transfers_after_its_action_and_not_again_after_a_failure(dial, service):
    call = await dial(bot=DESK, book={"transfer": "301"})
    call.transfers_succeed = False
    assert (await talk(call, "Friday afternoon", "Yes")).endswith(f"arriving. {THROUGH} {NOBODY} Anything else?")
    assert (await talk(call, "Make it Saturday", "Yes")).startswith("That is changed")
    assert call.transfers == ["301"]


async def test_a_named_task_goes_before_the_fallback_and_returns_to_the_open_one(dial):
    tasks = {
        "visit": {"fields": {"day": {"type": "day"}}, "say": {"done": "Noted."}},
        "sales": {"transfer": "302", "say": {"transferring": "Over to sales."}},
    }
    call = await dial(bot=DESK, tasks=tasks, start="visit")
    call.transfers_succeed = False
    reply = await call.answer("Let me talk to someone in sales")
    assert (reply, call.transfers) == (f"Over to sales. {NOBODY} Back to visit. Which day suits you?", ["302"])


def test_check_reports_a_target_that_is_not_allowed(tmp_path):
    dialog = "{type: flow, tasks: {sales: {transfer: 400}}}"
    (tmp_path / "bot.yaml").write_text(f"bots: {{desk: {{transfer: {{allow: [3XX]}}, backend: {{dialog: {dialog}}}}}}}")
    with pytest.raises(GatewayError, match=r"bots\.desk\.backend\.dialog: tasks\.sales\.transfer is neither"):
        check(tmp_path / "bot.yaml")
