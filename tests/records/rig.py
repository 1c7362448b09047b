"""A data_dir with something in it, and the command that looks into it."""

import json
from contextlib import closing
from pathlib import Path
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
    (data_dir / "calls").mkdir(0o700, parents=True, exist_ok=True)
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


def talk(*steps):
    """A timeline and its transcript. A step is the bot's text, the caller's after `>`, or an event as it is."""
    events, lines = [], []
    for at, step in enumerate(steps):
        at *= 10
        if isinstance(step, dict):
            events.append({"at": at, **step})
            continue
        speaker, text = ("caller", step[1:].strip()) if step.startswith(">") else ("bot", step)
        lines.append({"at": at + 2, "speaker": speaker, "text": text})
        if speaker == "caller":
            turn = {"began_at": at, "last_speech_at": at + 9, "reason": "finished_sentence", "silence_ms": 600}
            events.append({"at": at + 9.6, "event": "turn_ended", **turn})
            events.append({"at": at + 9.7, "event": "transcript", "text": text})
        else:
            events.append({"at": at, "event": "reply_started", "reply": str(at)})
            events.append({"at": at + 2, "event": "reply_ended", "reply": str(at), "heard_ms": 2000, "text": text})
    return {"outcome": "remote_bye", "timeline": events, "transcript": lines}


def file_release_calls(data_dir):
    """Real calls to the booking bot, as release 063f37e wrote them."""
    lines = Path(__file__).with_name("release_063f37e.jsonl").read_bytes()
    (data_dir / "calls").mkdir(parents=True, exist_ok=True)
    (data_dir / f"calls/{day_of(json.loads(lines.splitlines()[0])['started_at'])}.jsonl").write_bytes(lines)
    return {record["caller"]: record for record in map(json.loads, lines.splitlines())}
