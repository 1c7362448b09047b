"""Packet loss and jitter. They act on finished RTP packets, so the bot sees gaps and swaps in the sequence."""

import asyncio
from dataclasses import dataclass
from random import Random

from gateway.media.udp import UdpSocket
from gateway.net import Address


@dataclass(frozen=True)
class Impairment:
    loss: float
    jitter_s: float
    dice: Random

    def apply_to(self, udp: UdpSocket) -> None:
        """From now on each datagram that it writes is lost, or late by up to `jitter_s`."""
        write = udp.write

        def impaired(data: bytes, to: Address) -> bool:
            if self.dice.random() < self.loss:
                return True
            if not self.jitter_s:
                return write(data, to)
            asyncio.get_running_loop().call_later(self.dice.uniform(0, self.jitter_s), write, data, to)
            return True

        udp.write = impaired  # type: ignore[method-assign]  # a real call's socket pays nothing for this
