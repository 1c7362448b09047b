"""Standard output and error that never block, whoever writes: the log, the SIP trace, or a `print` in a plug-in."""

import io
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stderr, redirect_stdout, suppress
from datetime import datetime
from typing import Any

from gateway.sip import Traced

BACKLOG = 10_000
FLUSH_S = 1


class _NonBlockingOutput(io.RawIOBase):
    """Its thread writes to the descriptor itself. Stuck in `sys.stdout`, it would hold a lock that the exit needs."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._chunks: queue.Queue[bytes | None] = queue.Queue(BACKLOG)
        self._writer = threading.Thread(target=self._write_queued, name="output", daemon=True)
        self._writer.start()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def isatty(self) -> bool:
        return os.isatty(self._descriptor)

    def write(self, data: Any) -> int:
        with suppress(queue.Full):
            self._chunks.put_nowait(bytes(data))
        return len(data)

    def close(self) -> None:
        if self._writer.is_alive() and not self.closed:
            with suppress(queue.Full):
                self._chunks.put(None, timeout=FLUSH_S)
                self._writer.join(FLUSH_S)
        super().close()

    def _write_queued(self) -> None:
        while (chunk := self._chunks.get()) is not None:
            with suppress(OSError):  # the reader has left, or the disk is full
                while chunk:
                    chunk = chunk[os.write(self._descriptor, chunk) :]


@contextmanager
def output_that_never_blocks() -> Iterator[None]:
    with ExitStack() as stack:
        for stream, redirect in ((sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr)):
            with suppress(AttributeError, io.UnsupportedOperation):  # it is closed, or is no file
                outlet: Any = stack.enter_context(closing(_NonBlockingOutput(stream.fileno())))
                text = io.TextIOWrapper(outlet, stream.encoding, "backslashreplace", write_through=True)
                stack.enter_context(redirect(text))
        yield


@contextmanager
def printing_sip(wanted: bool) -> Iterator[Callable[[Traced], None] | None]:
    """`--sip-trace`: signalling on standard output, where a slow reader cannot stall the calls."""
    if not wanted:
        yield None
        return
    with output_that_never_blocks():
        yield lambda message: print(f"{datetime.now().time().isoformat('milliseconds')} {message}\n", end="")
