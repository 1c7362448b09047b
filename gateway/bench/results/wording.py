"""How figures are named and written, the same in every kind of report."""

from gateway.bench.results.measures import Latency, Rate
from gateway.bench.results.record import Result

NO_DATA = "–"
RATES = {
    "miss": ("Misses", "calls that should stop"),
    "false_interrupt": ("False interrupts", "calls that should not"),
    "state_recovery": ("State recovered", "correct stops"),
    "resume": ("Resumed", "false interrupts"),
    "cut_off": ("Cut-offs", "turns after a prompt"),
}
COUNTS = {
    "action_after_stop": "Actions after an explicit stop",
    "disagreements": "Disagreements of dialog and service",
    "calls_with_problems": "Calls with unmet expectations",
}


def title(figure: str) -> str:
    """`stop_latency_p50_ms` is "Stop latency p50"."""
    return COUNTS.get(figure) or figure.removesuffix("_ms").replace("cut_off", "cut-off").replace("_", " ").capitalize()


def amount(figure: str, value: float | None) -> str:
    if value is None:
        return NO_DATA
    return ms(value) if figure.endswith("_ms") else percent(value) if figure.endswith("_rate") else f"{value:g}"


def ms(value: float | None) -> str:
    return NO_DATA if value is None else f"{value:.0f} ms"


def percent(value: float | None) -> str:
    return NO_DATA if value is None else f"{value * 100:.1f}".removesuffix(".0") + "%"


def fraction(rate: Rate) -> str:
    return f"{rate.count}/{rate.total}" if rate.total else NO_DATA


def interval(measure: Latency | Rate) -> str:
    if not (bounds := measure.interval):
        return NO_DATA
    low, high = bounds
    return f"{low * 100:.0f}–{high:.0%}" if isinstance(measure, Rate) else f"{low:.0f}–{ms(high)}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def variation(result: Result) -> str:
    return ", ".join(f"{name}={value}" for name, value in result.variation.items())
