"""Unix time that does not jump. A step of the wall clock must neither expire what waits, nor put it off."""

import time

_OFFSET = time.time() - time.monotonic()


def now() -> float:
    return time.monotonic() + _OFFSET
