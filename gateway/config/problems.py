"""What is wrong with a configuration, and where."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gateway.errors import GatewayError

_LONGEST_KEY = 200  # every value below a key holds a copy of it


class Place(NamedTuple):
    line: int
    key: str = ""

    def child(self, name: str, line: int) -> "Place":
        name = re.sub(r"[:=\s].*", "...", name, flags=re.S)  # `{token:secret}` is all key
        return Place(line, (f"{self.key}.{name}" if self.key else name)[:_LONGEST_KEY])


class Problem(NamedTuple):
    place: Place
    message: str  # quotes no value, as any might be a secret


class Unreadable(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.problem = Problem(Place(line), message)


class ConfigError(GatewayError):
    """All that is wrong with one file, a line each."""

    def __init__(self, path: Path, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        lines = ((f"{path}:{line}" if line else str(path), key, message) for (line, key), message in self.problems)
        super().__init__("\n".join(": ".join(filter(None, parts)) for parts in lines))
