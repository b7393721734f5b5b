"""Writing an ONNX graph, with its weights streamed to a file beside it."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from lookalike.methods.neural.devices import Products
from lookalike.methods.neural.hadamard import hadamard
from lookalike.methods.neural.tensors import Affine
from lookalike.ranking.compact import Floats

Value = str
"""The name of a tensor in the graph."""

_OPSET, _IR_VERSION = 20, 9
_CONTRIBUTED = "com.microsoft"
_LARGEST_INLINE_BYTES = 1024
_ALIGNMENT = 2**16  # ONNX Runtime maps what starts on a page, and Windows' are this large.
_LARGEST_CODE, _MIXED = 127, 32
_SMALLEST_TOKEN = 0.05


class Graph:
    def __init__(self, weights: BinaryIO, products: Products) -> None:
        self.products, self._weights = products, weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, *shape: int | str) -> Value:
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def node(
        self, operator: str, *inputs: Value | NDArray[Any] | Sequence[int], contributed: bool = False, **attributes: Any
    ) -> Value:
        """Arrays and lists become constants. A `contributed` operator is ONNX Runtime's own."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output, domain = f"value{len(self._nodes)}", _CONTRIBUTED if contributed else None
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def linear(self, values: Value, layer: Affine) -> Value:
        return self.node("Gemm", values, layer.weight.T, layer.bias)

    def quick_linear(self, values: Value, layer: Affine, *, step_for_each_token: bool = False) -> Value:
        """In 8 bits, unless the graph is of floats.

        A few channels of a transformer are far larger than the rest, and would use up all 8 bits. So each run of
        `_MIXED` channels is first rotated, which changes no dot product (Ashkboos et al., "QuaRot", 2024).
        """
        if self.products is Products.FLOATS:
            return self.linear(values, layer)
        (weight, bias), node = layer, self.node
        mixed = math.gcd(_MIXED, width := weight.shape[1])
        rotation = hadamard(mixed) * np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (mixed, 1))
        values = node("Reshape", node("MatMul", node("Reshape", values, [-1, mixed]), rotation), [-1, width])
        weight = (weight.reshape(-1, mixed) @ rotation).reshape(weight.shape)
        if not step_for_each_token:
            return self._in_bytes(values, weight, bias)
        sizes = node("Max", node("ReduceMax", values, [1]), np.array(_SMALLEST_TOKEN))
        product = self._in_bytes(node("Mul", values, node("Reciprocal", sizes)), weight, np.zeros_like(bias))
        return node("Add", node("Mul", product, sizes), bias)

    def _in_bytes(self, values: Value, weight: Floats, bias: Floats) -> Value:
        """With one step for all of `values`, and one for each output."""
        steps = np.maximum(np.abs(weight).max(axis=1), 1e-20) / _LARGEST_CODE
        kind, zero = (np.int8, 0) if self.products is Products.SIGNED_BYTES else (np.uint8, _LARGEST_CODE + 1)
        codes = (np.rint(weight.T / steps) + zero).astype(kind)
        return self.node("DynamicQuantizeMatMul", values, codes, steps, np.array(zero, kind), bias, contributed=True)

    def save(self, output: Value, file: Path) -> None:
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "lookalike", self._inputs, [result], self._constants)
        versions = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_CONTRIBUTED, 1)]
        file.write_bytes(helper.make_model(graph, opset_imports=versions, ir_version=_IR_VERSION).SerializeToString())

    def _constant(self, given: NDArray[Any] | Sequence[int]) -> Value:
        array, name = (
            given if isinstance(given, np.ndarray) else np.array(given, np.int64),
            f"constant{len(self._constants)}",
        )
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        if array.nbytes <= _LARGEST_INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
        place: Mapping[str, object] = {
            "location": Path(self._weights.name).name,
            "offset": self._weights.tell(),
            "length": array.nbytes,
        }
        self._weights.write(array.tobytes())
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return name
