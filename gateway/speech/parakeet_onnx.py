"""Converts Parakeet TDT from Transformers' safetensors to three ONNX graphs in int8, without torch. Run as a program.

encoder.onnx    log-mel frames -> a vector for each 80 ms (a FastConformer)
predictor.onnx  the latest token and the state -> a vector and the next state (an LSTM), for a batch of hypotheses
joint.onnx      one vector of each -> logits of the next token, followed by those of its duration
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

Weights = NDArray[np.float32]

MOST_FRAMES = 400  # of the encoder's output: 32 s
LARGEST_WEIGHT = 64  # beyond this, the sums saturate on an x86 processor without VNNI
NORM_EPSILON = 1e-5


class Graph:
    """Collects nodes. An operand is the name of a value, or else a constant."""

    def __init__(self, checkpoint: Path, file: Path) -> None:
        self._checkpoint, self._file = checkpoint, file
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def weights(self, name: str) -> Weights:
        # Opened for each tensor, or all 2.5 GB would come to count as this process's memory.
        with safe_open(self._checkpoint, "np") as checkpoint:
            return np.asarray(checkpoint.get_tensor(name), np.float32)

    def op(self, kind: str, *operands: ArrayLike, **attributes: Any) -> str:
        return self._node(kind, operands, 1, attributes)[0]

    def split(self, x: str, parts: int, axis: int = -1) -> list[str]:
        return self._node("Split", (x,), parts, {"axis": axis, "num_outputs": parts})

    def linear(self, x: str, matrix: Weights, bias: Weights | None = None) -> str:
        """With a scale for each output's weights, and one for each row of the input."""
        matrix = matrix.reshape(len(matrix), -1)
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / LARGEST_WEIGHT
        whole = np.rint(matrix / scales[:, None]).astype(np.int8).T
        peaks = self.op("Add", self.op("ReduceMax", self.op("Abs", x), [-1]), np.float32(1e-6))
        y = self.op("DynamicQuantizeMatMul", self.op("Div", x, peaks), whole, scales, domain="com.microsoft")
        y = self.op("Mul", y, peaks)
        return y if bias is None else self.op("Add", y, bias)

    def layer(self, name: str) -> tuple[Weights, Weights]:
        return self.weights(f"{name}.weight"), self.weights(f"{name}.bias")

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.layer(name), epsilon=NORM_EPSILON)

    def silu(self, x: str) -> str:
        return self.op("Mul", x, self.op("Sigmoid", x))

    def save(self, inputs: dict[str, int], outputs: list[str]) -> None:
        graph = helper.make_graph(
            self._nodes,
            self._file.stem,
            [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), self._file)

    def _node(self, kind: str, operands: tuple[ArrayLike, ...], count: int, attributes: dict[str, Any]) -> list[str]:
        inputs = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        outputs = [f"{kind}_{len(self._nodes)}_{index}" for index in range(count)]
        self._nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs

    def _constant(self, value: ArrayLike) -> str:
        """Large ones go straight into a file beside the graph, which ONNX Runtime maps instead of parsing it."""
        tensor = numpy_helper.from_array(np.asarray(value), f"constant_{len(self._constants)}")
        if len(data := tensor.raw_data) > 4096:
            with self._file.with_suffix(".data").open("ab") as file:
                file.write(bytes(-file.tell() % 64))
                place = {"location": Path(file.name).name, "offset": file.tell(), "length": len(data)}
                file.write(data)
            tensor = TensorProto(name=tensor.name, dims=tensor.dims, data_type=tensor.data_type)
            tensor.data_location = TensorProto.EXTERNAL
            for key, entry in place.items():
                tensor.external_data.add(key=key, value=str(entry))
        self._constants.append(tensor)
        return tensor.name


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    if config["model_type"] != "parakeet_tdt":
        raise ValueError(f"its type is {config['model_type']}, not parakeet_tdt")
    for setting in ("attention_bias", "convolution_bias", "scale_input"):
        if config["encoder_config"][setting]:
            raise ValueError(f"{setting} is not supported")
    checkpoint = source / "model.safetensors"
    _encoder(Graph(checkpoint, target / "encoder.onnx"), config["encoder_config"])
    _predictor(Graph(checkpoint, target / "predictor.onnx"), config["num_decoder_layers"])
    _joint(Graph(checkpoint, target / "joint.onnx"))
    for file in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / file, target / file)


def _encoder(g: Graph, config: dict[str, Any]) -> None:
    x = _subsampling(g, "mel", "encoder.subsampling")
    frames = g.op("Shape", x, end=1)
    steps = g.op("Range", 0, g.op("Squeeze", frames), 1)
    column = g.op("Unsqueeze", steps, [1])
    # Of the distances that are tabled, those that occur; and where each pair of frames finds its own among them.
    occurring = g.op("Sub", [MOST_FRAMES], frames), g.op("Add", [MOST_FRAMES - 1], frames)
    places = g.op("Add", g.op("Sub", steps, column), g.op("Sub", frames, 1))
    places = g.op("Expand", places, [config["num_attention_heads"], 1, 1])
    windows = g.op("Add", column, np.arange(config["conv_kernel_size"]))
    for index in range(config["num_hidden_layers"]):
        name = f"encoder.layers.{index}"
        x = g.op("Add", x, _feed_forward(g, g.norm(x, f"{name}.norm_feed_forward1"), f"{name}.feed_forward1"))
        x = g.op("Add", x, _attention(g, g.norm(x, f"{name}.norm_self_att"), f"{name}.self_attn", occurring, places))
        x = g.op("Add", x, _convolution(g, g.norm(x, f"{name}.norm_conv"), f"{name}.conv", windows))
        x = g.op("Add", x, _feed_forward(g, g.norm(x, f"{name}.norm_feed_forward2"), f"{name}.feed_forward2"))
        x = g.norm(x, f"{name}.norm_out")
    g.save({"mel": TensorProto.FLOAT}, [g.linear(x, *g.layer("encoder_projector"))])


def _subsampling(g: Graph, mel: str, name: str) -> str:
    """Halves time and frequency three times. It stays in floats, being small and sensitive."""
    halving = {"strides": [2, 2], "pads": [1, 1, 1, 1]}
    x = g.op("Relu", g.op("Conv", g.op("Unsqueeze", mel, [0, 1]), *g.layer(f"{name}.layers.0"), **halving))
    for index in (2, 5):
        kernels, bias = g.layer(f"{name}.layers.{index}")
        x = g.op("Conv", x, kernels, bias, group=len(kernels), **halving)
        x = g.op("Relu", g.op("Conv", x, *g.layer(f"{name}.layers.{index + 1}")))
    x = g.op("Flatten", g.op("Transpose", x, perm=[0, 2, 1, 3]), axis=2)
    return g.op("Gemm", x, *g.layer(f"{name}.linear"), transB=1)


def _feed_forward(g: Graph, x: str, name: str) -> str:
    """A Conformer block adds half of each."""
    x = g.silu(g.linear(x, g.weights(f"{name}.linear1.weight")))
    return g.linear(x, g.weights(f"{name}.linear2.weight") * np.float32(0.5))


def _attention(g: Graph, x: str, name: str, occurring: tuple[str, str], places: str) -> str:
    """With Transformer-XL's relative positions, whose keys do not depend on the sound and so are tabled here."""
    content_bias, position_bias = (g.weights(f"{name}.bias_{which}")[:, None] for which in "uv")
    heads, _, width = content_bias.shape
    fused = g.linear(x, np.concatenate([g.weights(f"{name}.{part}_proj.weight") for part in "qkv"]))
    by_head = g.op("Transpose", g.op("Reshape", fused, [0, 3 * heads, width]), perm=[1, 0, 2])
    queries, keys, values = g.split(by_head, 3, axis=0)
    table = _sinusoids(heads * width) @ g.weights(f"{name}.relative_k_proj.weight").T
    position_keys = g.op("Slice", table.T.reshape(heads, width, -1), *occurring, [2])
    by_content = g.op("MatMul", g.op("Add", queries, content_bias), g.op("Transpose", keys, perm=[0, 2, 1]))
    by_distance = g.op("MatMul", g.op("Add", queries, position_bias), position_keys)
    scores = g.op("Add", by_content, g.op("GatherElements", by_distance, places, axis=2))
    x = g.op("MatMul", g.op("Softmax", g.op("Mul", scores, np.float32(width**-0.5))), values)
    x = g.op("Reshape", g.op("Transpose", x, perm=[1, 0, 2]), [0, -1])
    return g.linear(x, g.weights(f"{name}.o_proj.weight"))


def _sinusoids(size: int) -> Weights:
    """A row for each distance, from the furthest back to the furthest ahead."""
    angles = np.outer(np.arange(MOST_FRAMES - 1, -MOST_FRAMES, -1), 10000 ** (-np.arange(0, size, 2) / size))
    return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(-1, size).astype(np.float32)


def _convolution(g: Graph, x: str, name: str, windows: str) -> str:
    """The depthwise part is a sum over windows, as ONNX Runtime's Conv would take the channels one by one."""
    x, gate = g.split(g.linear(x, g.weights(f"{name}.pointwise_conv1.weight")), 2)
    gain, bias = g.layer(f"{name}.norm")
    gain = gain / np.sqrt(g.weights(f"{name}.norm.running_var") + NORM_EPSILON)
    kernel = g.weights(f"{name}.depthwise_conv.weight")[:, 0].T * gain
    x = g.op("Pad", g.op("Mul", x, g.op("Sigmoid", gate)), [len(kernel) // 2, 0] * 2)
    x = g.op("ReduceSum", g.op("Mul", g.op("Gather", x, windows), kernel), [1], keepdims=0)
    x = g.op("Add", x, bias - gain * g.weights(f"{name}.norm.running_mean"))
    return g.linear(g.silu(x), g.weights(f"{name}.pointwise_conv2.weight"))


def _predictor(g: Graph, layers: int) -> None:
    """A row of the state has each layer's output, and then each layer's cell."""
    x = g.op("Gather", g.weights("decoder.embedding.weight"), "tokens")
    state = g.split("state", 2 * layers)
    for index in range(layers):
        from_input, from_state = (
            g.linear(value, *(g.weights(f"decoder.lstm.{kind}_{side}_l{index}") for kind in ("weight", "bias")))
            for value, side in ((x, "ih"), (state[index], "hh"))
        )
        admit, keep, news, emit = g.split(g.op("Add", from_input, from_state), 4)
        kept = g.op("Mul", g.op("Sigmoid", keep), state[layers + index])
        cell = state[layers + index] = g.op("Add", kept, g.op("Mul", g.op("Sigmoid", admit), g.op("Tanh", news)))
        x = state[index] = g.op("Mul", g.op("Sigmoid", emit), g.op("Tanh", cell))
    outputs = [g.linear(x, *g.layer("decoder.decoder_projector")), g.op("Concat", *state, axis=-1)]
    g.save({"tokens": TensorProto.INT64, "state": TensorProto.FLOAT}, outputs)


def _joint(g: Graph) -> None:
    logits = g.linear(g.op("Relu", g.op("Add", "encoded", "predicted")), *g.layer("joint.head"))
    g.save({"encoded": TensorProto.FLOAT, "predicted": TensorProto.FLOAT}, [logits])


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
