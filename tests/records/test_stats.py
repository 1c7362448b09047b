import csv
import json

import pytest

from tests.records.rig import DAY, NOON, file_call, listed, run, talk

ASK, SORRY, FORMULA = "What day suits you?", "I'm sorry, I didn't catch that.", "=1+1;＠A1, did you say?"
STOP = [
    {"at": 1.15, "event": "speech_suspected", "reason": "pause", "onset": 1},
    {"event": "interrupted", "reason": "words", "onset": 1, "heard_ms": 900},
]


@pytest.fixture
def data_dir(tmp_path):
    responses = [{"total_ms": ms} for ms in range(100, 2001, 100)]
    file_call(tmp_path, "done", **talk(ASK, *STOP, "> Friday", "Booked."), responses=responses)
    file_call(tmp_path, "lost", **talk(ASK, "> Hm", SORRY, "> Er", SORRY), responses=[])
    torn = {"event": "transcript", "text": "morning", "continues": True}
    file_call(tmp_path, "torn", at=NOON + DAY / 2, bot="sales", **talk(torn, FORMULA))
    file_call(tmp_path, "busy", at=NOON + 9 * DAY, outcome="busy", duration_s=0)
    return tmp_path


def stats(data_dir, *options):
    return json.loads(run("stats", "--data-dir", data_dir, "--json", *options).stdout)


def test_the_figures_are_those_of_the_calls(data_dir):
    found = stats(data_dir)
    assert {name: value for name, value in found["total"].items() if value} == {
        **{"calls": 4, "done": 1, "abandoned": 2, "unanswered": 1, "talk_s": 183},
        **{"interruptions": 1, "cut_offs": 1, "not_understood": 2},
        **{"responses": 20, "response_p50_ms": 1000, "response_p95_ms": 1900},
        **{"stops": 1, "stop_p50_ms": 150, "stop_p95_ms": 150},
    }
    assert [(bot["bot"], bot["calls"]) for bot in found["by_bot"]] == [("desk", 3), ("sales", 1)]
    assert [each["count"] for each in found["histograms"]["response"]] == [4, 3, 2, 3, 2, 5, 1, 0, 0]
    assert found["questions"][0] == {"bot": "desk", "question": ASK, "wording": ASK, "gave_up": 1, "not_understood": 2}
    assert stats(data_dir, "--bot", "sales", "--since", "2027-01-06")["total"]["calls"] == 1
    assert stats(data_dir, "--bot", "nobody")["total"]["response_p50_ms"] is None


@pytest.mark.parametrize(
    ("zone", "days"),
    [("UTC", {"2027-01-05": 2, "2027-01-06": 1}), ("America/Denver", {"2027-01-05": 3})],
)
def test_each_days_figure_is_what_its_search_finds(data_dir, zone, days):
    found = stats(data_dir, "--time-zone", zone, "--until", "2027-01-07")
    assert {row["day"]: row["calls"] for row in found["by_day"]} == days
    for day, count in days.items():
        assert len(listed(data_dir, "--time-zone", zone, "--since", day, "--until", day)) == count


def test_a_spreadsheet_gets_rows_and_no_formula(data_dir):
    days = list(csv.DictReader(run("stats", "--data-dir", data_dir, "--csv").stdout.splitlines()))
    assert [(row["day"], row["bot"], row["calls"], row["stop_p50_ms"]) for row in days[:2]] == [
        ("2027-01-05", "desk", "2", "150"),
        ("2027-01-06", "sales", "1", ""),
    ]
    questions = csv.DictReader(run("stats", "--data-dir", data_dir, "--csv", "--questions").stdout.splitlines())
    assert [row["question"] for row in questions] == [ASK, "'=1+1;'＠A1, did you say?"]


def test_a_terminal_gets_tables(data_dir):
    lines = [line.split() for line in run("stats", "--data-dir", data_dir).stdout.splitlines()]
    assert lines[0] == ["day", "(UTC)", "calls", "done", "abandoned", "unanswered"]
    assert ["all", "4", "1", "2", "1"] in lines
    assert ["1", "2", "desk", *ASK.split()] in lines
    assert run("stats", "--data-dir", data_dir, "--bot", "nobody").stdout == "No call matches.\n"
