"""SigLIP's forward pass for pictures, straight from its weights."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from lookalike.media.picture import Pixels
from lookalike.methods.neural.architecture import Checkpoint
from lookalike.methods.neural.devices import choose_precision, group_size, using
from lookalike.methods.neural.linear import FloatLinear, MakeLinear
from lookalike.methods.neural.siglip.architecture import PICTURES, Siglip, Tower
from lookalike.methods.neural.tensors import Affine, affine, read_tensors
from lookalike.ranking.compact import Floats


class PictureTower:
    """Read-only once built, so threads can share it."""

    def __init__(self, checkpoint: Checkpoint[Siglip], device: torch.device, linear: MakeLinear) -> None:
        self._shape, self._device = checkpoint.architecture, device
        tower, precision = self._shape.pictures, choose_precision(device)

        def read(part: str) -> dict[str, Tensor]:
            return read_tensors(checkpoint, device, PICTURES + part)

        with using(device):
            embeddings = read("embeddings.")
            weight, bias = affine(embeddings, "patch_embedding")
            self._projection = FloatLinear(precision, weight.permute(0, 2, 3, 1).flatten(1), bias, False)
            self._positions = embeddings["position_embedding.weight"]
            self._blocks = [
                _Block(tower, read(f"encoder.layers.{at}."), linear, precision) for at in range(tower.layers)
            ]
            self._norm = affine(read("post_"), "layernorm")
            self._pooling = _AttentionPooling(tower, read("head."))

    def embed(self, batch: Sequence[Pixels]) -> Floats:
        patches, group = torch.from_numpy(np.stack(list(map(self._patches, batch)))), group_size(self._device)
        with using(self._device), torch.inference_mode():
            return np.concatenate(
                [self._forward(each.to(self._device)).cpu().numpy() for each in torch.split(patches, group)]
            )

    def _patches(self, pixels: Pixels) -> Floats:
        """The whole picture is squeezed into a square, as in the model's training."""
        side, grid, patch = self._shape.side, self._shape.grid, self._shape.patch
        square = np.asarray(Image.fromarray(pixels).resize((side, side), Image.Resampling.BICUBIC))
        patches = square[: grid * patch, : grid * patch].reshape(grid, patch, grid, -1).swapaxes(1, 2)
        return np.asarray(patches.reshape(grid * grid, -1) / np.float32(127.5) - 1, np.float32)

    def _forward(self, patches: Tensor) -> Tensor:
        tokens = self._positions + self._projection(patches)
        for block in self._blocks:
            block.apply(tokens)
        return self._pooling.apply(_normed(tokens, self._norm, self._shape.pictures))


class _Block:
    def __init__(self, tower: Tower, tensors: Mapping[str, Tensor], linear: MakeLinear, precision: torch.dtype) -> None:
        self._tower, self._precision = tower, precision
        query, key, value = (affine(tensors, f"self_attn.{name}_proj") for name in "qkv")
        scale = (tower.width // tower.heads) ** -0.5
        weight, bias = (torch.cat([scale * query[part], key[part], value[part]]) for part in range(2))
        self._query_key_value = linear(weight, bias, False)
        self._merge = linear(*affine(tensors, "self_attn.out_proj"), False)
        self._widen = linear(*affine(tensors, "mlp.fc1"), True)
        self._narrow = linear(*affine(tensors, "mlp.fc2"), False)
        self._norms = affine(tensors, "layer_norm1"), affine(tensors, "layer_norm2")

    def apply(self, tokens: Tensor) -> None:
        """`tokens` (pictures, patches, width) are renewed in place, and add up in 32 bits."""
        heads = self._query_key_value(_normed(tokens, self._norms[0], self._tower))
        heads = torch.unflatten(heads, 2, (3, self._tower.heads, -1)).permute(2, 0, 3, 1, 4)
        query, key, value = heads.to(self._precision, memory_format=torch.contiguous_format)
        # For so few tokens, PyTorch's fused attention takes twice as long on a CPU.
        attended = (query @ key.mT).softmax(3) @ value
        tokens += self._merge(attended.transpose(1, 2).flatten(2))
        tokens += self._narrow(self._widen(_normed(tokens, self._norms[1], self._tower)))


class _AttentionPooling:
    """One learnt query attends to the tokens. Keys and values are linear in those, so neither is made for each."""

    def __init__(self, tower: Tower, tensors: Mapping[str, Tensor]) -> None:
        self._tower = tower
        weights = tensors["attention.in_proj_weight"].view(3, tower.heads, -1, tower.width)
        biases = tensors["attention.in_proj_bias"].view(3, tower.heads, -1)
        query = (weights[0] @ tensors["probe"][0, 0] + biases[0]) * (tower.width // tower.heads) ** -0.5
        self._probes = torch.einsum("hd,hdw->hw", query, weights[1])
        self._values, self._value_bias = weights[2].clone(), biases[2].clone()
        self._merge, self._norm = affine(tensors, "attention.out_proj"), affine(tensors, "layernorm")
        self._widen, self._narrow = affine(tensors, "mlp.fc1"), affine(tensors, "mlp.fc2")

    def apply(self, tokens: Tensor) -> Tensor:
        pooled = (self._probes @ tokens.mT).softmax(2) @ tokens
        values = torch.einsum("phw,hdw->phd", pooled, self._values) + self._value_bias
        vectors = functional.linear(values.flatten(1), *self._merge)
        hidden = functional.linear(_normed(vectors, self._norm, self._tower), *self._widen)
        return vectors + functional.linear(functional.gelu(hidden, approximate="tanh"), *self._narrow)


def _normed(tokens: Tensor, norm: Affine, tower: Tower) -> Tensor:
    return functional.layer_norm(tokens, [tower.width], *norm, tower.epsilon)
