"""The short path for what nearly all RTP is: the next 20 ms packet of the same stream, from the same address."""

import math
import select
from collections import defaultdict, deque
from dataclasses import dataclass, field

from gateway.audio.sound import Frame, dbfs_of_rows
from gateway.media.codecs import CLOCK_RATE, Decoder
from gateway.media.rtp import HEADER, PLAIN, Packet
from gateway.media.udp import Datagram, UdpSocket
from gateway.net import Address

PACKETS_PER_TICK = 150  # a flood must not hold up the other calls
UNITS = CLOCK_RATE // 50  # of the timestamp in one packet, and bytes of payload with every codec here
KEPT_ARRIVALS = 80  # earlier ones make up less than 1% of the jitter
_BYTES = HEADER.size + UNITS


@dataclass(slots=True, eq=False)
class SteadyRun:
    """It only counts. Whoever else follows the stream catches up from `count` and `latest` when the run ends."""

    udp: UdpSocket
    source: Address
    latest: Packet  # only its header is kept up to date
    decoder: Decoder
    position: int  # of the next frame
    heard_at: float
    count: int = 0
    arrivals: deque[float] = field(default_factory=lambda: deque(maxlen=KEPT_ARRIVALS))
    frames: list[Frame] = field(default_factory=list)
    collected: list[Frame] = field(default_factory=list)  # the last two
    others: list[Datagram] = field(default_factory=list)  # from the first that did not fit: they take the long path
    loudest_dbfs: float = math.inf
    calm: bool = True  # until something comes that is louder than that, or does not fit

    def take(self, datagram: Datagram) -> bool:
        """Whether it is the next packet. That is not so where a counter wraps around."""
        (data, source, arrival), latest = datagram, self.latest
        expected = PLAIN, latest.payload_type, latest.sequence + 1, latest.timestamp + UNITS, latest.ssrc
        if len(data) != _BYTES or HEADER.unpack_from(data) != expected or source != self.source or self.others:
            self.others.append(datagram)
            self.calm = False
            return False
        _, _, latest.sequence, latest.timestamp, _ = expected
        self.count += 1
        self.arrivals.append(arrival)
        return True

    def collect(self, now: float) -> list[Frame]:
        frames, self.frames = self.frames, []
        if frames:
            self.collected, self.heard_at = (self.collected + frames)[-2:], now
        return frames


class SteadyRuns:
    """Reads the runs of all calls together, so that one system call finds their packets and one lookup decodes them."""

    def __init__(self) -> None:
        self._runs: dict[int, SteadyRun] = {}
        self._poll = select.poll()

    def add(self, run: SteadyRun) -> None:
        self._runs[run.udp.descriptor] = run
        self._poll.register(run.udp.descriptor, select.POLLIN)

    def remove(self, run: SteadyRun) -> None:
        del self._runs[run.udp.descriptor]
        self._poll.unregister(run.udp.descriptor)

    def read(self, until: float = math.inf) -> None:
        """Fills each run's `frames` and `others`, up to its first packet that arrived later than `until`."""
        taken: defaultdict[Decoder, list[tuple[SteadyRun, bytes]]] = defaultdict(list)
        ready = [self._runs[descriptor] for descriptor, _ in self._poll.poll(0)]
        for run, datagram in [(run, run.udp.read_one()) for run in ready]:
            if datagram and run.take(datagram):
                taken[run.decoder].append((run, datagram[0][-UNITS:]))
        for descriptor, _ in self._poll.poll(0):  # few have more than one
            if (run := self._runs[descriptor]).udp.last_arrival <= until:
                for data, _, _ in filter(run.take, run.udp.read(PACKETS_PER_TICK - 1, until)):
                    taken[run.decoder].append((run, data[-UNITS:]))
        for decoder, packets in taken.items():
            _decode(decoder, packets)


def _decode(decoder: Decoder, packets: list[tuple[SteadyRun, bytes]]) -> None:
    """All calls share a G.711 table. A decoder with a state of its own gets the packets of one run, in their order."""
    rows = decoder.decode(b"".join([payload for _, payload in packets])).reshape(len(packets), -1)
    size = rows.shape[1]
    for (run, _), row, level in zip(packets, rows, dbfs_of_rows(rows), strict=True):
        run.frames.append(Frame(run.position, row.copy(), True, level))  # a view would keep all calls' audio alive
        run.position += size
        if level > run.loudest_dbfs:
            run.calm = False
