"""Reading suites, and spreading them over the matrix."""

import json
from collections import Counter

import pytest

from gateway.bench.state import Change
from gateway.bench.trials import plan
from gateway.cli.bench import SHIPPED, read_suite
from gateway.errors import GatewayError

MANDARIN = """{"case_id": "CORRECTION_002", "scenario": "安装预约", \
"robot_utterance": "好的，将为您预约周五下午上门安装", \
"interrupt_at_ms": 650, "user_utterance": "等等，改成周六上午", "expected": {"tts_should_stop": true, \
"old_value_should_be_replaced": true, "appointment_time": "周六上午", "backend_action": "UPDATE_APPOINTMENT", \
"task_should_continue": true}}"""
STOP = "{case_id: A, user_utterance: Stop, expected: {tts_should_stop: true}}"


def read(folder, text, name="suite.yaml", encoding="utf-8"):
    (folder / name).write_text(text, encoding)
    return read_suite(str(folder / name))


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("case.json", MANDARIN, "utf-8"),
        ("case.json", json.dumps([json.loads(MANDARIN)], indent="\t"), "utf-16"),
        ("case.jsonl", f"\r\n{MANDARIN}\r\n", "utf-8-sig"),
        ("case.yaml", f"---\n# one case\n- {MANDARIN}", "utf-8"),
    ],
    ids=["object", "array", "lines", "list"],
)
def test_a_bare_case_takes_the_shipped_settings_of_its_language(tmp_path, name, text, encoding):
    suite = read(tmp_path, text, name, encoding)
    (trial,) = plan(suite)
    assert (suite.bot, trial.case.category, trial.case.interrupt_at_ms) == ("booking-zh", "correction", 650)
    assert [turn.text for turn in (*trial.script.turns, *trial.script.then)] == ["周五下午。", "好的，可以。"]
    assert trial.case.expected.values == {"appointment_time": "周六上午"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", f"cases:\n- {STOP}\n- {STOP}", r"a.yaml:3: cases\[1\].case_id: another case"),
        ("a.yaml", f"cases: [{STOP}]\nmatrix:\n  los: 0.1", "a.yaml:3: matrix.los: unknown key; did you mean `loss`"),
        ("a.yaml", f"cases: [{STOP}]\nmatrix:\n  loss: [0, 5]", r"a.yaml:3: matrix.loss\[1\]: must be at most 1"),
        ("a.yaml", "- case_id: A\n  expected: {tts_should_stop: true}", "a.yaml:1: .*needs `user_utterance`"),
        ("a.yaml", "cases: []", "holds no cases"),
        ("a.jsonl", f"{MANDARIN}\n\n{{oops", "a.jsonl:3: not valid JSON"),
        ("a.jsonl", "\n" + MANDARIN.replace("650", '"soon"'), "a.jsonl:2: .*interrupt_at_ms: must be a whole"),
        ("a.json", MANDARIN.replace("_time", "_tim"), "expected.appointment_tim: .*did you mean `appointment_time`"),
        ("a.json", MANDARIN.replace("UPDATE", "MOVE"), "must begin with one of"),
        ("a.json", MANDARIN.replace("安装预约", "退货"), "scenario: must be one of"),
    ],
    ids=range(10),
)
def test_a_fault_is_named_by_file_line_and_key(tmp_path, name, text, message):
    with pytest.raises(GatewayError, match=message):
        read(tmp_path, text, name)


@pytest.mark.parametrize(("day", "part", "faults"), [("2027-01-09", "morning", 0), ("2027-01-08", "afternoon", 3)])
def test_the_mandarin_case_wants_one_booking_for_saturday_morning(tmp_path, day, part, faults):
    suite = read(tmp_path, MANDARIN, "case.json")
    change = Change(suite.service, [], [{"id": 1, "day": day, "part": part}])
    assert len(list(change.faults(suite.cases[0]))) == faults


def test_a_suite_includes_files_of_cases(tmp_path):
    (tmp_path / "more.yaml").write_text(f"- {STOP}")
    assert [case.case_id for case in read(tmp_path, "include: more.yaml").cases] == ["A"]


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_suites_have_every_kind(name):
    kinds = "explicit_stop correction early_answer acknowledgement noise background_voices unintelligible echo"
    assert {case.category for case in read_suite(name).cases} == {*kinds.split(), "task_switch", "hesitation"}


def test_the_seed_decides_the_calls_and_every_value_gets_its_turn():
    suite = read_suite("en")
    trials = plan(suite, 5, seed=1, only=["noise_001"])
    assert trials == [trial for trial in plan(suite, 5, seed=1) if trial.case.case_id == "NOISE_001"]
    assert [each.conditions for each in trials] != [each.conditions for each in plan(suite, 5, 2, ["noise_001"])]
    assert set(Counter(trial.conditions.sound for trial in trials).values()) == {1}
    with pytest.raises(GatewayError, match="no case has the id or the kind nose"):
        plan(suite, only=["nose"])


def test_all_combinations(tmp_path):
    suite = read(tmp_path, f"matrix: {{combine: all, loss: [0, 0.1], echo_db: [null, -10]}}\ncases: [{STOP}]")
    found = [(trial.conditions.echo_db, trial.conditions.loss) for trial in plan(suite)]
    assert found == [(None, 0), (None, 0.1), (-10, 0), (-10, 0.1)]
