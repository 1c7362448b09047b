"""What the ledger's tests share: a bot that books with the example service, and ways to watch it."""

import json
import time
from contextlib import closing

from gateway.actions.database import FILE_NAME, Database
from gateway.config import Bot
from gateway.timeline import Timeline

FRIDAY = {"day": "2027-01-08", "part": "afternoon"}
SATURDAY = {"day": "2027-01-09", "part": "morning"}
MONDAY = {"day": "2027-01-11", "part": "morning"}
CALLER = "+15550100"


def booking(url, **changes):
    slot = {"day": "{day}", "part": "{part}"}
    return {
        "create": {"url": f"{url}/bookings", "body": {"phone": "{caller}", **slot}},
        "amend": {"url": f"{url}/bookings/{{record_id}}", "body": slot},
        "cancel": f"{url}/bookings/{{record_id}}",
        "lookup": f"{url}/requests/{{request_id}}",
        "retry_s": 0.01,
        "lookup_lag_s": 0,
        **changes,
    }


def bots(url, webhook=None, queries=None, **changes):
    settings = {"actions": {"book": booking(url, **changes)}, "webhook": webhook, "queries": queries}
    return {"desk": Bot.model_validate(settings)}


def answer(ledger, timeline=None, caller=CALLER):
    return ledger.for_call("call-1", "desk", caller, timeline or Timeline(time.monotonic))


async def book(actions, values):
    await actions.submit("book", values)
    return await actions.settled("book")


def slots(service, caller=CALLER):
    return [{"day": row["day"], "part": row["part"]} for row in service.bookings() if row["phone"] == caller]


def methods(service):
    return [write.method for write in service.writes]


def stored(data_dir):
    with closing(Database(data_dir / FILE_NAME, owner=False)) as database:
        return [entry for entry, _ in database.entries(everything=True)]


def deliveries(data_dir):
    with closing(Database(data_dir / FILE_NAME, owner=False)) as database:
        return database.deliveries(everything=True)


def all_closed(data_dir):
    return all(entry.closed for entry in stored(data_dir))


def bodies(server):
    return [json.loads(request.body) for request in server.requests]
