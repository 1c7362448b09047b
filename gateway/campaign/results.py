"""Writes the list again with each row's result, for a spreadsheet to open."""

import csv
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from gateway.campaign.call_list import CallList
from gateway.campaign.progress import State
from gateway.config.schema import Bot
from gateway.errors import GatewayError
from gateway.records.journal import open_private
from gateway.spreadsheet import as_text

COLUMNS = ("result", "tries", "called_at", "answered_by", "outcome", "dialog_outcome", "sip_status", "call_id")


def write_results(path: Path, call_list: CallList, states: Mapping[int, State], bot: Bot) -> None:
    """`states` is by line, and lacks the duplicates. A crash leaves the old file or the new one."""
    fields = list(dict.fromkeys(name for state in states.values() for name in state.fields))
    header = list(call_list.header)
    for name in (*COLUMNS, *fields):
        while name in header:
            name = f"call_{name}"
        header.append(name)
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with open(draft, "w", encoding="utf-8-sig", errors="replace", newline="", opener=open_private) as file:
            writer = csv.writer(file, delimiter=call_list.delimiter)
            writer.writerow(map(_cell, header))
            for contact in call_list.contacts:
                state = states.get(contact.line)
                about = _about(state, bot) if state else {"result": "duplicate"}
                values = map((state.fields if state else {}).get, fields)
                writer.writerow(map(_cell, [*contact.cells, *map(about.get, COLUMNS), *values]))
        draft.replace(path)
    except OSError as error:
        raise GatewayError(f"cannot write {path}: {error.strerror}") from error


def _about(state: State, bot: Bot) -> dict[str, object]:
    moment = state.called_at and f"{bot.local_time(datetime.fromtimestamp(state.called_at, UTC)):%Y-%m-%d %H:%M:%S}"
    return dict(state) | {"called_at": moment, "result": state.shown}


def _cell(value: object) -> str:
    return as_text(value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False))
