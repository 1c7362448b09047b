"""A client's WebSocket frames (RFC 6455, section 5.2).

aiohttp sends a frame only from a task, with a system call for each. For fifty messages a second on every call, that
costs a sixth of the gateway's time.
"""

import random
import struct

import numpy as np

_TEXT, _BINARY, CLOSE, PING, PONG = 0x81, 0x82, 0x88, 0x89, 0x8A  # final frames
_MASKED = 0x80
_SHORT, _MEDIUM, _LONG = struct.Struct("!BB4s"), struct.Struct("!BBH4s"), struct.Struct("!BBQ4s")
_BYTE = np.dtype("u1")


def control_frame(kind: int, data: bytes) -> bytes:
    return bytes([kind]) + framed((data,))[1:]


def framed(messages: tuple[str | bytes, ...]) -> bytes:
    """A frame for each, with a key of its own. One operation masks them all."""
    plain: list[bytes] = []
    masks: list[bytes] = []
    for message in messages:
        kind, data = (_TEXT, message.encode()) if isinstance(message, str) else (_BINARY, message)
        size, key = len(data), random.getrandbits(32).to_bytes(4)
        if size < 126:
            header = _SHORT.pack(kind, _MASKED | size, key)
        elif size < 1 << 16:
            header = _MEDIUM.pack(kind, _MASKED | 126, size, key)
        else:
            header = _LONG.pack(kind, _MASKED | 127, size, key)
        plain += header, data
        masks += bytes(len(header)), key * (size // 4), key[: size % 4]
    return (np.frombuffer(b"".join(plain), _BYTE) ^ np.frombuffer(b"".join(masks), _BYTE)).tobytes()
