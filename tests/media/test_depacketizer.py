from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.audio.g711 import PCMA, PCMU
from gateway.audio.sound import dbfs
from gateway.media.depacketizer import Depacketizer
from gateway.media.rtp import Packet
from tests.support.sounds import tone

NOISE = np.random.default_rng(0).bytes(16000).replace(b"\x7f", b"\xff")  # mu-law has two codes for zero


def packets(payload=NOISE, sizes=(160,) * 100, sequence=7, timestamp=1000):
    """(the tick at which it arrives, the packet)"""
    ends = np.cumsum(sizes).tolist()
    return [
        (
            -(-end // 160),
            Packet(0, (sequence + n) % 2**16, (timestamp + end - size) % 2**32, 1, payload[end - size : end]),
        )
        for n, (size, end) in enumerate(zip(sizes, ends, strict=True))
    ]


def receive(arrivals, ticks=None):
    """(the tick at which it came out, the frame)"""
    receiver, out = Depacketizer({0: PCMU, 8: PCMA}, 8000), []
    for tick in range(1, 1 + (ticks or max(at for at, _ in arrivals))):
        for packet in (packet for at, packet in arrivals if at == tick):
            receiver.push(packet, tick * 0.02)
        out += [(tick, frame) for frame in receiver.pull(tick * 0.02)]
    return out


def audio(out):
    return PCMU.encode(np.concatenate([frame.samples for _, frame in out if frame.received]))


def delays(out):
    return {tick - frame.position // 160 for tick, frame in out if frame.received}


@pytest.mark.parametrize("sizes", [[320] * 25 + [160] * 50, [80] * 200, [240] * 64 + [640], [480] * 33 + [160]])
def test_any_packet_time_even_one_that_changes(sizes):
    out = receive(packets(sizes=sizes))
    assert NOISE[:-80] in audio(out)  # the last 10 ms may be half a frame
    assert set(np.diff([frame.position for _, frame in out if frame.received])) == {160}


def test_wrap_around():
    out = receive(packets(sequence=65500, timestamp=2**32 - 4000))
    assert (audio(out), delays(out)) == (NOISE, {1})


@pytest.mark.parametrize(
    "change",
    [
        lambda p: replace(p, ssrc=2, sequence=p.sequence - 55, timestamp=p.timestamp + 777),
        lambda p: replace(p, timestamp=p.timestamp + 80_000),
        lambda p: replace(p, timestamp=(p.timestamp - 80_000) % 2**32),
        lambda p: replace(p, sequence=p.sequence + 30_000),
    ],
    ids=["new SSRC, lower sequence", "10 s ahead", "10 s back", "sequence jump"],
)
def test_audio_goes_on_and_delay_stays_flat(change):
    out = receive([(at, change(packet) if at > 50 else packet) for at, packet in packets()])
    assert (audio(out), delays(out), len(out)) == (NOISE, {1}, 100)


def test_a_restart_just_below_the_old_sequence_costs_little():
    out = receive([(at, replace(packet, sequence=packet.sequence - 45 * (at > 50))) for at, packet in packets()])
    assert audio(out).endswith(NOISE[55 * 160 :])


@given(st.lists(st.integers(0, 2), min_size=99, max_size=99), st.sets(st.integers(0, 99), max_size=4))
def test_jitter_reordering_and_duplicates_change_neither_audio_nor_positions(lateness, twice):
    arrivals = [(at + late, packet) for (at, packet), late in zip(packets(), [0, *lateness], strict=True)]
    out = receive(arrivals + [(arrivals[n][0] + 1, arrivals[n][1]) for n in twice])
    assert audio(out) == NOISE
    assert [frame.position for _, frame in out if frame.received] == list(range(0, 16000, 160))


def test_a_lost_packet_is_concealed_and_keeps_its_place():
    sent = tone(200, 2).samples
    out = receive([arrival for arrival in packets(PCMU.encode(sent)) if arrival[0] != 30])
    assert [frame.position for _, frame in out] == list(range(0, 16000, 160))
    stand_in = out[29][1]
    assert not stand_in.received
    assert dbfs(stand_in.samples - sent[29 * 160 : 30 * 160]) < dbfs(sent) - 10


def test_silence_suppression_becomes_silence_and_shifts_nothing():
    arrivals = packets()
    noise_packet = (21, replace(arrivals[20][1], payload_type=13, payload=b"\x40"))
    rest = [(at, replace(packet, sequence=packet.sequence - 59)) for at, packet in arrivals[80:]]
    out = receive([*arrivals[:20], noise_packet, *rest])
    assert [frame.position for _, frame in out] == list(range(0, 16000, 160))
    assert not any(frame.samples.any() for _, frame in out[20:80])
    assert max(tick - frame.position // 160 for tick, frame in out) <= 5


def test_a_stalled_loop_shifts_nothing():
    out = receive([(70 if 20 < at < 70 else at, packet) for at, packet in packets()])
    assert [frame.position for _, frame in out if frame.received] == list(range(0, 16000, 160))


def test_a_sender_whose_clock_stood_still_is_brought_up_to_date():
    out = receive([(at + 200 * (at > 50), packet) for at, packet in packets()])
    assert audio(out) == NOISE
    assert delays(out[-40:]) == {1}


def test_the_peer_may_switch_to_another_offered_codec():
    samples = tone(400, 0.02).samples
    ((_, frame),) = receive([(1, Packet(8, 1, 0, 1, PCMA.encode(samples)))])
    assert np.allclose(frame.samples, samples, atol=0.01)
