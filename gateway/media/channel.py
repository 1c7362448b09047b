"""An RTP session on its pair of sockets. It is polled on each tick, so a packet costs no wake-up of its own.

pool = PortPool("0.0.0.0", range(10000, 20000))      # one for the process
sockets = pool.open()                                # or NoPortLeft; `sockets.port` goes into the SDP
channel = RtpChannel(sockets, route.rate, route)     # or a rate alone, while the media is unknown
channel.configure(route)                             # after each offer and answer
channel.receive(now); channel.send(...)              # on each tick; or their halves: read, decode, encode, write
channel.close()
"""

import math
import time

from gateway.audio.sound import TELEPHONE_RATE, Frame, Samples
from gateway.media.ports import RtpSockets
from gateway.media.route import Route
from gateway.media.session import RtpSession
from gateway.media.udp import Datagram

PACKETS_PER_TICK = 150  # a flood must not hold up the other calls
RTCP_POLL_S = 0.2
BACKLOG_S = 0.2  # what arrived this long before the first tick is early media that nobody listened to


class RtpChannel:
    def __init__(self, sockets: RtpSockets, rate: int = TELEPHONE_RATE, route: Route | None = None) -> None:
        """Takes over `sockets`. Until it has a route, the channel sends nothing and hears silence."""
        self.rate, self.port = rate, sockets.port
        self._sockets, self._session = sockets, RtpSession(rate)
        self.keys = self._session.incoming.keys  # 0-9, *, # and A-D, one for each press; take them out
        self.key_signalled = self._session.incoming.key_signalled
        self.send_digits = self._session.send_digits
        self._not_before: float | None = None  # the Unix time of the oldest packet that counts
        self._now, self._poll_rtcp_at = 0.0, -math.inf
        self._rtp_sent = self._rtcp_sent = 0
        self._arrived: list[Datagram] = []
        self._packet: bytes | None = None
        self._closed = False
        if route:
            self.configure(route)

    def configure(self, route: Route) -> None:
        self._session.configure(route, self._now)

    def receive(self, now: float) -> list[Frame]:
        """On every tick, on hold too: it also reads keys, exchanges RTCP and keeps `silent_s`.

        `now` is in seconds since the call's first tick. Silence stands in for audio that does not come.
        """
        self.read()
        return self.decode(now)

    def send(self, position: int, samples: Samples) -> None:
        """One 20 ms frame; `position` counts samples at `rate`. It is dropped on hold, and while a key is pressed."""
        self.encode(position, samples)
        self.write()

    def read(self) -> None:
        self._arrived = self._sockets.rtp.read(PACKETS_PER_TICK)

    def decode(self, now: float) -> list[Frame]:
        session, self._now = self._session, now
        if self._not_before is None:
            self._not_before = time.time() - BACKLOG_S
            session.start(now)
        for data, source, arrival in self._arrived:
            if arrival >= self._not_before:
                session.take(data, source, arrival, now, False)
        if self._not_before and not self._sockets.rtp.has_data:
            self._not_before = 0  # the backlog is gone, and the wall clock may yet step back
        if now >= self._poll_rtcp_at:
            self._exchange_reports(now)
        return session.incoming.pull(now)

    def encode(self, position: int, samples: Samples) -> None:
        self._packet = self._session.packet(position, samples)

    def write(self) -> None:
        if self._packet:
            self._sockets.rtp.write(self._packet, self._session.incoming.latch.destination)
            self._rtp_sent += 1

    @property
    def sending_digits(self) -> bool:
        return self._session.sending_digits

    @property
    def silent_s(self) -> float:
        """The time, as of the last `receive`, since the peer's last valid RTP or RTCP, or since the route changed.

        It runs on hold too, when a live peer may send nothing at all.
        """
        return self._now - self._session.heard_at

    def statistics(self) -> dict[str, int | float]:
        """Also after `close`.

        Packet counts: `sent`, `unsent`, `received`, `lost`, `ignored` (of which `unauthentic` failed SRTP),
        `rtcp_sent`, `rtcp_received`. Then `jitter_ms`; and only once the peer has reported them, `peer_lost` and
        `peer_jitter_ms` (of our stream) and `round_trip_ms`.
        """
        unsent = self._sockets.rtp.unsent
        sent = {"sent": self._rtp_sent - unsent, "unsent": unsent, "rtcp_sent": self._rtcp_sent}
        return {**sent, **self._session.statistics()}

    def close(self) -> None:
        """Sends an RTCP BYE and gives the ports back. It may be called twice."""
        if self._closed:
            return
        self._closed = True
        if self._rtp_sent or self._rtcp_sent:  # else no BYE (RFC 3550, section 6.3.7)
            self._send_report(bye=True)
        self._sockets.close()

    def _exchange_reports(self, now: float) -> None:
        self._poll_rtcp_at = now + RTCP_POLL_S
        if self._sockets.rtcp.has_data:
            for data, source, arrival in self._sockets.rtcp.read(PACKETS_PER_TICK):
                self._session.take(data, source, arrival, now, True)
        if now >= self._session.report_due_at:
            self._send_report()

    def _send_report(self, *, bye: bool = False) -> None:
        if (route := self._session.route) and (report := self._session.report(self._now, time.time(), bye=bye)):
            self._rtcp_sent += (self._sockets.rtp if route.rtcp_mux else self._sockets.rtcp).write(*report)
