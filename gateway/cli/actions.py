"""`gateway actions`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from gateway.actions.database import Database
from gateway.actions.review import Item, list_items, open_ledger
from gateway.cli.options import ConfigOption
from gateway.config import load
from gateway.errors import GatewayError
from gateway.terminal import printable

_SHOWN = ("flag", "call_id", "caller", "key", "wanted", "committed", "record_id", "request_id", "tries", "dealt_with")


def actions(
    config: ConfigOption = None,
    data_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Instead of the configuration's, which is then not read.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Also list what needs nobody.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
    done: Annotated[
        str | None, typer.Option(metavar="ID", help="Mark one as dealt with; the start of its id is enough.")
    ] = None,
) -> None:
    """List the business actions and webhook deliveries that need a person."""
    with open_ledger(data_dir or load(config).data_dir) as database:
        if done is not None:
            return _mark(database, done)
        items = list_items(database, everything=everything)
    if as_json:
        return typer.echo(json.dumps(items, indent=2))
    empty = "The ledger is empty." if everything else "Nothing needs a person."
    return typer.echo("\n\n".join(map(_text, items)) or empty)


def _mark(database: Database, start: str) -> None:
    found = [item["id"] for item in list_items(database) if start and item["id"].startswith(start)]
    if len(found) != 1:
        raise GatewayError(f"{'more than one' if found else 'no'} id on the list starts with `{start}`")
    database.mark_dealt_with(found[0])
    typer.echo(f"{found[0]} is marked as dealt with.")


def _text(item: Item) -> str:
    lines = [f"{item['id'][:8]}  {item['at']}  {item['bot']}  {item['name']}  {item['status']}"]
    for name in _SHOWN:
        if value := item.get(name):
            lines.append(f"  {name:<11} {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}")
        elif name == "wanted" and item.get(name, True) is None:
            lines.append(f"  {name:<11} no record")
    return "\n".join(map(printable, lines))
