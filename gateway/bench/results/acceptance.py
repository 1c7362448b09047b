"""Thresholds, and whether a run meets them."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, NonNegativeFloat, NonNegativeInt, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml.error import YAMLError

from gateway.bench.results.baseline import compare
from gateway.bench.results.record import RECORDED, Result
from gateway.bench.results.summary import Figures
from gateway.bench.results.verdict import Check, Verdict
from gateway.bench.results.wording import amount, counted, title
from gateway.config.limits import LARGEST_FILE, reader_for
from gateway.config.problems import ConfigError, Unreadable
from gateway.config.section import Section
from gateway.errors import GatewayError
from gateway.files import read_at_most


def _share(value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError("must be from 0 to 1; write 5% as 0.05")
    return value


Share = Annotated[float, AfterValidator(_share)]


class Thresholds(Section):
    """Each is `max_` or `min_`, and the name of a figure."""

    max_stop_latency_p50_ms: NonNegativeFloat | None = None
    max_stop_latency_p95_ms: NonNegativeFloat | None = None
    max_stop_latency_worst_ms: NonNegativeFloat | None = None
    max_recovery_latency_p50_ms: NonNegativeFloat | None = None
    max_recovery_latency_p95_ms: NonNegativeFloat | None = None
    max_recovery_latency_worst_ms: NonNegativeFloat | None = None
    max_response_latency_p50_ms: NonNegativeFloat | None = None
    max_response_latency_p95_ms: NonNegativeFloat | None = None
    max_response_latency_worst_ms: NonNegativeFloat | None = None
    max_cut_off_rate: Share | None = None
    max_miss_rate: Share | None = None
    max_false_interrupt_rate: Share | None = None
    min_state_recovery_rate: Share | None = None
    max_action_after_stop: NonNegativeInt | None = None
    max_disagreements: NonNegativeInt | None = None
    max_calls_with_problems: NonNegativeInt | None = None


def judge(results: Sequence[Result], thresholds: Thresholds, baseline: Sequence[Result] | None = None) -> Verdict:
    checks = [_all_played(results), *_as_recorded(results), *_within(Figures(results), thresholds)]
    return Verdict(checks if baseline is None else [*checks, *compare(results, baseline)])


def _all_played(results: Sequence[Result]) -> Check:
    name, calls = "Every call was played", counted(len(results), "call")
    if errors := [each for each in results if each.error]:
        return Check(name, False, f"{len(errors)} of {calls} had an error; {errors[0].name}: {errors[0].error}")
    return Check(name, bool(results), calls if results else "there are no calls")


def _as_recorded(results: Sequence[Result]) -> Iterator[Check]:
    """Each was saved to hold one moment of a real call to its expectation, so it needs no threshold."""
    name, recorded = "Every recorded case met its expectation", [each for each in results if each.kind == RECORDED]
    if missed := [each for each in recorded if each.faults and not each.error]:
        yield Check(name, False, f"{len(missed)} of {len(recorded)} did not; {missed[0].name}: {missed[0].faults[0]}")
    elif played := sum(not each.error for each in recorded):
        yield Check(name, True, counted(played, "call"))


def _within(figures: Figures, thresholds: Thresholds) -> Iterator[Check]:
    for key, limit in thresholds.model_dump(exclude_none=True).items():
        side, _, figure = key.partition("_")
        value = getattr(figures, figure)
        wanted = f"{'at most' if side == 'max' else 'at least'} {amount(figure, limit)}"
        if value is None:
            yield Check(title(figure), False, f"no data; must be {wanted}")
        elif value <= limit if side == "max" else value >= limit:
            yield Check(title(figure), True, f"{amount(figure, value)}; {wanted}")
        else:
            exact = f" ({value:g})" * (amount(figure, value) == amount(figure, limit))
            yield Check(title(figure), False, f"{amount(figure, value)}{exact}; must be {wanted}")


def read_thresholds(path: Path) -> Thresholds:
    """From a suite file, whose cases are not looked at."""
    try:
        content = read_at_most(path, LARGEST_FILE)
        suite = reader_for(content).load(content)
    except Unreadable as error:
        raise ConfigError(path, [error.problem]) from None
    except OSError as error:
        raise GatewayError(f"cannot read {path}: {error.strerror}") from error
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise GatewayError(f"{where}: not valid YAML or JSON: {getattr(error, 'problem', None) or error}") from None
    # To go on would pass every run.
    if not isinstance(suite, dict) or not isinstance(suite.get("thresholds"), dict) or not suite["thresholds"]:
        raise GatewayError(f"{path} has no `thresholds` section at its top level")
    try:
        return Thresholds.model_validate(suite["thresholds"])
    except ValidationError as error:
        raise GatewayError("\n".join(f"{path}: thresholds.{_explain(each)}" for each in error.errors())) from None


def _explain(error: ErrorDetails) -> str:
    key = str(error["loc"][0])
    if error["type"] == "extra_forbidden":
        near = get_close_matches(key, Thresholds.model_fields, 1)
        hint = f"did you mean `{near[0]}`?" if near else f"the keys are {', '.join(Thresholds.model_fields)}"
        return f"{key}: unknown key; {hint}"
    if error["type"] == "float_parsing":
        return f"{key}: must be a plain number, such as 400 or 0.05"
    return f"{key}: {error['msg'].removeprefix('Value error, ').replace('Input should', 'must')}"
