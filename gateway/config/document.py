"""Reads YAML or JSON into values that remember where they were written.

Every scalar but null stays text, and the schema converts it. YAML's own guesses would turn 007 into 7.
"""

import re
from collections.abc import Callable
from typing import Any

from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from gateway.config.environment import expand
from gateway.config.limits import reader_for
from gateway.config.problems import Place, Problem, Unreadable

_TAG = "tag:yaml.org,2002:"
_HINTED_COLUMNS = 500  # the patterns take more than linear time
_SYNTAX_HINTS = {
    r"(^ *|:)\xa0": "replace the no-break spaces, which come with text copied from a web page",
    r"^```": "remove the ``` lines",
    r"^\s*//": "comments start with #",
    r"^ *\t": "indent with spaces, not tabs",
    r"[\[{,] *([\w-]+: +)?[^\s\"']*\$\{": "inside {} or [], put quotes around a value with ${NAME}",
    r": +\[[\da-fA-F:]+\]:": "put quotes around an IPv6 address",
    r": +[^\s\"'{\[].*: ": "put quotes around text with a colon in it",
}


class Table(dict[str, Any]):
    def __init__(self) -> None:
        self.places: dict[str, Place] = {}

    def put(self, key: str, value: object, place: Place) -> None:
        self[key], self.places[key] = value, place


class Items(list[Any]):
    def __init__(self) -> None:
        self.places: dict[int, Place] = {}


def parse(content: bytes, report: Callable[[Problem], None], needs: str = "`bots:`") -> Table:
    """Reports the faults that it can read past, and raises `Unreadable` at any other."""
    root = _compose(content)
    if not isinstance(root, MappingNode):
        raise Unreadable(1, f"expected settings as `key: value` lines, with at least {needs}")
    return _Reader(report).table(root, Place(root.start_mark.line + 1))


def _compose(content: bytes) -> object:
    # The parser's own messages quote the faulty line, secrets and all, so they are not passed on whole.
    try:
        return reader_for(content).compose(content)
    except ReaderError as error:
        line = content[: error.position].count(b"\n") + 1
        raise Unreadable(line, "this is not UTF-8 text; save the file as UTF-8") from None
    except MarkedYAMLError as error:
        line = error.problem_mark.line
        message = re.sub(r"(?<=alias|andle) '.*", "", ", ".join(filter(None, [error.context, error.problem])))
        if error.context and error.context_mark and error.context_mark.line != line:
            message += f" (it began on line {error.context_mark.line + 1})"
        raise Unreadable(line + 1, f"not valid YAML: {message}{_hint(content, line)}") from None


def _hint(content: bytes, line: int) -> str:
    """The parser often notices a mistake only a line or two later."""
    read = [
        text for text in content.decode(errors="replace").splitlines()[: line + 1] if text.partition("#")[0].strip()
    ]
    for text in reversed(read[-3:]):
        for pattern, hint in _SYNTAX_HINTS.items():
            if re.search(pattern, text.partition(" #")[0][:_HINTED_COLUMNS]):
                return f"; {hint}"
    return ""


class _Reader:
    def __init__(self, report: Callable[[Problem], None]) -> None:
        self._report = report

    def value(self, node: Node, place: Place) -> object:
        if not str(node.tag).startswith(_TAG):
            self._report(Problem(place, "tags are not supported; put quotes around a value that starts with !"))
        if isinstance(node, MappingNode):
            return self.table(node, place)
        return self._items(node, place) if isinstance(node, SequenceNode) else self._scalar(node, place)

    def table(self, node: MappingNode, parent: Place) -> Table:
        table = Table()
        inherited: list[Node] = []
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, ScalarNode):
                self._report(Problem(Place(line, parent.key), "a key must be a plain name"))
            elif key.tag == _TAG + "merge":
                inherited += value.value if isinstance(value, SequenceNode) else [value]
            elif key.value in table:
                first = table.places[key.value].line
                self._report(Problem(parent.child(key.value, line), f"duplicate key, first on line {first}"))
            else:
                place = parent.child(key.value, line)
                table.put(key.value, self.value(value, place), place)
        for source in inherited:
            other = self.value(source, parent)
            if not isinstance(other, Table):
                self._report(Problem(parent, "`<<` takes an alias of a section, such as *name"))
                continue
            for name in other:
                if name not in table:
                    table.put(name, other[name], other.places[name])
        return table

    def _items(self, node: SequenceNode, parent: Place) -> Items:
        items = Items()
        for index, item in enumerate(node.value):
            items.places[index] = Place(item.start_mark.line + 1, f"{parent.key}[{index}]")
            items.append(self.value(item, items.places[index]))
        return items

    def _scalar(self, node: Node, place: Place) -> str | None:
        if node.tag == _TAG + "null":
            return None
        # JSON writes an emoji as two escapes, which YAML leaves apart.
        text: str = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        try:
            return expand(text)
        except ValueError as error:
            self._report(Problem(place, str(error)))
            return text
