import pytest

from gateway.bench.results import read_results, summarize
from gateway.bench.results.measures import Latency, Rate
from tests.report.sample_calls import VERSION_1, miss, stop


def test_figures_worked_out_by_hand():
    summary = summarize(read_results([VERSION_1]))
    # The correct stops took 100, 200, 300 and 700 ms. The false one, at 50 ms, is no latency.
    assert {name: value for name, value in summary.as_dict().items() if name not in ("details", "kinds")} == {
        "calls": 8,
        "errors": 1,
        "correct_stops": 4,
        "detection_latency_p50_ms": 120,
        "detection_latency_p95_ms": 160,
        "detection_latency_worst_ms": 160,
        "stop_latency_p50_ms": 250,
        "stop_latency_p95_ms": 700,
        "stop_latency_worst_ms": 700,
        "recovery_latency_p50_ms": 1400,
        "recovery_latency_p95_ms": 2400,
        "recovery_latency_worst_ms": 2400,
        "response_latency_p50_ms": None,
        "response_latency_p95_ms": None,
        "response_latency_worst_ms": None,
        "cut_off_rate": None,
        "miss_rate": 1 / 5,
        "false_interrupt_rate": 1 / 2,
        "state_recovery_rate": 3 / 4,
        "resume_rate": 1,
        "calls_with_problems": 2,
        "action_after_stop": 1,
        "disagreements": 1,
        "notes": [],
    }
    assert {kind: (each.calls, each.stop_latency_p50_ms, each.miss_rate) for kind, each in summary.kinds.items()} == {
        "correction": (3, 500, 1 / 3),
        "explicit_stop": (2, 150, 0),
        "noise": (3, None, None),
    }


@pytest.mark.parametrize(("count", "index"), [(1, 0), (2, 1), (11, 10), (12, 10), (20, 18), (31, 28), (100, 94)])
def test_p95_is_the_value_at_the_rounded_index(count, index):
    assert Latency.of(reversed(range(count))).p95 == index


@pytest.mark.parametrize(("count", "ranks"), [(0, None), (5, None), (6, (1, 6)), (10, (2, 9)), (100, (40, 61))])
def test_the_interval_of_the_median(count, ranks):
    assert Latency.of(range(1, count + 1)).interval == ranks


@pytest.mark.parametrize(
    ("count", "total", "bounds"), [(0, 10, (0, 0.2775)), (5, 10, (0.2366, 0.7634)), (20, 20, (0.8389, 1))]
)
def test_the_interval_of_a_rate(count, total, bounds):
    assert Rate(count, total).interval == pytest.approx(bounds, abs=1e-4)


def test_the_exact_test():
    assert Rate(3, 4).chance_of_exceeding(Rate(1, 4)) == pytest.approx(17 / 70)
    assert Rate(0, 4).chance_of_exceeding(Rate(1, 4)) == pytest.approx(1)


def test_a_figure_without_data_is_none():
    summary = summarize([miss(version=None)])
    known = {name for name, value in summary.as_dict().items() if value is not None}
    assert known == {"calls", "errors", "correct_stops", "miss_rate", "details", "kinds", "notes"}


def test_a_call_with_an_error_counts_in_no_figure():
    summary = summarize([stop(error="hung up", state_recovered=True), miss()])
    assert (summary.errors, summary.miss_rate) == (1, 1)
    assert summary.stop_latency_p50_ms is summary.state_recovery_rate is None


def test_what_a_figure_leaves_out_is_said():
    summary = summarize(
        [stop(0, state_recovered=True), stop(-40, case_id="early"), stop(tts_stopped_at=None, case_id="untimed")]
    )
    assert (summary.stop_latency_p50_ms, summary.state_recovery_rate) == (0, 1)
    assert summary.notes == [
        "Stop latency leaves out 1 correct stop timed before the caller spoke (first: early).",
        "Stop latency leaves out 1 correct stop without times (first: untimed).",
        "State recovery leaves out 2 correct stops with unknown state (first: early).",
    ]
