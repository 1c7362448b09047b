"""From a YAML, JSON or JSONL file to a suite. Every fault is named by file, line and key."""

import json
import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from textwrap import indent

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gateway.bench.results import Thresholds
from gateway.bench.suite import Case, Expected, Matrix, Scenario, Service, Suite, Turn
from gateway.config import ConfigError, Language
from gateway.config.document import Items, Table, parse
from gateway.config.explain import explain
from gateway.config.limits import LARGEST_FILE, TOO_DEEP, check_separators
from gateway.config.problems import Place, Problem, Unreadable
from gateway.config.section import Section
from gateway.files import read_at_most

_SECTIONS: dict[str | int, type[Section]] = {
    "cases": Case,
    "matrix": Matrix,
    "service": Service,
    "thresholds": Thresholds,
    "scenarios": Scenario,
    "turns": Turn,
    "then": Turn,
}


def load_suite(path: Path, settings_for: Callable[[Language], Suite] | None = None) -> Suite:
    """A file of nothing but cases takes its other settings from `settings_for` its language."""
    file = _File(path)
    suite = file.suite
    if file.bare and settings_for:
        words = "".join(f"{case.robot_utterance}{case.user_utterance}" for case in suite.cases)
        suite = settings_for("zh" if re.search(r"[\u4e00-\u9fff]", words) else "en")
    cases: list[Case] = []
    seen: set[str] = set()
    for each in chain([file], (_File(path.parent / name) for name in file.suite.include)):
        if each is not file and not each.bare:
            raise ConfigError(
                each.path, [Problem(Place(0), "an included file holds only cases, as a list or as JSONL")]
            )
        each.reject(list(each.misfits(suite, seen)))
        cases += each.suite.cases
    if not seen:
        raise ConfigError(path, [Problem(Place(0), "holds no cases")])
    return suite.model_copy(update={"cases": tuple(cases)})


class _File:
    def __init__(self, path: Path) -> None:
        self.path, self.bare = path, False
        self._added_lines = 0
        problems: list[Problem] = []
        try:
            self._document = self._read(problems.append)
            settings = {key: value for key, value in self._document.items() if not key.startswith("x-")}
            self.suite = Suite.model_validate(settings, context=path.absolute().parent)
        except OSError as error:
            problems.append(Problem(Place(0), f"cannot be read: {error.strerror}"))
        except UnicodeError:
            problems.append(Problem(Place(0), "this is not UTF-8 text; save the file as UTF-8"))
        except Unreadable as error:
            problems.append(error.problem)
        except ValidationError as error:
            problems += map(self._explain, error.errors())
        self.reject(problems)

    def reject(self, problems: list[Problem]) -> None:
        if problems:
            moved = (Problem(Place(max(line - self._added_lines, 0), key), text) for (line, key), text in problems)
            raise ConfigError(self.path, moved)

    def misfits(self, suite: Suite, seen: set[str]) -> Iterator[Problem]:
        """What is wrong with this file's cases as a part of that suite."""
        declared = [*(suite.service.values if suite.service else ())]
        for case, table in zip(self.suite.cases, self._document.get("cases", ()), strict=True):
            if case.case_id in seen:
                yield Problem(table.places["case_id"], "another case has this id")
            seen.add(case.case_id)
            if suite.scenarios and case.scenario and case.scenario not in suite.scenarios and "turns" not in table:
                known = ", ".join(suite.scenarios)
                yield Problem(table.places["scenario"], f"must be one of {known}, unless the case has its own `turns`")
            for name in case.expected.values.keys() - declared:
                message = _unknown(name, [*Expected.model_fields, *declared])
                yield Problem(table["expected"].places[name], f"{message} (`service.values` declares more)")

    def _read(self, report: Callable[[Problem], None]) -> Table:
        """Whatever its form, the file becomes a section with `cases`."""
        content = read_at_most(self.path, LARGEST_FILE)
        check_separators(content)
        text = re.sub(r"\r\n?", "\n", content.decode(json.detect_encoding(content)))
        lines = [line for line in text.split("\n") if not re.match(r"\s*(#|---|%|$)", line)]
        if not lines:
            raise Unreadable(0, "holds no cases")
        if self.path.suffix.lower() in (".jsonl", ".ndjson"):
            text = "\n".join(_as_item(line, number) for number, line in enumerate(text.split("\n"), 1))
        elif lines[0].lstrip().startswith(("-", "[")):
            text = re.sub(r"(?m)^(---|\.\.\.|%YAML.*) *$", "", text)
        else:
            return self._as_suite(parse(text.encode(), report))
        self.bare, self._added_lines = True, 1
        return parse(f"cases:\n{indent(text, ' ')}".encode(), report)

    def _as_suite(self, table: Table) -> Table:
        if "case_id" not in table and "expected" not in table:
            return table
        self.bare, cases, document = True, Items(), Table()
        cases.append(table)
        cases.places[0] = Place(1)
        document.put("cases", cases, Place(1))
        return document

    def _explain(self, error: ErrorDetails) -> Problem:
        if error["type"] != "extra_forbidden":
            return explain(error, self._document)
        *parents, key = error["loc"]
        section = next((_SECTIONS[step] for step in reversed(parents) if step in _SECTIONS), Suite)
        place = explain(error | {"type": "string_type"}, self._document).place  # its own hints are for a gateway's keys
        return Problem(place, _unknown(str(key), list(section.model_fields)))


def _as_item(line: str, number: int) -> str:
    try:
        return line.strip() and f"- {json.dumps(json.loads(line), ensure_ascii=False)}"
    except json.JSONDecodeError as error:
        raise Unreadable(number, f"not valid JSON: {error.msg} in column {error.colno}") from None
    except RecursionError:
        raise Unreadable(number, TOO_DEEP) from None
    except ValueError:
        raise Unreadable(number, "a number has thousands of digits") from None


def _unknown(key: str, known: list[str]) -> str:
    near = get_close_matches(key.lower(), known, 1)
    return f"unknown key; did you mean `{near[0]}`?" if near else f"unknown key; the keys here are {', '.join(known)}"
