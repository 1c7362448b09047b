"""Peers that ask too much of a gateway on loopback. Each does so for `seconds`, and returns what became of that."""

import asyncio
import base64
import gzip
import itertools
import json
import os
import resource
import socket
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass
from functools import cache

import aiohttp
from aiohttp import web

from gateway.bench.load.caller import LoadCaller
from gateway.bench.load.generator import call_generator
from gateway.bench.load.script import Script
from gateway.bench.phone import open_agent
from gateway.media.ports import PortPool
from gateway.media.rtp import Packet
from gateway.sip import Options, Uri

TOKEN = "for-this-benchmark"
STRANGER = "127.0.0.2"  # on loopback too, but not in `sip.allow`
LARGEST_AUDIO = base64.b64encode(b"\x90\x10" * 6_000_000).decode()  # 16 MB
LOGIN = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
PING = b"\x89\x00"


@dataclass(frozen=True)
class Target:
    sip: str
    http: str
    backend: socket.socket  # listens where the bots `stream` and `realtime` connect
    script: Script
    seconds: float

    def rounds(self) -> Iterator[int]:
        until = time.monotonic() + self.seconds
        return itertools.takewhile(lambda _: time.monotonic() < until, itertools.count())

    def uri(self, bot: str) -> Uri:
        return Uri.parse(f"sip:{bot}@{self.sip}")


def prepare() -> None:
    """In the peers' process, before there are calls. These come first, for they share the host's cores with it."""
    os.nice(10)
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    _packed_zeros()


async def nobody(target: Target) -> str:
    await asyncio.sleep(target.seconds)
    return ""


async def packed_post(target: Target) -> str:
    """No token, and 400 kB that unpack to 400 MB."""
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    return await _ask_again_and_again(target, 1, "POST", "/calls", headers, _packed_zeros())


async def probes(target: Target) -> str:
    """`/healthz` on 100 connections."""
    return await _ask_again_and_again(target, 100, "GET", "/healthz", {})


async def scrapes(target: Target) -> str:
    """`/metrics` of 500 bots."""
    return await _ask_again_and_again(target, 1, "GET", "/metrics", LOGIN)


async def reloads(target: Target) -> str:
    """Of 500 bots, one after another."""
    return await _ask_again_and_again(target, 1, "POST", "/reload", LOGIN)


async def console_offers(target: Target) -> str:
    """Test calls without audio in their offer. The first makes the gateway import its WebRTC stack."""
    return await _ask_again_and_again(target, 1, "POST", "/console/api/calls", LOGIN, b'{"bot": "good", "sdp": "v=0"}')


async def idle_connections(target: Target) -> str:
    host, _, port = target.http.rpartition(":")
    over, readers = asyncio.create_task(asyncio.sleep(target.seconds)), []
    with ExitStack() as stack:
        for _ in range(2300):
            reader, writer = await asyncio.open_connection(host, port)
            stack.callback(writer.close)
            readers.append(reader)
        await over
        return f"{sum(not reader.at_eof() for reader in readers)} of {len(readers)} left open"


async def huge_messages(target: Target) -> str:
    """16 MB of audio at a time, each after a `clear`."""
    frames = _frame({"event": "clear"}) + _frame({"event": "media", "media": {"payload": LARGEST_AUDIO}})
    async with _backend_of_a_call(target, "stream") as backend:
        return f"{await backend.repeat(frames)} sent"


async def pings(target: Target) -> str:
    async with _backend_of_a_call(target, "stream") as backend:
        await backend.repeat(PING * 10_000)
        return f"{backend.received['pong']} answered"


async def bare_marks(target: Target) -> str:
    async with _backend_of_a_call(target, "stream") as backend:
        await backend.repeat(_frame({"event": "mark", "mark": {"name": "again"}}) * 1000)
        return f"{backend.received['mark']} returned"


async def transcripts(target: Target) -> str:
    """Each is logged, and goes into the call's record and to its webhook when the call ends."""
    async with _backend_of_a_call(target, "stream") as backend:
        frames = _frame({"event": "transcript", "transcript": {"text": "ja"}}) * 1000
        return f"{1000 * await backend.repeat(frames)} sent"


async def queued_marks(target: Target) -> str:
    """70 s of audio with a mark every 20 ms, which the caller interrupts."""
    async with _backend_of_a_call(target, "stream", interrupts=True) as backend:
        for number, audio in enumerate(itertools.islice(itertools.cycle(target.script.reply), 3500)):
            media = {"event": "media", "media": {"payload": base64.b64encode(audio).decode()}}
            backend.transport.write(_frame(media) + _frame({"event": "mark", "mark": {"name": str(number)}}))
        await asyncio.sleep(target.seconds)
        return f"{backend.received['mark']} of 3500 returned"


async def huge_deltas(target: Target) -> str:
    """OpenAI's realtime protocol, with 16 MB of audio at a time."""
    delta = {"type": "response.output_audio.delta", "response_id": "r", "item_id": "i", "delta": LARGEST_AUDIO}
    async with _backend_of_a_call(target, "realtime") as backend:
        return f"{await backend.repeat(_frame(delta))} sent"


async def sip_flood(target: Target) -> str:
    """20,000 INVITEs a second over UDP, from an address that is not admitted."""
    uri = target.uri("stream")
    fields = f"Via: SIP/2.0/UDP {STRANGER};rport;branch=z9hG4bK1\r\nFrom: <sip:a@b>;tag=1\r\nTo: <{uri}>\r\n"
    invite = f"INVITE {uri} SIP/2.0\r\n{fields}Call-ID: flood\r\nCSeq: 1 INVITE\r\n\r\n".encode()
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind((STRANGER, 0))
        return await _send_bursts(target, 100, lambda _: udp.sendto(invite, (uri.host, uri.port or 0)))


async def rtp_flood(target: Target) -> str:
    """A caller who sends 5,000 packets a second, each with half a second of audio."""
    agent, audio = await open_agent(target.uri("good"), Options(codecs=("PCMU",))), b"".join(target.script.reply[:25])
    try:
        with closing(PortPool(agent.address.host).open()) as sockets:
            media = (await agent.dial(target.uri("good"), sockets.port)).media
            assert media  # the answer to our offer
            return await _send_bursts(
                target,
                25,
                lambda n: sockets.rtp.write(Packet(0, n, n * len(audio), 1, audio).serialize(), media.remote),
            )
    finally:
        await agent.close()


PEERS: dict[str, Callable[[Target], Awaitable[str]]] = {
    peer.__name__: peer
    for peer in (
        *(nobody, packed_post, probes, scrapes, reloads, console_offers, idle_connections),
        *(huge_messages, pings, bare_marks, transcripts, queued_marks, huge_deltas, sip_flood, rtp_flood),
    )
}


async def _ask_again_and_again(
    target: Target, clients: int, method: str, path: str, headers: dict[str, str], body: bytes | None = None
) -> str:
    answers: Counter[int | str] = Counter()

    async def ask(http: aiohttp.ClientSession) -> None:
        for _ in target.rounds():
            try:
                async with http.request(method, f"http://{target.http}{path}", headers=headers, data=body) as response:
                    await response.read()
                    answers[response.status] += 1
            except aiohttp.ClientError:
                answers["no answer"] += 1

    async with aiohttp.ClientSession() as http:
        await asyncio.gather(*(ask(http) for _ in range(clients)))
    return ", ".join(f"{count} times {answer}" for answer, count in answers.items())


async def _send_bursts(target: Target, size: int, send: Callable[[int], object]) -> str:
    """200 a second."""
    began, numbers = time.monotonic(), itertools.count()
    for burst in target.rounds():
        for _ in range(size):
            send(next(numbers))
        await asyncio.sleep(began + (burst + 1) / 200 - time.monotonic())
    return f"{next(numbers)} sent"


class _Backend:
    """Writes frames as they are, since a library would be slower than the gateway."""

    transport: asyncio.Transport

    def __init__(self, target: Target) -> None:
        self.received: Counter[str] = Counter()
        self.connected = asyncio.Event()
        self._target = target

    async def serve(self, request: web.Request) -> web.StreamResponse:
        await (stream := web.WebSocketResponse(autoping=False, compress=False)).prepare(request)
        assert request.transport
        self.transport = request.transport
        async for message in stream:
            body = message.json() if message.type is web.WSMsgType.TEXT else {"event": message.type.name.lower()}
            self.received[kind := body.get("event") or body["type"]] += 1
            if kind == "session.update":
                await stream.send_json({"type": "session.updated"})
            if kind in ("start", "session.update"):
                self.connected.set()
        return stream

    async def repeat(self, frames: bytes) -> int:
        """As fast as they are taken. Returns how often."""
        written = 0
        for _ in self._target.rounds():
            if not self.transport.get_write_buffer_size() and not self.transport.is_closing():
                self.transport.write(frames)
                written += 1
            await asyncio.sleep(0.001)
        return written


@asynccontextmanager
async def _backend_of_a_call(target: Target, bot: str, *, interrupts: bool = False) -> AsyncIterator[_Backend]:
    backend, app = _Backend(target), web.Application()
    app.router.add_get("/{path:.*}", backend.serve)
    await (runner := web.AppRunner(app, shutdown_timeout=0.2)).setup()
    await web.SockSite(runner, target.backend).start()
    caller = LoadCaller(target.script.caller_audio(), probe=interrupts)
    try:
        async with call_generator(target.uri(bot)) as generator, generator.call(target.uri(bot), caller):
            await asyncio.wait_for(backend.connected.wait(), 5)
            yield backend
    finally:
        with suppress(AttributeError):  # it never connected
            backend.transport.abort()
        await runner.cleanup()


@cache
def _packed_zeros() -> bytes:
    return gzip.compress(bytes(400_000_000))


def _frame(message: object) -> bytes:
    size = len(data := json.dumps(message).encode())
    length = (
        bytes([size]) if size < 126 else b"\x7e" + size.to_bytes(2) if size < 1 << 16 else b"\x7f" + size.to_bytes(8)
    )
    return b"\x81" + length + data
