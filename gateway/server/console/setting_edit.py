"""Says how to put a bot's sensitivity into the configuration file as that is written. It blocks."""

import json
import time
from io import StringIO
from pathlib import Path
from typing import Literal, NamedTuple

from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node

from gateway.config.limits import LARGEST_FILE, reader_for
from gateway.config.problems import Unreadable
from gateway.files import read_at_most
from gateway.server.refusal import Refused

VALUE = "SENSITIVITY"  # stands for the number
PIECE, PAUSE_S = 128, 0.001


class Edit(NamedTuple):
    how: Literal["replace_value", "insert_lines", "insert_in_braces", "new_file"]
    line: int  # the value's, the one to insert after, or that of the opening brace
    column: int  # of that value or brace
    yaml: str


class _InPieces(StringIO):
    """The parser is Python, and would keep the interpreter from the media clock."""

    def read(self, size: int | None = -1, /) -> str:
        time.sleep(PAUSE_S)
        return super().read(PIECE)


def sensitivity_edit(path: Path, bot: str, *, is_built_in: bool) -> Edit:
    """The built-in file is not the user's to change, so they get a changed copy."""
    try:
        text = (content := read_at_most(path, LARGEST_FILE)).decode("utf-8-sig")
        root = reader_for(content).compose(_InPieces(text))
    except (OSError, ValueError, Unreadable, YAMLError):
        raise Refused(409, f"{path} cannot be read; set bots.{bot}.barge_in.sensitivity there") from None
    if root is None:
        raise Refused(409, f"{path} is empty")
    edit = _edit(None, root, ["bots", bot, "barge_in", "sensitivity"], path)
    if not is_built_in:
        return edit
    lines = text.splitlines()
    return Edit("new_file", 0, 0, "\n".join([*lines[1 : edit.line], edit.yaml, *lines[edit.line :]]))


def _edit(key: Node | None, node: Node, path: list[str], file: Path) -> Edit:
    """`node` is the value of `key`, and `path` leads on from it."""
    line, column = node.start_mark.line + 1, node.start_mark.column + 1
    if not path:
        return Edit("replace_value", line, column, VALUE)
    entries = node.value if isinstance(node, MappingNode) else []
    for inner, value in entries:
        if inner.value == path[0]:
            return _edit(inner, value, path[1:], file)
    if key is None or len(path) > 2:
        raise Refused(409, f"{file} does not have this bot any more")
    if isinstance(node, MappingNode) and node.flow_style:
        inline = (
            "".join(f"{json.dumps(name)}: {{" for name in path[:-1]) + f'"{path[-1]}": {VALUE}' + "}" * (len(path) - 1)
        )
        return Edit("insert_in_braces", line, column, inline + (", " if entries else ""))
    first = entries[0][0].start_mark if entries else None
    indent = first.column if first else key.start_mark.column + 2
    nested = "\n".join(f"{' ' * (indent + 2 * depth)}{name}:" for depth, name in enumerate(path))
    return Edit("insert_lines", first.line if first else key.start_mark.line + 1, 1, f"{nested} {VALUE}")
