"""Keeps what the database has no room for, in a file whose room was taken beforehand. Everything here blocks.

The file is all zeros, or holds a heading with a checksum, a line for each action and a line for each delivery.
"""

import json
import os
import sqlite3
import zlib
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from gateway.actions.database import Database, Delivery, decode_entry, encode_entry
from gateway.actions.entry import Entry

FILE_NAME = "ledger.reserve"
SIZE = 512 << 10
MOST_DELIVERIES = 1000
VERSION = 1
MAY_BE_STALE = "the ledger could not be written during this call, so a correction may be missing; see the log"

_HEADING_ROOM = 32
_ACTION, _DELIVERY = "A", "D"


class Reserve:
    """Every new row and every change of an action passes through here to the database."""

    def __init__(self, data_dir: Path, database: Database) -> None:
        self._database = database
        self._descriptor = os.open(data_dir / FILE_NAME, os.O_RDWR | os.O_CREAT, 0o600)
        # By id, each as its line in the file.
        self.actions: dict[str, str] = {}
        self.deliveries: dict[str, str] = {}
        self._used = SIZE

    def restore(self) -> None:
        """Moves what the last run left into the database, and takes the room for this one."""
        heading, _, body = os.pread(self._descriptor, SIZE, 0).partition(b"\0")[0].partition(b"\n")
        if heading == _heading(body):
            self._store(body.decode().splitlines())
        elif heading:  # it did not fit, or not even this file could be written whole
            for entry in self._database.open_entries():
                if not entry.ended:
                    entry.dispute(MAY_BE_STALE)
                    self._database.save(entry)
        self._write()

    def save(self, entry: Entry) -> bool:
        try:
            taken_over = self._database.save(entry)
        except (OSError, sqlite3.Error):
            self._keep(self.actions, entry.id, _ACTION + encode_entry(entry))
            raise
        self._drop(self.actions, entry.id)
        return taken_over

    def queue(self, delivery: Delivery) -> None:
        try:
            self._database.queue(delivery)
        except (OSError, sqlite3.Error):
            if delivery.id not in self.deliveries and len(self.deliveries) < MOST_DELIVERIES:
                self._keep(self.deliveries, delivery.id, _DELIVERY + json.dumps(asdict(delivery)))
            raise
        self._drop(self.deliveries, delivery.id)

    def close(self) -> None:
        """Room may have come since the last try."""
        with suppress(OSError, sqlite3.Error):
            if lines := [*self.actions.values(), *self.deliveries.values()]:
                self._store(lines)
                self.actions, self.deliveries = {}, {}
                self._write()
        os.close(self._descriptor)

    def _store(self, lines: list[str]) -> None:
        for line in lines:
            if line[0] == _ACTION:
                self._database.save(decode_entry(line[1:]))
            else:
                self._database.queue(Delivery(**json.loads(line[1:])))

    def _keep(self, lines: dict[str, str], id: str, line: str) -> None:
        if lines.get(id) != line:
            lines[id] = line
            with suppress(OSError):  # the database's error is the one to report
                self._write()

    def _drop(self, lines: dict[str, str], id: str) -> None:
        """If this fails, so does the save: nothing may be sent while an older state could still be restored."""
        if line := lines.pop(id, None):
            try:
                self._write()
            except OSError:
                lines[id] = line
                raise

    def _write(self) -> None:
        """In place, so that no new block is needed."""
        content = self._content()
        self._used = max(self._used, len(content))
        rest, offset = content.ljust(self._used, b"\0"), 0
        while offset < len(rest):
            offset += os.pwrite(self._descriptor, rest[offset:], offset)
        os.fsync(self._descriptor)
        self._used = len(content)

    def _content(self) -> bytes:
        lines = list(self.actions.values())
        room = SIZE - _HEADING_ROOM - sum(len(line) + 1 for line in lines)
        if room < 0:
            return b"overflow\n"
        for line in self.deliveries.values():
            if len(line) < room:
                lines.append(line)
                room -= len(line) + 1
        body = "\n".join(lines).encode()
        return body and _heading(body) + b"\n" + body


def _heading(body: bytes) -> bytes:
    return f"reserve {VERSION} {zlib.crc32(body):08x}".encode()
