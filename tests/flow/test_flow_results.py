"""A flow's own events, as the result of a call reads them."""

import pytest

from gateway.records.questions import follow_questions
from gateway.records.result import result_of
from tests.flow.rig import talk


@pytest.mark.parametrize(
    ("turns", "result", "question", "missed"),
    [
        (["Purple monkey"], "abandoned", "menu", ["how_can_i_help"]),
        (["A check-up", "Purple monkey"], "abandoned", "book.day", ["book.day"]),
        (["A check-up", "Tuesday at ten"], "abandoned", "book.confirm", []),
        (["A check-up", "Tuesday at ten", "Never mind", "Goodbye"], "abandoned", "book.confirm", []),
        (["A check-up", "Tuesday at ten", "Yes"], "done", None, []),
        (["When are you open?"], "done", None, []),
        (["When are you open?", "A check-up"], "abandoned", "book.day", []),
        (["A check-up", "When are you open?"], "abandoned", "book.day", []),
    ],
)
async def test_a_caller_who_hangs_up_is_done_or_gave_up_at_a_question(reception, turns, result, question, missed):
    await talk(call := await reception.dial(), *turns)
    events = [{"at": event.at, "event": event.name, **event.details} for event in call.timeline]
    found = result_of({"outcome": "remote_bye", "timeline": events})
    assert (found.name, found.question and found.question.name) == (result, question)
    assert [miss.question.name for miss in follow_questions(events).misses] == missed
