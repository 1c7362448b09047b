"""A stereo WAV file that grows, and is whole after every write. Everything here blocks."""

import json
import os
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gateway.records.journal import Record, decode, open_private

LEFT, RIGHT = 0, 1
PAIR = 4  # bytes in a sample of both channels
LARGEST = 2**32 - 1
SPAN_S = 2  # pieces this near share one write; a stall can put two of them hours apart
# RIFF, the format, and the start of a list with one comment
_HEAD = struct.Struct("<4sI4s 4sIHHIIHH 4sI4s4sI")


class Piece(NamedTuple):
    channel: int
    position: int
    samples: NDArray[np.int16]


class StereoFile:
    """It holds no descriptor between writes, so there is nothing to close, and a file that was erased stays so."""

    def __init__(self, path: Path, rate: int, label: Record) -> None:
        """`label` becomes the file's comment. It tells whose call this was if a crash leaves no record."""
        self._path, self._rate = path, rate
        text = json.dumps(label).encode()
        self._comment = text + bytes(2 - len(text) % 2)
        self._length = 0  # in samples
        self._data_at = len(self._header())
        self._created = False

    def write(self, pieces: Iterable[Piece]) -> None:
        """Where pieces overlap the later one stands, and where there is none there is silence."""
        spans: list[list[Piece]] = []
        for piece in pieces:
            if piece.position < 0 or self._data_at + (piece.position + len(piece.samples)) * PAIR >= LARGEST:
                continue
            if not spans or abs(piece.position - spans[-1][0].position) > SPAN_S * self._rate:
                spans.append([])
            spans[-1].append(piece)
        if not self._created:
            self._create()
        file = os.open(self._path, os.O_RDWR)
        try:
            for span in spans:
                self._overlay(file, span)
            _write_at(file, self._header(), 0)
        finally:
            os.close(file)

    def _create(self) -> None:
        for folder in (self._path.parent.parent, self._path.parent):
            folder.mkdir(mode=0o700, exist_ok=True)
        try:
            with open(self._path, "wb", opener=open_private) as file:
                file.write(self._header())
        except OSError:
            self._path.unlink(missing_ok=True)
            raise
        self._created = True

    def _overlay(self, file: int, pieces: list[Piece]) -> None:
        start = min(piece.position for piece in pieces)
        end = max(piece.position + len(piece.samples) for piece in pieces)
        offset, size = self._data_at + start * PAIR, (end - start) * PAIR
        data = bytearray(os.pread(file, size, offset).ljust(size, b"\0"))
        pairs = np.frombuffer(data, "<i2").reshape(-1, 2)
        for channel, position, samples in pieces:
            pairs[position - start : position - start + len(samples), channel] = samples
        _write_at(file, bytes(data), offset)
        self._length = max(self._length, end)

    def _header(self) -> bytes:
        comment, size = self._comment, self._length * PAIR
        riff = b"RIFF", _HEAD.size + len(comment) + size, b"WAVE"
        form = b"fmt ", 16, 1, 2, self._rate, self._rate * PAIR, PAIR, 16
        info = b"LIST", 12 + len(comment), b"INFO", b"ICMT", len(comment)
        return _HEAD.pack(*riff, *form, *info) + comment + struct.pack("<4sI", b"data", size)


def read_label(path: Path) -> Record | None:
    """With `duration_s`. None for a file that is not one of ours."""
    with path.open("rb") as file:
        head = file.read(_HEAD.size)
        if len(head) < _HEAD.size:
            return None
        *_, bytes_a_second, _, _, _, _, _, kind, size = _HEAD.unpack(head)
        label = decode(file.read(size).rstrip(b"\0")) if kind == b"ICMT" and bytes_a_second else None
        return label and {**label, "duration_s": round(int.from_bytes(file.read(8)[4:], "little") / bytes_a_second, 3)}


def _write_at(file: int, data: bytes, offset: int) -> None:
    while data:
        written = os.pwrite(file, data, offset)
        data, offset = data[written:], offset + written
