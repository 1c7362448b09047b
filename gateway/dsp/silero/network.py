"""Silero's network as seven matrix products, which for a batch take a third of onnxruntime's time.

`silero_vad.onnx` is the Silero Team's file, unchanged, from their package silero-vad 6.3 (MIT, see LICENSE). It ships
here because that package needs torch. The tests hold this module to onnxruntime's results.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from gateway.audio.sound import Samples

MODEL = files(__package__) / "silero_vad.onnx"
HIDDEN = 128
SPECTRA = 4  # in one window
STRIDES = (1, 2, 2, 1)


class Network:
    """A short-time spectrum, four convolutions, one step of an LSTM, and a logistic output."""

    def __init__(self, weights: dict[str, Samples]) -> None:
        self._fourier = weights["stft.forward_basis_buffer"][:, 0].T.copy()
        size = len(self._fourier)
        self.window = size * 9 // 4
        mirrored = np.pad(np.arange(self.window), (0, size // 4), "reflect")
        self._cuts = np.array([mirrored[number * size // 2 :][:size] for number in range(SPECTRA)]).ravel()
        self._layers, steps = [], SPECTRA
        for number, stride in enumerate(STRIDES):
            kernel, bias = (weights[f"encoder.{number}.reparam_conv.{part}"] for part in ("weight", "bias"))
            matrix = _convolution_as_matrix(kernel, steps, stride)
            steps = matrix.shape[1] // len(bias)
            self._layers.append((matrix, np.tile(bias, steps)))
        # One tanh serves all four gates, as sigmoid(x) = (1 + tanh(x / 2)) / 2.
        halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), HIDDEN)
        self._gates = np.vstack((weights["decoder.rnn.weight_ih"].T, weights["decoder.rnn.weight_hh"].T)) * halves
        self._gate_bias = (weights["decoder.rnn.bias_ih"] + weights["decoder.rnn.bias_hh"]) * halves
        self._output, self._output_bias = weights["decoder.decoder.2.weight"].ravel(), weights["decoder.decoder.2.bias"]

    def __call__(self, windows: Samples, states: Samples) -> tuple[Samples, Samples]:
        """A row for each call. A state is the LSTM's output followed by its cell; it begins as zeros."""
        size, parts = self._fourier.shape
        power = np.square(windows.take(self._cuts, axis=1).reshape(-1, size) @ self._fourier)
        features = np.sqrt(power[:, : parts // 2] + power[:, parts // 2 :]).reshape(len(windows), -1)
        for matrix, bias in self._layers:
            features = np.maximum(features @ matrix + bias, 0)
        gates = np.tanh(np.concatenate((features, states[:, :HIDDEN]), axis=1) @ self._gates + self._gate_bias)
        admit, keep, _, emit = (0.5 + 0.5 * gates).reshape(-1, 4, HIDDEN).transpose(1, 0, 2)
        cell = keep * states[:, HIDDEN:] + admit * gates[:, 2 * HIDDEN : 3 * HIDDEN]
        hidden = emit * np.tanh(cell)
        logits = np.maximum(hidden, 0) @ self._output + self._output_bias
        return 0.5 + 0.5 * np.tanh(logits / 2), np.concatenate((hidden, cell), axis=1)


@cache
def network_for(rate: int) -> Network:
    import onnx  # it takes a second, which most commands need not wait for

    prefix = f"{rate // 1000}k/"
    graph = onnx.load_from_string(MODEL.read_bytes()).graph
    branches = (attribute.g for node in graph.node for attribute in node.attribute)
    tensors = (tensor for branch in branches for tensor in branch.initializer if tensor.name.startswith(prefix))
    return Network({tensor.name.removeprefix(prefix): onnx.numpy_helper.to_array(tensor) for tensor in tensors})


def _convolution_as_matrix(kernel: Samples, steps: int, stride: int) -> Samples:
    """For a kernel of three taps with a padding of one, on features that lie step after step in a row."""
    outputs, inputs, taps = kernel.shape
    centres = range(0, steps, stride)
    matrix = np.zeros((steps + 2, inputs, len(centres), outputs), np.float32)
    for number, centre in enumerate(centres):
        matrix[centre : centre + taps, :, number] = kernel.T
    return matrix[1:-1].reshape(steps * inputs, -1)
