"""A voice's answer, decoded and resampled as it arrives. libsndfile alone needs the whole file."""

import re
import struct
from collections.abc import AsyncIterator
from dataclasses import dataclass
from io import BytesIO
from typing import Self, TypeVar

import numpy as np
import soundfile
import soxr
from aiohttp import ClientResponse
from pydantic import BaseModel, ValidationError

from gateway.audio.sound import TELEPHONE_RATE, WIDEBAND_RATE, Samples, silence
from gateway.link import has_too_many_values, read_piece

LONGEST_HEADER = 1 << 16
LONGEST_LINE = 4 << 20  # a minute of audio in base64
_EXTENSIBLE = 0xFFFE
_SUBTYPES = {
    (1, 8): "PCM_U8",
    (1, 16): "PCM_16",
    (1, 24): "PCM_24",
    (1, 32): "PCM_32",
    (3, 32): "FLOAT",
    (6, 8): "ALAW",
    (7, 8): "ULAW",
}
_COMPRESSED = {b"ID3\x03": "MP3", b"ID3\x04": "MP3", b"OggS": "Ogg", b"fLaC": "FLAC"}
_TRAILERS = (b"LIST", b"id3 ", b"ID3 ")

M = TypeVar("M", bound=BaseModel)


class Undecodable(ValueError):
    """Its message says what was sent."""


@dataclass(frozen=True)
class _Format:
    rate: int
    subtype: str = "PCM_16"
    channels: int = 1
    frame_bytes: int = 2

    @classmethod
    def of_wav(cls, chunk: bytes) -> Self:
        tag, channels, rate, _, _, bits, inner_tag = struct.unpack_from("<HHIIHH8xH", chunk.ljust(26, b"\0"))
        subtype = _SUBTYPES.get((inner_tag if tag == _EXTENSIBLE else tag, bits))
        if not subtype or not 1 <= channels <= 8 or not 4000 <= rate <= 192_000:
            raise Undecodable(f"a kind of WAV that cannot be played (format {tag}, {bits} bits, {rate} Hz)")
        return cls(rate, subtype, channels, channels * bits // 8)

    def decode(self, data: bytes) -> Samples:
        raw = {"samplerate": self.rate, "channels": self.channels, "subtype": self.subtype, "endian": "LITTLE"}
        frames, _ = soundfile.read(BytesIO(data), dtype="float32", always_2d=True, format="RAW", **raw)
        samples: Samples = np.nan_to_num(frames).clip(-1, 1).mean(axis=1)
        return samples


class Decoder:
    """Chunks may end anywhere. The result is the same as for the body in one piece, so no seam can be heard."""

    def __init__(self, raw_rate: int, rate: int, content_type: str = "audio/pcm") -> None:
        self._content_type = content_type
        self._format, self._rate = _Format(raw_rate), rate
        self._resampler: soxr.ResampleStream | None = None
        self._pending = b""
        self._left: float = 0  # bytes of audio, after which a header or a trailer may come
        self._padding = 0
        self._over = False

    def feed(self, data: bytes) -> Samples:
        self._pending += data
        parts = [silence(0)]
        while not self._over and (self._left or self._find_audio()):
            count = int(min(len(self._pending), self._left))
            if not (count := count - count % self._format.frame_bytes):
                break
            audio, self._pending = self._pending[:count], self._pending[count:]
            self._left -= count
            self._resampler = self._resampler or soxr.ResampleStream(self._format.rate, self._rate, 1)
            parts.append(self._resampler.resample_chunk(self._format.decode(audio)))
        if len(self._pending) > LONGEST_HEADER:
            raise Undecodable("a WAV file with an endless header or trailer")
        return np.concatenate(parts)

    def finish(self) -> Samples:
        """What the resampler has held back."""
        return self._resampler.resample_chunk(silence(0), last=True) if self._resampler else silence(0)

    def _find_audio(self) -> bool:
        """A server that streams cannot know the length in its header, so what follows that length decides."""
        if len(magic := self._pending[self._padding :][:4]) < 4:
            return False
        if magic == b"RIFF":  # some servers send a file for each sentence
            return self._read_header()
        if not self._resampler:
            self._check_raw(magic)
        self._over, self._left = magic in _TRAILERS, np.inf
        return not self._over

    def _check_raw(self, magic: bytes) -> None:
        """Anything can be read as samples, and would reach the caller as loud noise."""
        kind = self._content_type
        if magic in _COMPRESSED:
            raise Undecodable(f"{_COMPRESSED[magic]} instead of PCM or WAV")
        is_mpeg = kind in ("audio/mpeg", "audio/mp3", "audio/aac") and re.match(rb"\xff[\xe0-\xfe]", magic)
        if is_mpeg or kind.startswith("text/") or kind == "application/json":
            raise Undecodable(f"{kind} instead of PCM or WAV")

    def _read_header(self) -> bool:
        at, found = self._padding + 12, None
        while at + 8 <= len(self._pending):
            name, size = struct.unpack_from("<4sI", self._pending, at)
            at += 8
            if name == b"data":
                if found is None or (self._resampler and found.rate != self._format.rate):
                    raise Undecodable("a damaged WAV file")
                self._format, self._pending = found, self._pending[at:]
                self._left, self._padding = size - size % found.frame_bytes or np.inf, size % 2
                return True
            if name == b"fmt " and at + size <= len(self._pending):
                found = _Format.of_wav(self._pending[at : at + size])
            at += size + size % 2
        return False


def rate_to_ask_for(rate: int) -> int:
    """Of a voice that offers a choice: a call's own rate needs no resampling."""
    return rate if rate in (TELEPHONE_RATE, WIDEBAND_RATE) else 24000


async def lines(response: ClientResponse) -> AsyncIterator[bytes]:
    """Those that are not blank. aiohttp's own limit for a line is a few seconds of audio."""
    rest = bytearray()
    while chunk := await read_piece(response):
        rest += chunk
        if b"\n" in chunk:
            *whole, rest = rest.split(b"\n")
            for line in filter(bytearray.strip, whole):
                yield bytes(line)
        if len(rest) > LONGEST_LINE:
            raise Undecodable("an endless line")
    if rest.strip():
        yield bytes(rest)


def parsed(kind: type[M], data: str | bytes) -> M:
    if has_too_many_values(data):
        raise Undecodable("a message of too many values")
    try:
        return kind.model_validate_json(data)
    except ValidationError:
        raise Undecodable("something other than audio and its times") from None
