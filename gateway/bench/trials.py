"""Spreads a suite's cases over its matrix and its repeats. The same seed gives the same calls."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from fnmatch import fnmatch
from itertools import product
from math import prod
from random import Random
from typing import Any

from gateway.bench.suite import Case, Matrix, Scenario, Suite
from gateway.errors import GatewayError

MOST_CALLS = 100_000


@dataclass(frozen=True)
class Conditions:
    """One value of each list in the matrix."""

    shift_ms: int = 0
    wording: str | None = None
    sound: str | None = None
    voice: str | None = None
    rate: float = 1
    level_dbfs: float = -22
    sound_dbfs: float | None = None
    echo_db: float | None = None
    background_dbfs: float | None = None
    loss: float = 0
    jitter_ms: float = 0

    def describe(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Trial:
    """One call."""

    case: Case
    script: Scenario
    conditions: Conditions
    repeat: int
    seed: str


def plan(suite: Suite, repeats: int | None = None, seed: int = 0, only: Sequence[str] = ()) -> list[Trial]:
    """Repeat by repeat, so that a run that is cut short has still tried every case."""
    cases, repeats = _select(suite.cases, only), repeats or suite.repeats
    if repeats * sum(_count(suite.matrix_of(case)) for case in cases) > MOST_CALLS:
        raise GatewayError(f"the cases, their matrix and the repeats make more than the limit of {MOST_CALLS:,} calls")
    return [
        Trial(case, suite.script(case), conditions, repeat, f"{seed} {case.case_id} {repeat} {number}")
        for repeat in range(repeats)
        for case in cases
        for number, conditions in enumerate(_conditions(suite.matrix_of(case), repeat, f"{seed} {case.case_id}"))
    ]


def _select(cases: Sequence[Case], only: Sequence[str]) -> list[Case]:
    def fits(case: Case, pattern: str) -> bool:
        return any(fnmatch(name.lower(), pattern.lower()) for name in (case.case_id, case.category))

    patterns = [pattern.strip() for given in only for pattern in given.split(",")]
    for pattern in patterns:
        if not any(fits(case, pattern) for case in cases):
            kinds = ", ".join(dict.fromkeys(case.category for case in cases))
            raise GatewayError(f"--only: no case has the id or the kind {pattern}; the kinds are {kinds}")
    return [case for case in cases if not patterns or any(fits(case, pattern) for pattern in patterns)]


def _count(matrix: Matrix) -> int:
    return prod(len(getattr(matrix, field.name)) for field in fields(Conditions)) if matrix.combine == "all" else 1


def _conditions(matrix: Matrix, repeat: int, seed: str) -> Iterator[Conditions]:
    choices = {field.name: getattr(matrix, field.name) for field in fields(Conditions)}
    if matrix.combine == "all":
        yield from (Conditions(*values) for values in product(*choices.values()))
    else:
        yield Conditions(*(_deal(values, repeat, f"{seed} {name}") for name, values in choices.items()))


def _deal(values: Sequence[Any], repeat: int, seed: str) -> Any:
    """Like cards: every value comes once before any comes twice."""
    deck, card = divmod(repeat, len(values))
    return Random(f"{seed} {deck}").sample(values, len(values))[card]
