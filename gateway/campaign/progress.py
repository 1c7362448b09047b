"""What has been tried of a list: a JSON line for each change, on disk before the call that it announces."""

import fcntl
import os
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal

from pydantic import BaseModel, ValidationError

from gateway.campaign.call_list import Contact
from gateway.errors import GatewayError
from gateway.records.callers import SHORTEST, read_caller
from gateway.records.journal import open_private


class Heading(BaseModel):
    version: Literal[1]
    campaign: str


class State(BaseModel, frozen=True):
    """Of one contact. All but `begun_at` is about the last try that has a result."""

    number: str
    values: str
    tries: int = 0
    begun_at: float | None = None  # of a try that may be under way
    result: str = "pending"
    called_at: float | None = None
    ended_at: float = 0
    call_id: str | None = None
    answered_by: str | None = None
    outcome: str | None = None
    dialog_outcome: str | None = None
    sip_status: int | None = None
    fields: dict[str, Any] = {}

    @property
    def id(self) -> str:
        return f"{self.number} {self.values}"

    @property
    def shown(self) -> str:
        return "calling" if self.begun_at else self.result


class Progress:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path, self._file = path, file
        self._states: dict[str, State] = {}
        file.seek(0)
        if not (first := file.readline()):
            self._append((heading := Heading(version=1, campaign=secrets.token_hex(8))).model_dump_json())
        else:
            try:
                heading = Heading.model_validate_json(first)
            except ValidationError:
                raise GatewayError(f"{path} is damaged, or was written by a newer gateway") from None
        self.campaign = heading.campaign
        for line in file:
            with suppress(ValidationError):  # torn by a crash; the gateway still knows that call by its key
                state = State.model_validate_json(line)
                self._states[state.id] = state

    def of(self, contact: Contact) -> State:
        return self._states.get(contact.id) or State(number=contact.number, values=contact.values)

    def note(self, state: State) -> None:
        self._append("\n" + state.model_dump_json(exclude_defaults=True))
        self._states[state.id] = state

    def to_call(self, contacts: list[Contact]) -> list[Contact]:
        """Without the rows that repeat another. Raises a GatewayError if a row has changed since it was called."""
        listed = {contact.id for contact in contacts}
        gone = _by_ending(one for one in self._states.values() if one.id not in listed and (one.tries or one.begun_at))
        kept: dict[tuple[str, str], list[Contact]] = defaultdict(list)
        for contact in sorted(contacts, key=lambda contact: contact.id not in self._states):
            alike = kept[contact.number[-SHORTEST:], contact.values]
            if any(_is_same(contact.number, other.number) for other in alike):
                continue
            alike.append(contact)
            earlier = gone.get(contact.number[-SHORTEST:], []) if contact.id not in self._states else []
            if any(_is_same(contact.number, state.number) for state in earlier):
                raise GatewayError(
                    f"line {contact.line}: {contact.number} has been called, but its row has changed since. Put the "
                    f"row back as it was, or remove it. If this is a new list, delete {self.path}: all are then called"
                )
        return sorted((contact for alike in kept.values() for contact in alike), key=lambda contact: contact.line)

    def _append(self, text: str) -> None:
        try:
            self._file.write(text.encode())
            self._file.flush()
            os.fsync(self._file.fileno())
        except OSError as error:
            raise GatewayError(f"cannot write {self.path}: {error.strerror}") from error


@contextmanager
def open_progress(path: Path) -> Iterator[Progress]:
    try:
        file = open(path, "a+b", opener=open_private)  # noqa: SIM115
    except OSError as error:
        raise GatewayError(f"cannot write {path}: {error.strerror}") from error
    try:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise GatewayError("another `gateway dial` is working on this list") from None
        yield Progress(path, file)
    finally:
        with suppress(OSError):  # the write that failed has said so
            file.close()


def _by_ending(states: Iterable[State]) -> dict[str, list[State]]:
    """All spellings of a number end alike."""
    found = defaultdict(list)
    for state in states:
        found[state.number[-SHORTEST:]].append(state)
    return found


def _is_same(one: str, other: str) -> bool:
    return one == other or ("@" not in one + other and read_caller(one).is_same(read_caller(other)))
