"""The peer's RTP: whose packets count, and the audio, keys and figures that they give."""

from collections import deque

from gateway.audio.sound import Frame
from gateway.media.codecs import Decoder, decoder_for
from gateway.media.depacketizer import Depacketizer
from gateway.media.dtmf import MOST_QUEUED, DigitDetector
from gateway.media.inband import ToneDetector
from gateway.media.latch import Latch
from gateway.media.route import UNSPECIFIED, Route
from gateway.media.rtp import Packet
from gateway.media.statistics import ReceptionStatistics
from gateway.net import Address

COMFORT_NOISE = 13
USUAL_EVENT_FORMAT = 101  # some peers send their keys under this number, although none was agreed
EVENT_BYTES = 4
SAME_PRESS_S = 1  # from the end of a tone to a report of the same key


class RtpReceiveStream:
    def __init__(self, rate: int) -> None:
        self.latch = Latch(Address(UNSPECIFIED[0], 0), None)
        self.statistics = ReceptionStatistics()
        self.audio = Depacketizer({}, rate)
        self.keys: deque[str] = deque(maxlen=MOST_QUEUED)
        self._rate = rate
        self._decoders: dict[str, Decoder] = {}
        self._audio_formats: set[int] = set()
        self._event_formats: set[int] = set()
        self._digits = DigitDetector()
        self.tones: ToneDetector | None = None  # only while no telephone-event is agreed
        self._last_tone: tuple[str, float] | None = None  # the key, and when it last sounded
        self._signals_keys = False
        self._now = 0.0

    def configure(self, route: Route) -> bool:
        """Returns whether the peer has moved. The old way to hold, with the address 0.0.0.0, moves nothing."""
        moved = route.remote != self.latch.remote and route.remote.host not in UNSPECIFIED
        if moved:
            self.latch = Latch(route.remote, route.signalling_host, former=self.latch.destination)
        self.latch.signalling_host = route.signalling_host
        formats = route.audio_formats
        self._decoders = {name: self._decoders.get(name) or decoder_for(name, self._rate) for name in formats.values()}
        self.audio.codecs = {number: self._decoders[name] for number, name in formats.items() if route.receives}
        self._audio_formats, self._event_formats = set(formats), route.event_formats
        self.tones = None if self._event_formats else self.tones or ToneDetector(self._rate, self._tone_began)
        return moved

    def pull(self, now: float) -> list[Frame]:
        frames = self.audio.pull(now)
        if self.tones is None:
            return frames
        self._now, frames = now, self.tones.filter(frames)
        if self.tones.key and self._last_tone:
            self._last_tone = self.tones.key, now
        return frames

    def key_signalled(self, key: str) -> None:
        """By an event or by SIP. The peer may send the tone as well, so from now on tones are only silenced."""
        tone, self._last_tone, self._signals_keys = self._last_tone, None, True
        if not (tone and tone[0] == key and self._now - tone[1] < SAME_PRESS_S):
            self.keys.append(key)

    def take(self, packet: Packet, source: Address, arrival: float, now: float, route: Route) -> bool:
        """False for a packet that is not the peer's."""
        audio, event = packet.payload_type in self._audio_formats, packet.payload_type in self._event_formats
        agreed, authentic = audio or event or packet.payload_type == COMFORT_NOISE, route.srtp is not None
        if not (agreed or authentic or source == self.latch.destination):
            return False  # an unknown type from the peer is a keep-alive (RFC 6263); from others it proves nothing
        if not self.latch.admits(packet, source, now, authentic=authentic):
            return False
        self.statistics.count(packet, arrival, audio=audio)
        self.audio.push(packet, now)
        if not (agreed or self._event_formats):
            event = packet.payload_type == USUAL_EVENT_FORMAT and len(packet.payload) == EVENT_BYTES
        if event and route.receives and (digit := self._digits.push(packet)):
            self.key_signalled(digit)
        return True

    def _tone_began(self, key: str) -> None:
        if not self._signals_keys:
            self._last_tone = key, self._now
            self.keys.append(key)
