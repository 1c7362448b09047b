"""One call's RTP and RTCP. The media clock polls it, so a packet costs no wake-up of its own.

pool = PortPool("0.0.0.0", range(10000, 20000))      # one for the process
sockets = pool.open()                                # or NoPortLeft; `sockets.port` goes into the SDP
channel = RtpChannel(sockets, route.rate, route)     # or a rate alone, while the media is unknown
channel.configure(route)                             # after each offer and answer
channel.receive(now); channel.send(...)              # on each tick
channel.close()
"""

import math
import random
import secrets
import time
from itertools import repeat

from gateway.audio import g711
from gateway.audio.sound import TELEPHONE_RATE, Frame, Samples
from gateway.media.clock import MediaClock
from gateway.media.codecs import CLOCK_RATE, SAMPLE_RATES
from gateway.media.cruise import Cruise, Foresee
from gateway.media.dtmf import CannotSendDigits
from gateway.media.intake import Intake
from gateway.media.ports import RtpSockets
from gateway.media.route import UNSPECIFIED, Route
from gateway.media.rtcp import parse_reports
from gateway.media.rtp import MalformedPacket, Packet, is_rtcp
from gateway.media.sender import Sender
from gateway.media.srtp import NotAuthentic, Protector, Verifier
from gateway.media.steady import PACKETS_PER_TICK
from gateway.media.udp import Datagram
from gateway.net import Address

RTCP_POLL_S = 0.2
REPORT_INTERVAL_S = 5
BACKLOG_S = 0.2  # what arrived this long before the first tick is early media that nobody listened to


class RtpChannel:
    def __init__(
        self,
        sockets: RtpSockets,
        rate: int = TELEPHONE_RATE,
        route: Route | None = None,
        clock: MediaClock | None = None,
    ) -> None:
        """Takes over `sockets`. `rate`, 8000 or 16000, is that of all audio in and out, whatever the codec.

        Until it has a route, the channel sends nothing and hears silence. With a `clock`, `receive` and `send` belong
        in its ticks, as it does the reading and writing for all its channels.
        """
        if rate not in SAMPLE_RATES.values():
            raise ValueError(f"a channel's rate is 8000 or 16000, not {rate}")
        self.rate, self.port = rate, sockets.port
        self._sockets, self._clock = sockets, clock or MediaClock()
        self._route: Route | None = None
        self._sending_route: Route | None = None
        self._rtcp_source: Address | None = None
        self._protector: Protector | None = None
        self._verifier: Verifier | None = None
        self._udp, self._on_its_own = sockets.rtp, clock is None
        self._can_cruise = False
        self._cruise: Cruise | None = None
        self._intake, self._sender = Intake(rate, sockets.rtp, self._clock.runs), Sender(rate)
        self.keys = self._intake.keys  # 0-9, *, # and A-D, one for each press that `receive` has seen; take them out
        self._cname = secrets.token_urlsafe(12)  # random, so that it names no host (RFC 7022)
        self._started = self._closed = False
        self._backlog_until = -math.inf
        self._now = self._heard_at = self._poll_at = self._report_at = 0.0
        self._position = self._sent = 0
        self._counts = dict.fromkeys(("ignored", "unauthentic", "rtcp_sent", "rtcp_received"), 0)
        if route:
            self.configure(route)

    def configure(self, route: Route) -> None:
        """Takes effect with the next packet. An equal route, as from a session refresh, changes nothing."""
        old, self._route = self._route, route
        self._sending_route = route if route.sends and route.remote.host not in UNSPECIFIED else None
        plain = self.rate == TELEPHONE_RATE and route.srtp is None and not self._on_its_own
        self._can_cruise = plain and route.codec in g711.CODECS
        if route == old:
            return
        self._end_cruise()
        self._heard_at = self._now
        moved = self._intake.configure(route)
        if old is None or moved or old.rtcp != route.rtcp:
            self._rtcp_source = None
        self._rekey(old, route, moved=moved)

    def receive(self, now: float) -> list[Frame]:
        """On every tick but those of a doze, on hold too: it also reads keys, sends RTCP and keeps `silent_s`.

        `now` is in seconds since the call's first tick. Silence stands in for audio that does not come.
        """
        intake, self._now = self._intake, now
        if run := intake.run:
            if self._on_its_own:
                self._clock.runs.read()
            if frames := run.collect(now):
                self._heard_at = now
                if not run.others and now < self._poll_at:
                    return frames
            datagrams, run.others = run.others, []
        else:
            frames, datagrams = [], self._read(now)
        for datagram in datagrams:
            self._take(*datagram)
        if now >= self._poll_at:
            self._exchange_reports(now)
        frames += intake.pull(now)
        if intake.run is not run:  # the peer may have moved
            self._end_cruise()
        return frames

    def send(self, position: int, samples: Samples) -> None:
        """One 20 ms frame; `position` counts samples at `rate`. It is dropped on hold, and while a key is pressed."""
        self._end_cruise()
        self._position = position + len(samples)
        if (route := self._sending_route) is None:
            return
        data = self._sender.packet(position, samples, route)
        if self._protector:
            data = self._protector.rtp(data)
        if self._on_its_own:
            self._udp.write(data, self._intake.latch.destination)
        else:
            self._clock.outbox.append((self._udp, data, self._intake.latch.destination))
        self._sent += 1

    def cruise(self, foresee: Foresee) -> Cruise | None:
        """After `send`: prepares the packets that follow, if there is steady G.711 both ways."""
        route, run = self._sending_route, self._intake.run
        if not (self._can_cruise and route and run) or (samples := foresee()) is None:
            return None
        if not self._sender.goes_on_with_audio(self._position):
            return None
        packets = self._sender.packets_ahead(g711.CODECS[route.codec].encode(samples), route.payload_type)
        outgoing = list(zip(repeat(self._udp), packets, repeat(self._intake.latch.destination)))
        self._cruise = Cruise(self._position, outgoing, self._clock.outbox, run, self.keys)
        return self._cruise

    def send_digits(self, text: str) -> None:
        """Queues keys for `send` to play, 200 ms each; a comma waits 500 ms. On hold they wait.

        Raises CannotSendDigits, and queues nothing, for another character, for more than 256 waiting, and if the
        route has no `dtmf_payload_type`.
        """
        if self._route is None or self._route.dtmf_payload_type is None:
            raise CannotSendDigits("the peer has not agreed to telephone-event")
        self._sender.digits.enqueue(text)

    @property
    def sending_digits(self) -> bool:
        route = self._route
        return route is not None and route.dtmf_payload_type is not None and bool(self._sender.digits.queue)

    @property
    def silent_s(self) -> float:
        """The time, as of the last `receive`, since the peer's last valid RTP or RTCP, or since the route changed.

        It runs on hold too, when a live peer may send nothing at all.
        """
        return self._now - self._heard_at

    def statistics(self) -> dict[str, int | float]:
        """Also after `close`.

        Packet counts: `sent`, `unsent`, `received`, `lost`, `ignored` (of which `unauthentic` failed SRTP),
        `rtcp_sent`, `rtcp_received`. Then `jitter_ms`; and only once the peer has reported them, `peer_lost` and
        `peer_jitter_ms` (of our stream) and `round_trip_ms`.
        """
        self._end_cruise()
        quality = self._intake.quality
        figures: dict[str, int | float] = {"sent": self._sent - self._udp.unsent, "unsent": self._udp.unsent}
        figures |= {**self._counts, "received": quality.packets, "lost": quality.lost}
        figures["jitter_ms"] = round(quality.jitter / CLOCK_RATE * 1000, 1)
        if block := quality.peer_block:
            figures["peer_lost"] = max(block.cumulative_lost, 0)
            figures["peer_jitter_ms"] = round(block.jitter / CLOCK_RATE * 1000, 1)
        if quality.round_trip_s is not None:
            figures["round_trip_ms"] = round(quality.round_trip_s * 1000, 1)
        return figures

    def close(self) -> None:
        """Sends an RTCP BYE and gives the ports back. It may be called twice."""
        if self._closed:
            return
        self._closed = True
        self._end_cruise()
        self._intake.end_run()
        if self._sent or self._counts["rtcp_sent"]:  # else no BYE (RFC 3550, section 6.3.7)
            self._send_report(bye=True)
        self._sockets.close()

    def _end_cruise(self) -> None:
        if cruise := self._cruise:
            cruise.packets.clear()
            self._sender.skip(cruise.sent)
            self._cruise, self._position, self._sent = None, cruise.position, self._sent + cruise.sent

    def _read(self, now: float) -> list[Datagram]:
        if not self._started:
            self._started, self._backlog_until = True, time.time() - BACKLOG_S
            self._heard_at, self._report_at = now, now + _report_interval() / 2
        datagrams = self._sockets.rtp.read(PACKETS_PER_TICK, self._clock.arrivals_until)
        recent = [(data, source, arrival) for data, source, arrival in datagrams if arrival >= self._backlog_until]
        if len(datagrams) < PACKETS_PER_TICK:
            self._backlog_until = -math.inf
        return recent

    def _exchange_reports(self, now: float) -> None:
        self._poll_at = now + RTCP_POLL_S
        for datagram in self._sockets.rtcp.read(PACKETS_PER_TICK):
            self._take(*datagram, on_rtcp_port=True)
        if now >= self._report_at:
            self._report_at = now + _report_interval()
            self._send_report()

    def _rekey(self, old: Route | None, route: Route, *, moved: bool) -> None:
        before, keys = old.srtp if old else None, route.srtp
        if keys is None:
            self._protector = self._verifier = None
            return
        # With the same key the context stays: it holds the rollover counter and the replay list.
        if before is None or (before.suite, before.remote_key) != (keys.suite, keys.remote_key):
            self._verifier = Verifier(keys)
        if moved or before != keys:
            # A new peer or context counts rollovers from 0, and under the old SSRC that would reuse key stream.
            self._sender.restart()
            self._protector = Protector(keys)

    def _take(self, data: bytes, source: Address, arrival: float, *, on_rtcp_port: bool = False) -> None:
        taken = False
        try:
            if route := self._route:
                rtcp = on_rtcp_port or is_rtcp(data)
                if self._verifier:
                    data = self._verifier.unprotect(data, rtcp=rtcp)
                if rtcp:
                    taken = self._take_rtcp(data, source, arrival, route, own_port=on_rtcp_port)
                else:
                    taken = self._intake.take(Packet.parse(data), source, arrival, self._now, route)
        except MalformedPacket as error:
            self._counts["unauthentic"] += isinstance(error, NotAuthentic)
        if taken:
            self._heard_at = self._now
        else:
            self._counts["ignored"] += 1

    def _take_rtcp(self, data: bytes, source: Address, arrival: float, route: Route, *, own_port: bool) -> bool:
        reports, ours = parse_reports(data), self._sender.ssrc
        expected = (route.rtcp_address, self._rtcp_source, self._intake.latch.destination)
        if route.srtp is None and source not in expected:
            knows_the_call = any(
                report.ssrc == self._intake.quality.ssrc or any(block.ssrc == ours for block in report.blocks)
                for report in reports
            )
            if not (knows_the_call and self._intake.latch.trust(source)):
                return False
        if own_port:
            self._rtcp_source = source
        for report in reports:
            self._intake.quality.read(report, ours, arrival)
        self._counts["rtcp_received"] += 1
        return True

    def _send_report(self, *, bye: bool = False) -> None:
        self._end_cruise()  # so that its packets count
        route = self._route
        if route is None or route.remote.host in UNSPECIFIED:
            return
        now = time.time()
        report = self._intake.quality.report(self._sender.ssrc, self._sender.info(now, self._position), now)
        data = report.serialize(self._cname, bye=bye)
        if self._protector:
            data = self._protector.rtcp(data)
        if route.rtcp_mux:
            self._counts["rtcp_sent"] += self._sockets.rtp.write(data, self._intake.latch.destination)
        else:
            self._counts["rtcp_sent"] += self._sockets.rtcp.write(data, self._rtcp_source or route.rtcp_address)


def _report_interval() -> float:
    """Randomised, so that calls that began together do not report together (RFC 3550, section 6.2)."""
    return REPORT_INTERVAL_S * random.uniform(0.5, 1.5)
