"""One layer of a BERT-like network as an ONNX graph, with its matrix products in 8-bit integers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from alframe.arrays import Floats

CONTRIB = "com.microsoft"  # the domain of ONNX Runtime's own operators
SIGNED_ZERO = 128  # the byte that stands for 0
GELU_ZERO, GELU_LEAST = 16, 0.17  # GELU is never below -0.17, so nearly all bytes can stand for positive values


class Int8Layer:
    """`weight` gives the layer's arrays by their names in a checkpoint, such as "output.dense.bias"."""

    def __init__(self, weight: Callable[[str], Floats], heads: int, epsilon: float) -> None:
        graph = _Graph(weight, epsilon)
        parts = graph.linear("given", *(f"attention.self.{name}" for name in ("query", "key", "value")))
        attended = graph.node("MultiHeadAttention", *parts, domain=CONTRIB, num_heads=heads)
        middle = graph.added_and_normed(attended, "given", "attention.output")
        wide = graph.node("Gelu", *graph.linear(middle, "intermediate.dense"), domain=CONTRIB)
        result = graph.added_and_normed(wide, middle, "output", after_gelu=True)
        self._session = _session(graph.model("given", result))

    def __call__(self, states: Floats) -> Floats:
        """The next states of one window's pieces. It runs on the calling thread, and lets other threads run."""
        return self._session.run(None, {"given": states[None]})[0][0]


class _Graph:
    def __init__(self, weight: Callable[[str], Floats], epsilon: float) -> None:
        self._weight, self._epsilon = weight, epsilon
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def node(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add an operator whose inputs are earlier results or arrays, and name its result."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self._nodes.append(helper.make_node(kind, names, [f"result{len(self._nodes)}"], **attributes))
        return self._nodes[-1].output[0]

    def linear(self, states: str, *names: str, after_gelu: bool = False) -> list[str]:
        """The results of the named dense layers, which share their input."""
        matrices = [self._weight(f"{name}.weight") for name in names]
        if not after_gelu:
            # A few dimensions hold huge values and have tiny weights. Shrunk, they leave the rest more of the bytes.
            sizes = np.sqrt(sum(np.einsum("ij,ij->j", matrix, matrix) for matrix in matrices))
            shrink = np.clip(sizes / max(np.median(sizes), 1e-12), 1e-3, 1).astype(np.float32)
            states, matrices = self.node("Mul", states, shrink), [matrix / shrink for matrix in matrices]
        zero = np.uint8(GELU_ZERO if after_gelu else SIGNED_ZERO)
        step = np.float32(1 / (255 - zero))
        # Each piece has a scale of its own, since a few pieces have values far larger than their neighbours'.
        largest = self.node("ReduceMax", states if after_gelu else self.node("Abs", states), axes=[-1])
        scale = self.node("Max", largest, np.float32(GELU_LEAST / (step * zero) if after_gelu else 1e-9))
        rounded = self.node("QuantizeLinear", self.node("Div", states, scale), step, zero)
        results = []
        for name, matrix in zip(names, matrices, strict=True):
            integers, steps = rounded_rows(matrix)
            product = self.node("MatMulIntegerToFloat", rounded, integers.T, step, steps, zero, domain=CONTRIB)
            results.append(self.node("Add", self.node("Mul", product, scale), self._weight(f"{name}.bias")))
        return results

    def added_and_normed(self, states: str, residual: str, name: str, after_gelu: bool = False) -> str:
        total = self.node("Add", *self.linear(states, f"{name}.dense", after_gelu=after_gelu), residual)
        gain, shift = self._weight(f"{name}.LayerNorm.weight"), self._weight(f"{name}.LayerNorm.bias")
        return self.node("LayerNormalization", total, gain, shift, epsilon=self._epsilon)

    def model(self, given: str, result: str) -> bytes:
        ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in (given, result)]
        graph = helper.make_graph(self._nodes, "layer", ends[0], ends[1], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        return helper.make_model(graph, ir_version=8, opset_imports=opsets).SerializeToString()

    def _constant(self, array: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(array), f"constant{len(self._constants)}"))
        return self._constants[-1].name


def rounded_rows(matrix: Floats) -> tuple[Any, Floats]:
    """The matrix in bytes, and for each row the value of one step.

    Without its VNNI instructions, x86 adds each pair of neighbouring products in 16 bits and clips the sum. So no pair
    of weights may add up to more than 128, and then the products are exact on every processor.
    """
    pairs = matrix[:, :-1:2] + matrix[:, 1::2]
    steps = np.maximum(np.abs(matrix).max(axis=1), np.abs(pairs).max(axis=1, initial=1e-30)) / 127
    return np.rint(matrix / steps[:, None]).astype(np.int8), steps


def _session(model: bytes) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # cores take a window each, which is faster than sharing one
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False  # else each layer would keep its own buffers
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
