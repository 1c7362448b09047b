from contextlib import closing

import numpy as np
import pytest

from gateway.audio.g711 import PCMU
from gateway.audio.sound import Frame, amplitude, dbfs, frame_size, silence
from gateway.media.inband import ToneDetector
from tests.media.rtp_rig import Rig, sine
from tests.support.sounds import caller_says

KEYS = "123A456B789C*0#D"


def press(key, seconds=0.1, rate=8000, detuning=1, twist_db=0):
    row, column = divmod(KEYS.index(key), 4)
    low, high = (697, 770, 852, 941)[row], (1209, 1336, 1477, 1633)[column]
    return sine(low * detuning, seconds, rate) + amplitude(twist_db) * sine(high * detuning, seconds, rate)


def detect(*parts, rate=8000):
    """The keys, and the audio that is passed on."""
    size, keys = frame_size(rate), []
    audio = np.concatenate([*parts, silence(5 * size)])
    frames = [Frame(at, audio[at : at + size]) for at in range(0, len(audio) - size, size)]
    passed = ToneDetector(rate, keys.append).filter(frames)
    assert [frame.position for frame in passed] == [frame.position for frame in frames]
    return "".join(keys), np.concatenate([frame.samples for frame in passed])


@pytest.mark.parametrize("rate", [8000, 16000])
@pytest.mark.parametrize(
    "how", [{}, {"seconds": 0.045}, {"seconds": 1}, {"detuning": 1.015}, {"detuning": 0.985}, {"twist_db": -8}]
)
def test_each_press_is_one_key_and_is_silenced(rate, how):
    gap = silence(round(0.0513 * rate))  # so that the presses begin all over a frame
    keys, passed = detect(*(part for key in KEYS + "DD" for part in (gap, press(key, rate=rate, **how))), rate=rate)
    assert keys == KEYS + "DD"
    assert np.count_nonzero(passed) <= len(keys) * 0.004 * rate


def test_a_quiet_press_in_noise_with_a_dropout_is_one_key():
    audio = np.concatenate([silence(500), press("5"), silence(80), press("5"), silence(500)]) * amplitude(-20)
    assert detect(audio + np.random.default_rng(0).normal(0, amplitude(dbfs(audio) - 15), len(audio)))[0] == "5"


@pytest.mark.parametrize(
    "make",
    [
        lambda: press("5", seconds=0.02),
        lambda: press("5", detuning=1.04),
        lambda: sine(1336, 1, 8000),
        lambda: sine(440, 1, 8000) + sine(480, 1, 8000),
        lambda: caller_says("Oh, I would like to come on Saturday, around nine or half past four.").samples,
    ],
)
def test_other_sounds_are_no_keys_and_pass_unchanged(make):
    keys, passed = detect(audio := make())
    assert keys == ""
    assert np.array_equal(passed[: len(audio)], audio)


@pytest.fixture
def line():
    with closing(Rig()) as rig:
        rig.configure(dtmf_payload_type=None)
        yield rig


def play(line, key):
    for samples in np.concatenate([silence(320), press(key), silence(800)]).reshape(-1, 160):
        line.peer.speak(PCMU.encode(samples))
        line.tick()


def test_tones_count_only_where_no_telephone_event_is_agreed(line):
    play(line, "1")
    assert max(dbfs(frame.samples) for frame in line.frames) < -60
    line.configure(dtmf_payload_type=102)
    play(line, "2")
    assert list(line.channel.keys) == ["1"]


def test_a_key_that_comes_as_a_tone_and_by_info_counts_once(line):
    for key in "112":
        play(line, key)
        line.channel.key_signalled(key)
    assert list(line.channel.keys) == list("112")


def test_events_under_the_usual_payload_type_count_although_none_was_agreed(line):
    line.run(3, line.peer)
    line.peer.speak(bytes([4, 0x8A, 3, 32]), 101)
    line.peer.speak(bytes(20), 101)  # no event
    line.tick()
    assert list(line.channel.keys) == ["4"]
