import asyncio
import json
import signal
import sqlite3
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from gateway.actions import Ledger, database
from gateway.actions.interface import Status
from gateway.cli import app
from gateway.errors import GatewayError
from gateway.example.service import Fault
from tests.actions.rig import FRIDAY, MONDAY, SATURDAY, all_closed, answer, bodies, bots, methods, slots, stored
from tests.support.waiting import until

VICTIM = """
import asyncio, pathlib, sys
from gateway.actions import Ledger
from tests.actions.rig import *

async def main(folder, url):
    async with Ledger(pathlib.Path(folder), bots(url, timeout_s=60)) as ledger:
        corrected, interrupted = answer(ledger), answer(ledger, caller="other")
        await corrected.submit("book", FRIDAY)
        await asyncio.to_thread(input)
        await corrected.submit("book", SATURDAY)
        interrupted.hold()
        await interrupted.submit("book", MONDAY)
        print("ready", flush=True)
        await asyncio.sleep(60)

asyncio.run(main(*sys.argv[1:]))
"""


async def test_kill_9_in_mid_action_loses_nothing(sqlite_connections, service, data_dir):
    service.ignore_key, killed = True, threading.Event()
    [bookings] = sqlite_connections
    bookings.set_trace_callback(lambda statement: killed.wait(60))  # the service commits only after the kill
    pipe, root = asyncio.subprocess.PIPE, Path(__file__).parents[2]
    arguments = ("-c", VICTIM, data_dir, service.url)
    victim = await asyncio.create_subprocess_exec(sys.executable, *arguments, cwd=root, stdin=pipe, stdout=pipe)
    try:
        await until(lambda: service.writes)
        victim.stdin.write(b"\n")
        assert await victim.stdout.readline() == b"ready\n"
        with pytest.raises(GatewayError, match=rf"in use by another gateway \(process {victim.pid}\)"):
            await Ledger(data_dir, {}).__aenter__()
    finally:
        victim.kill()
        await victim.wait()
        killed.set()
    assert victim.returncode == -signal.SIGKILL

    async with Ledger(data_dir, bots(service.url)):
        await until(lambda: all_closed(data_dir))
    corrected, interrupted = stored(data_dir)
    assert (slots(service), methods(service), corrected.flag) == ([SATURDAY], ["POST", "PATCH"], None)
    assert (interrupted.status, interrupted.flag[:9]) == (Status.NOT_SENT, "held back")


async def leave_unsent(data_dir, url):
    async with Ledger(data_dir, bots(url, retry_s=60)) as ledger:
        await answer(ledger).submit("book", FRIDAY)


async def test_the_next_start_sends_what_was_open_and_reports_it(service, server, unanswered, data_dir):
    await leave_unsent(data_dir, unanswered.url)
    async with Ledger(data_dir, bots(service.url, webhook={"url": server.url, "secret": "s"})):
        await until(lambda: server.requests)
    [body] = bodies(server)
    assert (body["event"], body["call_id"], body["action"]["committed"]) == ("action_settled", "call-1", FRIDAY)
    assert slots(service) == [FRIDAY]


@pytest.mark.parametrize(
    ("configured", "flag"), [(True, "too old to send"), (False, "the action is no longer configured")]
)
async def test_what_cannot_be_replayed_is_flagged(service, unanswered, data_dir, configured, flag):
    await leave_unsent(data_dir, unanswered.url)
    async with Ledger(data_dir, bots(service.url, max_age_s=1e-6) if configured else {}):
        await until(lambda: all_closed(data_dir))
    assert (stored(data_dir)[0].flag, methods(service)) == (flag, [])


async def test_leaving_does_not_wait_for_a_slow_service_and_an_old_request_is_still_looked_up(
    service, data_dir, monkeypatch
):
    monkeypatch.setattr("gateway.actions.ledger.ANSWER_GRACE_S", 0)
    service.next_faults, service.late_s = [Fault.LATE], 0.4
    async with Ledger(data_dir, bots(service.url)) as ledger:
        await answer(ledger).submit("book", FRIDAY)
        await until(lambda: service.writes)
    assert stored(data_dir)[0].status is Status.IN_FLIGHT
    async with Ledger(data_dir, bots(service.url, max_age_s=1e-6)):
        await until(lambda: all_closed(data_dir))
    assert (stored(data_dir)[0].status, methods(service)) == (Status.SUCCEEDED, ["POST"])


def run_sql(data_dir, script):
    data_dir.mkdir(exist_ok=True)
    with closing(sqlite3.connect(data_dir / database.FILE_NAME)) as sql:
        sql.executescript(script)


async def test_a_newer_schema_is_refused_and_the_folder_is_left_free(data_dir):
    run_sql(data_dir, "PRAGMA user_version = 99")
    with pytest.raises(GatewayError, match=r"newer gateway \(schema 99"):
        await Ledger(data_dir, {}).__aenter__()
    run_sql(data_dir, "PRAGMA user_version = 0")
    async with Ledger(data_dir, {}):
        assert stored(data_dir) == []


@pytest.mark.parametrize("damaged", ["", database.FILE_NAME])
async def test_an_unusable_folder_or_file_is_named(data_dir, damaged):
    (data_dir / damaged).parent.mkdir(exist_ok=True)
    (data_dir / damaged).write_text("neither a folder nor a database" * 9)
    with pytest.raises(GatewayError, match=r"data_dir: cannot use .*ledger\.sqlite3"):
        await Ledger(data_dir, {}).__aenter__()


@pytest.mark.parametrize("later_migrations", [(), ("CREATE TABLE later (x)",)])
async def test_schema_1_opens_whole(server, data_dir, monkeypatch, later_migrations):
    monkeypatch.setattr(database, "MIGRATIONS", database.MIGRATIONS + later_migrations)
    run_sql(data_dir, Path(__file__).with_name("schema-1.sql").read_text())
    async with Ledger(data_dir, bots(server.url, max_age_s=1e12, webhook={"url": f"{server.url}/hook", "secret": "s"})):
        await until(lambda: all_closed(data_dir) and any(b"call_ended" in sent.body for sent in server.requests))
    assert [(entry.status, entry.describe()["committed"], bool(entry.flag)) for entry in stored(data_dir)] == [
        (Status.SUCCEEDED, FRIDAY, False),
        (Status.NOT_SENT, None, True),
        (Status.SUCCEEDED, MONDAY, False),
    ]
    # The third was in flight, with a correction waiting behind it.
    lookup, amend = (request for request in server.requests if request.target != "/hook")
    assert (lookup.method, amend.target, json.loads(amend.body)) == ("GET", "/bookings/7", MONDAY)


async def test_a_ledger_of_the_first_release_is_listed_as_it_was_and_its_work_is_finished(server, data_dir):
    dump = Path(__file__).with_name("first-release.sql")
    run_sql(data_dir, dump.read_text())
    listed = CliRunner().invoke(app, ["actions", "--all", "--json", "--data-dir", str(data_dir)]).stdout
    before = json.loads(dump.with_suffix(".json").read_text())
    assert json.loads(listed) == before
    async with Ledger(data_dir, bots(server.url, amend=None, max_age_s=1e12)) as ledger:
        await until(lambda: all_closed(data_dir))
        assert await ledger.count_flagged() == 2  # the refused correction, and the delivery that was given up
    assert {entry.caller: (entry.status, entry.describe()["committed"]) for entry in stored(data_dir)} == {
        "refused": (Status.FAILED, FRIDAY),
        "cancelled": (Status.CANCELLED, None),
        "dealt with": (Status.FAILED, None),
        "replacing": (Status.SUCCEEDED, SATURDAY),
        "周 in doubt": (Status.SUCCEEDED, SATURDAY),
    }
    open_requests = {f"/requests/{item['request_id']}" for item in before if item["status"] == "unknown"}
    assert {request.target for request in server.requests} == open_requests
