"""How many workers the host, or the container, has CPU for."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gateway.config.schema import Speech

MEDIA_CORES = 0.5
MOST_ASR, MOST_TTS = 8, 4  # each worker holds its own copy of the models


class Sizes(NamedTuple):
    asr: int
    tts: int
    at_once: int  # jobs of both kinds together


def worker_sizes(settings: Speech, cores: int, quota: float) -> Sizes:
    """On cores, the kernel prefers the gateway to its niced workers. A spent quota stops them all, so some is kept."""
    throttled = quota < cores
    if throttled:
        cores = max(math.floor(quota - MEDIA_CORES), 1)
    asr = settings.asr_workers or min(cores, MOST_ASR)
    tts = settings.tts_workers or min(max(cores // 2, 1), MOST_TTS)
    overridden = settings.asr_workers or settings.tts_workers
    return Sizes(asr, tts, cores if throttled and not overridden else asr + tts)


def allowed_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cpu_quota(root: Path = Path("/")) -> float:
    """In cores: the tightest limit of this process's cgroup and those above it."""
    quotas = [math.inf]
    for folder in _cgroups(root):
        for files in (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us")):  # version 2, version 1
            with suppress(OSError, ValueError):  # no limit is "max" in one, and -1 in the other
                quota, period = (int(word) for file in files for word in (folder / file).read_text().split())
                if quota > 0 and period > 0:
                    quotas.append(quota / period)
    return min(quotas)


def _cgroups(root: Path) -> Iterator[Path]:
    """A container may be told its path on the host, and find only its own group, at the top of the mount."""
    with suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                mount, group = root / "sys/fs/cgroup" / ("cpu" if controllers else ""), PurePosixPath(name.lstrip("/"))
                yield from (mount / each for each in (group, *group.parents))
