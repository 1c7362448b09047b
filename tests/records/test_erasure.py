import asyncio
import os
import sqlite3
import sys
from contextlib import closing

import aiohttp
import pytest

from gateway.actions import purge
from gateway.actions.database import FILE_NAME
from gateway.actions.store import Store
from gateway.bench.phone import DialOptions, dial
from gateway.records.journal import read_records
from gateway.records.store import RecordStore
from gateway.sip import Uri
from tests.records.rig import ADA, BOB, DAY, NOON, action, file_call, ledger, listed, rows, run, webhook
from tests.support.servers import stream_bot, stream_gateway
from tests.support.waiting import until


def erase(data_dir, caller=ADA, *options):
    return run("erase", "--data-dir", data_dir, "--caller", caller, "--yes", *options)


async def traces(data_dir, *texts):
    """By another process: closing a file would drop this one's SQLite locks."""
    line = ["grep", "-rlF", *(part for text in texts for part in ("-e", text)), data_dir]
    grep = await asyncio.create_subprocess_exec(*line, stdout=asyncio.subprocess.PIPE)
    return (await grep.communicate())[0].decode().split()


async def test_no_byte_of_a_caller_is_left_and_nobody_else_loses_any(tmp_path, sqlite_connections):
    file_call(tmp_path, "one", ADA, recorded=True)
    file_call(tmp_path, "two", "030123456", NOON - DAY)
    file_call(tmp_path, "crashed", "004930123456", recorded=True, finished=False)
    with (tmp_path / "calls/2027-01-05.jsonl").open("a") as file:
        file.write(f'{{"version": 1, "call_id": "torn", "caller": "{ADA}", "transcript": [{{"text": "secret')
    (tmp_path / "calls/rewrite.tmp").write_text(ADA)
    bob = file_call(tmp_path, "bob", BOB, recorded=True)
    with ledger(tmp_path / "chat") as database:
        action(database, "secret")
    with ledger(tmp_path) as database:
        connection = sqlite_connections[-1]
        connection.execute("PRAGMA secure_delete = OFF")  # as a ledger was written before
        action(database, "secret")
        action(database, "secret too", "4930123456", flagged=True, dealt_with=True)
        action(database, "bob's", BOB)
        for id in ("secret, queued", "secret, delivered"):
            webhook(database, id)
        connection.execute("PRAGMA wal_checkpoint")
        database.delivered("secret, delivered")
        webhook(database, "for bob", BOB)
        assert len(await traces(tmp_path, "secret", "30123456")) == 8
        result = erase(tmp_path, "+49 30 123456")
        assert result.exit_code == 0
        assert "Erased 3 call records, 2 recordings, 3 actions, 1 queued webhook." in result.stdout
        assert await traces(tmp_path, "secret", "30123456") == []
        assert rows(database) == ["bob's", "for bob"]
    assert list(read_records(tmp_path)) == [bob]
    assert (tmp_path / bob["recording"]).exists()
    assert "Nothing was found" in erase(tmp_path).stdout


def test_it_asks_first(tmp_path):
    for id in ("one", "two"):
        file_call(tmp_path, id)
    for answer in ("n\n", "\n", ""):
        result = run("erase", "--data-dir", tmp_path, "--call-id", "one", answer=answer)
        assert (result.exit_code, f"1 call record of {ADA}" in result.stdout, len(listed(tmp_path))) == (1, True, 2)
    assert run("erase", "--data-dir", tmp_path, "--call-id", "one", answer="y\n").exit_code == 0
    assert listed(tmp_path) == ["two"]


def test_unfinished_business_stays_and_is_named(tmp_path):
    with ledger(tmp_path) as database:
        working, flagged = action(database, "open", closed=False), action(database, "flagged", flagged=True)
        result = erase(tmp_path)
        assert (result.exit_code, rows(database)) == (1, ["open", "flagged"])
        assert f"{working.id[:8]}: it is still open" in result.stderr
        assert f"gateway actions --data-dir {tmp_path} --done {flagged.id[:8]}" in result.stderr


def test_a_number_that_fits_two_countries_erases_nobody(tmp_path):
    file_call(tmp_path, "berlin", ADA)
    file_call(tmp_path, "paris", "+3330123456")
    assert "several countries" in str(erase(tmp_path, "030123456").exception)
    assert len(listed(tmp_path)) == 2


def test_a_reader_that_keeps_the_log_from_being_emptied_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(purge, "CHECKPOINT_TRIES", 1)
    with ledger(tmp_path) as database, closing(sqlite3.connect(tmp_path / FILE_NAME)) as reader:
        action(database, "secret")
        reader.executescript("BEGIN; SELECT * FROM actions;")
        result = erase(tmp_path)
    assert (result.exit_code, "another program is reading the ledger" in result.stderr) == (1, True)
    assert erase(tmp_path).exit_code == 0


async def test_a_large_ledger_is_not_rebuilt_under_a_running_gateway(tmp_path, monkeypatch):
    monkeypatch.setattr(purge, "LARGEST_LIVE_VACUUM", 0)
    await (store := Store(tmp_path)).open()
    await store.run(lambda database: action(database, "secret"))
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection:
        connection.execute("PRAGMA wal_checkpoint").fetchall()
    result = erase(tmp_path)
    await store.close(30)
    assert ("Erased 1 action." in result.stdout, "with the gateway stopped" in result.stderr) == (True, True)
    assert erase(tmp_path).exit_code == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write for another user")
def test_root_leaves_the_files_to_the_gateways_user(tmp_path):
    file_call(tmp_path, "one")
    for path in (tmp_path / "calls", *tmp_path.glob("calls/*")):
        os.chown(path, 10001, 10001)
    erase(tmp_path)
    assert [(path.stat().st_uid, path.stat().st_mode & 0o777) for path in tmp_path.glob("calls/*")] == [
        (10001, 0o600)
    ] * 2


@pytest.mark.slow
async def test_records_that_are_appended_meanwhile_survive(tmp_path):
    for number in range(600):
        file_call(tmp_path, f"old {number}", f"+49301234{number % 30:02}", padding="x" * 5000)
    program = f"""
from pathlib import Path
from gateway.records import erasure, search
for number in range(30):
    assert not erasure.erase(erasure.survey(Path({str(tmp_path)!r}), search.Filter(f"0301234{{number:02}}")))[1]
"""
    saved = []
    async with RecordStore(tmp_path) as store:
        eraser = await asyncio.create_subprocess_exec(sys.executable, "-c", program)
        while eraser.returncode is None:
            saved.append({"call_id": f"new {len(saved)}", "caller": BOB, "started_at": NOON})
            await store.save(saved[-1])
            await asyncio.sleep(0.003)
    assert eraser.returncode == 0
    assert list(read_records(tmp_path)) == saved


@pytest.mark.wall_clock
async def test_a_running_gateway_stops_serving_an_erased_call_at_once(tmp_path):
    async def script(bot):
        await bot.send("transcript", text="my secret", final=True)
        await bot.send("hangup")

    async def call_from(caller):
        async with dial(Uri.parse(f"sip:bot@{gateway.sip_address}"), options=DialOptions(user=caller)) as phone:
            await phone.until(lambda: False, 30)
        await until(lambda: phone.session.call_id in [record["call_id"] for record in read_records(tmp_path)])
        return phone.session.call_id

    async def statuses(call_id):
        paths = (f"/calls/{call_id}", f"/console/api/calls/{call_id}", f"/console/api/calls/{call_id}/audio")
        async with aiohttp.ClientSession(f"http://{gateway.http_address}") as client:
            return {(await client.get(path)).status for path in paths}

    async with stream_bot(script) as (url, _), stream_gateway(tmp_path, url, record_audio=True) as gateway:
        ada, bob = await call_from(ADA), await call_from(BOB)
        assert await statuses(ada) == {200}
        result = await asyncio.to_thread(erase, tmp_path)
        assert ("Erased 1 call record, 1 recording." in result.stdout, result.exit_code) == (True, 0)
        assert "A gateway is running" in result.stdout
        assert [await statuses(ada), await statuses(bob)] == [{404}, {200}]
        assert await gateway.records.find(ada) is None
        assert [record["call_id"] for record in await gateway.records.latest(9)] == [bob]
        assert await traces(tmp_path, "30123456", ada) == []
        assert await statuses(await call_from(ADA)) == {200}
