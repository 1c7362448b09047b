"""A flow in a call by text, with the real ledger and the example's booking service."""

import time
from datetime import UTC, datetime
from pathlib import Path

from gateway.timeline import Timeline

EXAMPLE = Path(__file__).parents[2] / "config/booking.yaml"
NOW = datetime(2027, 1, 4, 12, tzinfo=UTC)  # a Monday
CALLER = "15550100"
FRIDAY = ("2027-01-08", "afternoon")
SATURDAY = ("2027-01-09", "morning")
MONDAY = ("2027-01-11", "morning")


def actions_for(ledger, name):
    return ledger.for_call("call-1", name, CALLER, Timeline(time.monotonic))


def booked(service):
    return [(row["day"], row["part"]) for row in service.bookings()]


def methods(service):
    return [write.method for write in service.writes]


def heard(call):
    return " ".join(getattr(line, "heard", "") for line in call.transcript)


async def talk(call, *turns):
    """The reply to the last turn."""
    return [await call.answer(turn) for turn in turns][-1]
