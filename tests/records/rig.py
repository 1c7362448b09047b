"""A data_dir with something in it, and the command that looks into it."""

import json
from contextlib import closing
from uuid import uuid4

from typer.testing import CliRunner

from gateway.actions.database import FILE_NAME, Database, Delivery
from gateway.actions.entry import Entry, Record
from gateway.audio.sound import to_pcm16
from gateway.cli.calls import calls
from gateway.records.journal import Journal, day_of
from gateway.records.stereo import RIGHT, Piece, StereoFile
from tests.support.sounds import tone

NOON = 1_799_150_400.0  # 2027-01-05
DAY = 86_400
ADA, BOB = "+4930123456", "+4940987654"


def run(*arguments, answer=None):
    return CliRunner().invoke(calls, [str(argument) for argument in arguments], input=answer)


def listed(data_dir, *options):
    return [record["call_id"] for record in json.loads(run("list", "--data-dir", data_dir, "--json", *options).stdout)]


def file_call(data_dir, call_id, caller=ADA, at=NOON, *, recorded=False, finished=True, **more):
    record = {"version": 1, "call_id": call_id, "bot": "desk", "caller": caller, "started_at": at, "duration_s": 61}
    data_dir.mkdir(exist_ok=True)
    if recorded:
        name = f"recordings/{day_of(at)}/120000-{uuid4().hex}.wav"
        StereoFile(data_dir / name, 8000, record).write([Piece(RIGHT, 0, to_pcm16(tone(400, 0.1).samples))])
        record["recording"] = name
    if finished:
        Journal(data_dir).append(record | more)
    return record | more


def ledger(data_dir):
    data_dir.mkdir(exist_ok=True)
    return closing(Database(data_dir / FILE_NAME, owner=True))


def action(database, name, caller=ADA, at=NOON, *, closed=True, flagged=False, dealt_with=False):
    values = {"street": f"{name} Lane"}
    entry = Entry(str(uuid4()), "desk", "call", caller, name, "", values, at, 1, ended=True, closed=closed)
    entry.record, entry.failure = (None, "the create failed") if flagged else (Record(1, values), None)
    database.save(entry)
    if dealt_with:
        database.mark_dealt_with(entry.id)
    return entry


def webhook(database, id, caller=ADA, at=NOON, *, given_up=False, dealt_with=False):
    body = json.dumps({"event": "call_ended", "call_id": "call", "caller": caller, "text": f"{id} " * 2000})
    database.queue(Delivery(id, "desk", body, at, None if given_up else at))
    if dealt_with:
        database.mark_dealt_with(id)


def rows(database):
    actions = [entry.name for entry, _ in database.entries(everything=True)]
    return actions + [delivery.id for delivery in database.deliveries(everything=True)]
