import json
from decimal import Decimal

import pytest
from structlog.testing import capture_logs

from gateway.errors import GatewayError
from gateway.records import journal
from gateway.records.journal import read_records
from gateway.records.store import RecordStore

RECORD = {"version": 1, "call_id": "a", "started_at": 86400.0, "caller": "Jürgen 王"}


async def test_a_torn_last_line_does_not_spoil_the_next_record(tmp_path):
    store = RecordStore(tmp_path)
    (file := tmp_path / "calls/1970-01-02.jsonl").write_text('{"version": 1, "call')
    await store.save(RECORD)
    assert json.loads(file.read_text().splitlines()[1]) == RECORD


async def test_a_record_that_cannot_be_written_goes_to_the_log(tmp_path):
    store = RecordStore(tmp_path)
    (tmp_path / "calls/1970-01-02.jsonl").mkdir()
    with capture_logs() as logs:
        await store.save(RECORD)
    assert [line["record"] for line in logs] == [RECORD]


def test_an_unusable_data_dir_is_named_at_the_start(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(GatewayError, match="data_dir: cannot create"):
        RecordStore(tmp_path / "file")


def numbered(number, **more):
    return {**RECORD, "call_id": f'call "{number}" ü', "started_at": 86400.0 + number * 30_000, **more}


async def test_records_are_found_after_a_restart(tmp_path):
    saved = [numbered(number, padding="x" * 70_000 * (number % 4)) for number in range(9)]
    async with RecordStore(tmp_path) as store:
        for record in saved:
            await store.save(record)
    with (tmp_path / "calls/1970-01-03.jsonl").open("a") as file:
        file.write('null\n\n[1]\n{"call_id": "torn')
    async with RecordStore(tmp_path) as store:
        assert await store.latest(4) == saved[:-5:-1]
        assert await store.latest(100) == saved[::-1]
        assert await store.latest(0) == []
        assert [await store.find(record["call_id"]) for record in saved] == saved
        assert await store.find("Jürgen 王") is None


async def test_the_latest_are_read_without_the_older_days(tmp_path, monkeypatch):
    async with RecordStore(tmp_path) as store:
        for number in range(9):
            await store.save(numbered(number))
        opened, read = [], journal.lines_backwards
        monkeypatch.setattr(journal, "lines_backwards", lambda path, *more: opened.append(path.stem) or read(path))
        await store.latest(2)
    assert opened == ["1970-01-04"]


async def test_an_unwritten_record_is_served_and_written_later(tmp_path):
    async with RecordStore(tmp_path) as store:
        (obstacle := tmp_path / "calls/1970-01-02.jsonl").mkdir()
        await store.save(RECORD)
        await store.save(numbered(5))
        assert list(read_records(tmp_path)) == [numbered(5)]
        assert await store.latest(5) == [RECORD, numbered(5)]
        obstacle.rmdir()
    assert list(read_records(tmp_path)) == [RECORD, numbered(5)]


async def test_a_detail_that_is_not_json_holds_up_no_record(tmp_path):
    async with RecordStore(tmp_path) as store:
        await store.save({**RECORD, "timeline": [{"price": Decimal("1.5"), (1, 2): 3}]})
        await store.save(RECORD)
    assert list(read_records(tmp_path)) == [{**RECORD, "timeline": [{"price": "1.5"}]}, RECORD]
