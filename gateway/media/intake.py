"""The peer's RTP: whose packets count, and the audio, keys and figures that they give."""

from collections import deque
from dataclasses import replace

from gateway.audio.sound import FRAME_S, Frame
from gateway.media.codecs import Decoder, decoder_for
from gateway.media.dtmf import MOST_QUEUED, DigitDetector
from gateway.media.latch import Latch
from gateway.media.quality import Quality
from gateway.media.receiver import PATIENCE_S, Receiver
from gateway.media.route import UNSPECIFIED, Route
from gateway.media.rtp import Packet
from gateway.media.steady import UNITS, SteadyRun, SteadyRuns
from gateway.media.udp import UdpSocket
from gateway.net import Address

COMFORT_NOISE = 13


class Intake:
    def __init__(self, rate: int, udp: UdpSocket, runs: SteadyRuns) -> None:
        """While there is a `run`, `runs` reads the socket."""
        self.latch = Latch(Address(UNSPECIFIED[0], 0), None)
        self.keys: deque[str] = deque(maxlen=MOST_QUEUED)
        self.run: SteadyRun | None = None
        self._rate, self._udp, self._runs = rate, udp, runs
        self._decoders: dict[str, Decoder] = {}
        self._audio_formats: set[int] = set()
        self._event_formats: set[int] = set()
        self._receiver, self._detector, self._quality = Receiver({}, rate), DigitDetector(), Quality()
        self._uncollected: list[Frame] = []  # of a run that was ended between two ticks
        self._latest: tuple[Packet, Address] | None = None  # of this tick, taken the long way

    @property
    def quality(self) -> Quality:
        self.end_run()
        return self._quality

    def configure(self, route: Route) -> bool:
        """Returns whether the peer has moved. The old way to hold, with the address 0.0.0.0, moves nothing."""
        self.end_run()
        moved = route.remote != self.latch.remote and route.remote.host not in UNSPECIFIED
        if moved:
            self.latch = Latch(route.remote, route.signalling_host, former=self.latch.destination)
        self.latch.signalling_host = route.signalling_host
        formats = route.audio_formats
        self._decoders = {name: self._decoders.get(name) or decoder_for(name, self._rate) for name in formats.values()}
        self._receiver.codecs = {number: self._decoders[name] for number, name in formats.items() if route.receives}
        self._audio_formats, self._event_formats = set(formats), route.event_formats
        return moved

    def take(self, packet: Packet, source: Address, arrival: float, now: float, route: Route) -> bool:
        """False for a packet that is not the peer's."""
        self.end_run()
        audio, event = packet.payload_type in self._audio_formats, packet.payload_type in self._event_formats
        agreed, authentic = audio or event or packet.payload_type == COMFORT_NOISE, route.srtp is not None
        if not (agreed or authentic or source == self.latch.destination):
            return False  # an unknown type from the peer is a keep-alive (RFC 6263); from others it proves nothing
        if not self.latch.admits(packet, source, now, authentic=authentic):
            return False
        self._quality.count(packet, arrival, audio=audio)
        self._receiver.push(packet, now)
        self._latest = None if authentic else (packet, source)  # the short path knows no SRTP
        if event and route.receives and (digit := self._detector.push(packet)):
            self.keys.append(digit)
        return True

    def pull(self, now: float) -> list[Frame]:
        """What has come the long way, or stands in for what has not come."""
        if self.run and now - self.run.heard_at <= PATIENCE_S:
            return []
        self.end_run()
        frames, self._uncollected = self._uncollected + self._receiver.pull(now), []
        self._begin_run(now)
        return frames

    def end_run(self) -> None:
        run, self.run = self.run, None
        if run is None:
            return
        self._runs.remove(run)
        self._uncollected, run.calm = run.frames, False
        if run.count:
            heard_at = run.heard_at + len(run.frames) * FRAME_S
            self.latch.skip(run.count, run.latest, heard_at)
            self._quality.skip(run.count, run.latest, run.arrivals, UNITS)
            audio = [frame.samples for frame in run.collected + run.frames]
            self._receiver.skip(run.count, run.latest, audio, heard_at)

    def _begin_run(self, now: float) -> None:
        if self._latest:
            (packet, source), self._latest = self._latest, None
            if (position := self._receiver.ends_with(packet)) is not None and self.latch.has_only(source):
                decoder = self._receiver.codecs[packet.payload_type]
                self.run = SteadyRun(self._udp, source, replace(packet, payload=b""), decoder, position, now)
                self._runs.add(self.run)
