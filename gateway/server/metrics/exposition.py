"""Prometheus's text format, a few series at a time.

A thread would not spare the clock: that gives up the GIL for each packet, and would have to wait for it each time.
"""

from collections.abc import Iterator
from copy import copy
from types import SimpleNamespace
from typing import cast

from prometheus_client import CollectorRegistry, Histogram, Metric, generate_latest

SAMPLES_AT_ONCE = 200


class HistogramByBot:
    """With the label `bot`. The library's own would collect the buckets of all bots in one go."""

    def __init__(self, name: str, meaning: str, buckets: tuple[float, ...], registry: CollectorRegistry) -> None:
        self._name, self._meaning, self._buckets = name, meaning, buckets
        self._of_bot: dict[str, Histogram] = {}
        registry.register(self)

    def labels(self, bot: str) -> Histogram:
        if bot not in self._of_bot:
            self._of_bot[bot] = Histogram(self._name, self._meaning, buckets=self._buckets, registry=None)
        return self._of_bot[bot]

    def collect(self) -> Iterator[Metric]:
        """One family in several parts, which `in_pieces` joins."""
        part = Metric(self._name, self._meaning, "histogram")
        for bot, histogram in list(self._of_bot.items()):
            (family,) = histogram.collect()
            if len(part.samples) + len(family.samples) > SAMPLES_AT_ONCE:
                yield part
                part = Metric(self._name, self._meaning, "histogram")
            for sample in family.samples:
                part.add_sample(sample.name, {"bot": bot, **sample.labels}, sample.value)
        yield part


def in_pieces(registry: CollectorRegistry) -> Iterator[bytes]:
    """Each takes a few milliseconds."""
    described = None
    for family in registry.collect():
        for at in range(0, max(len(family.samples), 1), SAMPLES_AT_ONCE):
            part = copy(family)
            part.samples = family.samples[at : at + SAMPLES_AT_ONCE]
            text = generate_latest(cast(CollectorRegistry, SimpleNamespace(collect=[part].copy)))
            yield text.split(b"\n", 2)[2] if family.name == described else text  # HELP and TYPE come once
            described = family.name
