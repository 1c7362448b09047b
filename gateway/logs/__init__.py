"""Logging that never makes the media clock wait: a thread does the rendering and the writing."""

import json
import logging
import queue
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

import structlog
from structlog.typing import EventDict, WrappedLogger

from gateway.logs.redaction import traceback_without_messages, withhold
from gateway.terminal import printable, printable_lines

BACKLOG = 10_000
FLUSH_S = 1

_JSON = structlog.processors.JSONRenderer(ensure_ascii=False)


class _Stderr(logging.StreamHandler[TextIO]):
    def handleError(self, record: logging.LogRecord) -> None:
        """`logging` would print the line as it came, with whatever was to be withheld."""
        with suppress(OSError, ValueError):  # as when the log is a file on a full disk
            print(json.dumps({"event": "log_line_lost", "level": "error"}), file=self.stream, flush=True)


class _BackgroundHandler(logging.Handler):
    def __init__(self, output: logging.Handler) -> None:
        super().__init__()
        self._output = output
        self._records: queue.Queue[logging.LogRecord | None] = queue.Queue(BACKLOG)
        self._writer = threading.Thread(target=self._write, name="log", daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(queue.Full):  # a blocked reader costs log lines, not calls
            self._records.put_nowait(record)

    def finish(self) -> None:
        with suppress(queue.Full):
            self._records.put_nowait(None)
            self._writer.join(FLUSH_S)

    def _write(self) -> None:
        while record := self._records.get():
            self._output.emit(record)


def _as_text(_logger: WrappedLogger, _method: str, line: EventDict) -> EventDict:
    """The renderer escapes what is inside a list or a dict, but prints a string as it is."""
    return {
        printable(key): (printable_lines if key == "exception" else printable)(value)
        if isinstance(value, str)
        else value
        for key, value in line.items()
    }


def _as_json(logger: WrappedLogger, method: str, line: EventDict) -> str:
    """JSON itself leaves the 8-bit controls and the marks that reverse text unescaped."""
    text = str(_JSON(logger, method, line))
    return (
        text if text.isprintable() else "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text)
    )


@contextmanager
def logging_to_stderr(level: str, style: str = "auto", *, transcripts: bool = True) -> Iterator[None]:
    """Without `transcripts`, no line holds what was said or typed in a call."""
    terminal = sys.stderr.isatty()
    # A plain traceback shows no local variables, which may be secrets.
    text = structlog.dev.ConsoleRenderer(colors=terminal, exception_formatter=structlog.dev.plain_traceback)
    readable = style == "text" or (style == "auto" and terminal)
    stamps: list[structlog.typing.Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper("iso"),
        structlog.processors.format_exc_info
        if transcripts
        else structlog.processors.ExceptionRenderer(traceback_without_messages),
    ]
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            *stamps,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: logging.getLogger("gateway"),
    )
    output = _Stderr()
    renderers: list[structlog.typing.Processor] = [_as_text, text] if readable else [_as_json]
    last: list[structlog.typing.Processor] = [] if transcripts else [withhold]
    last += [structlog.stdlib.ProcessorFormatter.remove_processors_meta, *renderers]
    output.setFormatter(structlog.stdlib.ProcessorFormatter(processors=last, foreign_pre_chain=stamps))
    handler = _BackgroundHandler(output)
    logging.getLogger("gateway").setLevel(level.upper())
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        handler.finish()
