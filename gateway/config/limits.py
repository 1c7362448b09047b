"""How large a YAML or JSON file may be. Aliases are counted as they are read, before anything is expanded."""

from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import Node, ScalarNode

from gateway.config.problems import Unreadable
from gateway.files import MIB

LARGEST_FILE = 8 * MIB
MOST_SEPARATORS = 500_000  # lines and commas; they can be counted at once, where parsing takes a minute
DEEPEST = 64
MOST_VALUES = 1_000_000
MOST_CHARACTERS = 64_000_000

TOO_DEEP = f"is nested more than the limit of {DEEPEST} levels deep"


class Size(NamedTuple):
    values: int = 0  # keys too
    characters: int = 0

    def plus(self, other: "Size", times: int = 1) -> "Size":
        return Size(self.values + times * other.values, self.characters + times * other.characters)

    def check(self, line: int, expansion: str) -> None:
        for count, limit, unit in zip(self, (MOST_VALUES, MOST_CHARACTERS), self._fields, strict=True):
            if count > limit:
                raise Unreadable(line, f"{expansion}, the file holds more than the limit of {limit:,} {unit}")


def size_of(tree: object) -> Size:
    parts = [*tree, *tree.values()] if isinstance(tree, dict) else tree if isinstance(tree, list) else []
    size = Size(1, len(tree) if isinstance(tree, str) else 0)
    for part in parts:
        size = size.plus(size_of(part))
    return size


def check_separators(content: bytes) -> None:
    if max(content.count(b"\n"), content.count(b"\r")) + content.count(b",") > MOST_SEPARATORS:
        raise Unreadable(0, f"has more than the limit of {MOST_SEPARATORS:,} lines and commas")


def reader_for(content: bytes) -> YAML:
    """It raises `Unreadable` at a limit."""
    check_separators(content)
    yaml = YAML(typ="safe", pure=True)
    yaml.Composer = _MeasuringComposer
    return yaml


class _MeasuringComposer(Composer):
    def __init__(self, loader: YAML | None = None) -> None:
        super().__init__(loader)
        self._total = Size()
        self._level = self._deepest = 0  # the latter within the node that is being read
        self._anchored: dict[Node, tuple[Size, int]] = {}  # with its own depth

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.parser.peek_event()
        line = event.start_mark.line + 1
        if isinstance(event, AliasEvent):
            node = super().compose_node(parent, index)
            if node not in self._anchored:
                raise Unreadable(line, "an alias refers to the section that it is in")
            self._count(line, *self._anchored[node])
            return node
        before, deepest_outside, self._deepest = self._total, self._deepest, 0
        self._count(line, Size(1), 1)
        self._level += 1
        node = super().compose_node(parent, index)
        self._level -= 1
        if isinstance(node, ScalarNode):
            self._count(line, Size(0, len(node.value)), 1)
        if event.anchor:
            self._anchored[node] = self._total.plus(before, -1), self._deepest - self._level
        self._deepest = max(self._deepest, deepest_outside)
        return node

    def _count(self, line: int, size: Size, depth: int) -> None:
        self._total, self._deepest = self._total.plus(size), max(self._deepest, self._level + depth)
        self._total.check(line, "with its aliases written out")
        if self._deepest > DEEPEST:
            raise Unreadable(line, TOO_DEEP)
