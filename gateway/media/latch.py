"""Symmetric RTP (RFC 4961): which sender is the peer, and so where our audio goes."""

from dataclasses import dataclass
from enum import IntEnum

from gateway.media.reorder import LARGEST_STEP
from gateway.media.rtp import Packet, distance
from gateway.net import Address

PROBATION = 2  # packets in sequence that make a stream (RFC 3550, appendix A.1)
REBINDING_S = 0.06  # of silence at the old address, before the same stream is followed to a new one
STRAGGLERS = 100  # packets that the source before a re-INVITE may still send without winning our audio back
LONGEST_CLAIM = 250  # packets that an equal rival must send while the source is silent, at most
MOST_RIVALS = 16


class Trust(IntEnum):
    NONE = 0
    SIGNALLING_HOST = 1
    SDP_HOST = 2
    SDP_ADDRESS = 3


@dataclass(slots=True)
class _Sender:
    address: Address
    trust: Trust
    latest: Packet
    heard_at: float
    packets: int = 1

    def continued_by(self, packet: Packet) -> bool:
        step = distance(self.latest.sequence, packet.sequence, 16)
        return packet.ssrc == self.latest.ssrc and 0 < step <= LARGEST_STEP


class Latch:
    def __init__(self, remote: Address, signalling_host: str | None, former: Address | None = None) -> None:
        """`former` is the source from before the SDP address changed."""
        self.remote, self.signalling_host, self._former = remote, signalling_host, former
        self.destination = remote
        self._source: _Sender | None = None
        self._rivals: dict[Address, _Sender] = {}  # with their packets since the source's last

    def trust(self, address: Address) -> Trust:
        if address.host == self.remote.host:
            return Trust.SDP_ADDRESS if address.port == self.remote.port else Trust.SDP_HOST
        return Trust.SIGNALLING_HOST if address.host == self.signalling_host else Trust.NONE

    def admits(self, packet: Packet, address: Address, now: float, *, authentic: bool = False) -> bool:
        """Whether the packet is the peer's. `authentic` means that SRTP has proved it."""
        source = self._source
        if source and address == source.address:
            source.latest, source.heard_at = packet, now
            source.packets += 1
            if self._rivals:
                self._rivals = {key: rival for key, rival in self._rivals.items() if rival.trust > source.trust}
            return True
        trust = self.trust(address)
        if authentic:
            overtaken = (
                source
                and packet.ssrc == source.latest.ssrc
                and distance(source.latest.sequence, packet.sequence, 16) < 0
            )
            if not overtaken:
                self._source, self.destination = _Sender(address, trust, packet, now), address
            return True
        if trust is Trust.NONE:
            return False
        rival = self._count(packet, address, trust, now)
        if self._wins(rival, now):
            self._source, self.destination = rival, address
            self._rivals.clear()
            return True
        return source is None  # the call's first word must not be lost to the probation

    def _count(self, packet: Packet, address: Address, trust: Trust, now: float) -> _Sender:
        earlier = self._rivals.pop(address, None)
        packets = earlier.packets + 1 if earlier and earlier.continued_by(packet) else 1
        if len(self._rivals) >= MOST_RIVALS:
            del self._rivals[next(iter(self._rivals))]
        rival = self._rivals[address] = _Sender(address, trust, packet, now, packets)
        return rival

    def _wins(self, rival: _Sender, now: float) -> bool:
        source = self._source
        if rival.trust is Trust.SDP_ADDRESS:
            return True
        if rival.packets < (STRAGGLERS if rival.address == self._former else PROBATION):
            return False
        if source is None or rival.trust > source.trust:
            return True
        if now - source.heard_at < REBINDING_S:
            return False
        if source.continued_by(rival.latest):
            rival.packets += source.packets
            return True
        # Nothing tells two equals apart but persistence: the longer the source has sent, the longer it may pause.
        return rival.trust == source.trust and rival.packets > min(source.packets, LONGEST_CLAIM)
