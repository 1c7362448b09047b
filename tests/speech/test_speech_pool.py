import asyncio
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from gateway.speech import SpeechError
from gateway.speech.jobs import Overloaded
from gateway.speech.pool import Pool
from gateway.speech.worker import Engine
from tests.support.waiting import until

PROBE = Engine("probe_engine:Probe")


@pytest.fixture
async def idle_pool(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    pool = Pool(1, max_waiting=2)
    yield pool
    await pool.close()


@pytest.fixture
async def pool(idle_pool):
    await idle_pool.start([PROBE])
    return idle_pool


async def submit(pool, *arguments, urgent=False):
    task = asyncio.create_task(pool.run(PROBE, *arguments, limit_s=60, urgent=urgent))
    for _ in range(3):  # a free worker takes it meanwhile
        await asyncio.sleep(0)
    return task


def pid_of(pool):
    (worker,) = pool.workers
    return worker.pid


async def test_urgent_jobs_go_first_even_past_a_full_queue(pool):
    tasks = [await submit(pool, "busy", 0.2), await submit(pool, "a"), await submit(pool, "b")]
    with pytest.raises(SpeechError, match="overloaded"):
        await pool.run(PROBE, "too many", limit_s=60)
    tasks.append(await submit(pool, "urgent", urgent=True))
    assert (await asyncio.gather(*tasks))[2] == ["busy", "urgent", "a", "b"]


async def test_a_cancelled_job_is_never_run_and_frees_its_place(pool):
    for task in [await submit(pool, "running", 0.2), await submit(pool, "a"), await submit(pool, "b")]:
        task.cancel()
    assert await (await submit(pool, "next")) == ["running", "next"]


async def test_a_job_outlives_one_crash_which_is_no_fault(pool):
    running, waiting = await submit(pool, "running", 0.5), await submit(pool, "waiting")
    os.kill(pid_of(pool), signal.SIGKILL)
    while not waiting.done():
        assert pool.fault is None
        await asyncio.sleep(0.01)
    assert (await running, await waiting) == (["running"], ["running", "waiting"])


async def test_a_job_that_kills_its_workers_fails_alone(pool):
    with pytest.raises(SpeechError, match="crashed"):
        await pool.run(PROBE, "crash", limit_s=60)
    assert await pool.run(PROBE, "next", limit_s=60) == ["next"]


async def test_a_job_that_has_waited_too_long_is_dropped_but_a_running_one_is_not(pool):
    assert not pool.busy
    running = asyncio.create_task(pool.run(PROBE, "running", 1.5, limit_s=60, wait_s=1))
    await until(lambda: pool.busy)
    with pytest.raises(Overloaded, match=r"no worker was free for 0\.01 s"):
        await pool.run(PROBE, "late", limit_s=60, wait_s=0.01)
    await running
    assert await pool.run(PROBE, "next", limit_s=60) == ["running", "next"]
    assert pool.load.busy_share > 0


@pytest.mark.slow
async def test_pools_that_share_a_core_take_turns(idle_pool):
    core = asyncio.Semaphore(1)
    first, second = Pool(1, cores=core), Pool(1, cores=core)
    try:
        await asyncio.gather(first.start([PROBE]), second.start([PROBE]))
        slow = await submit(first, "slow", 0.3)
        await until(lambda: second.busy)
        await second.run(PROBE, "quick", limit_s=60)
        assert slow.done()
    finally:
        await asyncio.gather(first.close(), second.close())


@pytest.mark.slow
async def test_a_stopped_worker_is_a_fault_until_its_replacement_is_warm(monkeypatch, idle_pool):
    monkeypatch.setattr("gateway.speech.pool.PING_S", 0.05)
    monkeypatch.setattr("gateway.speech.pool.FAULT_SHOWN_S", 0)
    await idle_pool.start([PROBE])
    stopped = pid_of(idle_pool)
    monkeypatch.setattr("gateway.speech.worker.LOOK_S", 0.05)
    os.kill(stopped, signal.SIGSTOP)
    await until(lambda: idle_pool.fault)
    monkeypatch.setattr("gateway.speech.worker.LOOK_S", 1)
    assert "hung" in idle_pool.fault
    await until(lambda: not idle_pool.fault)
    assert pid_of(idle_pool) != stopped


async def test_an_engine_is_added_to_the_running_worker(pool, tmp_path):
    (tmp_path / "model").write_text("new")
    good, bad = (Engine(PROBE.factory, (str(tmp_path / name),)) for name in ("model", "missing"))
    pid, running = pid_of(pool), await submit(pool, "running", 0.2)
    with pytest.raises(SpeechError, match="No such file"):
        await pool.start([good, bad])
    await pool.unload([good, bad])
    assert [worker.engines for worker in pool.workers] == [{PROBE}]
    await pool.start([good])
    (tmp_path / "model").unlink()
    assert await pool.run(good, "job", limit_s=60) == ["new", "job"]
    assert (await running, pid_of(pool)) == (["running"], pid)


async def test_a_worker_that_dies_while_idle_fails_no_job(pool):
    (worker,) = pool.workers
    os.kill(worker.pid, signal.SIGKILL)
    await worker.ended
    assert await pool.run(PROBE, "next", limit_s=60) == ["next"]


@pytest.mark.slow
async def test_a_hung_worker_is_replaced(monkeypatch, pool):
    monkeypatch.setattr("gateway.speech.pool.FAULT_SHOWN_S", 120)
    hung = pid_of(pool)
    with pytest.raises(SpeechError, match="hung"):
        await pool.run(PROBE, "stuck", 60, limit_s=0.1)
    assert await pool.run(PROBE, "next", limit_s=60) == ["next"]
    assert "hung" in pool.fault  # for the next probe to see
    with pytest.raises(ProcessLookupError):
        os.kill(hung, 0)


@pytest.mark.slow
async def test_jobs_fail_if_no_replacement_can_start(idle_pool, tmp_path):
    model = tmp_path / "model"
    model.touch()
    await idle_pool.start([Engine(PROBE.factory, (str(model),))])
    model.unlink()
    (worker,) = idle_pool.workers
    os.kill(worker.pid, signal.SIGKILL)
    await worker.ended
    with pytest.raises(SpeechError, match="No such file"):
        await idle_pool.run(PROBE, "next", limit_s=60)
    assert "no speech worker can start" in idle_pool.fault
    model.touch()
    await until(lambda: not idle_pool.fault)
    assert idle_pool.workers


async def test_a_worker_is_niced_and_outlives_signals_and_errors(pool):
    pid = pid_of(pool)
    assert os.getpriority(os.PRIO_PROCESS, pid) == min(os.nice(0) + 10, 19)
    await pool.run(PROBE, "before", limit_s=60)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        os.kill(pid, number)
    with pytest.raises(SpeechError, match="non-negative"):
        await pool.run(PROBE, "bad", -1, limit_s=60)
    assert await pool.run(PROBE, "after", limit_s=60) == ["before", "after"]


async def test_closing_fails_every_job_and_ends_the_worker(pool):
    pid = pid_of(pool)
    tasks = [await submit(pool, "running", 60), await submit(pool, "waiting")]
    await pool.close()
    for task in [*tasks, await submit(pool, "late")]:
        with pytest.raises(SpeechError):
            await task
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    with pytest.raises(SpeechError, match="closed"):
        await pool.start([PROBE])


PARENT = """
import asyncio, os
from gateway.speech.pool import Pool
from gateway.speech.worker import Engine

async def main():
    pool, probe = Pool(1), Engine("probe_engine:Probe")
    await pool.start([probe])
    asyncio.get_running_loop().call_later(0.2, os.kill, os.getpid(), 9)
    await pool.run(probe, "long", 90, limit_s=90)

asyncio.run(main())
"""


@pytest.mark.slow
def test_a_busy_worker_exits_when_its_parent_dies():
    # The worker shares the parent's stderr, so this returns only when both have gone.
    parent = subprocess.run([sys.executable, "-c", PARENT], cwd=Path(__file__).parent, capture_output=True, timeout=60)
    assert parent.returncode == -signal.SIGKILL


async def test_a_pool_that_is_no_longer_needed_has_no_fault(pool, monkeypatch):
    async def no_memory():
        raise SpeechError("no memory")

    monkeypatch.setattr("gateway.speech.pool.Worker.spawn", no_memory)
    os.kill(pid_of(pool), signal.SIGKILL)
    await until(lambda: pool.fault)
    await pool.unload([PROBE])  # as after a reload that was refused
    assert pool.fault is None
