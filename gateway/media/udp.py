"""A UDP socket that is polled, and still knows when each datagram arrived."""

import select
import socket
import struct
import sys
import time
from contextlib import suppress

from gateway.net import Address

LARGEST_DATAGRAM = 4096
ORDINARY_DATAGRAM = 256  # room for 20 ms of audio with SRTP

_SO_TIMESTAMP = {"linux": 29, "darwin": 0x400}.get(sys.platform)  # the socket module has no name for it
_TIMEVAL = struct.Struct("li")
_ANCILLARY_BYTES = 64
_MAPPED = "::ffff:"  # how a socket on :: sees an IPv4 peer


# Its bytes, source and arrival. That is the kernel's Unix time: the poll's would add a tick to jitter and round trip.
Datagram = tuple[bytes, Address, float]


class UdpSocket:
    def __init__(self, host: str, port: int) -> None:
        self._ipv6 = ":" in host
        self._socket = socket.socket(socket.AF_INET6 if self._ipv6 else socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind((host, port))
        except OSError:
            self._socket.close()
            raise
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]
        self.unsent = 0
        self._source = Address("", 0)
        self._poll = select.poll()  # a quarter of the cost of a read that finds nothing
        self._poll.register(self._socket, select.POLLIN)
        if _SO_TIMESTAMP:
            with suppress(OSError):
                self._socket.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMP, 1)

    @property
    def has_data(self) -> bool:
        return bool(self._poll.poll(0))

    def read(self, most: int) -> list[Datagram]:
        """At most so many. A large one counts as several, for its cost grows with its size."""
        datagrams: list[Datagram] = []
        while True:
            try:
                data, ancillary, _, source = self._socket.recvmsg(LARGEST_DATAGRAM, _ANCILLARY_BYTES)
            except OSError:  # nothing was waiting, or only an ICMP error
                break
            seconds, microseconds = _TIMEVAL.unpack_from(ancillary[0][2]) if ancillary else (time.time(), 0)
            if source != self._source:
                self._source = Address(source[0].removeprefix(_MAPPED) if "." in source[0] else source[0], source[1])
            datagrams.append((data, self._source, seconds + microseconds / 1e6))
            if not self._poll.poll(0) or (most := most - 1 - len(data) // ORDINARY_DATAGRAM) <= 0:
                break
        return datagrams

    def write(self, data: bytes, to: Address) -> bool:
        """False for a full buffer or a missing route: to the peer it is a lost packet."""
        try:
            self._socket.sendto(data, (_MAPPED + to.host, to.port) if self._ipv6 and ":" not in to.host else to)
        except (OSError, TypeError, ValueError):  # the last two are for an IPv6 scope that no interface can have
            self.unsent += 1
            return False
        return True

    def close(self) -> None:
        self._socket.close()
