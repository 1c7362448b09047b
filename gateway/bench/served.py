"""`gateway serve` as its users start it, on loopback, and what its processes cost."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from gateway.errors import GatewayError
from gateway.sip import Uri

POLL_S = 0.1
EXIT_S = 15
LOG = "gateway.log"
ANYWHERE = {"listen": "127.0.0.1:0"}


class Usage(NamedTuple):
    cpu_s: float
    memory_mb: float  # resident
    descriptors: int
    threads: int
    processes: int


@dataclass(frozen=True)
class Served:
    process: psutil.Process
    folder: Path
    sip: str
    http: str

    def uri(self, bot: str) -> Uri:
        return Uri.parse(f"sip:{bot}@{self.sip}")

    def log(self) -> Iterator[dict[str, Any]]:
        return _entries(self.folder / LOG)

    def usage(self, *, workers: bool = True) -> Usage:
        shares = [self._share(self.process)]
        for child in self.process.children(recursive=True) if workers else ():
            with suppress(GatewayError):  # a worker may be replaced at any time
                shares.append(self._share(child))
        return Usage(*map(sum, zip(*shares, strict=True)))

    def _share(self, process: psutil.Process) -> Usage:
        with suppress(psutil.Error), process.oneshot():
            if process.status() != psutil.STATUS_ZOMBIE:
                cpu, memory_mb = process.cpu_times(), process.memory_info().rss / 1e6
                return Usage(cpu.user + cpu.system, memory_mb, process.num_fds(), process.num_threads(), 1)
        raise GatewayError(f"the gateway has died: {_last_words(self.folder / LOG)}")


@asynccontextmanager
async def served(settings: Mapping[str, Any], folder: Path) -> AsyncIterator[Served]:
    """The configuration, the log and the data go to `folder`."""
    config, log = folder / "gateway.yaml", folder / LOG
    listeners = {key: {**settings.get(key, {}), **ANYWHERE} for key in ("sip", "http")}
    ours = {**listeners, "data_dir": "data", "drain_s": 0, "log": {"format": "json"}}
    config.write_text(json.dumps({**settings, **ours}), encoding="utf-8")
    command = (sys.executable, "-P", "-m", "gateway", "serve", "--config", config)
    with log.open("wb") as output:
        process = await asyncio.create_subprocess_exec(*command, stdout=output, stderr=output)
    try:
        while not (ready := next((entry for entry in _entries(log) if entry.get("event") == "ready"), None)):
            if process.returncode is not None:
                raise GatewayError(f"the gateway did not start: {_last_words(log)}")
            await asyncio.sleep(POLL_S)
        yield Served(psutil.Process(process.pid), folder, ready["sip"], ready["http"])
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        try:
            await asyncio.wait_for(process.wait(), EXIT_S)
        except TimeoutError:
            process.kill()
            await process.wait()


def _entries(log: Path) -> Iterator[dict[str, Any]]:
    with log.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            if line.startswith("{") and line.endswith("}\n"):
                yield json.loads(line)


def _last_words(log: Path) -> str:
    return "\n".join(log.read_text(encoding="utf-8", errors="replace").splitlines()[-3:]) or "it said nothing"
