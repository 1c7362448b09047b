"""`gateway chat --script`: plays a user's cases, and reports where the bot did something else."""

import io
import json
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent
from typing import Any

import typer

from gateway.config.script import Case, Replies, as_pattern, composed
from gateway.dialog import Said, TextCall
from gateway.terminal import printable

Play = Callable[[TextCall, str], Awaitable[None]]


@dataclass
class CaseRun:
    case: Case
    play: Play
    faults: list[str] = field(default_factory=list)

    async def speak(self, call: TextCall) -> None:
        for number, turn in enumerate(self.case.turns, 1):
            if call.outcome is not None:
                self.faults.append(f"turn {number} was not played: the call had ended ({call.outcome})")
                return
            start = len(call.transcript)
            await self.play(call, turn.caller.strip())
            self.faults += (f"turn {number}: {fault}" for fault in _of_wording(turn, _heard(call, start)))

    def judge(self, call: TextCall) -> None:
        """Once the call has ended."""
        case = self.case
        self.faults += _of_wording(case, _heard(call, 0))
        self.faults += (f"field {fault}" for fault in _of_values(case.fields, call.fields))
        if case.records is not None:
            self.faults += _of_records(case.records, call)
        if case.transfer and case.transfer != (rung := call.transfers[-1] if call.transfers else "none"):
            self.faults.append(f"the transfer is {rung}, not {case.transfer}")
        if case.outcome and case.outcome != call.outcome:
            self.faults.append(f"the outcome is {call.outcome}, not {case.outcome}")


def run_cases(path: Path, cases: list[tuple[Case, int]], play: Play, hold_call: Callable[[CaseRun], TextCall]) -> bool:
    """Whether all passed. A call is shown only if its case fails."""
    failed = 0
    for case, line in cases:
        run = CaseRun(case, play)
        with redirect_stdout(io.StringIO()) as conversation:
            try:
                run.judge(hold_call(run))
            except Exception as error:  # noqa: BLE001 - one dialog's crash is that case's failure, and the rest still run
                run.faults.append(f"the call failed: {type(error).__name__}: {error}")
        if run.faults:
            failed += 1
            typer.secho(printable(f"FAIL {case.name} ({path}:{line})"), fg="red")
            typer.echo(
                indent("\n".join(map(printable, run.faults)), "  ") + "\n" + indent(conversation.getvalue(), "    ")
            )
        else:
            typer.secho(printable(f"ok   {case.name}"), fg="green")
    typer.echo(f"{len(cases) - failed} of {len(cases)} cases passed")
    return not failed


def _heard(call: TextCall, start: int) -> str:
    return composed(" ".join(line.heard for line in call.transcript[start:] if isinstance(line, Said)))


def _of_wording(expected: Replies, heard: str) -> Iterator[str]:
    yield from (f'the bot did not say "{each}"' for each in expected.says if not as_pattern(each).search(heard))
    yield from (f'the bot said "{each}"' for each in expected.never_says if as_pattern(each).search(heard))


def _of_values(expected: Mapping[str, Any], actual: Mapping[str, Any]) -> Iterator[str]:
    for name, value in expected.items():
        if not _is_written(actual.get(name), value):
            yield f"`{name}` is {_shown(actual[name]) if name in actual else 'missing'}, not {_shown(value)}"


def _of_records(expected: Mapping[str, Mapping[str, Any]], call: TextCall) -> Iterator[str]:
    """A second record of one action goes by its key, such as `visit-2`."""
    standing: dict[str, Mapping[str, Any]] = {}
    for action in call.actions.all():
        if action.committed is not None:
            standing[action.key if action.name in standing else action.name] = action.committed
    for name, values in expected.items():
        if name in standing:
            yield from (f"record `{name}`: {fault}" for fault in _of_values(values, standing[name]))
        else:
            yield f"there is no record `{name}`"
    for name in standing.keys() - expected.keys():
        yield f"there is a record `{name}` that the case does not have: {_shown(standing[name])}"


def _is_written(actual: Any, expected: Any) -> bool:
    """The file's values are all text, or lists and sections of text."""
    if isinstance(expected, dict):
        return isinstance(actual, Mapping) and not any(_of_values(expected, actual))
    if isinstance(expected, list):
        return isinstance(actual, list) and len(actual) == len(expected) and all(map(_is_written, actual, expected))
    if actual is None or expected is None:
        return actual is expected
    if isinstance(actual, bool):
        return expected.lower() in (("true", "yes") if actual else ("false", "no"))
    return composed(expected) == composed(f"{actual:.15g}" if isinstance(actual, float) else str(actual))


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
