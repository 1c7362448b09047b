"""Keeps worker processes alive and busy."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import structlog

from gateway.speech.interface import SpeechError
from gateway.speech.jobs import Job, Jobs
from gateway.speech.load import LoadMeter, PoolLoad
from gateway.speech.worker import Engine, Worker, WorkerLost

log = structlog.get_logger()

RETRY_S = 2
PING_S = 2
FAULT_SHOWN_S = 15  # a replacement is warm sooner than most probes come round
POLL_S = 0.1


class Pool:
    """Every worker holds every engine, and runs one job at a time."""

    def __init__(self, size: int, max_waiting: int = 256, cores: asyncio.Semaphore | None = None) -> None:
        """A job holds one of the `cores`, which pools may share."""
        self.size = size
        self.workers: set[Worker] = set()  # those that are warm
        self._cores = cores or asyncio.Semaphore(size)
        self._engines: list[Engine] = []
        self._jobs, self._meter = Jobs(max_waiting), LoadMeter(size)
        self._running: dict[Job, float] = {}
        self._supervisors: list[asyncio.Task[None]] = []
        self._hung: dict[int, str] = {}  # by place in the pool, until that is filled again
        self._latest_hang = (0.0, "")
        self._cannot_start: str | None = None
        self._closed = False

    @property
    def fault(self) -> str | None:
        if self._cannot_start and not self.workers:
            return f"no speech worker can start: {self._cannot_start}"
        shown_until, cause = self._latest_hang
        return next(iter(self._hung.values()), cause if time.monotonic() < shown_until else None)

    @property
    def busy(self) -> bool:
        """Whether a new job would have to wait."""
        return len(self._jobs) + len(self._running) >= len(self.workers) or self._cores.locked()

    @property
    def load(self) -> PoolLoad:
        return self._meter.load(time.monotonic(), list(self._running.values()), len(self._jobs))

    async def start(self, engines: Sequence[Engine]) -> None:
        """Returns once every worker has these engines too. If it fails, `unload` them."""
        if self._closed:
            raise SpeechError("the speech engines were closed")
        if self._supervisors:
            for engine in engines:
                await self._add(engine)
        elif engines:
            self._engines = list(engines)
            warm = [asyncio.get_running_loop().create_future() for _ in range(self.size)]
            self._supervisors = [
                asyncio.create_task(self._supervise(place, signal)) for place, signal in enumerate(warm)
            ]
            await asyncio.gather(*warm)

    async def unload(self, engines: Sequence[Engine]) -> None:
        self._engines = [engine for engine in self._engines if engine not in engines]
        if not self._engines:
            await self._stop()
        for worker in list(self.workers) if engines else ():
            async with worker.lock:
                with suppress(WorkerLost):
                    await worker.unload(engines)
        self._jobs.news.set()

    async def run(
        self, engine: Engine, *arguments: Any, limit_s: float, wait_s: float | None = None, urgent: bool = False
    ) -> Any:
        """A job is dropped when it has waited for `wait_s`. One that runs for `limit_s` has hung its worker."""
        if not self._supervisors:
            raise SpeechError("the speech engines are not running")
        return await self._jobs.submit(Job(engine, arguments, limit_s, urgent), wait_s)

    async def close(self) -> None:
        self._closed = True
        await self._stop()

    async def _stop(self) -> None:
        supervisors, self._supervisors = self._supervisors, []
        self._jobs.fail_all(SpeechError("the speech engines were closed"))
        for supervisor in supervisors:
            supervisor.cancel()
        if supervisors:
            await asyncio.wait(supervisors)
        self._hung, self._cannot_start = {}, None  # no replacement will come to clear them

    async def _add(self, engine: Engine) -> None:
        """One worker at a time, so that the others go on serving."""
        while not self.workers or any(engine not in worker.engines for worker in self.workers):
            if not self.workers and (self._cannot_start or self._closed):
                raise SpeechError(self._cannot_start or "the speech engines were closed")
            await asyncio.sleep(POLL_S)  # a lost worker may have to be replaced first
            for worker in list(self.workers):
                async with worker.lock:
                    if worker.usable:
                        await worker.load(engine)
        self._engines.append(engine)

    async def _supervise(self, place: int, warm: asyncio.Future[None]) -> None:
        """Keeps one place in the pool filled."""
        try:
            while True:
                try:
                    await self._run_worker(place, warm)
                except SpeechError as error:
                    if not warm.done():
                        warm.set_exception(error)
                        return
                    log.error("speech worker cannot start", error=str(error))
                    self._cannot_start = str(error)
                    if not self.workers:
                        self._jobs.fail_all(error)
                    await asyncio.sleep(RETRY_S)
        finally:
            if not warm.done():
                warm.set_exception(SpeechError("the speech engines were closed"))

    async def _run_worker(self, place: int, warm: asyncio.Future[None]) -> None:
        """One worker's life."""
        worker = await Worker.spawn()
        worker.ended.add_done_callback(lambda _: self._jobs.news.set())  # an idle one is replaced at once, too
        try:
            while missing := [engine for engine in self._engines if engine not in worker.engines]:
                await worker.load(missing[0])
            self.workers.add(worker)
            self._hung.pop(place, None)
            self._cannot_start = None
            if not warm.done():
                warm.set_result(None)
            while worker.usable:
                await (self._run_next(worker) if self._jobs else self._idle(worker))
            log.warning("speech worker lost, starting another", cause=worker.hang or "it crashed")
            if worker.hang:
                self._hung[place] = worker.hang
                self._latest_hang = (time.monotonic() + FAULT_SHOWN_S, worker.hang)
        finally:
            self.workers.discard(worker)
            await worker.kill()

    async def _idle(self, worker: Worker) -> None:
        self._jobs.news.clear()
        try:
            async with asyncio.timeout(PING_S):
                await self._jobs.news.wait()
        except TimeoutError:  # find a hang before a caller does
            async with worker.lock:
                with suppress(WorkerLost):
                    await worker.ping()

    async def _run_next(self, worker: Worker) -> None:
        async with worker.lock, self._cores:
            if not worker.usable or (job := self._jobs.take()) is None:
                return
            began = self._running[job] = time.monotonic()
            try:
                answer = await worker.run(job.engine, job.arguments, job.limit_s)
            except WorkerLost as error:
                self._jobs.retry(job, error)
            except SpeechError as error:
                job.fail(error)
            except asyncio.CancelledError:
                job.fail(SpeechError("the speech engines were closed"))
                raise
            else:
                self._meter.note(now := time.monotonic(), began - job.queued_at, now - began, worker.job_cpu_s)
                if not job.result.done():
                    job.result.set_result(answer)
            finally:
                del self._running[job]
