"""The receptionist: callers' sentences, emergencies, offers, records of earlier calls and shared steps."""

from pathlib import Path

import pytest

from tests.flow.reception import WILSON, groups
from tests.flow.rig import talk

GROUPS = groups(Path(__file__).with_name("reception_sentences.yaml"))
BOOK, OLD, NEW = ("I'd like a check-up", "Tuesday at ten"), "2027-01-05 10:00", "2026-12-29 10:00"
STRANGER = "+447700900999"


def commands(call):
    return [event.details["commands"] for event in call.timeline if event.name == "understood"]


async def faults_in(reception, cases):
    return {sentence: fault for group, sentence in cases if (fault := (await reception.play(group, sentence))[1])}


async def test_the_first_sentence_of_each_group(reception):
    assert not await faults_in(reception, [(group, group["sentences"][0]) for group in GROUPS.values()])


@pytest.mark.slow
@pytest.mark.parametrize("group", GROUPS.values(), ids=list(GROUPS))
async def test_sentences(reception, group):
    assert not await faults_in(reception, [(group, sentence) for sentence in group["sentences"]])


async def test_the_timeline_has_each_turns_commands(reception):
    call = await reception.dial()
    await talk(call, "A check-up on Tuesday, after three", "Purple monkey", "Yes")
    assert commands(call) == [
        ["start book", 'set treatment "checkup"', 'set day "2026-12-29"', "prefer time 15:00..", "offer"],
        [],
        ["confirm"],
    ]


async def test_the_timeline_says_which_question_was_open_and_whether_the_answer_was_missed(reception):
    call = await reception.dial()
    await talk(call, "A check-up", "Purple monkey", "Tuesday at ten", "Yes", "Bye")
    turns = [event.details for event in call.timeline if event.name == "understood"]
    assert [(turn.get("task"), turn["question"], turn["missed"]) for turn in turns] == [
        (None, "how_can_i_help", False),
        ("book", "day", True),
        ("book", "day", False),
        ("book", "confirm", False),
        (None, "anything_else", False),
    ]


async def test_what_is_dictated_with_the_request_is_not_asked_for_again(reception):
    call = await reception.dial()
    assert "spell your surname" in await call.answer("Please ring me back on 07700 900123")
    assert call.fields["number"] == "+447700900123"


async def test_a_further_booking_counts_from_the_one_before(reception):
    call = await reception.dial()
    await talk(call, *BOOK, "Yes", "And the hygienist as well, half an hour later", "Yes")
    assert reception.appointments() == [NEW, "2026-12-29 10:30", OLD]


async def test_an_emergency_wins_in_free_text_of_any_length_and_stops_what_is_unsent(reception):
    call = await reception.dial(tasks={"callback": {"fields": {"number": {"type": "text"}}}})
    await talk(call, "Call me back", "Well, where do I begin. " * 40 + "And now it is bleeding.")
    assert call.transfers == ["201"]
    call = await reception.dial()
    await talk(call, *BOOK)
    call.speak("Yes")
    await call.answer("Ow, that hurts")
    assert (call.transfers, reception.appointments()) == (["201"], [OLD])


@pytest.mark.parametrize(
    ("words", "transfers"),
    [("Since Tuesday", ["201"]), ("No, wait, it really hurts", ["201"]), ("Don't transfer me", [])],
)
async def test_only_a_plain_refusal_calls_an_emergency_transfer_off(reception, words, transfers):
    call = await reception.dial()
    call.cut_in(words, after=2)
    await call.answer("I'm in agony")
    assert call.transfers == transfers


async def test_an_urgent_tasks_own_question_may_be_answered_in_its_words(reception):
    call = await reception.dial(tasks={"emergency": {"fields": {"what": {"type": "text", "ask": "What happened?"}}}})
    await talk(call, "It's an emergency", "It is bleeding")
    assert (call.fields, call.transfers) == ({"what": "It is bleeding"}, ["201"])


@pytest.mark.parametrize(
    ("turns", "reply"),
    [
        (["Tuesday", "after five"], "nothing free then. I can offer check-up, Tuesday, 3 PM."),
        (["Any morning", "Thursday"], "Thursday, 9 AM"),
        (["In two weeks", "Thursday"], "Thursday, January 7th, 9 AM"),
        (["I can't do Mondays", "As soon as possible"], "Tuesday, 9 AM"),
        (["As soon as possible", "Not Monday"], "Tuesday, 9 AM"),
        (["Tuesday morning", "No", "No"], "And what time?"),
        (["Tuesday at noon", "Yes"], "not available. I can offer check-up, Tuesday, 9 AM."),
        (["Tuesday at five", "An hour later"], "from eight to half past five. And what time?"),
        (["Tuesday at ten", "Is there nothing earlier?"], "Tuesday, 9 AM"),
        (["The first Monday in February, tennish"], "Monday, February 1st, 10 AM"),
        (["Not tomorrow, the day after", "nine"], "Monday, 9 AM"),
    ],
)
async def test_wishes(reception, turns, reply):
    assert reply in await talk(await reception.dial(), BOOK[0], *turns)
    assert reception.appointments() == [OLD]


async def test_of_several_records_the_caller_names_one_or_is_asked(reception):
    reception.practice.appointments["a9"] = {"id": "a9", "patient": "p1", "day": "2027-02-04", "time": "09:00"}
    call = await reception.dial()
    assert "February 4th" in await call.answer("Cancel my appointment on Thursday")
    reply = await talk(call, "No", "I need to move my appointment")
    assert reply == "Which one do you mean: Tuesday, January 5th, 10 AM or Thursday, February 4th, 9 AM?"
    await talk(call, "The second one", "A week later", "Yes")
    assert reception.appointments() == [OLD, "2027-02-11 09:00"]


async def test_that_appointment_is_the_one_last_spoken_of(reception):
    call = await reception.dial()
    await talk(call, "A check-up on January 12th at nine", "Yes", "When is my next appointment?", "How much is it?")
    await talk(call, "Cancel that appointment", "Yes")
    assert reception.appointments() == ["2027-01-12 09:00"]


async def test_a_cancellation_of_an_earlier_record_can_be_held_back_and_a_refused_move_leaves_it(reception):
    call = await reception.dial()
    await call.answer("Cancel my appointment")
    call.speak("Yes")
    assert "stays on Tuesday" in await talk(call, "Wait!", "Keep it")
    assert "not available. Your appointment stays on" in await talk(call, "Move my appointment to noon", "Yes")
    assert reception.appointments() == [OLD]


async def test_a_lookup_is_made_again_after_a_write(reception):
    call = await reception.dial()
    assert "January 5th" in await call.answer("When is my appointment?")
    assert "January 7th" in await talk(call, "Make it Thursday, same time", "Yes", "When is my appointment?")
    assert "can't find" in await talk(call, "Cancel it", "Yes", "When is my appointment?")


async def test_so_is_one_in_the_words_for_the_outcome(reception):
    call = await reception.dial(tasks={"book": {"say": {"done": "Your next is {patient.appointments.0.day.date}."}}})
    assert (await talk(call, *BOOK, "Yes")).startswith("Your next is December 29th.")


async def test_a_shared_step_is_done_once(reception):
    call = await reception.dial(caller=STRANGER)
    assert "2:30 PM" in await talk(call, "When is my appointment?", "Wilson, born 3 September 1970")
    assert (await talk(call, *BOOK, "Yes")).startswith("I have booked check-up, Tuesday, 10 AM, Mr Wilson.")
    assert reception.appointments(WILSON) == [NEW, "2027-01-05 14:30"]


async def test_a_name_can_be_corrected_at_the_next_question(reception):
    call = await reception.dial(caller=STRANGER)
    assert "Which day" in await talk(call, BOOK[0], "Nilsson", "No, sorry, Wilson", "3 September 1970")


@pytest.mark.parametrize("turns", [["Never mind"], ["Jones", "1 May 1990"] * 3])
async def test_a_step_that_is_given_up_takes_its_task_with_it(reception, turns):
    call = await reception.dial(caller=STRANGER)
    assert (await talk(call, BOOK[0], *turns)).endswith("Anything else?")
    assert await call.answer("Cancel my appointment") == "What is your surname?"


@pytest.mark.parametrize(
    "words", ["I've just moved here and need a check-up", "I had to cancel last week, can I book a check-up"]
)
async def test_a_remark_starts_no_task(reception, words):
    assert await (await reception.dial()).answer(words) == "Which day would suit you?"
