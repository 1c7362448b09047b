import time
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from gateway.actions import purge
from gateway.config.schema import Records
from gateway.records import store
from gateway.records.retention import Swept, sweep
from gateway.records.store import RecordStore
from tests.records.rig import DAY, NOON, action, file_call, ledger, listed, rows, run, webhook
from tests.support.waiting import until


def recorded_days(data_dir):
    return sorted(path.parent.name for path in data_dir.glob("recordings/*/*.wav"))


@pytest.mark.parametrize(
    ("settings", "records", "recordings"),
    [({}, 5, 5), ({"keep_days": 2}, 3, 3), ({"keep_days": 3, "keep_recordings_days": 1}, 4, 2)],
)
def test_whole_days_go_once_their_last_call_is_old_enough(tmp_path, settings, records, recordings):
    for age in range(5):
        file_call(tmp_path, str(age), at=NOON - age * DAY, recorded=True)
    assert sweep(tmp_path, Records(**settings), NOON).failures == []
    assert listed(tmp_path) == [str(age) for age in range(records)]
    assert recorded_days(tmp_path) == [f"2027-01-0{day}" for day in range(6 - recordings, 6)]
    assert len(list(tmp_path.glob("recordings/*"))) == recordings


def test_only_settled_rows_expire(tmp_path, monkeypatch):
    monkeypatch.setattr(purge, "BATCH", 2)
    old = NOON - 9 * DAY
    with ledger(tmp_path) as database:
        for _ in range(3):
            action(database, "settled", at=old)
        action(database, "dealt with", at=old, flagged=True, dealt_with=True)
        action(database, "young", at=NOON - DAY)
        action(database, "open", at=old, closed=False)
        action(database, "flagged", at=old, flagged=True)
        webhook(database, "pending", at=old)
        webhook(database, "given up", at=old, given_up=True)
        webhook(database, "dealt with", at=old, given_up=True, dealt_with=True)
        assert sweep(tmp_path, Records(keep_days=2), NOON).counts["ledger_rows"] == 5
        assert rows(database) == ["young", "open", "flagged", "pending", "given up"]


def test_other_files_stay_and_a_failure_stops_nothing_else(tmp_path):
    file_call(tmp_path, "old", at=NOON - 9 * DAY, recorded=True)
    others = ["calls/export.jsonl", "calls/19990101.jsonl", "recordings/2026-12-27/evidence.wav", "ledger.sqlite3"]
    for name in others:
        (tmp_path / name).write_text("not ours" * 100)
    [failure] = sweep(tmp_path, Records(keep_days=1), NOON).failures
    assert "not a database" in failure
    assert sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*")) == sorted(others)


async def test_a_running_gateway_forgets_again_and_again(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "FIRST_SWEEP_S", 0)
    monkeypatch.setattr(store, "SWEEP_S", 0.02)
    async with RecordStore(tmp_path, Records(keep_days=1)) as records:
        await records.save({"call_id": "new", "started_at": time.time()})
        for _ in range(2):
            await records.save({"call_id": "old", "started_at": time.time() - 3 * DAY})
            await until(lambda: not records.recent("old") and listed(tmp_path) == ["new"])
        assert records.recent("new")


def test_the_command_prunes_by_the_configuration(tmp_path):
    file_call(tmp_path / "data", "old", at=time.time() - 40 * DAY)
    (config := tmp_path / "gateway.yaml").write_text("bots: {desk: {}}")
    assert "keep_days is not set" in str(run("prune", "-c", config).exception)
    config.write_text("{records: {keep_days: 30}, bots: {desk: {}}}")
    assert "days of records 1," in run("prune", "-c", config).stdout
    assert listed(tmp_path / "data") == []


@pytest.mark.parametrize(
    "settings", [{"keep_days": 0}, {"keep_days": 0.5}, {"keep_days": 7, "keep_recordings_days": 8}]
)
def test_a_period_that_cannot_be_meant_is_refused(settings):
    with pytest.raises(ValidationError, match="keep_"):
        Records(**settings)


async def test_a_step_of_the_clock_deletes_nothing_until_it_has_stood_for_a_while(tmp_path, monkeypatch):
    seen, now = [], time.time()

    def sweep_and_step(data_dir, settings, at, breathe):
        seen.append(round((at - now) / DAY))
        step = 400 * DAY if len(seen) != 2 else 0  # it is put right once
        monkeypatch.setattr(store, "time", SimpleNamespace(time=lambda: now + step, monotonic=lambda: 0))
        return Swept()

    monkeypatch.setattr(store, "time", SimpleNamespace(time=lambda: now, monotonic=lambda: 0))
    monkeypatch.setattr(store, "sweep", sweep_and_step)
    monkeypatch.setattr(store, "FIRST_SWEEP_S", 0)
    monkeypatch.setattr(store, "SWEEP_S", 0)
    async with RecordStore(tmp_path, Records(keep_days=30)):
        await until(lambda: len(seen) >= 28)
    assert seen[:28] == [0] * 27 + [400]
