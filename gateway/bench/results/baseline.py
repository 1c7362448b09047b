"""Whether a run is worse than an earlier one, by more than two runs of the same bot differ."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from gateway.bench.results.measures import Rate
from gateway.bench.results.record import Result
from gateway.bench.results.summary import Figures, Summary, plain_kind
from gateway.bench.results.verdict import Check
from gateway.bench.results.wording import amount, counted, fraction, ms, percent, title

# A latency may grow by so many milliseconds or by this share, whichever is more.
_SLACK = {
    "stop_latency_p50_ms": (50, 0.15),
    "stop_latency_p95_ms": (100, 0.25),
    "recovery_latency_p50_ms": (200, 0.20),
    "recovery_latency_p95_ms": (400, 0.30),
    "response_latency_p50_ms": (200, 0.20),
}
_CHANCE = 0.05
_CHANCE_IN_A_KIND = 0.01  # stricter, as there are many kinds to be unlucky in
_PLAINLY_WORSE = Fraction(1, 4)  # a short suite is too small for any test, and must still be able to fail


def compare(results: Sequence[Result], baseline: Sequence[Result]) -> Iterator[Check]:
    """Figures that the baseline lacks are not compared. Those that only the baseline has fail."""
    # Another mix of cases would move the figures with no change in the bot.
    if shared := {each.case_id for each in results if each.case_id} & {e.case_id for e in baseline if not e.error}:
        now, before = (Summary([each for each in run if each.case_id in shared]) for run in (results, baseline))
    else:
        now, before = Summary(results), Summary(baseline)
    usable = before.calls - before.errors
    scope = f"{now.calls} of {counted(len(results), 'call')} against {usable} of {len(baseline)} in the baseline"
    yield Check("Baseline has calls to compare", usable > 0, scope + ", from the cases in both" * bool(shared))
    for name, passed, detail in (*_latencies(now, before), *_rates(now, before), *_counts(now, before)):
        yield Check(f"{title(name)} against the baseline", passed, detail)
    earlier = {plain_kind(kind): figures for kind, figures in before.kinds.items()}
    if kinds := [kind for kind in now.kinds if plain_kind(kind) in earlier]:
        worse = [line for kind in kinds for line in _worse_in(kind, now.kinds[kind], earlier[plain_kind(kind)])]
        yield Check("Each kind against the baseline", not worse, "; ".join(worse) or f"none of {len(kinds)} is worse")


def _latencies(now: Figures, before: Figures) -> Iterator[tuple[str, bool, str]]:
    for figure, (least, share) in _SLACK.items():
        new, old = getattr(now, figure), getattr(before, figure)
        if old is not None:
            limit = old + max(least, share * old)
            shown = "no data" if new is None else ms(new)
            yield figure, new is not None and new <= limit, f"{shown}; was {ms(old)}, so at most {ms(limit)}"


def _rates(now: Figures, before: Figures) -> Iterator[tuple[str, bool, str]]:
    for figure, new, old in _pairs(now, before):
        was = f"was {percent(old.value)} ({fraction(old)})"
        if not new.total:
            yield figure, False, f"no data; {was}"
            continue
        growth, chance = _decline(figure, new, old)
        passed = growth <= _PLAINLY_WORSE and chance >= _CHANCE
        excuse = ", which is within chance" * (passed and growth > 0)
        yield figure, passed, f"{percent(new.value)} ({fraction(new)}); {was}{excuse}"


def _counts(now: Figures, before: Figures) -> Iterator[tuple[str, bool, str]]:
    """These harm a customer, so they get no allowance."""
    for figure in ("action_after_stop", "disagreements"):
        new, old = getattr(now, figure), getattr(before, figure)
        if old is not None:
            shown = "no data" if new is None else amount(figure, new)
            yield figure, new is not None and new <= old, f"{shown}; was {old}"


def _worse_in(kind: str, now: Figures, before: Figures) -> Iterator[str]:
    for figure, new, old in _pairs(now, before):
        if new.total and _decline(figure, new, old)[1] < _CHANCE_IN_A_KIND:
            yield f"{kind}: {title(figure).lower()} {fraction(new)}, was {fraction(old)}"


def _pairs(now: Figures, before: Figures) -> list[tuple[str, Rate, Rate]]:
    pairs = [(f"{name}_rate", now.rates[name], old) for name, old in before.rates.items() if name != "resume"]
    return [pair for pair in (*pairs, ("calls_with_problems", now.problems, before.problems)) if pair[2].total]


def _decline(figure: str, new: Rate, old: Rate) -> tuple[Fraction, float]:
    """How much worse the rate is, and the chance of that by luck."""
    high, low = (old, new) if figure == "state_recovery_rate" else (new, old)
    return Fraction(high.count, high.total) - Fraction(low.count, low.total), high.chance_of_exceeding(low)
