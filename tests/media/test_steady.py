"""The short path for an unbroken stream must give what the long one gives."""

import random
from dataclasses import replace

import pytest

from gateway.media.intake import Intake
from gateway.media.steady import SteadyRun
from tests.media.rtp_rig import Rig


def troubled_call(seed):
    """The frames, keys and counts of a stream with every kind of break in it."""
    dice, rig, late = random.Random(seed), Rig(), []
    rig.configure()
    peer, stray = rig.peer, rig.add_peer()
    peer.sequence, peer.timestamp = 65_400, 2**32 - 40_000
    for _ in range(600):
        packet = peer.packet(dice.randbytes(160))
        peer.sequence, peer.timestamp = peer.sequence % 2**16, peer.timestamp % 2**32
        match dice.randrange(60):
            case 0:
                pass
            case 1 | 2:
                late.append(packet)
            case 3:
                late += [packet, packet]
            case 4:
                stray.write(packet.serialize())
            case 5:
                peer.ssrc += 10
            case 6:
                peer.timestamp = (peer.timestamp + 80_000) % 2**32
            case 7:
                peer.write(replace(packet, payload_type=102, payload=b"\x05\x0a\x00\xa0").serialize())
            case 8:
                rig.run(dice.randrange(40))
                peer.write(packet.serialize())
            case _:
                for each in dice.sample([*late, packet], len(late) + 1):
                    peer.write(each.serialize())
                late.clear()
        rig.tick()
    counts = {
        name: count for name, count in rig.channel.statistics().items() if name in ("received", "lost", "ignored")
    }
    rig.close()
    return [(f.position, f.samples.tobytes(), f.received) for f in rig.frames], rig.channel.keys, counts


@pytest.mark.parametrize("seed", range(8))
def test_the_short_path_changes_nothing(seed, monkeypatch):
    taken, take = [], SteadyRun.take
    monkeypatch.setattr(SteadyRun, "take", lambda *arguments: taken.append(take(*arguments)) or taken[-1])
    short = troubled_call(seed)
    assert sum(taken) > 200
    monkeypatch.setattr(Intake, "_begin_run", lambda self, now: None)
    assert short == troubled_call(seed)
