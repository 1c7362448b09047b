import json

import pytest

from gateway.records.questions import follow_questions
from gateway.records.result import with_result
from tests.records.rig import file_release_calls, run, talk

DAY, ELSE, SORRY = "What day suits you?", "It is booked. Anything else?", "I'm sorry, I didn't catch that."
BOOKED = {"actions": [{"status": "succeeded"}]}
RINGING, UNREACHED = {"event": "transfer_started"}, {"event": "transfer_failed"}
BOT_LEFT = {"outcome": "bot_hung_up"}


@pytest.mark.parametrize(
    ("record", "result", "question"),
    [
        (talk(DAY, "> Friday", ELSE) | BOOKED, "done", None),
        (talk(DAY, "> Friday", "Shall I book that?") | BOOKED | {"outcome": "media_timeout"}, "done", None),
        (talk("How can I help?", "> When do you open?", "At nine. Is there anything else?"), "done", None),
        (talk(DAY, "> Friday", "Thanks. Goodbye.") | BOT_LEFT | {"dialog_outcome": "my_own_word"}, "done", None),
        (talk(f"Hello. {DAY}", "> Friday", "Good. Morning or afternoon?"), "abandoned", "Morning or afternoon?"),
        (talk("您好。哪一天方便？", "> 嗯", "抱歉，我没有听清。"), "abandoned", "哪一天方便？"),
        (talk(DAY, "Are you still there?", "Goodbye.") | BOT_LEFT | {"dialog_outcome": "no_input"}, "abandoned", DAY),
        (talk("Quel jour ?", "> Lundi", "Bien. Autre chose ?"), "done", None),
        (talk("Hello."), "abandoned", "greeting"),
        (talk(DAY, "> A person", "One moment.", RINGING), "abandoned", "transfer"),
        (talk(DAY, "> Never mind", DAY) | {"actions": [{"status": "cancelled"}]}, "abandoned", DAY),
        (talk(DAY, "> Hm", SORRY, DAY) | BOT_LEFT | {"dialog_outcome": "not_understood"}, "failed", DAY),
        (talk(DAY, "> A person", RINGING, UNREACHED, DAY), "failed", None),
        (talk(DAY, "> Friday", ELSE) | {"actions": [{"status": "unknown", "flag": "no answer"}]}, "failed", None),
        (talk(DAY) | {"outcome": "backend_failed"}, "failed", None),
        (talk(DAY, RINGING) | {"outcome": "transferred"}, "transferred", None),
        ({"outcome": "voicemail_left"}, "voicemail", None),
        ({"outcome": "remote_bye", "answered_by": "machine"}, "voicemail", None),
        ({"outcome": "busy"}, "unanswered", None),
        ({"outcome": "unreachable"}, "failed", None),
    ],
)
def test_a_call_comes_to_a_result(record, result, question):
    assert with_result(record) == record | {"result": result, "question": question}


def test_an_apology_counts_against_the_question_before_it():
    events = talk(DAY, "> Hm", f"{SORRY} Which day, please?", "> Er", SORRY, "> Friday", ELSE)["timeline"]
    assert [miss.question.name for miss in follow_questions(events).misses] == [DAY, "Which day, please?"]


def test_a_flows_question_has_its_name_and_its_wording():
    greeting = {"event": "reply_ended", "reply": "greeting", "text": f"Hello. {DAY}"}
    day, part = ({"event": "asked", "task": "book", "question": name} for name in ("day", "part"))
    missed = day | {"event": "understood", "commands": []}
    found = follow_questions(talk(greeting, day, missed, SORRY, day, "Which day?", part, "Say a time.")["timeline"])
    assert (found.last, [miss.question for miss in found.misses]) == (("book.part", "Say a time."), [("book.day", DAY)])


def test_the_releases_records_are_found_and_have_results(tmp_path):
    written = file_release_calls(tmp_path)
    found = {record["caller"]: record for record in json.loads(run("list", "--data-dir", tmp_path, "--json").stdout)}
    assert {caller: (record["result"], record["question"]) for caller, record in found.items()} == {
        "+447700900123": ("done", None),
        "+4930123456": ("done", None),
        "030987654": ("abandoned", "Morning or afternoon?"),
        "+15550100": ("abandoned", "greeting"),
    }
    assert all(found[caller].items() >= record.items() for caller, record in written.items())
    assert "030987654" in run("list", "--data-dir", tmp_path, "--words", "elephant", "--flag", "not_understood").stdout
    total = json.loads(run("stats", "--data-dir", tmp_path, "--json").stdout)["total"]
    assert (total["not_understood"], total["stops"], total["response_p50_ms"] > 300) == (1, 1, True)
