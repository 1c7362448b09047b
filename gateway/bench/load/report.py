"""What a load run comes to, and whether that passes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gateway.audio.sound import FRAME_S
from gateway.bench.load.caller import STOP_WITHIN_S, STOPPED_S, LoadCaller
from gateway.bench.load.profile import Trait, Traits

VERSION = 1
DEAD_S = 2
BUSY_TESTER_PCT = 80
LATE_TESTER_PCT = 1

LABELS = {
    "failed_calls": "failed calls",
    "admitted_calls": "admitted calls",
    "missing_packets_pct": "missing packets, %",
    "admitted_missing_pct": "missing packets of all admitted calls, %",
    "gap_p99_ms": "packet gap p99, ms",
    "gap_max_ms": "longest gap, ms",
    "bot_talking_pct": "bot talking, % of packets",
    "interruptions": "interruptions tried",
    "missed_interruptions_pct": "interruptions missed, %",
    "stop_p50_ms": "stop p50, ms",
    "stop_p95_ms": "stop p95, ms",
    "cpu_ms_per_call_s": "gateway CPU, ms per call-second",
    "mb_per_call": "gateway memory, MB per call",
    "idle_mb": "gateway memory when idle, MB",
    "tester_cpu_pct": "tester CPU, % of a core",
    "tester_late_pct": "tester's ticks over 20 ms late, %",
}

Figures = dict[str, float | None]


@dataclass
class Outcome:
    caller: LoadCaller
    traits: Traits = frozenset()
    failure: str | None = None
    admitted: bool = False
    confirmed: set[Trait] = field(default_factory=set)  # seen to have taken effect


@dataclass
class Measured:
    """`began` and `ended` are the Unix times between which every call was meant to be up."""

    began: float
    ended: float
    outcomes: Sequence[Outcome]
    costs: Figures
    warnings: list[str] = field(default_factory=list)
    verifiable: Traits = frozenset()  # the traits for which this run has evidence
    left_out: Traits = frozenset()  # of the profile, because the target cannot give them

    def report(self, limits: Mapping[str, float], *, own_gateway: bool) -> dict[str, Any]:
        """A trait that did not take effect fails a gateway that the bench has set up, and is a warning on another."""
        figures, traits = self.figures(), self.traits()
        unconfirmed = [
            f"The trait {name} took effect on only {count['confirmed']} of {count['calls']} calls."
            for name, count in traits.items()
            if count["confirmed"] not in (None, count["calls"])
        ]
        unmet = faults(figures, limits) + (unconfirmed if own_gateway else [])
        return {
            "traits": traits,
            "traits_left_out": sorted(map(str, self.left_out)),
            "figures": figures,
            "failures": dict(self.failures()),
            "thresholds": dict(limits),
            "faults": unmet,
            "warnings": self.warnings + ([] if own_gateway else unconfirmed) + tester_warnings(figures),
            "passed": not unmet,
        }

    def traits(self) -> dict[str, dict[str, int | None]]:
        """Of the calls that stayed connected."""
        counts: dict[str, dict[str, int | None]] = {}
        for trait in Trait:
            if calls := [outcome for outcome in self.outcomes if trait in outcome.traits and not outcome.failure]:
                confirmed = sum(trait in outcome.confirmed for outcome in calls) if trait in self.verifiable else None
                counts[trait.value] = {"calls": len(calls), "confirmed": confirmed}
        return counts

    def failures(self) -> Counter[str]:
        return Counter(cause for outcome in self.outcomes if (cause := outcome.failure or self._silence(outcome)))

    def figures(self) -> Figures:
        """Packets and stops are those of the calls that stayed connected, unless the name says otherwise."""
        callers = [outcome.caller for outcome in self.outcomes if not outcome.failure]
        admitted = [outcome.caller for outcome in self.outcomes if outcome.admitted]
        arrivals = [self._within(caller.arrivals) for caller in callers]
        gaps = np.concatenate([np.empty(0), *map(np.diff, arrivals)])
        last = self.ended - STOP_WITHIN_S - STOPPED_S
        tried = [caller.stop_time(at) for caller in callers for at in caller.cut_ins if self.began <= at <= last]
        stops = [stop for stop in tried if stop is not None]
        talking = sum(len(self._within(caller.audible)) for caller in callers)
        figures = self.costs | {
            "failed_calls": self.failures().total(),
            "admitted_calls": len(admitted),
            "missing_packets_pct": self._missing_pct(callers),
            "admitted_missing_pct": self._missing_pct(admitted),
            "gap_p99_ms": _percentile_ms(gaps, 99),
            "gap_max_ms": _percentile_ms(gaps, 100),
            "bot_talking_pct": percent(talking, sum(map(len, arrivals))),
            "interruptions": len(tried),
            "missed_interruptions_pct": percent(len(tried) - len(stops), len(tried)),
            "stop_p50_ms": _percentile_ms(np.array(stops), 50),
            "stop_p95_ms": _percentile_ms(np.array(stops), 95),
        }
        return {name: None if (value := figures.get(name)) is None else round(value, 2) for name in LABELS}

    def _missing_pct(self, callers: Sequence[LoadCaller]) -> float | None:
        due = int((self.ended - self.began) / FRAME_S) - 1  # one may fall on either side of an edge
        return percent(sum(max(due - len(self._within(caller.arrivals)), 0) for caller in callers), due * len(callers))

    def _silence(self, outcome: Outcome) -> str | None:
        if np.diff([self.began, *self._within(outcome.caller.arrivals), self.ended]).max() > DEAD_S:
            return f"no RTP came for over {DEAD_S} s"
        return None if len(self._within(outcome.caller.audible)) else "the bot was never heard"

    def _within(self, times: Sequence[float]) -> np.ndarray:
        every = np.asarray(times)
        return np.asarray(every[(self.began <= every) & (every < self.ended)])


def faults(figures: Figures, limits: Mapping[str, float]) -> list[str]:
    """A limit on a figure that could not be measured is not met."""
    return [
        f"{LABELS[name]}: {'not measured' if value is None else f'{value:g}'}, and the limit is {limit:g}"
        for name, limit in limits.items()
        if (value := figures[name]) is None or value > limit
    ]


def tester_warnings(figures: Figures) -> list[str]:
    busy, late = figures["tester_cpu_pct"] or 0, figures["tester_late_pct"] or 0
    if busy <= BUSY_TESTER_PCT and late <= LATE_TESTER_PCT:
        return []
    return [
        f"The tester may be the bottleneck: it used {busy:.0f}% of a core, and {late:.1f}% of its ticks were late. "
        "Give it a core or a host of its own."
    ]


def percent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def _percentile_ms(seconds: np.ndarray, rank: float) -> float | None:
    return float(np.percentile(seconds, rank)) * 1000 if len(seconds) else None
