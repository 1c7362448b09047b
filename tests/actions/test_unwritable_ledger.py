"""A trigger makes SQLite refuse every write here. tests/records fills a real disk."""

import asyncio
import sqlite3
from contextlib import closing, contextmanager

import pytest

from gateway.actions import Ledger, reserve
from gateway.actions.database import FILE_NAME
from gateway.actions.interface import Status
from gateway.errors import GatewayError
from tests.actions.rig import FRIDAY, MONDAY, SATURDAY, all_closed, answer, bodies, book, bots, slots, stored
from tests.support.servers import call, served, stream_bot, wav
from tests.support.sounds import tone
from tests.support.waiting import until


@contextmanager
def refusing_writes(data_dir):
    tables = ("actions", "deliveries")
    with closing(sqlite3.connect(data_dir / FILE_NAME, isolation_level=None)) as sql:
        for table in tables:
            sql.execute(f"CREATE TRIGGER full_{table} BEFORE INSERT ON {table} BEGIN SELECT raise(FAIL, 'full'); END")
        try:
            yield
        finally:
            for table in tables:
                sql.execute(f"DROP TRIGGER full_{table}")


async def correct_without_room_and_stop(data_dir, desk):
    ledger = await Ledger(data_dir, desk).__aenter__()
    actions = answer(ledger)
    await book(actions, FRIDAY)
    await until(lambda: stored(data_dir)[0].status is Status.SUCCEEDED)
    with refusing_writes(data_dir):
        assert (await book(actions, SATURDAY)).status is Status.FAILED
        await book(answer(ledger, caller="other"), MONDAY)
        await ledger.report("desk", {"call_id": "call-1", "actions": await actions.close()})
        with pytest.raises(GatewayError, match=r"could not be written \(actions: 2, webhook deliveries: 1\)"):
            await ledger.__aexit__()


@pytest.fixture
def desk(service, server, monkeypatch):
    monkeypatch.setattr("gateway.actions.ledger.DISK_GRACE_S", 30)
    return bots(service.url, webhook={"url": server.url, "secret": "s"})


async def test_the_next_start_flags_what_could_not_be_written_and_delivers_the_result(service, server, data_dir, desk):
    await correct_without_room_and_stop(data_dir, desk)
    async with Ledger(data_dir, desk):
        await until(lambda: all_closed(data_dir) and "call_ended" in [body["event"] for body in bodies(server)])
    assert [(entry.wanted, entry.describe()["committed"], entry.flag) for entry in stored(data_dir)] == [
        (SATURDAY, FRIDAY, "the ledger cannot be written"),
        (MONDAY, None, "the ledger cannot be written"),
    ]
    assert slots(service) == [FRIDAY]
    assert not (data_dir / reserve.FILE_NAME).read_bytes().strip(b"\0")


@pytest.mark.parametrize("mishap", ["too small", "torn"])
async def test_without_the_reserve_the_calls_that_were_in_progress_are_flagged(data_dir, desk, monkeypatch, mishap):
    if mishap == "too small":
        monkeypatch.setattr(reserve, "SIZE", 100)
    await correct_without_room_and_stop(data_dir, desk)
    if mishap == "torn":
        with (data_dir / reserve.FILE_NAME).open("r+b") as file:
            file.truncate(100)
    async with Ledger(data_dir, desk):
        await until(lambda: all_closed(data_dir))
    assert [(entry.status, entry.flag) for entry in stored(data_dir)] == [(Status.UNKNOWN, reserve.MAY_BE_STALE)]


async def test_what_has_been_written_since_is_not_undone_by_the_reserve(service, data_dir, desk):
    async with Ledger(data_dir, desk) as ledger:
        actions = answer(ledger)
        with refusing_writes(data_dir):
            await book(actions, FRIDAY)
        await book(actions, SATURDAY)
        assert not (data_dir / reserve.FILE_NAME).read_bytes().strip(b"\0")
    async with Ledger(data_dir, desk):
        await until(lambda: all_closed(data_dir))
    assert (slots(service), stored(data_dir)[0].flag) == ([SATURDAY], None)


@pytest.mark.slow
async def test_a_gateway_that_stops_with_a_result_unwritten_says_so_and_exits_with_1(server, tmp_path):
    async with stream_bot(lambda _: asyncio.sleep(0)) as (url, _):
        bot = {"backend": {"type": "stream", "url": url}, "apology": wav(tmp_path, "sorry", tone(300, 0.1))}
        bot["webhook"] = {"url": server.url, "secret": "s"}
        with served(tmp_path, {"bot": bot}) as gateway, refusing_writes(tmp_path / "data"):
            async with call(gateway) as phone:
                await phone.wait(0.2)
            await gateway.record(phone)
            gateway.process.terminate()
            assert await asyncio.to_thread(gateway.process.wait, 30) == 1
    log = (tmp_path / "log").read_text()
    assert ("ledger_incomplete" in log, "webhook deliveries: 1" in log, "Traceback" in log) == (True, True, False)
