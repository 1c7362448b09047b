"""Prometheus's text format, a few series at a time.

A thread would not spare the clock: that gives up the GIL for each packet, and would have to wait for it each time.
"""

from collections.abc import Iterator
from copy import copy
from types import SimpleNamespace
from typing import cast

from prometheus_client import CollectorRegistry, generate_latest

SAMPLES_AT_ONCE = 200


def in_pieces(registry: CollectorRegistry) -> Iterator[bytes]:
    """Joined, they are what `generate_latest` returns."""
    for family in registry.collect():
        for at in range(0, max(len(family.samples), 1), SAMPLES_AT_ONCE):
            part = copy(family)
            part.samples = family.samples[at : at + SAMPLES_AT_ONCE]
            text = generate_latest(cast(CollectorRegistry, SimpleNamespace(collect=[part].copy)))
            yield text.split(b"\n", 2)[2] if at else text  # HELP and TYPE come once
