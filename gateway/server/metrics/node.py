"""Figures of the node as a whole. Its gauges are read when somebody asks."""

import asyncio
import collections
import math
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    ProcessCollector,
    disable_created_metrics,
)

from gateway import __version__
from gateway.actions import Ledger
from gateway.config.schema import Config
from gateway.errors import GatewayError
from gateway.media.load import Load
from gateway.server.admission import Admission
from gateway.server.metrics.calls import CallMetrics
from gateway.server.metrics.exposition import in_pieces
from gateway.server.refusal import Kind
from gateway.sip import Registration
from gateway.throttle import TimeShare

LATENESS_BUCKETS = (0.002, 0.005, 0.01, 0.02, 0.04, 0.1, 0.5, 2)
LEDGER_S = 2
BOTS_AT_ONCE = 20

disable_created_metrics()  # type: ignore[no-untyped-call]


class Metrics:
    def __init__(self, admission: Admission, load: Load, ledger: Ledger) -> None:
        self._admission, self._ledger = admission, ledger
        self._registry = registry = CollectorRegistry()
        self._rendering: asyncio.Task[bytes] | None = None
        self.calls = CallMetrics(registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(f"gateway_{name}", meaning, labels, registry=registry)

        ProcessCollector(registry=registry)
        Info("gateway_build", "The version that is running.", registry=registry).info({"version": __version__})
        gauge("ready", "1 if /readyz answers 200.").set_function(lambda: not admission.unready)
        gauge("healthy", "1 if /healthz answers 200.").set_function(lambda: not admission.fault)
        gauge("media_load", "The share of the event loop's time that is taken.").set_function(lambda: load.share)
        gauge("tasks", "Tasks on the event loop.").set_function(lambda: len(asyncio.all_tasks()))
        self._active = gauge("calls_active", "Calls that ring or run.", "bot")
        self._limit = gauge("calls_limit", "max_calls.")
        self._flagged = gauge("actions_needing_person", "What `gateway actions` lists; NaN if it cannot be read.")
        self._reload_failed = gauge("reload_failed", "1 if the latest reload was refused.")
        self._refused = Counter("gateway_calls_refused", "Calls that were not taken.", ["cause"], registry=registry)
        for kind in get_args(Kind):
            self._refused.labels(kind)
        meaning = "How late the media clock's ticks began."
        self.lateness = Histogram(
            "gateway_clock_lateness_seconds", meaning, buckets=LATENESS_BUCKETS, registry=registry
        )

    def configure(self, config: Config) -> None:
        self._bots = list(config.bots)
        self._limit.set(config.max_calls)

    def follow(self, registration: Registration) -> None:
        registered = Gauge("gateway_registered", "1 while the trunk has our registration.", registry=self._registry)
        registered.set_function(lambda: registration.state == "registered")

    def refused(self, kind: Kind) -> None:
        self._refused.labels(kind).inc()

    def reloaded(self, *, succeeded: bool) -> None:
        self._reload_failed.set(not succeeded)

    async def render(self, share: TimeShare) -> bytes:
        """Those who ask at the same time get the same text."""
        if self._rendering is None or self._rendering.done():
            self._rendering = asyncio.create_task(self._render(share))
        return await asyncio.shield(self._rendering)

    async def _render(self, share: TimeShare) -> bytes:
        try:
            async with asyncio.timeout(LEDGER_S):
                self._flagged.set(await self._ledger.count_flagged())
        except (TimeoutError, GatewayError):
            self._flagged.set(math.nan)
        bots = self._bots
        for at in range(0, len(bots), BOTS_AT_ONCE):
            await share.wait()
            self.calls.expect(bots[at : at + BOTS_AT_ONCE])
        await share.wait()
        active = collections.Counter(call.info.bot for call in self._admission.admitted)
        self._active.clear()
        for bot in {*self._bots, *active}:
            self._active.labels(bot).set(active[bot])
        pieces = []
        for piece in in_pieces(self._registry):
            pieces.append(piece)
            await share.wait()
        return b"".join(pieces)
