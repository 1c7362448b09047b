"""What bench cases and text cases have in common."""

from datetime import UTC, datetime
from io import StringIO
from typing import Any

from ruamel.yaml import YAML


def case_name(kind: str, record: dict[str, Any], number: int) -> str:
    return f"{kind}-{datetime.fromtimestamp(record['started_at'], UTC):%Y%m%d-%H%M%S}-{number}"


def literal(text: str | None) -> str | None:
    """In a case's file, `${` would read the environment."""
    return text and text.replace("${", "$${")


def as_yaml(document: dict[str, Any]) -> str:
    yaml = YAML()
    yaml.indent(sequence=4, offset=2)
    yaml.dump(document, text := StringIO())
    return text.getvalue()
