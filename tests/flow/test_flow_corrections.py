"""However the caller cuts in, the service ends with what they last agreed to, and the bot claims nothing else."""

import asyncio
import random
import re

import pytest

from gateway.example.service import Fault
from tests.flow.rig import FRIDAY, MONDAY, SATURDAY, booked, heard, methods, talk
from tests.support.waiting import until

CALLS = {
    "booking": ("Friday afternoon, please.", "Yes.", "Wait, make it Saturday morning.", "I have booked"),
    "booking-de": ("Freitagnachmittag, bitte.", "Ja.", "Moment, lieber Samstagvormittag.", "Ich habe"),
    "booking-zh": ("周五下午。", "是的。", "等等，改成周六上午", "已为您预约"),
}
ASK, YES, CORRECT, BOOKED = CALLS["booking"]


async def agree_and_cut_in(call, service, moment, words, yes=YES, on=BOOKED):
    """Returns the reply to those words."""
    if moment == "committed":
        call.cut_in(words, after=5, on=on)
    call.speak(yes)
    if moment == "in flight":
        service.delay_s = 0.08
        await until(lambda: service.busy)
        service.delay_s = 0
    if moment != "committed":
        call.speak(words)
    return await call.reply()


moments = pytest.mark.parametrize("moment", ["unsent", "in flight", "committed"])


@moments
@pytest.mark.parametrize("bot", CALLS)
async def test_a_correction_leaves_one_record_with_the_last_values(dial, service, bot, moment):
    ask, yes, correct, on = CALLS[bot]
    call = await dial(bot)
    await call.answer(ask)
    await agree_and_cut_in(call, service, moment, correct, yes, on)
    assert SATURDAY not in booked(service)
    await call.answer(yes)
    assert booked(service) == [SATURDAY]
    assert methods(service) == (["POST"] if moment == "unsent" else ["POST", "PATCH"])
    assert call.fields == {"day": SATURDAY[0], "part": SATURDAY[1]}


@moments
@pytest.mark.parametrize("first", ["Wait.", "No,", "Stop!", "Hold on"])
async def test_a_correction_may_come_in_two_turns(dial, service, moment, first):
    call = await dial()
    await call.answer(ASK)
    assert (await agree_and_cut_in(call, service, moment, first)).endswith("What should I change?")
    assert methods(service) == ([] if moment == "unsent" else ["POST"])
    assert "Saturday morning" in await talk(call, "Make it Saturday morning.", YES)
    assert booked(service) == [SATURDAY]


@pytest.mark.parametrize(
    ("bot", "words"),
    [
        ("booking", "Not Friday, Saturday."),
        ("booking", "Yes, but Saturday."),
        ("booking", "Move it from Friday to Saturday"),
        ("booking-de", "Nicht Freitag, sondern Samstag."),
        ("booking-de", "Ja, aber Samstag"),
        ("booking-zh", "不是周五，是周六"),
        ("booking-zh", "不是週五,是週六"),
    ],
)
async def test_a_correction_keeps_the_other_values_and_is_read_back(dial, service, bot, words):
    call = await dial(bot)
    await talk(call, CALLS[bot][0], words)
    assert not service.writes
    await call.answer(CALLS[bot][1])
    assert booked(service) == [("2027-01-09", "afternoon")]


@moments
@pytest.mark.parametrize(
    ("bot", "words"),
    [("booking", "Don't submit that."), ("booking-de", "Bitte noch nicht abschicken."), ("booking-zh", "先别提交")],
)
async def test_dont_submit_stops_or_cancels(dial, service, bot, words, moment):
    ask, yes, _, on = CALLS[bot]
    call = await dial(bot)
    await call.answer(ask)
    await agree_and_cut_in(call, service, moment, words, yes, on)
    assert booked(service) == []
    assert methods(service) == ([] if moment == "unsent" else ["POST", "DELETE"])


@pytest.mark.parametrize("words", ["Yes, change it.", "Yes, Saturday instead of Friday", "Yes, that's better"])
async def test_a_yes_to_a_correction_may_repeat_it(dial, service, words):
    await talk(await dial(), ASK, YES, CORRECT, words)
    assert booked(service) == [SATURDAY]


async def test_a_stopped_request_can_be_taken_up_again(dial, service):
    call = await dial()
    assert "Nothing is booked" in await talk(call, ASK, "Don't book it yet")
    assert "Shall I book" in await call.answer("OK, go ahead")
    await call.answer(YES)
    assert booked(service) == [FRIDAY]


@pytest.mark.parametrize(("words", "confidence"), [("", 0), ("Yes.", 0.1), ("Mark its udder dye", 1)])
async def test_speech_that_was_not_understood_keeps_an_unsent_action_back(dial, service, words, confidence):
    call = await dial()
    await call.answer(ASK)
    call.speak(YES)
    assert (await call.answer(words, confidence)).endswith("Shall I book that?")
    assert not service.writes
    await call.answer(YES)
    assert booked(service) == [FRIDAY]


@moments
async def test_an_acknowledgement_changes_nothing(dial, service, moment):
    call = await dial()
    await call.answer(ASK)
    reply = await agree_and_cut_in(call, service, moment, "Okay, thanks.")
    assert "I have booked Friday afternoon" in reply
    assert reply.endswith("Anything else?")
    assert methods(service) == ["POST"]


@moments
async def test_after_wait_the_caller_may_leave_it_as_it_is(dial, service, moment):
    call = await dial()
    await call.answer(ASK)
    await agree_and_cut_in(call, service, moment, "Wait.")
    assert "Friday afternoon" in await call.answer("Nothing, go ahead.")
    if moment == "unsent":
        assert not service.writes
        await call.answer(YES)
    assert (booked(service), methods(service)) == ([FRIDAY], ["POST"])


async def test_an_action_stays_back_while_the_caller_talks_for_longer_than_the_wait(dial, service):
    call = await dial(action={"wait_s": 0.005})
    await call.answer(ASK)
    call.speak(YES)
    call.begin_speaking()
    await asyncio.sleep(0.15)
    assert await call.answer("Hold on.") == "Of course. What should I change?"
    assert (methods(service), call.ledger.all()[0].status) == ([], "cancelled")


async def test_one_moment_can_be_cut_into(dial, service):
    call = await dial(slow_s=0.01)
    await call.answer(ASK)
    service.delay_s = 0.1
    call.cut_in(CORRECT, after=1, on="One moment")
    assert "Saturday morning instead" in await call.answer(YES)
    await call.answer(YES)
    assert booked(service) == [SATURDAY]
    assert "booked Friday" not in heard(call)


@pytest.mark.parametrize("words", [YES, "Cancel that"])
async def test_wait_takes_back_a_wish_that_is_queued_behind_a_write(dial, service, words):
    call = await dial()
    await call.answer(ASK)
    service.delay_s = 0.25
    call.speak(YES)
    await until(lambda: service.busy)
    if words == YES:
        await call.answer(CORRECT)
    call.speak(words)
    await call.answer("Wait!")
    assert "I have booked Friday" in await call.answer("Leave it as it is.")
    assert methods(service) == ["POST"]


@pytest.mark.parametrize("leaves", [True, False])
async def test_an_unconfirmed_correction_leaves_the_record(dial, service, leaves):
    call = await dial()
    await talk(call, ASK, YES, CORRECT)
    if leaves:
        await call.leave()
    else:
        assert "still Friday afternoon" in [await call.stay_silent() for _ in range(3)][-1]
        assert call.outcome == "no_answer"
        await call.leave()
    assert (booked(service), call.fields["day"]) == ([FRIDAY], FRIDAY[0])


async def test_a_task_may_correct_without_asking_unless_it_is_unsure(dial, service):
    call = await dial(book={"confirm_corrections": False})
    assert "is now Saturday morning" in await talk(call, ASK, YES, CORRECT)
    assert (await call.answer("My sister arrives on Monday")).endswith("Is that right?")
    assert booked(service) == [SATURDAY]


@pytest.mark.parametrize(("after", "confirms"), [(0, False), (1, False), (3, False), (6, True)])
async def test_a_yes_confirms_only_values_that_were_heard(dial, service, after, confirms):
    call = await dial()
    call.cut_in(YES, after=after, on="Shall I book")
    reply = await call.answer(ASK)
    assert booked(service) == [FRIDAY] * confirms
    assert reply.endswith("Anything else?" if confirms else "Shall I book that?")


@pytest.mark.parametrize(("words", "left"), [((CORRECT, YES), [SATURDAY]), (("Cancel my appointment.",), [])])
async def test_wait_during_the_goodbye_keeps_the_call_and_the_task(dial, service, words, left):
    call = await dial()
    await talk(call, ASK, YES)
    call.cut_in("Wait!", after=1, on="Goodbye")
    assert (await call.answer("No, thank you.")).endswith("What should I change?")
    assert call.outcome is None
    await talk(call, *words, "That's all.")
    assert (booked(service), call.outcome) == (left, "completed")


@pytest.mark.parametrize(
    "words",
    ["Don't cancel it", "Can I cancel if it rains?", "Cancel Monday", "Cancel Friday morning", "I would never cancel"],
)
async def test_a_doubtful_cancel_removes_nothing(dial, service, words):
    call = await dial()
    await talk(call, ASK, YES, words, "No.")
    assert methods(service) == ["POST"]


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("Not Friday.", "What day suits you?"),
        ("Friday doesn't work", "What day suits you?"),
        ("Yes, but a different day", "What day suits you?"),
        ("Yes, Saturday or Sunday", "Saturday or Sunday?"),
        ("Yes, yesterday", "that day has passed"),
        ("Yes, February 30th", "no such date"),
        ("Yes, in the evening", "don't come in the evening"),
        ("Yes, next week", "What day suits you?"),
        ("Yes, but", "Shall I book that?"),
        ("No.", "What should I change?"),
    ],
)
async def test_nothing_is_booked_on_a_guess(dial, service, words, reply):
    assert reply in await talk(await dial(), ASK, words)
    assert not service.writes


@pytest.mark.parametrize(("second", "reply"), [("or Saturday.", "Friday or Saturday?"), ("doesn't work.", "What day")])
async def test_the_second_half_of_a_sentence_can_undo_the_first(dial, second, reply):
    call = await dial()
    call.speak("Friday,")
    assert reply in await call.answer(second)


async def test_a_taken_slot_leads_to_offers_and_then_to_the_question(dial, service):
    service.fill(*FRIDAY)
    call = await dial()
    assert "Friday afternoon is taken. I can offer Friday morning." in await talk(call, ASK, YES)
    assert "I can offer Saturday morning." in await call.answer("No.")
    assert await call.answer("Saturday doesn't work") == "What day suits you?"
    assert "booked" not in heard(call)
    await talk(call, "Monday morning", YES)
    assert booked(service) == [MONDAY]


@pytest.mark.parametrize(("words", "left"), [(YES, ("2027-01-09", "afternoon")), ("Keep it as it is", FRIDAY)])
async def test_a_refused_correction_leaves_the_old_values_and_says_so(dial, service, words, left):
    service.fill(*SATURDAY)
    call = await dial()
    reply = await talk(call, ASK, YES, CORRECT, YES)
    assert "is taken. No change. Your appointment is still Friday afternoon. I can offer Saturday afternoon" in reply
    assert (await call.answer(words)).endswith("Anything else?")
    assert booked(service) == [left]


async def test_a_failure_is_admitted_until_it_has_been_heard_and_can_be_retried(dial, service):
    call = await dial(action={"attempts": 1})
    service.next_faults = [Fault.ERROR]
    call.cut_in("Thanks.", after=1, on="did not go through")
    assert (await talk(call, ASK, YES)).endswith("that did not go through. Shall I try again?")
    assert "I have booked" in await call.answer(YES)
    assert booked(service) == [FRIDAY]


async def test_retries_come_to_an_end(dial, service):
    call = await dial(action={"attempts": 1})
    service.fault = Fault.ERROR
    assert (await talk(call, ASK, YES, YES, YES)).endswith("did not go through. Anything else?")
    assert "I have booked" not in heard(call)


async def test_an_unknown_outcome_is_called_unknown(dial, service):
    call = await dial(action={"lookup": None})
    service.fault = Fault.LOST_REPLY
    assert "can't tell whether that went through" in await talk(call, ASK, YES)
    assert call.ledger.all()[0].flag
    assert "I have booked" not in heard(call)


async def test_a_cancel_that_fails_says_what_stands(dial, service):
    call = await dial(action={"cancel": None})
    reply = await talk(call, ASK, YES, "Cancel that.")
    assert "could not cancel it. No change. Your appointment is still Friday afternoon." in reply
    assert booked(service) == [FRIDAY]


@pytest.mark.parametrize("seed", range(12))
async def test_in_any_conversation_only_what_was_read_back_is_booked_and_the_last_claim_is_true(dial, service, seed):
    slots = {"Friday afternoon": FRIDAY, "Saturday morning": SATURDAY, "Monday morning": MONDAY}
    others = [
        "Wait.",
        "No.",
        "",
        "Cancel that",
        "Never mind",
        "Not Friday",
        "Pardon?",
        "What's free?",
        "Bye",
        "Keep it",
    ]
    chance = random.Random(seed)
    call = await dial(book={"offer": None}, action={"attempts": 1}, attempts=30)
    service.fill(*MONDAY)
    for _ in range(14):
        words = chance.choice([*slots, *others, *[YES] * 9])
        service.fault = chance.choice([None, None, None, Fault.ERROR])
        if chance.random() < 0.3:
            call.cut_in(chance.choice([*slots, *others, YES]), after=chance.randrange(12))
        await call.answer(words)
        assert len(booked(service)) <= 1
        for name, slot in slots.items():
            assert slot not in booked(service) or f"All right. {name}" in heard(call)
    for _ in range(31):
        await call.stay_silent()
    claims = re.findall(r"(?:have booked|is now|is still) (\w+ \w+)|is cancelled|Nothing is booked", heard(call))
    assert call.outcome
    assert booked(service) == [slots[claim] for claim in claims[-1:] if claim]
