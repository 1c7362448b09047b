"""Places the calls and carries their RTP, all on one clock."""

import asyncio
import itertools
import secrets
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, closing
from random import Random

from gateway.audio.sound import FRAME_S
from gateway.bench.load.caller import LoadCaller, Received
from gateway.bench.load.script import PAYLOAD_BYTES
from gateway.bench.phone import open_agent
from gateway.media.ports import PortPool, RtpSockets
from gateway.media.rtp import MalformedPacket, Packet
from gateway.media.srtp import Protector, SrtpKeys, Verifier
from gateway.sip import Media, Options, Session, Uri, UserAgent

PHASES = 4  # real callers are not in step with each other, nor with the gateway's clock
READ_EVERY = 5  # ticks; the kernel has noted when each packet came
MOST_READ = 1000
ANSWER_S = 10
LATE_S = FRAME_S
LOST, REORDERED = 0.02, 0.01  # of a lossy line's packets


class LossyLink:
    """Drops some packets, and holds some back until the next has passed."""

    def __init__(self, seed: str) -> None:
        self._random = Random(seed).random
        self._held: tuple[bytes, ...] = ()

    def deliver(self, packet: bytes) -> tuple[bytes, ...]:
        draw = self._random()
        if draw < LOST:
            return ()
        if draw < LOST + REORDERED and not self._held:
            self._held = (packet,)
            return ()
        held, self._held = self._held, ()
        return packet, *held


class _RtpSession:
    def __init__(self, caller: LoadCaller, session: Session, sockets: RtpSockets, link: LossyLink | None) -> None:
        self._caller, self._session, self._socket, self._link = caller, session, sockets.rtp, link
        self._ssrc = secrets.randbits(32)
        self._sent = 0
        self._keys: SrtpKeys | None = None
        self._protector: Protector | None = None
        self._verifier: Verifier | None = None
        assert session.media  # the answer to our offer
        self._configure(session.media)
        session.on_media = self._configure

    def tick(self, now: float) -> None:
        if self._caller.echo or self._sent % READ_EVERY == 0:
            self.receive()
        if not self._session.ended.done():
            self._send(self._caller.speak(now))
        self._sent += 1

    def receive(self) -> None:
        packets: list[Received] = []
        for data, _, arrival in self._socket.read(MOST_READ):
            try:
                packet = Packet.parse(self._verifier.unprotect(data, rtcp=False) if self._verifier else data)
            except MalformedPacket:
                continue
            if packet.payload_type in self._media.formats:
                packets.append((packet.timestamp, packet.payload, arrival))
        if packets:
            self._caller.hear(packets)

    def _send(self, payload: bytes) -> None:
        data = Packet(self._media.payload_type, self._sent, self._sent * PAYLOAD_BYTES, self._ssrc, payload).serialize()
        if self._protector:
            data = self._protector.rtp(data)
        for datagram in self._link.deliver(data) if self._link else (data,):
            self._socket.write(datagram, self._media.remote)

    def _configure(self, media: Media) -> None:
        self._media = media
        if not media.srtp:
            return
        old, keys = self._keys, SrtpKeys(media.srtp.suite, media.srtp.local_key, media.srtp.remote_key)
        # A re-INVITE that keeps a key must keep its rollover counter too.
        if not old or old.local_key != keys.local_key:
            self._protector = Protector(keys)
        if not old or old.remote_key != keys.remote_key:
            self._verifier = Verifier(keys)
        self._keys = keys


class CallGenerator:
    def __init__(self, agents: Mapping[tuple[str, bool], UserAgent]) -> None:
        """A user agent makes one kind of offer, so there is one for each codec, with SRTP and without."""
        self.ticks = self.late_ticks = 0
        self._agents = agents
        self._ports = PortPool(agents["PCMU", False].address.host)
        self._phases: list[set[_RtpSession]] = [set() for _ in range(PHASES)]
        self._next_phase = itertools.cycle(self._phases)

    @asynccontextmanager
    async def call(
        self,
        target: Uri,
        caller: LoadCaller,
        *,
        user: str = "load",
        srtp: bool = False,
        lossy: bool = False,
        timeout_s: float = ANSWER_S,
    ) -> AsyncIterator[Session]:
        """Raises CallFailed or NoPortLeft."""
        phase = next(self._next_phase)
        with closing(self._ports.open()) as sockets:
            session = await self._agents[caller.codec, srtp].dial(target, sockets.port, user=user, timeout_s=timeout_s)
            phase.add(rtp := _RtpSession(caller, session, sockets, LossyLink(user) if lossy else None))
            try:
                yield session
            finally:
                phase.remove(rtp)
                rtp.receive()
                session.hang_up()

    async def run_clock(self) -> None:
        origin = time.monotonic()
        while True:
            early_s = origin + self.ticks * FRAME_S / PHASES - time.monotonic()
            self.late_ticks += early_s < -LATE_S
            await asyncio.sleep(max(early_s, 0))
            now = time.time()
            for rtp in self._phases[self.ticks % PHASES]:
                rtp.tick(now)
            self.ticks += 1


@asynccontextmanager
async def call_generator(target: Uri) -> AsyncIterator[CallGenerator]:
    async with AsyncExitStack() as stack:
        agents = {}
        for codec, srtp in itertools.product(("PCMU", "G722"), (False, True)):
            agents[codec, srtp] = await open_agent(target, Options(codecs=(codec,), srtp="required" if srtp else "off"))
            stack.push_async_callback(agents[codec, srtp].close)
        generator = CallGenerator(agents)
        clock = asyncio.create_task(generator.run_clock())
        try:
            yield generator
        finally:
            if not clock.cancel():
                clock.result()
