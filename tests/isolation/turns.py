"""The clock can tick between any two turns of the event loop, so work is counted by the turn and never timed."""

import asyncio
from contextlib import contextmanager


@contextmanager
def steps_of(progress):
    """Yields a list, which is filled with how far `progress()` has got in each turn of the loop."""
    loop, steps = asyncio.get_running_loop(), []

    def look(before):
        nonlocal looking
        now = progress()
        steps.extend([now - before] if now != before else [])
        looking = loop.call_soon(look, now)

    looking = loop.call_soon(look, progress())
    try:
        yield steps
    finally:
        looking.cancel()
