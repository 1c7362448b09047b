"""The ledger as a person reads it, through a connection of its own. Everything here blocks."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from gateway.actions.database import FILE_NAME, Database, Delivery
from gateway.actions.entry import Entry
from gateway.errors import GatewayError

Item = dict[str, Any]


@contextmanager
def open_ledger(data_dir: Path) -> Iterator[Database]:
    path = data_dir / FILE_NAME
    try:
        if not path.exists():
            # An empty list would pass for good news, when it may be the wrong folder.
            raise GatewayError(f"data_dir: there is no ledger in {data_dir}; no gateway has run with this folder")
        with closing(Database(path, owner=False)) as database:
            yield database
    except (OSError, sqlite3.Error) as error:
        raise GatewayError(f"data_dir: cannot use {path}: {error}") from error


def list_items(database: Database, *, everything: bool = False) -> list[Item]:
    """The actions and webhook deliveries that need a person, or all; oldest first."""
    items = [_action(*found) for found in database.entries(everything=everything)]
    items += map(_delivery, database.deliveries(everything=everything))
    return sorted(items, key=lambda item: item["at"])


def calls_needing_a_person(data_dir: Path) -> set[str]:
    if not (data_dir / FILE_NAME).exists():
        return set()
    with open_ledger(data_dir) as database:
        return database.flagged_call_ids()


def actions_now(data_dir: Path, actions: Sequence[Item]) -> list[Item]:
    """A record's actions as they stand, each with `dealt_with`, and `open` if the gateway is still working on it.

    One that the ledger no longer has stays as it was when the call ended.
    """
    found = {}
    if actions and (data_dir / FILE_NAME).exists():
        with open_ledger(data_dir) as database:
            entries = database.entries_with([str(action.get("id")) for action in actions])
        found = {entry.id: _standing(entry, dealt_with) for entry, dealt_with in entries}
    return [action | found.get(str(action.get("id")), {}) for action in actions]


def actions_of_call(data_dir: Path, call_id: str) -> list[Item]:
    """For a call whose record does not name them."""
    if not (data_dir / FILE_NAME).exists():
        return []
    with open_ledger(data_dir) as database:
        return [_standing(*found) for found in database.entries_of_call(call_id) if found[0].call_id == call_id]


def _standing(entry: Entry, dealt_with: bool) -> Item:
    return entry.describe() | {"dealt_with": dealt_with, "open": not entry.closed}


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


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
