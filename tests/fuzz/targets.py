"""Each target takes any bytes and may raise only its parser's named error. Its seeds are valid inputs."""

import struct
from contextlib import suppress

from gateway.media.codecs import decoder_for
from gateway.media.depacketizer import Depacketizer
from gateway.media.dtmf import DigitDetector
from gateway.media.rtcp import Report, ReportBlock, SenderInfo, parse_reports
from gateway.media.rtp import MalformedPacket, Packet
from gateway.media.statistics import ReceptionStatistics
from gateway.sip import message
from gateway.sip.body import session_description
from gateway.sip.errors import ParseError, UnsupportedMediaType
from gateway.sip.sdp import SessionDescription

SDP = (
    b"v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=-\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\nm=audio 4000 RTP/SAVP 9 0 101\r\n"
    b"a=rtpmap:101 telephone-event/8000\r\na=rtcp:4001 IN IP6 ::1\r\na=rtcp-mux\r\na=sendonly\r\n"
    b"a=crypto:1 AES_CM_128_HMAC_SHA1_80 inline:" + b"A" * 40 + b"|2^31\r\n"
)
HEADERS = (
    b'Via: SIP/2.0/UDP [::1]:5060;branch=z9hG4bK1;rport\r\nFrom: "A" <sip:a@localhost>;tag=1\r\n'
    b"To: <sip:100@localhost>\r\nCall-ID: 1\r\nCSeq: 1 INVITE\r\nContact: <sip:a@127.0.0.1;transport=tcp>\r\n"
    b"Record-Route: <sip:127.0.0.1;lr>\r\nContent-Type: application/sdp\r\nContent-Length: %d\r\n\r\n" % len(SDP)
)
STEP = struct.Struct("!BBHIBB")  # ticks to wait, format, sequence, timestamp, SSRC, payload length
FORMATS = {0: "PCMU", 8: "PCMA", 9: "G722"}
EVENT = 101


def sip(data):
    with suppress(ParseError, UnsupportedMediaType):
        parsed = message.parse(data)
        bytes(parsed)
        session_description(parsed)


def sdp(data):
    with suppress(ParseError):
        description = SessionDescription.parse(data)
        bytes(description)
        for stream in description.media:
            description.direction_of(stream)
            dict(stream.rtpmap)


def rtp(data):
    try:
        packet = Packet.parse(data)
    except MalformedPacket:
        return
    assert Packet.parse(packet.serialize()) == packet


def rtcp(data):
    try:
        reports = parse_reports(data)
    except MalformedPacket:
        return
    quality = ReceptionStatistics()
    for report in reports:
        assert parse_reports(report.serialize("name")) == [report]
        quality.read(report, 2, 1.0)


def receiver(data):
    rate = 16000 if len(data) % 2 else 8000
    audio = Depacketizer({number: decoder_for(name, rate) for number, name in FORMATS.items()}, rate)
    detector, quality, now = DigitDetector(), ReceptionStatistics(), 0.0
    for ticks, kind, sequence, timestamp, ssrc, size in STEP.iter_unpack(data[: len(data) // STEP.size * STEP.size]):
        now += ticks * 0.02
        payload_type = (*FORMATS, EVENT)[kind % 4]
        packet = Packet(payload_type, sequence, timestamp, ssrc, bytes([kind >> 3]) * size, bool(kind & 4))
        quality.count(packet, now, audio=payload_type != EVENT)
        audio.push(packet, now)
        if payload_type == EVENT:
            with suppress(MalformedPacket):
                detector.push(packet)
        assert all(len(frame.samples) == rate // 50 for frame in audio.pull(now))
    assert parse_reports(quality.report(1, None, now).serialize("name"))


REPORT = Report(1, SenderInfo(1, 2, 3, 4), (ReportBlock(2, 1, -1, 5, 6, 7, 8),))
TARGETS = {
    "sip": (sip, [line + HEADERS + SDP for line in (b"INVITE sip:100@localhost SIP/2.0\r\n", b"SIP/2.0 200 OK\r\n")]),
    "sdp": (sdp, [SDP]),
    "rtp": (rtp, [Packet(0, 1, 160, 1, bytes(20)).serialize(), b"\xb1" + bytes(15) + b"\xbe\xde\0\0audio\1"]),
    "rtcp": (rtcp, [REPORT.serialize("name", bye=True)]),
    "receiver": (receiver, [b"".join(STEP.pack(1, n // 2, n, 160 * n, 1, 160) for n in range(8))]),
}
