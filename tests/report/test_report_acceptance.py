from xml.etree import ElementTree

import pytest

from gateway.bench.results import Thresholds, judge, read_results, read_thresholds, write_junit
from gateway.errors import GatewayError
from tests.report.sample_calls import VERSION_1, miss, misses, stop, turn

# Each threshold: the figure in the sample file, and a limit that it just fails.
LIMITS = {
    "max_stop_latency_p50_ms": (250, 249),
    "max_stop_latency_p95_ms": (700, 699),
    "max_stop_latency_worst_ms": (700, 699),
    "max_recovery_latency_p50_ms": (1400, 1399),
    "max_recovery_latency_p95_ms": (2400, 2399),
    "max_recovery_latency_worst_ms": (2400, 2399),
    "max_miss_rate": (0.2, 0.19),
    "max_false_interrupt_rate": (0.5, 0.49),
    "min_state_recovery_rate": (0.75, 0.76),
    "max_action_after_stop": (1, 0),
    "max_disagreements": (1, 0),
    "max_calls_with_problems": (2, 1),
}
TURN_LIMITS = {
    "max_response_latency_p50_ms": (600, 599),
    "max_response_latency_p95_ms": (900, 899),
    "max_response_latency_worst_ms": (900, 899),
    "max_cut_off_rate": (0.25, 0.24),
}


def regressions(results, baseline):
    return [check.name.removesuffix(" against the baseline") for check in judge(results, Thresholds(), baseline).failed]


@pytest.mark.parametrize("key", Thresholds.model_fields)
def test_each_threshold_passes_at_its_limit_and_fails_beyond(key):
    turns = [turn(400), turn(600), turn(900), turn(2000, cut_off=True)]
    played, limits = (turns, TURN_LIMITS) if key in TURN_LIMITS else (read_results([VERSION_1])[:-1], LIMITS)
    assert [judge(played, Thresholds(**{key: limit}), None).passed for limit in limits[key]] == [True, False]


def test_more_cut_offs_and_slower_answers_are_worse_than_the_baseline():
    baseline = [turn()] * 4
    assert regressions([turn(700)] * 4, baseline) == []
    assert regressions([turn(900), turn(cut_off=True)] * 2, baseline) == ["Response latency p50", "Cut-off rate"]


@pytest.mark.parametrize("key", sorted(Thresholds.model_fields.keys() - {"max_miss_rate"}))
def test_a_threshold_without_data_fails(key):
    (check,) = judge([miss(version=None)], Thresholds(**{key: 1}), None).failed
    assert check.detail.startswith("no data")


@pytest.mark.parametrize("results", [[], [stop(), stop(error="486 Busy Here")]])
def test_an_error_or_no_call_at_all_fails_without_any_threshold(results):
    assert not judge(results, Thresholds(), None).passed


@pytest.mark.parametrize(
    ("before", "now", "worse"),
    [
        (200, 20, []),
        (200, 250, []),
        (200, 251, ["Stop latency p50"]),
        (1000, 1150, []),
        (200, 301, ["Stop latency p50", "Stop latency p95"]),
    ],
)
def test_latency_against_a_baseline(before, now, worse):
    assert regressions([stop(now)], [stop(before)]) == worse


@pytest.mark.parametrize(
    ("before", "now", "total", "worse"),
    [(0, 1, 4, False), (0, 2, 4, True), (0, 4, 100, False), (0, 5, 100, True), (20, 28, 100, False), (9, 0, 10, False)],
)
def test_a_rate_against_a_baseline(before, now, total, worse):
    assert regressions(misses(now, total), misses(before, total)) == ["Miss rate"] * worse


def test_state_recovery_is_worse_when_it_falls():
    kept, lost = [stop(state_recovered=True)] * 3, [stop(state_recovered=False)] * 3
    assert (regressions(lost, kept), regressions(kept, lost)) == (["State recovery rate"], [])


def test_a_broken_kind_does_not_hide_in_the_total():
    others = misses(10, 100, kind="correction")
    assert regressions(others + misses(5, 5, kind="stop"), others + misses(0, 5, kind="stop")) == ["Each kind"]


def test_one_more_action_after_a_stop_is_too_many():
    before = [stop(action_after_stop=False)] * 100
    assert regressions([*before, stop(action_after_stop=True)], before) == ["Actions after an explicit stop"]


def test_only_the_cases_in_both_runs_are_compared():
    assert regressions([stop(case_id="a"), *misses(9, 9, case_id="new")], [stop(case_id="a")]) == []


def test_a_figure_that_was_lost_fails_and_a_new_one_does_not():
    judged, unjudged = [stop(state_recovered=True)], [stop()]
    assert (regressions(unjudged, judged), regressions(judged, unjudged)) == (["State recovery rate"], [])


@pytest.mark.parametrize("baseline", [[], [stop(error="refused")]])
def test_a_baseline_without_calls_fails(baseline):
    assert regressions([stop()], baseline) == ["Baseline has calls to compare"]


@pytest.mark.parametrize(
    "text", ["thresholds:\n  max_miss_rate: 0.05\ncases: []", '{\n\t"thresholds": {"max_miss_rate": 5e-2}\n}']
)
def test_thresholds_come_from_a_suite(tmp_path, text):
    (suite := tmp_path / "suite").write_text(text, "utf-8-sig")
    assert read_thresholds(suite) == Thresholds(max_miss_rate=0.05)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("thresholds: {miss_rate: 0}", "did you mean `max_miss_rate`"),
        ("thresholds: {max_miss_rate: 5}", "write 5% as 0.05"),
        ("thresholds: {max_stop_latency_p50_ms: 300ms}", "must be a plain number"),
        ("threshold: {max_miss_rate: 0}", "has no `thresholds`"),
        ("cases: []\nthresholds: a: b", "line 2: not valid YAML"),
    ],
)
def test_a_faulty_suite_is_explained(tmp_path, text, complaint):
    (suite := tmp_path / "suite.yaml").write_text(text)
    with pytest.raises(GatewayError, match=complaint):
        read_thresholds(suite)


@pytest.mark.parametrize(("limit", "failures"), [(0.5, "0"), (0.1, "2")])
def test_junit_is_red_just_when_the_verdict_is(tmp_path, limit, failures):
    results = [stop(case_id="<a>\0"), miss(case_id="<a>\0")]
    write_junit(tmp_path / "junit.xml", results, judge(results, Thresholds(max_miss_rate=limit), None))
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert [root.get(total) for total in ("tests", "failures", "errors")] == ["4", failures, "0"]
    assert [case.get("name") for case in root[1]] == [r"<a>\x00", r"<a>\x00 #2"]
    assert root[1][1][0].text == "The bot talked on, but should have stopped."


@pytest.mark.parametrize(
    ("result", "passes"),
    [
        (stop(kind="recorded", should_interrupt=False, resumed=True), True),
        (stop(kind="recorded", should_interrupt=False, resumed=False), False),
        (stop(kind="recorded"), True),
        (miss(kind="recorded"), False),
    ],
)
def test_a_recorded_case_is_held_to_its_expectation_without_thresholds(result, passes):
    assert (judge([result], Thresholds()).passed, not result.faults) == (passes, passes)


def test_in_any_other_case_a_pause_is_a_false_stop():
    paused = stop(kind="noise", should_interrupt=False, resumed=True)
    assert not judge([paused], Thresholds(max_false_interrupt_rate=0)).passed
