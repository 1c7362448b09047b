"""One call's RTP, RTCP and SRTP. No I/O: datagrams and the time go in, frames and datagrams come out."""

import random
import secrets

from gateway.audio.sound import Samples
from gateway.media.codecs import CLOCK_RATE, SAMPLE_RATES
from gateway.media.dtmf import CannotSendDigits
from gateway.media.receive_stream import RtpReceiveStream
from gateway.media.route import UNSPECIFIED, Route
from gateway.media.rtcp import parse_reports
from gateway.media.rtp import MalformedPacket, Packet, is_rtcp
from gateway.media.send_stream import RtpSendStream
from gateway.media.srtp import NotAuthentic, Protector, Verifier
from gateway.net import Address

REPORT_INTERVAL_S = 5


class RtpSession:
    """`now` is in seconds on the call's clock. `arrival` and `unix_time` are Unix times, as RTCP needs them."""

    def __init__(self, rate: int) -> None:
        """`rate`, 8000 or 16000, is that of all audio in and out, whatever the codec."""
        if rate not in SAMPLE_RATES.values():
            raise ValueError(f"a channel's rate is 8000 or 16000, not {rate}")
        self.incoming, self._outgoing = RtpReceiveStream(rate), RtpSendStream(rate)
        self.route: Route | None = None
        self.heard_at = 0.0  # the peer's last valid RTP or RTCP
        self.report_due_at = 0.0
        self._sending_route: Route | None = None
        self._rtcp_source: Address | None = None
        self._protector: Protector | None = None
        self._verifier: Verifier | None = None
        self._cname = secrets.token_urlsafe(12)  # random, so that it names no host (RFC 7022)
        self._position = 0
        self._counts = dict.fromkeys(("ignored", "unauthentic", "rtcp_received"), 0)

    def start(self, now: float) -> None:
        self.heard_at, self.report_due_at = now, now + _report_interval() / 2

    def configure(self, route: Route, now: float) -> None:
        """Takes effect with the next packet. An equal route, as from a session refresh, changes nothing."""
        old, self.route = self.route, route
        self._sending_route = route if route.sends and route.remote.host not in UNSPECIFIED else None
        if route == old:
            return
        self.heard_at = now
        moved = self.incoming.configure(route)
        if old is None or moved or old.rtcp != route.rtcp:
            self._rtcp_source = None
        self._rekey(old, route, moved=moved)

    def take(self, data: bytes, source: Address, arrival: float, now: float, on_rtcp_port: bool) -> None:
        taken = False
        try:
            if route := self.route:
                rtcp = on_rtcp_port or is_rtcp(data)
                if self._verifier:
                    data = self._verifier.unprotect(data, rtcp=rtcp)
                if rtcp:
                    taken = self._take_rtcp(data, source, arrival, route, own_port=on_rtcp_port)
                else:
                    taken = self.incoming.take(Packet.parse(data), source, arrival, now, route)
        except MalformedPacket as error:
            self._counts["unauthentic"] += isinstance(error, NotAuthentic)
        if taken:
            self.heard_at = now
        else:
            self._counts["ignored"] += 1

    def packet(self, position: int, samples: Samples) -> bytes | None:
        """For one 20 ms frame, or for the key that is being pressed in its place. None on hold."""
        self._position = position + len(samples)
        if (route := self._sending_route) is None:
            return None
        data = self._outgoing.packet(position, samples, route)
        return self._protector.rtp(data) if self._protector else data

    def report(self, now: float, unix_time: float, *, bye: bool = False) -> tuple[bytes, Address] | None:
        """An RTCP packet and its destination. None while the peer has no address."""
        self.report_due_at = now + _report_interval()
        route, outgoing = self.route, self._outgoing
        if route is None or route.remote.host in UNSPECIFIED:
            return None
        report = self.incoming.statistics.report(outgoing.ssrc, outgoing.info(unix_time, self._position), unix_time)
        data = report.serialize(self._cname, bye=bye)
        to = self.incoming.latch.destination if route.rtcp_mux else self._rtcp_source or route.rtcp_address
        return self._protector.rtcp(data) if self._protector else data, to

    def send_digits(self, text: str) -> None:
        """Queues keys for `packet` to play, 200 ms each; a comma waits 500 ms. On hold they wait.

        Raises CannotSendDigits, and queues nothing, for another character, for more than 256 waiting, and if the
        route has no `dtmf_payload_type`.
        """
        if self.route is None or self.route.dtmf_payload_type is None:
            raise CannotSendDigits("the peer has not agreed to telephone-event")
        self._outgoing.digits.enqueue(text)

    @property
    def sending_digits(self) -> bool:
        route = self.route
        return route is not None and route.dtmf_payload_type is not None and bool(self._outgoing.digits.queue)

    def statistics(self) -> dict[str, int | float]:
        reception = self.incoming.statistics
        figures: dict[str, int | float] = {**self._counts, "received": reception.packets, "lost": reception.lost}
        figures["jitter_ms"] = round(reception.jitter / CLOCK_RATE * 1000, 1)
        if block := reception.peer_block:
            figures["peer_lost"] = max(block.cumulative_lost, 0)
            figures["peer_jitter_ms"] = round(block.jitter / CLOCK_RATE * 1000, 1)
        if reception.round_trip_s is not None:
            figures["round_trip_ms"] = round(reception.round_trip_s * 1000, 1)
        return figures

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
            self._outgoing.restart()
            self._protector = Protector(keys)

    def _take_rtcp(self, data: bytes, source: Address, arrival: float, route: Route, *, own_port: bool) -> bool:
        reports, ours, incoming = parse_reports(data), self._outgoing.ssrc, self.incoming
        if route.srtp is None and source not in (route.rtcp_address, self._rtcp_source, incoming.latch.destination):
            knows_the_call = any(
                report.ssrc == incoming.statistics.ssrc or any(block.ssrc == ours for block in report.blocks)
                for report in reports
            )
            if not (knows_the_call and incoming.latch.trust(source)):
                return False
        if own_port:
            self._rtcp_source = source
        for report in reports:
            incoming.statistics.read(report, ours, arrival)
        self._counts["rtcp_received"] += 1
        return True


def _report_interval() -> float:
    """Randomised, so that calls that began together do not report together (RFC 3550, section 6.2)."""
    return REPORT_INTERVAL_S * random.uniform(0.5, 1.5)
