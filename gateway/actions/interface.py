"""Business actions, as a dialog sees them."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

from gateway.errors import GatewayError

Values = Mapping[str, Any]  # plain JSON values


class Status(StrEnum):
    NOT_SENT = "not_sent"
    IN_FLIGHT = "in_flight"
    SUCCEEDED = "succeeded"
    CANCELLED = "cancelled"
    FAILED = "failed"  # certainly not carried out
    UNKNOWN = "unknown"  # and flagged for a person


@dataclass(frozen=True)
class Action:
    """One record that a call wants in the business system, and how far the latest wish has got."""

    name: str
    key: str
    status: Status
    wanted: Values | None  # None: it should not exist
    committed: Values | None  # what the service is known to hold; a failed correction leaves the old values here
    record_id: str | None = None
    response: Any = None  # the JSON of the service's latest answer
    refused: bool = False  # FAILED because the service said no to these values (a slot is taken), and is not down
    flag: str | None = None  # why a person has to look at it


class QueryFailed(GatewayError):
    pass


class Actions(Protocol):
    """A call has one record for each action `name` and `key`, however often it asks."""

    def adopt(self, name: str, record_id: str | int, values: Values, key: str = "") -> None:
        """The record exists already, with these values: `submit` will amend it, and `cancel` will remove it."""

    async def submit(self, name: str, values: Values, key: str = "") -> Action:
        """Want the record to hold these values: creates it, or corrects it. Returns once that is on disk."""

    async def cancel(self, name: str, key: str = "") -> Action | None:
        """Want no such record: stops it, or undoes it. Returns once that is on disk; None if there never was one."""

    async def settled(self, name: str, key: str = "") -> Action:
        """Waits, a bounded time, until nothing is unsent or in flight. Cancelling the wait leaves the action alone."""

    def all(self) -> list[Action]:
        """This call's actions as they are now."""

    async def query(self, name: str, values: Values) -> Any:
        """Runs one of the bot's read-only `queries` and returns its JSON, None for a 404. Raises `QueryFailed`."""
