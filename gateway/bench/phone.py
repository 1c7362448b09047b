"""A scriptable telephone: places one real SIP call, speaks when told to, and records both sides."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from gateway.audio.sound import FRAME_S, Audio, Frame, Samples, dbfs, frame_size, silence
from gateway.bench.network import Impairment
from gateway.bench.track import AUDIBLE_DBFS, Track
from gateway.media.channel import RtpChannel
from gateway.media.clock import MediaClock
from gateway.media.codecs import SAMPLE_RATES
from gateway.media.ports import PortPool
from gateway.net import Address
from gateway.server.rtp import follow
from gateway.sip import Credentials, Options, Session, SrtpPolicy, Tls, Traced, Uri, UserAgent, local_host_towards
from gateway.sip.locate import locate, transport_of


class Wire(Protocol):
    def receive(self, now: float) -> list[Frame]: ...
    def send(self, position: int, samples: Samples) -> None: ...


class Channel(Wire, Protocol):
    @property
    def rate(self) -> int: ...
    def statistics(self) -> Mapping[str, float]: ...


class Phone:
    """Times are seconds since the answer."""

    def __init__(self, session: Session, channel: Channel) -> None:
        self.session, self.channel = session, channel
        self.line: Wire = channel  # a simulated one may be put in between
        self.said, self.heard = Track(channel.rate), Track(channel.rate)
        self.now = 0.0
        self.bot_first_heard_at: float | None = None
        self.bot_last_heard_at = -np.inf
        self._frame = frame_size(channel.rate)
        self._clock, self._ticked = MediaClock(self._tick), asyncio.Event()
        self._error: Exception | None = None

    @property
    def connected(self) -> bool:
        return not self.session.ended.done()

    async def until(self, condition: Callable[[], object], timeout_s: float) -> bool:
        """False if the time runs out or the call ends first."""
        deadline = self.now + timeout_s
        while not condition() and self.connected and self.now < deadline:
            self._ticked.clear()
            await self._ticked.wait()
            if self._error:
                raise self._error
        return bool(condition())

    async def wait(self, seconds: float) -> None:
        await self.until(lambda: False, seconds)

    async def bot_speaks(self, timeout_s: float = 10) -> bool:
        since = self.now
        return await self.until(lambda: self.bot_last_heard_at >= since, timeout_s)

    async def bot_finishes(self, quiet_s: float = 1, timeout_s: float = 30) -> bool:
        return await self.until(lambda: self.now - self.bot_last_heard_at >= quiet_s, timeout_s)

    async def say(self, audio: Audio) -> float:
        """Returns, once it has been said, when it began."""
        began = self.now
        self.said.write(round(began * self.channel.rate), audio.at_rate(self.channel.rate).samples)
        await self.wait(audio.seconds)
        return began

    def note_bot_heard(self) -> None:
        self.bot_last_heard_at = self.now
        if self.bot_first_heard_at is None:
            self.bot_first_heard_at = self.now

    @contextmanager
    def ticking(self) -> Iterator[None]:
        """Audio flows inside it."""
        self._clock.start()
        try:
            yield
        finally:
            self._clock.stop()

    def _tick(self, index: int) -> None:
        try:
            self._exchange_audio(index)
        except Exception as error:  # noqa: BLE001 - whoever waits on the phone raises it
            self._error = error
            self._clock.stop()
        self._ticked.set()

    def _exchange_audio(self, index: int) -> None:
        self.now = index * FRAME_S
        for frame in self.line.receive(self.now):
            self.heard.write(frame.position + self._frame, frame.samples)  # a packet is heard after it has arrived
            if dbfs(frame.samples) > AUDIBLE_DBFS:
                self.note_bot_heard()
        self.line.send(index * self._frame, self._microphone(index - 1))  # and sent after it has been spoken

    def _microphone(self, index: int) -> Samples:
        return self.said.read(index * self._frame, self._frame) if index >= 0 else silence(self._frame)


@dataclass(frozen=True, slots=True, kw_only=True)
class DialOptions:
    user: str = "caller"
    password: str | None = field(default=None, repr=False)
    proxy: Uri | None = None
    ca: Path | None = None  # trusted instead of the system's authorities
    srtp: SrtpPolicy = "off"
    codecs: Sequence[str] = ("PCMU", "PCMA")
    trace: Callable[[Traced], None] | None = None
    impairment: Impairment | None = None


async def open_agent(first_hop: Uri, settings: Options) -> UserAgent:
    """On the address that leads there. It takes no calls."""
    hops = await locate(first_hop, settings.resolver, transport_of(first_hop))
    local = local_host_towards(min((hop.address.host for hop in hops), key=lambda host: ":" in host))  # IPv4 first
    return await UserAgent.open(Address(local, 0), admits=lambda _: False, options=settings)


@asynccontextmanager
async def dial(target: Uri, timeout_s: float = 30, options: DialOptions | None = None) -> AsyncIterator[Phone]:
    options = options or DialOptions()
    credentials = Credentials(options.user, options.password) if options.password else None
    settings = Options(
        proxy=options.proxy,
        tls=Tls(ca_file=options.ca),
        credentials=credentials,
        codecs=options.codecs,
        srtp=options.srtp,
        trace=options.trace,
    )
    agent = await open_agent(options.proxy or target, settings)
    try:
        with closing(PortPool(agent.address.host).open()) as sockets:
            if options.impairment:
                options.impairment.apply_to(sockets.rtp)
            domain = target.host if credentials else None  # a provider looks for its account there
            session = await agent.dial(target, sockets.port, user=options.user, domain=domain, timeout_s=timeout_s)
            assert session.media  # the answer to our offer
            with closing(RtpChannel(sockets, SAMPLE_RATES[session.media.codec])) as channel:
                follow(session, channel)
                try:
                    with (phone := Phone(session, channel)).ticking():
                        yield phone
                finally:
                    session.hang_up()
    finally:
        await agent.close()
