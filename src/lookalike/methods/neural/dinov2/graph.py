"""DINOv2 (Oquab et al., 2023) as a graph, from a picture's patches to its class token."""

import numpy as np

from lookalike.methods.neural.architecture import Checkpoint
from lookalike.methods.neural.dinov2.architecture import Dinov2
from lookalike.methods.neural.graph import Graph, Value
from lookalike.methods.neural.tensors import Affine, Tensors
from lookalike.methods.neural.transformer import Block, Transformer


def build(graph: Graph, checkpoint: Checkpoint[Dinov2]) -> Value:
    """Its inputs are those of `Dinov2.inputs`."""
    shape, tensors, node = checkpoint.architecture, Tensors(checkpoint), graph.node
    transformer = Transformer(graph, shape.heads, shape.epsilon, "swiglu" if shape.gated else "gelu")

    def block(number: int) -> Block:
        prefix, (widen, narrow) = f"encoder.layer.{number}.", shape.feed_forward_names

        def scaled(name: str, step: int) -> Affine:
            (weight, bias), scale = tensors.affine(prefix + name), tensors[f"{prefix}layer_scale{step}.lambda1"]
            return Affine(weight * scale[:, None], bias * scale)

        return Block(
            tensors.affine(f"{prefix}norm1"),
            tensors.affine(f"{prefix}attention.attention.query"),
            tensors.affine(f"{prefix}attention.attention.key"),
            tensors.affine(f"{prefix}attention.attention.value"),
            scaled("attention.output.dense", 1),
            tensors.affine(f"{prefix}norm2"),
            tensors.affine(prefix + widen),
            scaled(narrow, 2),
        )

    learnt = tensors["embeddings.position_embeddings"][0]
    leading = tensors["embeddings.cls_token"][0] + learnt[:1]
    if shape.registers:
        leading = np.vstack([leading, tensors["embeddings.register_tokens"][0]])
    rows = node("MatMul", graph.input("down", "rows", shape.grid), learnt[1:].reshape(shape.grid, -1))
    positions = node("MatMul", graph.input("across", "columns", shape.grid), node("Reshape", rows, [0, shape.grid, -1]))
    weight, bias = tensors.affine("embeddings.patch_embeddings.projection")
    projection = Affine(weight.reshape(shape.width, -1), bias)
    patches = graph.linear(graph.input("patches", "count", weight[0].size), projection)
    patches = node("Add", patches, node("Reshape", positions, [-1, shape.width]))
    tokens = transformer.blocks(node("Concat", leading, patches, axis=0), shape.layers, block, only=0)
    return transformer.normed(tokens, tensors.affine("layernorm"))
