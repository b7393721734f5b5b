"""SigLIP's two towers (Zhai et al., 2023) as graphs. SigLIP 2 has the same shape."""

from functools import partial

import numpy as np

from lookalike.methods.neural.architecture import Checkpoint
from lookalike.methods.neural.graph import Graph, Value
from lookalike.methods.neural.siglip.architecture import PICTURES, TEXT, Siglip, Tower
from lookalike.methods.neural.tensors import Affine, Tensors
from lookalike.methods.neural.transformer import Block, Transformer


def build_text(graph: Graph, checkpoint: Checkpoint[Siglip]) -> Value:
    """From `tokens`, the rows of the token embedding. The last token stands for the text."""
    shape, tensors = checkpoint.architecture, Tensors(checkpoint, TEXT)
    transformer = _transformer(graph, tower := shape.text)
    tokens = graph.node(
        "Add", graph.input("tokens", shape.length, tower.width), tensors["embeddings.position_embedding.weight"]
    )
    last = transformer.blocks(tokens, tower.layers, partial(_block, tensors), only=-1)
    return graph.linear(transformer.normed(last, tensors.affine("final_layer_norm")), tensors.affine("head"))


def build_pictures(graph: Graph, checkpoint: Checkpoint[Siglip]) -> Value:
    """From `patches`, each pixel by pixel."""
    shape, tensors = checkpoint.architecture, Tensors(checkpoint, PICTURES)
    transformer = _transformer(graph, tower := shape.pictures)
    weight, bias = tensors.affine("embeddings.patch_embedding")
    projection = Affine(weight.transpose(0, 2, 3, 1).reshape(tower.width, -1), bias)
    tokens = graph.linear(graph.input("patches", shape.grid**2, weight[0].size), projection)
    tokens = graph.node("Add", tokens, tensors["embeddings.position_embedding.weight"])
    return _pooled(
        graph, transformer, transformer.blocks(tokens, tower.layers, partial(_block, tensors)), tower, tensors
    )


def _transformer(graph: Graph, tower: Tower) -> Transformer:
    return Transformer(graph, tower.heads, tower.epsilon, "gelu-tanh")


def _block(tensors: Tensors, number: int) -> Block:
    names = (
        "layer_norm1",
        *(f"self_attn.{each}_proj" for each in ("q", "k", "v", "out")),
        "layer_norm2",
        "mlp.fc1",
        "mlp.fc2",
    )
    return Block(*(tensors.affine(f"encoder.layers.{number}.{name}") for name in names))


def _pooled(graph: Graph, transformer: Transformer, tokens: Value, tower: Tower, tensors: Tensors) -> Value:
    """One learnt query attends to the tokens. Keys and values are linear in those, so neither is made for each."""
    node, tokens = graph.node, transformer.normed(tokens, tensors.affine("post_layernorm"))
    weights, biases = (np.split(tensors[f"head.attention.in_proj_{part}"], 3) for part in ("weight", "bias"))
    query, key, value = map(Affine, weights, biases)
    probe = (query.weight @ tensors["head.probe"][0, 0] + query.bias) * (tower.width // tower.heads) ** -0.5
    probes = (probe[:, None] * key.weight).reshape(tower.heads, -1, tower.width).sum(axis=1)
    pooled = node("MatMul", node("Softmax", node("Gemm", probes, tokens, transB=1)), tokens)
    values = node("MatMul", value.weight.reshape(tower.heads, -1, tower.width), node("Reshape", pooled, [0, -1, 1]))
    values = node("Add", node("Reshape", values, [1, -1]), value.bias)
    vector = graph.linear(values, tensors.affine("head.attention.out_proj"))
    hidden = transformer.normed(vector, tensors.affine("head.layernorm"))
    hidden = transformer.activated(graph.linear(hidden, tensors.affine("head.mlp.fc1")))
    return node("Add", vector, graph.linear(hidden, tensors.affine("head.mlp.fc2")))
