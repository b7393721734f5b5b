"""The blocks that DINOv2 and both towers of SigLIP share, as an ONNX graph. Tokens have the shape (count, width)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from lookalike.methods.neural.graph import Graph, Value
from lookalike.methods.neural.tensors import Affine

Linear = Callable[[Value, Affine], Value]

_SENSITIVE_BLOCKS = 3
"""Rounding what their attention gives moves the vector most, so that is merged in floats."""


class Block(NamedTuple):
    attention_norm: Affine
    query: Affine
    key: Affine
    value: Affine
    merge: Affine
    feed_forward_norm: Affine
    widen: Affine
    narrow: Affine


@dataclass(frozen=True)
class Transformer:
    graph: Graph
    heads: int
    epsilon: float
    activation: Literal["gelu", "gelu-tanh", "swiglu"]

    def blocks(self, tokens: Value, count: int, read: Callable[[int], Block], only: int | None = None) -> Value:
        """With `only`, the last block renews that one token, and it is all that comes out."""
        graph, node = self.graph, self.graph.node
        for number in range(count):
            block, kept = read(number), only if number == count - 1 else None
            # Tokens differ widely in size, except after a normalisation in the later blocks.
            after_norm: Linear = partial(graph.quick_linear, step_for_each_token=number == 0)
            elsewhere: Linear = partial(graph.quick_linear, step_for_each_token=True)
            attended = self._attended(tokens, block, after_norm, kept)
            if kept is not None:
                tokens, after_norm, elsewhere = node("Gather", tokens, [kept]), graph.linear, graph.linear
            merge = graph.linear if number < _SENSITIVE_BLOCKS else elsewhere
            tokens = node("Add", tokens, merge(attended, block.merge))
            hidden = self.activated(after_norm(self.normed(tokens, block.feed_forward_norm), block.widen))
            tokens = node("Add", tokens, elsewhere(hidden, block.narrow))
        return tokens

    def normed(self, tokens: Value, norm: Affine) -> Value:
        return self.graph.node("LayerNormalization", tokens, *norm, epsilon=self.epsilon)

    def activated(self, hidden: Value) -> Value:
        node = self.graph.node
        if self.activation != "swiglu":
            return node("Gelu", hidden, approximate="tanh" if self.activation == "gelu-tanh" else "none")
        halves = node("Reshape", hidden, [0, 2, -1])
        gate, values = (node("Gather", halves, np.array(half), axis=1) for half in (0, 1))
        return node("Mul", node("Mul", gate, node("Sigmoid", gate)), values)

    def _attended(self, tokens: Value, block: Block, linear: Linear, only: int | None) -> Value:
        node, (scale, shift) = self.graph.node, block.attention_norm
        width, depth = len(scale), len(scale) // self.heads
        query_layer = Affine(*(each * np.float32(depth**-0.5) for each in block.query))
        weight, bias = map(np.concatenate, zip(query_layer, block.key, block.value, strict=True))
        # The shift goes into the bias, where it takes none of the 8 bits.
        stacked = linear(
            self.normed(tokens, Affine(scale, np.zeros_like(shift))), Affine(weight, bias + weight @ shift)
        )
        stacked = node("Transpose", node("Reshape", stacked, [-1, 3, self.heads, depth]), perm=[1, 2, 0, 3])
        query, key, value = (node("Gather", stacked, np.array(part)) for part in range(3))
        query = query if only is None else node("Gather", query, [only], axis=1)
        shares = node("Softmax", node("MatMul", query, node("Transpose", key, perm=[0, 2, 1])))
        return node("Reshape", node("Transpose", node("MatMul", shares, value), perm=[1, 0, 2]), [-1, width])
