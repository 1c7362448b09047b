"""Reads whom to call from a CSV file, as spreadsheets save it. Every cell stays text."""

import csv
import hashlib
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from gateway.errors import GatewayError
from gateway.files import MIB, read_at_most

LARGEST_FILE = 16 * MIB
MOST_ROWS = 100_000
MOST_COLUMNS = 100
LARGEST_ROW = 32_000  # as JSON, and well within what `POST /calls` takes
MOST_TITLE_LINES = 20
MOST_PROBLEMS_SHOWN = 10

_NUMBER_COLUMN = re.compile(r"to|number|((tele)?phone|mobile|cell)_?(number|no)?|tel|telefon(nummer)?|rufnummer|电话")
_ROUNDED = re.compile(r"\d[.,]?\d*e\+?\d+|\d+[.,]00?", re.IGNORECASE)

Row = tuple[int, list[str]]  # the line on which it begins, and its cells


@dataclass(frozen=True)
class Contact:
    line: int
    number: str
    parameters: dict[str, str]
    cells: list[str]

    @cached_property
    def values(self) -> str:
        """A digest of the other cells, whatever the order of the columns and the spelling of their names."""
        filled = sorted((plain_title(name), cell) for name, cell in self.parameters.items() if cell)
        return hashlib.sha256(json.dumps(filled).encode()).hexdigest()[:24]

    @property
    def id(self) -> str:
        """It stays the same when the list is sorted or added to."""
        return f"{self.number} {self.values}"


@dataclass(frozen=True)
class CallList:
    header: list[str]
    delimiter: str
    contacts: list[Contact]


def read_call_list(path: Path, encoding: str, column: str | None, allows: Callable[[str], bool]) -> CallList:
    """Raises a GatewayError that lists the rows which cannot be called."""
    try:
        text = read_at_most(path, LARGEST_FILE).decode(encoding).removeprefix("\ufeff")
        return _parse(text, column, allows)
    except OSError as error:
        raise GatewayError(f"cannot read {path}: {error.strerror}") from error
    except LookupError as error:
        raise GatewayError(f"--encoding: {error}") from error
    except UnicodeError as error:
        advice = 'save it as "CSV UTF-8", or give its encoding, such as --encoding cp1252 or utf-16'
        raise GatewayError(f"{path} is not {encoding} text; {advice}") from error
    except ValueError as error:
        raise GatewayError(f"{path}: {error}") from error


def _parse(text: str, column: str | None, allows: Callable[[str], bool]) -> CallList:
    delimiter, header_line, number_at = _find_header(text, column)
    rows = (row for row in _rows(text, delimiter, strict=True) if row[0] >= header_line)
    _, header = next(rows)
    if len(header) > MOST_COLUMNS:
        raise ValueError(f"it has more than the limit of {MOST_COLUMNS} columns")
    names = ["_".join(title.split()) or f"column_{index}" for index, title in enumerate(header, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"two columns are named `{repeated[0]}`")
    contacts: list[Contact] = []
    problems: list[str] = []
    for count, (line, cells) in enumerate(rows, 1):
        if count > MOST_ROWS:
            raise ValueError(f"it has more than the limit of {MOST_ROWS:,} rows")
        try:
            if any(cells[len(names) :]):
                raise ValueError(f"it has more cells than the header; put quotes around a value with {delimiter!r}")
            cells = [*cells, *[""] * len(names)][: len(names)]
            if len(json.dumps([names, cells])) > LARGEST_ROW:
                raise ValueError(f"it is larger than the limit of {LARGEST_ROW:,} bytes")
            parameters = {name: cell for name, title, cell in zip(names, header, cells, strict=True) if title or cell}
            contacts.append(Contact(line, _dialable(parameters.pop(names[number_at]), allows), parameters, cells))
        except ValueError as error:
            problems.append(f"line {line}: {error}")
    if problems:
        more = [f"and {left} more"] if (left := len(problems) - MOST_PROBLEMS_SHOWN) > 0 else []
        raise ValueError("\n  ".join(["mend or remove these rows first:", *problems[:MOST_PROBLEMS_SHOWN], *more]))
    if not contacts:
        raise ValueError("there is no row below the header")
    return CallList(header, delimiter, contacts)


def _find_header(text: str, column: str | None) -> tuple[str, int, int]:
    """The delimiter, the line and the place of the numbers' column. A title may stand above it."""

    def holds_numbers(title: str) -> bool:
        return (
            plain_title(title) == plain_title(column) if column else bool(_NUMBER_COLUMN.fullmatch(plain_title(title)))
        )

    beginning = "".join(islice(io.StringIO(text, newline=""), MOST_TITLE_LINES))[: csv.field_size_limit()]
    headers = [
        (line, -len(cells), delimiter, cells)
        for delimiter in ",;\t|"
        for line, cells in _rows(beginning, delimiter, strict=False)
        if any(map(holds_numbers, cells))
    ]
    if not headers:
        wanted = f"`{column}`" if column else "`to`, `phone` or `number`; add one, or name yours with --column"
        raise ValueError(f"no header row has a column {wanted}")
    line, _, delimiter, cells = min(headers, key=lambda header: header[:2])
    if len(titles := list(filter(holds_numbers, cells))) > 1:
        raise ValueError(f"both `{titles[0]}` and `{titles[1]}` may hold the numbers; choose with --column")
    return delimiter, line, cells.index(titles[0])


def _rows(text: str, delimiter: str, *, strict: bool) -> Iterator[Row]:
    """Those that are not empty."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            if any(cells := [unicodedata.normalize("NFC", cell).strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} is not valid CSV, check its quotes: {error}") from error


def plain_title(title: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", title.casefold()))


def _dialable(cell: str, allows: Callable[[str], bool]) -> str:
    # Address books add invisible direction marks, and '0301 or ="0301" is how a spreadsheet is made to keep a zero.
    text = "".join(c for c in unicodedata.normalize("NFKC", cell) if unicodedata.category(c) != "Cf").strip("='\" ")
    if not text:
        raise ValueError("it has no number")
    if _ROUNDED.fullmatch(text):
        raise ValueError(f"a spreadsheet has made {text} of the number; format the column as text and enter it again")
    digits = re.sub(r"[\s()./\u2010-\u2015\u2212-]", "", re.sub(r"^(\+\d+) ?\(0\)", r"\1", text))
    if allows(number := digits if re.fullmatch(r"\+?[0-9*#]+", digits) else text):
        return number
    lost = next((prefix for prefix in ("0", "00", "+") if allows(prefix + number)), None)
    hint = f"; has a spreadsheet dropped a leading {lost}?" if lost else ""
    raise ValueError(f"{text[:40]} matches nothing in outbound.allow{hint}")
