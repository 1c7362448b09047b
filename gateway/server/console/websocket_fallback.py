"""Carries a test call over a WebSocket where WebRTC finds no path.

That is so through a tunnel or a container's published port, and in Chromium on a machine that has only loopback.
Binary messages are 16-bit samples at 8 kHz, text ones are keys. They become RTP here, so the leg sees no difference.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import count

import numpy as np
from aiohttp import WSMsgType, web

from gateway.audio import g711
from gateway.audio.sound import to_pcm16
from gateway.media.dtmf import DIGITS, PRESS, TelephoneEvent
from gateway.media.route import Route
from gateway.media.rtp import Packet
from gateway.throttle import Pacer

PROTOCOL = "pcm"
LARGEST_MESSAGE = 4096
UNSENT_PACKETS = 10
SSRC = 1


class WebSocketFallback:
    name = "websocket"

    def __init__(self, socket: web.WebSocketResponse, route: Route, pacer: Pacer) -> None:
        """`socket` must leave pings to this, for aiohttp would answer any number of them in one go."""
        self._socket, self._route, self._codec = socket, route, g711.CODECS[route.codec]
        self._pacer = pacer
        self._unsent: asyncio.Queue[bytes] = asyncio.Queue(UNSENT_PACKETS)

    async def run(self, on_connected: Callable[[], None], on_rtp: Callable[[bytes], None]) -> None:
        on_connected()
        sending = asyncio.create_task(self._send_all())
        sequences, position, keys_type = count(), 0, self._route.dtmf_payload_type
        try:
            async for message in self._socket:
                if message.type is WSMsgType.BINARY:
                    samples = np.frombuffer(message.data, "<i2", len(message.data) // 2)
                    payload = self._codec.encode((samples / 32768).astype(np.float32))
                    on_rtp(Packet(self._route.payload_type, next(sequences), position, SSRC, payload).serialize())
                    position += len(samples)
                elif message.type is WSMsgType.TEXT and message.data in set(DIGITS) and keys_type is not None:
                    press, sequence = TelephoneEvent(DIGITS.index(message.data), True, PRESS), next(sequences)
                    # A press is known by its timestamp, and two may come between two frames.
                    on_rtp(Packet(keys_type, sequence, 2 * PRESS * sequence, SSRC, press.serialize()).serialize())
                elif message.type is WSMsgType.PING:
                    with suppress(ConnectionError):
                        await self._socket.pong(message.data)
                if self._pacer.count(0):  # none is large
                    await self._pacer.pause()
        finally:
            sending.cancel()

    def send(self, rtp: bytes) -> None:
        with suppress(asyncio.QueueFull):
            self._unsent.put_nowait(rtp)

    async def _send_all(self) -> None:
        with suppress(ConnectionError):
            while True:
                samples = self._codec.decode(Packet.parse(await self._unsent.get()).payload)
                await self._socket.send_bytes(to_pcm16(samples).astype("<i2").tobytes())
