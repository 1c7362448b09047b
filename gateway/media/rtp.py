"""RTP packets (RFC 3550, section 5.1)."""

import struct
from dataclasses import dataclass
from typing import Self

VERSION = 2
RTCP_TYPES = range(64, 96)  # what RTCP looks like when it arrives on the RTP port (RFC 5761)

HEADER = struct.Struct("!BBHII")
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
        if len(data) < HEADER.size:
            raise MalformedPacket("shorter than the fixed header")
        flags, kind, sequence, timestamp, ssrc = HEADER.unpack_from(data)
        if flags >> 6 != VERSION:
            raise MalformedPacket(f"version {flags >> 6}")
        if kind & 0x7F in RTCP_TYPES:
            raise MalformedPacket("RTCP")
        has_padding, has_extension, csrc_count = flags & 0x20, flags & 0x10, flags & 0x0F
        start = HEADER.size + 4 * csrc_count
        if has_extension:
            start += 4 + 4 * int.from_bytes(data[start + 2 : start + 4])
        end = len(data) - (data[-1] if has_padding else 0)
        if start > end:
            raise MalformedPacket("shorter than its header and padding claim")
        return cls(kind & 0x7F, sequence, timestamp, ssrc, data[start:end], bool(kind & 0x80))

    def serialize(self) -> bytes:
        kind, sequence = self.marker << 7 | self.payload_type, self.sequence & 0xFFFF
        return HEADER.pack(PLAIN, kind, sequence, self.timestamp & 0xFFFFFFFF, self.ssrc) + self.payload


def is_rtcp(data: bytes) -> bool:
    return len(data) > 1 and data[1] & 0x7F in RTCP_TYPES


def distance(start: int, end: int, bits: int) -> int:
    """The signed step from `start` to `end` on a counter that wraps around."""
    half = 1 << bits - 1
    return (end - start + half) % (2 * half) - half
