"""The figures of a run, overall and for each kind of interruption."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from gateway.bench.results.measures import Latency, Rate
from gateway.bench.results.record import Result
from gateway.bench.results.wording import counted

NO_KIND = "(no kind)"


class Figures:
    """A figure without data is None. A call with an error counts in `calls` and `errors`, and nowhere else."""

    def __init__(self, results: Sequence[Result]) -> None:
        played = [each for each in results if not each.error]
        stops = [each for each in played if each.correct_stop]
        self.calls = len(results)
        self.errors = len(results) - len(played)
        self.correct_stops = len(stops)

        latencies = [each.latencies_ms for each in stops]
        self.latencies = {
            name: Latency.of(each[name] for each in latencies) for name in ("detection", "stop", "recovery")
        }
        self.latencies["response"] = Latency.of(each.response_ms for each in played)
        detection, stop, recovery, response = self.latencies.values()
        self.detection_latency_p50_ms = detection.p50
        self.detection_latency_p95_ms = detection.p95
        self.detection_latency_worst_ms = detection.worst
        self.stop_latency_p50_ms = stop.p50
        self.stop_latency_p95_ms = stop.p95
        self.stop_latency_worst_ms = stop.worst
        self.recovery_latency_p50_ms = recovery.p50
        self.recovery_latency_p95_ms = recovery.p95
        self.recovery_latency_worst_ms = recovery.worst
        self.response_latency_p50_ms = response.p50
        self.response_latency_p95_ms = response.p95
        self.response_latency_worst_ms = response.worst

        self.rates = {
            "miss": Rate.of(not each.tts_stopped for each in played if each.should_interrupt),
            "false_interrupt": Rate.of(each.false_stop for each in played if not each.should_interrupt),
            "state_recovery": Rate.of(each.state_recovered for each in stops),
            "resume": Rate.of(each.resumed for each in played if each.tts_stopped and not each.should_interrupt),
            "cut_off": Rate.of(each.cut_off for each in played),
        }
        self.miss_rate = self.rates["miss"].value
        self.false_interrupt_rate = self.rates["false_interrupt"].value
        self.state_recovery_rate = self.rates["state_recovery"].value
        self.resume_rate = self.rates["resume"].value
        self.cut_off_rate = self.rates["cut_off"].value

        # In another tool's record, no problems may only mean that it did not look for any.
        self.problems = Rate.of(
            bool(each.problems) for each in played if each.version or "problems" in each.model_fields_set
        )
        self.calls_with_problems = _count(self.problems)
        self.action_after_stop = _count(Rate.of(each.action_after_stop for each in played))
        self.disagreements = _count(Rate.of(each.disagreement for each in played))

    def as_dict(self) -> dict[str, Any]:
        figures = {name: value for name, value in vars(self).items() if isinstance(value, int | float | None)}
        details: dict[str, object] = {}
        for name, latency in self.latencies.items():
            details[f"{name}_latency"] = {"n": len(latency.values), "p50_ci95_ms": latency.interval}
        for name, rate in self.rates.items():
            details[f"{name}_rate"] = {"count": rate.count, "n": rate.total, "ci95": rate.interval}
        return figures | {"details": details}


class Summary(Figures):
    """The overall figures, with those of each kind in `kinds`."""

    def __init__(self, results: Sequence[Result]) -> None:
        super().__init__(results)
        groups, names = defaultdict(list), kind_names(results)
        for result in results:
            groups[names.get(result.kind, NO_KIND)].append(result)
        self.kinds = {kind: Figures(groups[kind]) for kind in sorted(groups)} if groups.keys() - {NO_KIND} else {}
        self.notes = list(_left_out([each for each in results if each.correct_stop]))

    def as_dict(self) -> dict[str, Any]:
        kinds = {kind: figures.as_dict() for kind, figures in self.kinds.items()}
        return super().as_dict() | {"kinds": kinds, "notes": self.notes}


def plain_kind(kind: str) -> str:
    """`Side speech` and `side_speech` are one kind."""
    return re.sub(r"[\s_-]+", "_", kind.casefold())


def kind_names(results: Iterable[Result]) -> dict[str | None, str]:
    """For each spelling of a kind, the commonest one; in a tie, lower case."""
    spellings = Counter(result.kind for result in results if result.kind)
    names = {plain_kind(kind): kind for kind in sorted(spellings, key=lambda kind: (spellings[kind], kind))}
    return {kind: names[plain_kind(kind)] for kind in spellings}


def summarize(results: Iterable[Result]) -> Summary:
    return Summary(list(results))


def _count(rate: Rate) -> int | None:
    return rate.count if rate.total else None


def _left_out(stops: Sequence[Result]) -> Iterator[str]:
    """Says so when a figure rests on fewer calls than a reader would think."""
    gaps = {
        f"{name.capitalize()} latency leaves out {{}} timed before the caller spoke": [
            each for each in stops if (each.latencies_ms[name] or 0) < 0
        ]
        for name in ("detection", "stop", "recovery")
    }
    if any(each.latencies_ms["stop"] is not None for each in stops):
        gaps["Stop latency leaves out {} without times"] = [each for each in stops if each.latencies_ms["stop"] is None]
    if any(each.state_recovered is not None for each in stops):
        gaps["State recovery leaves out {} with unknown state"] = [e for e in stops if e.state_recovered is None]
    for sentence, calls in gaps.items():
        if calls:
            yield f"{sentence.format(counted(len(calls), 'correct stop'))} (first: {calls[0].where})."
