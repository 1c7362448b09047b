"""Results files: one JSON object a line."""

import json
import sys
from collections import Counter
from collections.abc import Iterable
from io import StringIO
from pathlib import Path
from typing import Self

from pydantic import ValidationError
from pydantic_core import ErrorDetails, from_json

from gateway.bench.results.record import VERSION, Origin, Result
from gateway.errors import GatewayError
from gateway.files import MIB, read_at_most
from gateway.terminal import printable

LARGEST_FILE = 256 * MIB
_MOST_COMPLAINTS = 20
_GIVE_UP_AFTER = 10_000  # complaints; this is some other kind of file
_EXPECTED = {
    "bool": "true or false",
    "dict": "an object",
    "finite": "Unix seconds",
    "float": "Unix seconds",
    "int": "a whole number",
    "list": "a list of sentences",
    "string": "a list of sentences",
}


class ResultWriter:
    """Each record is in the file when `write` returns, so a run that is cut short keeps what it has."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines = 0

    def __enter__(self) -> Self:
        try:
            if self.path.is_file() and self.path.stat().st_size:
                raise GatewayError(f"{self.path} holds earlier results; move it away, or name another file")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("ab")
        except OSError as error:
            raise GatewayError(f"cannot write {self.path}: {error.strerror}") from error
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def write(self, result: Result) -> None:
        try:
            self._file.write(result.model_dump_json().encode() + b"\n")
            self._file.flush()
        except OSError as error:
            raise GatewayError(f"cannot write {self.path}: {error.strerror}") from error
        self._lines += 1
        result.stored_at(Origin(self.path, self._lines))


def write_report(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise GatewayError(f"cannot write {path}: {error.strerror}") from error


def read_results(paths: Iterable[Path]) -> list[Result]:
    """Raises one error that names the bad lines. What can be read past is a warning on standard error."""
    results: list[Result] = []
    complaints: list[str] = []
    for path in {path.resolve(): path for path in paths}.values():
        results += _read(path, complaints)
    if more := complaints[_MOST_COMPLAINTS:]:
        complaints[_MOST_COMPLAINTS:] = [f"and {'at least ' * (len(complaints) > _GIVE_UP_AFTER)}{len(more)} more"]
    if complaints:
        raise GatewayError("\n".join(map(printable, complaints)))
    calls = Counter((each.call_id, each.user_speech_started_at) for each in results if each.call_id)
    if repeated := [call_id for (call_id, at), count in calls.items() if at is not None and count > 1]:
        _warn(f"call {repeated[0]} is there more than once, and is counted each time")
    return results


def _read(path: Path, complaints: list[str]) -> list[Result]:
    try:
        content = read_at_most(path, LARGEST_FILE)
    except OSError as error:
        raise GatewayError(f"cannot read {path}: {error.strerror}") from error
    text = content.decode(json.detect_encoding(content), "replace")
    if not text.strip():
        _warn(f"{path} is empty")
    results: list[Result] = []
    for number, raw in enumerate(StringIO(text, newline=None), 1):
        if len(complaints) > _GIVE_UP_AFTER:
            break
        origin = Origin(path, number)
        if not (line := raw.lstrip("\ufeff").strip()):  # files that were joined have a BOM each
            continue
        if not results and line in ("[", "{"):
            raise GatewayError(f"{origin}: each record must be on one line; `jq -c` rewrites a file that way")
        try:
            results.append(_parse(line).stored_at(origin))
        except ValidationError as error:
            complaints += (f"{origin}: {_explain(each)}" for each in error.errors())
        except ValueError as error:
            if results and not raw.endswith("\n") and "EOF while parsing" in str(error):
                _warn(f"{origin}: the file ends in the middle of this record, which is left out")
            else:
                complaints.append(f"{origin}: {error}")
    if results and "\ufffd" in text:
        _warn(f"{path} is not all UTF-8, so some names may be garbled")
    return results


def _parse(line: str) -> Result:
    try:
        record = from_json(line)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise ValueError("is nested more than the limit of 200 levels deep") from None
        raise ValueError(f"not valid JSON: {str(error).replace('line 1 ', '')}") from None
    if not isinstance(record, dict):
        raise ValueError("expected one JSON object a line" + "; `jq -c '.[]'` unpacks a list" * (line[0] == "["))
    # Before the fields, as a newer format may have changed them.
    version = str(record.setdefault("version", None))
    if version.replace(".", "", 1).isdecimal() and float(version) > VERSION:
        raise ValueError(f"this record has version {version}, and this gateway reads up to {VERSION}; upgrade it")
    return Result.model_validate(record)


def _explain(error: ErrorDetails) -> str:
    kind = error["type"]
    expected = _EXPECTED.get(kind.partition("_")[0])
    message = f"must be {expected}" if expected else error["msg"].removeprefix("Value error, ")
    if not error["loc"]:
        return message
    if kind == "missing":
        return f"{error['loc'][0]} is missing"
    return f"{error['loc'][0]} {message}, but is {json.dumps(error['input'], ensure_ascii=False)[:60]}"


def _warn(message: str) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)
