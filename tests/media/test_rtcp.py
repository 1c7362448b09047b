"""aiortc reads what we write, and writes what we read."""

import time

import pytest
from aiortc import rtp as their

from gateway.media.rtcp import parse_reports
from gateway.media.rtp import MalformedPacket, Packet, is_rtcp
from gateway.media.statistics import ReceptionStatistics


def next_report(rig, listener, *speakers):
    for _ in range(400):
        rig.run(1, *speakers)
        if found := [data for data in listener.read() if is_rtcp(data)]:
            return their.RtcpPacket.parse(found[0])
    pytest.fail("no report in 8 s")


@pytest.mark.parametrize("mux", [False, True])
def test_reports_both_ways_and_a_bye(rig, mux):
    control, port = (rig.peer, rig.channel.port) if mux else (rig.control, rig.channel.port + 1)
    rig.configure(rtcp=control.address)
    rig.run(10, rig.peer)
    first = Packet.parse(rig.peer.read()[0])
    for _ in range(4):
        rig.peer.packet()  # lost
    info = their.RtcpSenderInfo(0x1111222233334444, 0, 10, 1600)
    control.write(bytes(their.RtcpSrPacket(rig.peer.ssrc, info)), port)
    began = time.time()
    report, sdes = next_report(rig, control, rig.peer)
    (block,), sent = report.reports, report.sender_info
    assert (report.ssrc, sdes.chunks[0].ssrc, sdes.chunks[0].items[0][0]) == (first.ssrc, first.ssrc, 1)
    assert (sent.packet_count, sent.octet_count) == (rig.ticks - 1, 160 * (rig.ticks - 1))
    assert sent.rtp_timestamp - first.timestamp == 160 * (rig.ticks - 1)
    assert began - 0.01 <= sent.ntp_timestamp / 2**32 - 2_208_988_800 <= time.time() + 0.01
    assert (block.ssrc, block.packets_lost, block.lsr) == (rig.peer.ssrc, 4, 0x22223333)
    assert (block.highest_sequence, block.fraction_lost) == (rig.peer.sequence - 1, 4 * 256 // (rig.ticks + 4))

    time.sleep(0.06)
    answer = their.RtcpReceiverInfo(first.ssrc, 12, 7, 0, 80, sent.ntp_timestamp >> 16 & 0xFFFFFFFF, 65536 // 50)
    control.write(bytes(their.RtcpRrPacket(rig.peer.ssrc, [answer])), port)
    rig.run(12)
    figures = rig.channel.statistics()
    assert (figures["lost"], figures["peer_lost"], figures["peer_jitter_ms"]) == (4, 7, 10)
    assert 39 <= figures["round_trip_ms"] <= (time.time() - began) * 1000 - 19

    control.read()
    rig.channel.close()
    assert their.RtcpPacket.parse(control.read()[0])[-1].sources == [first.ssrc]


def test_on_hold_receiver_reports_go_out_and_the_peers_keep_the_call_alive(rig):
    rig.configure(sends=False)
    assert isinstance(next_report(rig, rig.control)[0], their.RtcpRrPacket)
    assert rig.channel.silent_s > 1
    rig.control.write(bytes(their.RtcpRrPacket(5)), rig.channel.port + 1)
    rig.run(12)
    assert rig.channel.silent_s < 0.25


def test_reports_follow_a_source_that_knows_the_call_and_no_other(rig):
    rig.run(5, rig.peer)
    real, stray = rig.add_peer(), rig.add_peer()
    real.write(bytes(their.RtcpRrPacket(rig.peer.ssrc)), rig.channel.port + 1)
    stray.write(bytes(their.RtcpRrPacket(999)), rig.channel.port + 1)
    assert next_report(rig, real)
    assert (stray.read(), rig.channel.statistics()["rtcp_received"]) == ([], 1)


def test_jitter_and_loss_across_the_wrap():
    quality = ReceptionStatistics()
    for n in range(300):
        if n != 20:
            packet = Packet(0, (65500 + n) % 2**16, (160 * n - 8000) % 2**32, 1, b"")
            quality.count(packet, 0.02 * n + 0.005 * (n % 2), audio=True)
    (block,) = quality.report(2, None, 6).blocks
    assert (block.jitter, block.cumulative_lost, block.highest_sequence) == (40, 1, 65799)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "header"),
        ("40c90001 00000001", "not RTCP"),
        ("80c90002 00000001", "length"),
        ("81c90001 00000001", "report count"),
        ("80c80001 00000001", "report count"),
    ],
)
def test_broken_packets(data, cause):
    with pytest.raises(MalformedPacket, match=cause):
        parse_reports(bytes.fromhex(data))
