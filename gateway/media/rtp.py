"""RTP packets (RFC 3550, section 5.1)."""

import struct
from dataclasses import dataclass
from typing import Self

VERSION = 2
RTCP_TYPES = range(64, 96)  # what RTCP looks like when it arrives on the RTP port (RFC 5761)
_RTCP_KINDS = frozenset(marker | kind for kind in RTCP_TYPES for marker in (0, 0x80))

HEADER = struct.Struct("!BBHII")
HEADER_BYTES = HEADER.size
PLAIN = VERSION << 6  # no padding, extension or CSRC


class MalformedPacket(ValueError):
    pass


@dataclass(slots=True)
class Packet:
    payload_type: int
    sequence: int
    timestamp: int
    ssrc: int
    payload: bytes
    marker: bool = False

    @classmethod
    def parse(cls, data: bytes) -> Self:
        if len(data) < HEADER_BYTES:
            raise MalformedPacket("shorter than the fixed header")
        flags, kind, sequence, timestamp, ssrc = HEADER.unpack_from(data)
        if kind in _RTCP_KINDS:
            raise MalformedPacket("RTCP")
        payload = data[HEADER_BYTES:] if flags == PLAIN else _payload_of(data, flags)
        return cls(kind & 0x7F, sequence, timestamp, ssrc, payload, kind > 0x7F)

    def serialize(self) -> bytes:
        kind, sequence = self.marker << 7 | self.payload_type, self.sequence & 0xFFFF
        return HEADER.pack(PLAIN, kind, sequence, self.timestamp & 0xFFFFFFFF, self.ssrc) + self.payload


def _payload_of(data: bytes, flags: int) -> bytes:
    if flags >> 6 != VERSION:
        raise MalformedPacket(f"version {flags >> 6}")
    has_padding, has_extension, csrc_count = flags & 0x20, flags & 0x10, flags & 0x0F
    start = HEADER_BYTES + 4 * csrc_count
    if has_extension:
        start += 4 + 4 * int.from_bytes(data[start + 2 : start + 4])
    end = len(data) - (data[-1] if has_padding else 0)
    if start > end:
        raise MalformedPacket("shorter than its header and padding claim")
    return data[start:end]


def is_rtcp(data: bytes) -> bool:
    return len(data) > 1 and data[1] in _RTCP_KINDS


def distance(start: int, end: int, bits: int) -> int:
    """The signed step from `start` to `end` on a counter that wraps around."""
    half = 1 << bits - 1
    return (end - start + half) % (2 * half) - half
