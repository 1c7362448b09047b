"""`gateway actions`"""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from gateway.actions.database import FILE_NAME, Database, Delivery
from gateway.actions.entry import Entry
from gateway.cli.options import ConfigOption
from gateway.config import load
from gateway.errors import GatewayError
from gateway.terminal import printable

Item = dict[str, Any]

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
    path = (data_dir or load(config).data_dir) / FILE_NAME
    try:
        if not path.exists():
            # An empty list would pass for good news, when it may be the wrong folder.
            raise GatewayError(f"data_dir: there is no ledger in {path.parent}; no gateway has run with this folder")
        with closing(Database(path, owner=False)) as database:
            if done is not None:
                return _mark(database, done)
            items = _items(database, everything)
    except (OSError, sqlite3.Error) as error:
        raise GatewayError(f"data_dir: cannot use {path}: {error}") from error
    if as_json:
        return typer.echo(json.dumps(items, indent=2))
    empty = "The ledger is empty." if everything else "Nothing needs a person."
    return typer.echo("\n\n".join(map(_text, items)) or empty)


def _items(database: Database, everything: bool) -> list[Item]:
    items = [_action(*found) for found in database.entries(everything=everything)]
    items += map(_delivery, database.deliveries(everything=everything))
    return sorted(items, key=lambda item: item["at"])


def _action(entry: Entry, dealt_with: bool) -> Item:
    call = {"bot": entry.bot, "call_id": entry.call_id, "caller": entry.caller}
    return {"type": "action", "at": _time(entry.wanted_at), **call, **entry.describe(), "dealt_with": dealt_with}


def _delivery(delivery: Delivery) -> Item:
    body, given_up = json.loads(delivery.body), delivery.due_at is None
    return {
        "type": "webhook",
        "at": _time(delivery.queued_at),
        "bot": delivery.bot,
        "call_id": body.get("call_id"),
        "id": delivery.id,
        "name": "webhook",
        "status": "given_up" if given_up else "pending",
        "tries": delivery.tries,
        "flag": f"not delivered: {delivery.cause}" if given_up else None,
        "body": body,
        "dealt_with": bool(delivery.dealt_with),
    }


def _mark(database: Database, start: str) -> None:
    found = [item["id"] for item in _items(database, everything=False) if start and item["id"].startswith(start)]
    if len(found) != 1:
        raise GatewayError(f"{'more than one' if found else 'no'} id on the list starts with `{start}`")
    database.mark_dealt_with(found[0])
    typer.echo(f"{found[0]} is marked as dealt with.")


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _text(item: Item) -> str:
    lines = [f"{item['id'][:8]}  {item['at']}  {item['bot']}  {item['name']}  {item['status']}"]
    for name in _SHOWN:
        if value := item.get(name):
            lines.append(f"  {name:<11} {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}")
        elif name == "wanted" and item.get(name, True) is None:
            lines.append(f"  {name:<11} no record")
    return "\n".join(map(printable, lines))
