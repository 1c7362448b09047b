"""One inference process, from both sides of its pipes: a pickled request goes in, a pickled answer comes out."""

import asyncio
import math
import os
import pickle
import pkgutil
import queue
import signal
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple, Self, TypeVar

import psutil

from gateway.speech.interface import SpeechError

T = TypeVar("T")

LOAD_LIMIT_S = 300
LOOK_S = 1.0
STILL_LOOKS = 5

_LENGTH = struct.Struct("!I")

# Left alone, each of these libraries starts a thread for every core of the host, whatever the quota.
_ALONE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1")

# Set before the slow imports. Ctrl-C and a service manager signal the whole group, but calls that
# wind down, or run through a reload, still need their workers.
_PROGRAM = """# gateway speech worker
import os, signal, sys
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.SIG_IGN)
os.nice(10)
sys.path[:] = sys.argv[1:]
from gateway.speech.worker import serve
serve()
"""


class Engine(NamedTuple):
    """A callable that lives in a worker. Its class goes by name, so that the parent need not import it."""

    factory: str
    arguments: tuple[str, ...] = ()


class WorkerLost(SpeechError):
    """It has crashed or hung."""


class Worker:
    """The parent's side. It takes one request at a time: whoever shares it holds `lock` meanwhile."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self.pid = process.pid
        self.ended = asyncio.create_task(process.wait())
        self.lock = asyncio.Lock()
        self.engines: set[Engine] = set()
        self.hang: str | None = None
        self.job_cpu_s = 0.0  # of the latest request
        self._out_of_step = False
        self._latest: asyncio.Task[object] | None = None

    @classmethod
    async def spawn(cls) -> Self:
        pipe = asyncio.subprocess.PIPE
        command = [sys.executable, "-P", "-c", _PROGRAM, *sys.path]
        try:
            return cls(await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, env=os.environ | _ALONE))
        except OSError as error:
            raise SpeechError(f"cannot start a speech worker: {error}") from error

    @property
    def usable(self) -> bool:
        return not self._out_of_step and not self.ended.done()

    async def load(self, engine: Engine) -> None:
        await self._ask(("load", engine), LOAD_LIMIT_S)
        self.engines.add(engine)

    async def unload(self, engines: Iterable[Engine]) -> None:
        for engine in self.engines.intersection(engines):
            await self._ask(("unload", engine), LOAD_LIMIT_S)
            self.engines.remove(engine)

    async def run(self, engine: Engine, arguments: tuple[Any, ...], limit_s: float) -> Any:
        return await self._ask(("run", engine, arguments), limit_s, computes=True)

    async def call(self, function: Callable[[], T]) -> T:
        """For as long as it takes. The function and its result must bear pickling."""
        result: T = await self._ask(("call", function), math.inf)
        return result

    async def ping(self) -> None:
        await self._ask(("call", int), LOAD_LIMIT_S, computes=True)

    async def _ask(self, request: tuple[Any, ...], limit_s: float, *, computes: bool = False) -> Any:
        if not self.usable:
            raise WorkerLost("a speech worker crashed")
        exchange = self._latest = asyncio.create_task(self._exchange(request))
        try:
            await self._watch(exchange, limit_s, computes)
        finally:
            if not exchange.done():
                self._out_of_step = True
                exchange.cancel()
        if isinstance(answer := exchange.result(), SpeechError):
            raise answer
        return answer

    async def _exchange(self, request: tuple[Any, ...]) -> object:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        with suppress(EOFError, OSError):
            if not requests.is_closing():
                requests.write(_frame(request))  # never blocks: the loop feeds the pipe as it empties
                (length,) = _LENGTH.unpack(await answers.readexactly(_LENGTH.size))
                answer, self.job_cpu_s = pickle.loads(await answers.readexactly(length))
                return answer
        self._out_of_step = True
        return WorkerLost("a speech worker crashed")

    async def _watch(self, exchange: asyncio.Task[object], limit_s: float, computes: bool) -> None:
        """A slow worker still gets some CPU. Looks are counted, not seconds, so a frozen host hangs nobody."""
        looks, still, cpu_s = 0, 0, None
        while not (await asyncio.wait([exchange], timeout=LOOK_S))[0]:
            looks += 1
            before, cpu_s = cpu_s, self._cpu_s()
            still = still + 1 if computes and cpu_s == before else 0
            if looks * LOOK_S >= limit_s or still >= STILL_LOOKS:
                self.hang = f"a speech worker hung: no answer in {looks * LOOK_S:g} s"
                raise WorkerLost(self.hang)

    def _cpu_s(self) -> float | None:
        try:
            return sum(psutil.Process(self.pid).cpu_times())
        except psutil.Error:
            return None

    async def kill(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)  # Process.kill would reap it behind asyncio's back
        if self._latest:  # a pipe has one reader at a time
            await asyncio.wait([self._latest])
        await self._process.communicate()  # unread output would keep the pipes open


def serve() -> None:
    """The worker's side."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not land among the answers
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    loaded: dict[Engine, Callable[..., object]] = {}
    while True:
        request, began = requests.get(), time.process_time()
        try:
            answer = _handle(pickle.loads(request), loaded)
        except SpeechError as error:
            answer = error
        try:
            answers.write(_frame((answer, time.process_time() - began)))
            answers.flush()
        except BrokenPipeError:
            os._exit(0)


def _handle(request: tuple[Any, ...], loaded: dict[Engine, Callable[..., object]]) -> object:
    verb, subject, *arguments = request
    if verb == "call":
        return subject()
    try:
        if verb == "unload":
            del loaded[subject]
        elif subject not in loaded:
            loaded[subject] = pkgutil.resolve_name(subject.factory)(*subject.arguments)
        return loaded[subject](*arguments[0]) if verb == "run" else None
    except Exception as error:  # noqa: BLE001 - the parent raises it; ONNX Runtime's errors share no other base
        name = subject.factory.rpartition(":")[2]
        raise SpeechError(f"{name} ({', '.join(subject.arguments)}) failed: {error}") from None


def _listen(requests: queue.SimpleQueue[bytes]) -> None:
    """Runs in a thread, so that the parent's death is noticed even in the middle of a job."""
    while header := sys.stdin.buffer.read(_LENGTH.size):
        requests.put(sys.stdin.buffer.read(*_LENGTH.unpack(header)))
    os._exit(0)


def _frame(message: object) -> bytes:
    body = pickle.dumps(message)
    return _LENGTH.pack(len(body)) + body
