"""Takes a call's audio off the media clock, and hands it to a thread a second at a time."""

import asyncio
import os
import re
import secrets
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import structlog

from gateway.audio.sound import Frame, Samples, to_pcm16
from gateway.call.call import Call
from gateway.records.journal import Record, day_named
from gateway.records.stereo import LEFT, RIGHT, Piece, StereoFile, read_label
from gateway.timeline import Event

FOLDER = "recordings"
NAME = re.compile(rf"{FOLDER}/\d{{4}}-\d\d-\d\d/\d{{6}}-[0-9a-f]+\.wav")
BACKLOG = 1000  # seconds of audio, of all calls together

log = structlog.get_logger()


class RecordingWriter:
    """The one thread that writes for all recorders, and the bound on what waits for it."""

    def __init__(self, data_dir: Path) -> None:
        self.data_dir = data_dir
        self.thread = ThreadPoolExecutor(1, "recordings")
        self.room = threading.Semaphore(BACKLOG)

    async def caught_up(self) -> None:
        await asyncio.wrap_future(self.thread.submit(lambda: None))

    def close(self) -> None:
        self.thread.shutdown(wait=False)


class _Unwritten:
    """One channel's frames, joined where they follow each other."""

    def __init__(self, channel: int) -> None:
        self._channel = channel
        self._runs: list[tuple[int, list[Samples]]] = []
        self._end: int | None = None

    def add(self, position: int, samples: Samples) -> None:
        if position != self._end:
            self._runs.append((position, []))
        self._runs[-1][1].append(samples)
        self._end = position + len(samples)

    def take(self) -> list[Piece]:
        """Converted here: on the thread, each array operation would take the interpreter from the clock again."""
        runs, self._runs, self._end = self._runs, [], None
        return [Piece(self._channel, position, to_pcm16(np.concatenate(frames))) for position, frames in runs]


class Recorder:
    """One of a call's taps. What cannot be written becomes silence, so the rest keeps its place."""

    def __init__(self, call: Call, writer: RecordingWriter) -> None:
        # The peer chooses the Call-ID, so it is no name for a file.
        self.name = (
            f"{FOLDER}/{datetime.fromtimestamp(call.started_at, UTC):%Y-%m-%d/%H%M%S}-{secrets.token_hex(8)}.wav"
        )
        info = call.info
        label = {"call_id": info.id, "bot": info.bot, "caller": info.caller, "started_at": round(call.started_at, 3)}
        self._file = StereoFile(writer.data_dir / self.name, call.rate, label)
        self._call_id, self._rate, self._writer = info.id, call.rate, writer
        self._caller, self._bot = _Unwritten(LEFT), _Unwritten(RIGHT)
        self._flush_at = 0
        self._failing = False
        call.timeline.listeners.append(self._on_event)

    def __call__(self, position: int, frames: list[Frame], sent: Samples) -> None:
        for frame in frames:
            self._caller.add(frame.position, frame.samples)
        self._bot.add(position, sent)
        if position >= self._flush_at:
            self._flush_at = position + self._rate
            self._flush()

    def _on_event(self, event: Event) -> None:
        if event.name == "ended":
            self._flush()

    def _flush(self) -> None:
        pieces = self._caller.take() + self._bot.take()
        if self._writer.room.acquire(blocking=False):
            self._writer.thread.submit(self._file.write, pieces).add_done_callback(self._written)
        else:
            self._report("the disk is not keeping up")

    def _written(self, writing: Future[None]) -> None:
        self._writer.room.release()
        if error := writing.exception():
            self._report(str(error))
        else:
            self._failing = False

    def _report(self, cause: str) -> None:
        if not self._failing:
            log.error("recording_gap", call_id=self._call_id, cause=cause)
        self._failing = True


def recorder_of(call: Call) -> Recorder | None:
    return next((tap for tap in call.taps if isinstance(tap, Recorder)), None)


def recording_of(record: Record, data_dir: Path) -> Path | None:
    """None if the call was not recorded, or the file is gone."""
    name = record.get("recording")
    path = data_dir / name if isinstance(name, str) and NAME.fullmatch(name) else None
    return path if path and os.path.isfile(path) else None  # noqa: PTH113 - `Path.is_file` raises without permission


def recording_days(data_dir: Path) -> dict[date, Path]:
    try:
        return {day: path for path in (data_dir / FOLDER).iterdir() if (day := day_named(path)) and path.is_dir()}
    except FileNotFoundError:
        return {}


def recordings_in(folder: Path) -> Iterator[Path]:
    with os.scandir(folder) as entries:
        yield from (folder / each.name for each in entries if NAME.fullmatch(f"{FOLDER}/{folder.name}/{each.name}"))


def label_of(path: Path) -> Record | None:
    with suppress(FileNotFoundError):  # it has just expired
        return read_label(path)
    return None
