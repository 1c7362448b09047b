from gateway.bench.results import Thresholds, judge, summarize
from tests.report.sample_calls import misses, stop


def test_the_spellings_of_a_kind_are_one_group_under_the_commonest():
    kinds = ["Noise", "noise", "Side speech", "Side speech", "side_speech", "Echo"]
    groups = summarize([stop(kind=kind) for kind in kinds]).kinds
    assert {kind: figures.calls for kind, figures in groups.items()} == {"Echo": 1, "Side speech": 3, "noise": 2}


def test_a_kind_is_compared_with_the_baseline_however_that_spells_it():
    checks = judge(misses(20, 20, kind="Stop"), Thresholds(), misses(0, 20, kind="stop")).checks
    assert [check.passed for check in checks if check.name.startswith("Each kind")] == [False]
