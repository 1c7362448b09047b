"""The bench against the example bot, with the real models: it passes that bot, and fails broken ones."""

import asyncio
import sys

import pytest

from gateway.bench.results import read_results
from gateway.example.service import BookingService, Fault
from gateway.net import Address

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]  # the first may have to download the models


async def bench(folder, *arguments):
    out = folder / "results.jsonl"
    process = await asyncio.create_subprocess_exec(sys.executable, "-m", "gateway", "bench", "--out", out, *arguments)
    return await process.wait(), read_results([out])


async def test_a_short_suite(tmp_path):
    _, results = await bench(tmp_path, "--only", "EXPLICIT_STOP_001,CORRECTION_002,ECHO_001")
    assert [result.faults for result in results] == [[], [], []]  # the exit status would also judge the speed
    assert [result.state_recovered for result in results] == [True, True, True]


async def test_a_bot_without_barge_in_fails(tmp_path):
    status, (off,) = await bench(tmp_path, "--only", "EARLY_ANSWER_001", "--barge-in", "mode=off")
    assert (status, off.tts_stopped) == (1, False)


async def test_a_broken_amend_fails(tmp_path):
    async with BookingService(tmp_path / "bookings.sqlite", Address("127.0.0.1", 0)) as service:
        service.fault = Fault.BROKEN_AMEND
        status, (broken,) = await bench(tmp_path, "--only", "CORRECTION_002", "--service", service.url)
    assert "PATCH" in {write.method for write in service.writes}
    assert (status, broken.tts_stopped, broken.actual_action, broken.state_recovered) == (1, True, "NONE", False)
