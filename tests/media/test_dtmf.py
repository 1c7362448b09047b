import struct
from dataclasses import replace

import numpy as np
import pytest

from gateway.media.dtmf import CannotSendDigits, DigitDetector
from gateway.media.rtp import Packet


def press(event, timestamp, frames=5, sequence=0, marker=True):
    reports = [(10, 160 * n) for n in range(1, frames)] + [(0x8A, 160 * frames)] * 3
    return [
        Packet(102, sequence + n, timestamp % 2**32, 1, struct.pack("!BBH", event, *report), marker and not n)
        for n, report in enumerate(reports)
    ]


def segment(timestamp, duration, flags=10):
    return Packet(102, 0, timestamp, 1, struct.pack("!BBH", 5, flags, duration))


FIRST, SECOND = press(5, 0, marker=False), press(5, 1200, sequence=10, marker=False)
CASES = {
    "three end packets": (press(11, 0), "#"),
    "no marker": (FIRST, "5"),
    "2 s": (press(0, 0, 100), "0"),
    "only an end packet": (FIRST[-1:], "5"),
    "backwards": (press(5, 0)[::-1], "5"),
    "twice": (FIRST + SECOND, "55"),
    "twice without a gap": (FIRST + press(5, 800, marker=False), "55"),
    "twice, the ends lost": (FIRST[:-3] + SECOND[:-3], "55"),
    "an end overtaken by the next press": (FIRST[:-1] + SECOND[:2] + FIRST[-1:] + SECOND[2:], "55"),
    "twice on one timestamp": (press(5, 0) + press(5, 0, sequence=7), "55"),
    "across the wrap": (press(1, -400) + press(1, 1200), "11"),
    "segments": ([segment(0, 0xFFFF), segment(0xFFFF, 160), segment(0, 0xFFFF), segment(0xFFFF, 320, 0x8A)], "5"),
    "segments, the last of one lost": ([segment(0, 65000), segment(0xFFFF, 160)], "5"),
    "stamped anew": ([replace(packet, timestamp=160 * n) for n, packet in enumerate(FIRST)], "5"),
    "flash": (press(16, 0), ""),
}


@pytest.mark.parametrize(("packets", "digits"), CASES.values(), ids=CASES)
def test_one_digit_a_press(packets, digits):
    detector = DigitDetector()
    assert "".join(detector.push(packet) or "" for packet in packets) == digits


def test_a_press_is_reported_at_its_first_packet_and_shifts_no_audio(rig):
    rig.run(1)
    rig.run(10, rig.peer)
    reported = []
    for packet in press(7, rig.peer.timestamp, 100, rig.peer.sequence, marker=False):
        rig.peer.packet()
        rig.peer.write(packet.serialize())
        rig.tick()
        reported.append(list(rig.channel.keys))
        rig.channel.keys.clear()
    rig.run(10, rig.peer)
    assert reported == [["7"]] + [[]] * 101
    assert [frame.position // 160 for frame in rig.frames if frame.received] == [*range(10), *range(112, 122)]
    assert rig.channel.statistics()["lost"] == 0


def test_a_stray_or_another_payload_type_presses_no_key(rig):
    rig.run(5, rig.peer)
    stray = rig.add_peer()
    for packet in press(1, 0):
        stray.write(packet.serialize())
        rig.peer.write(replace(packet, payload_type=101).serialize())
    rig.tick()
    assert not rig.channel.keys


def test_digits_go_out_in_the_sequence_and_time_of_the_audio(rig):
    rig.run(2)
    rig.channel.send_digits("11,#")
    rig.run(70)
    packets = [Packet.parse(data) for data in rig.peer.read()]
    origin, events = packets[0].timestamp, [packet for packet in packets if packet.payload_type == 102]
    assert set(np.diff([packet.sequence for packet in packets])) == {1}
    assert all(p.timestamp == origin + 160 * n for n, p in enumerate(packets) if p.payload_type == 0)
    assert [p.payload for p in events] == [p.payload for key in (1, 1, 11) for p in press(key, 0)]
    assert [(p.timestamp - origin) // 160 for p in events if p.marker] == [2, 12, 47]
    assert len({packet.timestamp for packet in events}) == 3
    assert not rig.channel.sending_digits


def test_digits_that_cannot_be_sent(rig):
    for text in ("12x", "1" * 257):
        with pytest.raises(CannotSendDigits):
            rig.channel.send_digits(text)
    assert not rig.channel.sending_digits
    rig.configure(dtmf_payload_type=None)
    with pytest.raises(CannotSendDigits, match="telephone-event"):
        rig.channel.send_digits("1")
