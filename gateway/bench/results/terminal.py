"""The report as text."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from gateway.bench.results.measures import Latency, Rate
from gateway.bench.results.record import Result
from gateway.bench.results.summary import Summary
from gateway.bench.results.verdict import Verdict
from gateway.bench.results.wording import COUNTS, RATES, counted, fraction, interval, ms, percent, variation
from gateway.terminal import printable

_MOST_CALLS = 10
_SPREAD = ("Calls", "p50", "95% CI of p50", "p95", "Worst")


def print_summary(summary: Summary) -> None:
    console = _console()
    console.print(f"{counted(summary.calls, 'call')}, {counted(summary.errors, 'error')}", style="bold")
    latencies = [(name.capitalize(), *_spread(latency)) for name, latency in summary.latencies.items()]
    _table(console, ("Latency", *_SPREAD), latencies)
    rates = [
        (f"{RATES[name][0]}, of {RATES[name][1]}", fraction(rate), percent(rate.value), interval(rate))
        for name, rate in summary.rates.items()
    ]
    _table(console, ("Outcome", "Calls", "Rate", "95% CI"), rates)
    _print_kinds(console, summary)
    counts = [f"{label}: {count}" for name, label in COUNTS.items() if (count := getattr(summary, name)) is not None]
    if lines := [*counts, *summary.notes]:
        console.print("", *map(printable, lines), sep="\n", soft_wrap=True)


def print_faults(results: Sequence[Result]) -> None:
    console = _console()
    if faulty := [each for each in results if each.faults]:
        console.print(f"\n{counted(len(faulty), 'call')} went wrong", style="bold")
    for result in faulty[:_MOST_CALLS]:
        name = f"{result.name} ({variation(result)})".removesuffix(" ()")
        console.print(printable(f"  {name}: {' '.join(result.faults)}"), soft_wrap=True)
    if more := faulty[_MOST_CALLS:]:
        console.print(f"  and {len(more)} more; --html shows them all")


def print_verdict(verdict: Verdict, *, stderr: bool = False) -> None:
    console = _console(stderr)
    console.print()
    for check in verdict.checks:
        mark = ("pass", "green") if check.passed else ("FAIL", "bold red")
        console.print(Text.assemble(mark, printable(f"  {check.name}: {check.detail}")), soft_wrap=True)
    console.print(verdict.headline, style="bold" if verdict.passed else "bold red")


def _console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _table(console: Console, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    first, *others = headings
    columns = [Column(first, overflow="fold"), *(Column(name, justify="right", overflow="fold") for name in others)]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    if table.rows:
        console.print("", table)


def _print_kinds(console: Console, summary: Summary) -> None:
    kinds = {printable(kind): figures for kind, figures in summary.kinds.items()}
    rates = [
        (
            kind,
            str(each.calls) + f"\n{counted(each.errors, 'error')}" * bool(each.errors),
            *(_rate(each.rates[name]) for name in ("miss", "false_interrupt", "state_recovery")),
        )
        for kind, each in kinds.items()
    ]
    _table(console, ("Kind", "Calls", "Misses\n95% CI", "False stops\n95% CI", "Recovered\n95% CI"), rates)
    cut_offs = [(kind, _rate(each.rates["cut_off"])) for kind, each in kinds.items() if each.rates["cut_off"].total]
    _table(console, ("Kind", "Cut-offs\n95% CI"), cut_offs)
    for name in summary.latencies:
        rows = [(kind, *_spread(each.latencies[name])) for kind, each in kinds.items() if each.latencies[name].values]
        _table(console, (f"{name.capitalize()} latency", *_SPREAD), rows)


def _spread(latency: Latency) -> tuple[str, ...]:
    return str(len(latency.values)), ms(latency.p50), interval(latency), ms(latency.p95), ms(latency.worst)


def _rate(rate: Rate) -> str:
    return f"{percent(rate.value)} ({fraction(rate)})\n{interval(rate)}" if rate.total else fraction(rate)
