"""The clock can tick between any two turns of the event loop, so work is counted by the turn and never timed."""

import asyncio
import sys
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


@contextmanager
def calls_in_each_turn():
    """Counts the calls of functions, for work that has no other sign of progress."""
    calls = 0

    def count(_frame, event, _argument):
        nonlocal calls
        calls += event in ("call", "c_call")

    with steps_of(lambda: calls) as steps:
        sys.setprofile(count)
        try:
            yield steps
        finally:
            sys.setprofile(None)
            steps.append(calls - sum(steps))
