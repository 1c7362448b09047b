import numpy as np
import onnxruntime
import pytest

from gateway.dsp.arrays import dbfs_of
from gateway.dsp.silero import Silero
from gateway.dsp.silero.network import MODEL, network_for
from tests.support.sounds import FRAME, RATE, caller_says


@pytest.mark.parametrize("rate", [8000, 16000])
def test_the_matrices_give_what_onnxruntime_gives(rate):
    reference, network = onnxruntime.InferenceSession(MODEL.read_bytes()), network_for(rate)
    speech = caller_says("Wait, make it Saturday morning.").at_rate(rate).samples
    lines = np.array([speech, speech[::-1], np.random.default_rng(0).normal(0, 0.05, len(speech))], np.float32)
    theirs, ours, seen = np.zeros((2, 3, 128), np.float32), np.zeros((3, 256), np.float32), []
    for end in range(network.window, len(speech), rate // 50):
        windows = lines[:, end - network.window : end]
        expected, theirs = reference.run(None, {"input": windows, "state": theirs, "sr": np.array(rate)})
        probabilities, ours = network(windows, ours)
        assert probabilities == pytest.approx(expected[:, 0], abs=1e-3)
        seen += probabilities.tolist()
    assert min(seen) < 0.1 and max(seen) > 0.9


def test_a_call_gets_the_same_answers_in_a_batch_as_alone():
    speech = caller_says("Wait, make it Saturday morning.").samples
    frames = speech[: len(speech) // FRAME * FRAME].reshape(-1, FRAME)
    alone, among = Silero(1, RATE), Silero(4, RATE)
    for number, frame in enumerate(frames):
        (expected,) = alone.probabilities(np.array([0]), frame[None], dbfs_of(frame[None]), np.array([True]))
        batch = np.array([frames[-number], frames[number // 2], frame])
        wanted = np.array([number % 2, number % 3, 1], bool)
        probabilities = among.probabilities(np.array([3, 0, 1]), batch, dbfs_of(batch), wanted)
        assert probabilities[2] == pytest.approx(expected, abs=1e-3)
        assert not probabilities[~wanted].any()
