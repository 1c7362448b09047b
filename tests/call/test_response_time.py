"""Where a response time went."""

import pytest

from gateway.call.response_time import ResponseTimer
from gateway.timeline import Event

TURN = "turn_ended", {"last_speech_at": 2.0}
WORDS = "transcript", {"text": "Tuesday"}
REPLY = "reply_started", {"reply": "r1"}


def worded(at):
    return "reply_started", {"reply": "r1", "worded_at": at}


@pytest.mark.parametrize(
    ("happenings", "stages"),
    [
        (
            {2.6: TURN, 2.7: WORDS, 3.2: worded(3.0)},
            {"turn_end": 600, "recognition": 100, "dialog": 300, "synthesis": 200},
        ),
        (  # the reply was worded before this turn, and has waited for it
            {1.0: WORDS, 2.6: TURN, 2.62: worded(1.5)},
            {"turn_end": 600, "recognition": 0, "dialog": 0, "synthesis": 20},
        ),
        ({2.6: TURN, 2.9: WORDS, 3.1: REPLY, 9.0: REPLY}, {"turn_end": 600, "backend": 500}),
        ({2.4: REPLY, 2.6: TURN, 9.0: REPLY}, {"backend": 400}),
    ],
)
def test_the_stages_sum_to_the_wait(happenings, stages):
    timer = ResponseTimer()
    for at, (name, details) in happenings.items():
        timer.read(Event(at, name, details))
    (response,) = timer.responses
    assert response["stages_ms"] == stages
    assert response["total_ms"] == sum(stages.values()) == round((response["at"] - 2) * 1000)
