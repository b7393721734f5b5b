"""DINOv2's forward pass (Oquab et al., 2023), straight from its weights.

Written out here, it lets pictures of different shapes share a batch, resizes each table of positions only once,
and spares a query the import of Transformers.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lookalike.media.picture import Pixels
from lookalike.methods.neural.architecture import Checkpoint
from lookalike.methods.neural.devices import group_size, using
from lookalike.methods.neural.dinov2.architecture import Dinov2
from lookalike.methods.neural.dinov2.patches import MOST_PATCHES, Grid, Patches, cut_patches
from lookalike.methods.neural.tensors import Affine, affine, read_tensors
from lookalike.ranking.compact import Floats


class Network:
    """Read-only once built, so threads can share it."""

    def __init__(
        self, checkpoint: Checkpoint[Dinov2], device: torch.device, precision: torch.dtype, group: int | None = None
    ) -> None:
        """`precision` is that of the blocks' matrix products; the tokens add up in 32 bits.

        `group` pictures go through together.
        """
        self._shape = shape = checkpoint.architecture
        self._device = device
        self._group = group or group_size(device)
        self._positions = cache(self._resize_positions)
        with using(device):
            tensors = read_tensors(checkpoint, device)
            weight, bias = affine(tensors, "embeddings.patch_embeddings.projection")
            self._projection = weight.flatten(1), bias
            positions = tensors["embeddings.position_embeddings"][0]
            self._learnt_positions = positions[1:].T.reshape(1, shape.width, shape.grid, shape.grid).cpu()
            self._leading = tensors["embeddings.cls_token"][0] + positions[:1]
            if shape.registers:
                self._leading = torch.cat([self._leading, tensors["embeddings.register_tokens"][0]])
            self._blocks = [
                _Block(shape, tensors, f"encoder.layer.{layer}", precision) for layer in range(shape.layers)
            ]
            self._norm = affine(tensors, "layernorm")

    def embed(self, batch: Sequence[Pixels]) -> Floats:
        """The class token of each picture, after the last normalisation."""
        pictures = [cut_patches(pixels, self._shape.patch) for pixels in batch]
        vectors = np.empty((len(batch), self._shape.width), np.float32)
        with using(self._device), torch.inference_mode():
            for start in range(0, len(batch), self._group):
                group = slice(start, start + self._group)
                vectors[group] = self._forward(pictures[group]).cpu().numpy()
        return vectors

    def _forward(self, pictures: Sequence[Patches]) -> Tensor:
        shape, first = self._shape, len(self._leading)
        ends = [first + len(patches.values) for patches in pictures]
        length, is_real = ends[0], None
        if self._group > 1:
            # Groups are all padded to one size. Another size would pick other kernels, which round differently.
            length = first + MOST_PATCHES
            padded_ends = torch.tensor(ends + [length] * (self._group - len(ends)))
            is_real = (torch.arange(length) < padded_ends[:, None, None, None]).to(self._device)
        tokens = torch.zeros(self._group, length, shape.width, dtype=torch.float32, device=self._device)
        tokens[:, :first] = self._leading
        for slot, patches in enumerate(pictures):
            projected = functional.linear(torch.tensor(patches.values, device=self._device), *self._projection)
            tokens[slot, first : ends[slot]] = projected + self._positions(patches.grid)
        for block in self._blocks:
            tokens = block.apply(tokens, is_real, wanted=1 if block is self._blocks[-1] else length)
        return functional.layer_norm(tokens[: len(ends), 0], [shape.width], *self._norm, shape.epsilon)

    def _resize_positions(self, grid: Grid) -> Tensor:
        # On the CPU, since Apple's GPU lacks some of these modes. The models with registers were trained antialiased.
        antialias = self._shape.registers > 0
        resized = functional.interpolate(self._learnt_positions, grid, mode="bicubic", antialias=antialias)
        return resized[0].flatten(1).T.contiguous().to(self._device)


class _Block:
    """Attention, then the feed-forward part. Each one's layer scale is folded into its last matrix."""

    def __init__(self, shape: Dinov2, tensors: dict[str, Tensor], prefix: str, precision: torch.dtype) -> None:
        self._shape, self._precision = shape, precision
        widen, narrow = shape.feed_forward_names
        parts = [affine(tensors, f"{prefix}.attention.attention.{name}") for name in ("query", "key", "value")]
        products = (
            (torch.cat([weight for weight, _ in parts]), torch.cat([bias for _, bias in parts])),
            _scaled(tensors, f"{prefix}.attention.output.dense", f"{prefix}.layer_scale1"),
            affine(tensors, f"{prefix}.{widen}"),
            _scaled(tensors, f"{prefix}.{narrow}", f"{prefix}.layer_scale2"),
        )
        self._query_key_value, self._merge, self._widen, self._narrow = (
            (weight.to(precision), bias.to(precision)) for weight, bias in products
        )
        self._norms = affine(tensors, f"{prefix}.norm1"), affine(tensors, f"{prefix}.norm2")

    def apply(self, tokens: Tensor, is_real: Tensor | None, wanted: int) -> Tensor:
        """The first `wanted` of `tokens` (pictures, length, width), renewed. Only real tokens are attended to."""
        heads = functional.linear(self._normed(tokens, 0), *self._query_key_value)
        query, key, value = torch.unflatten(heads, 2, (3, self._shape.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query[:, :, :wanted], key, value, is_real)
        tokens = tokens[:, :wanted] + functional.linear(attended.transpose(1, 2).flatten(2), *self._merge)

        hidden = functional.linear(self._normed(tokens, 1), *self._widen)
        if self._shape.gated:
            gate, hidden = hidden.chunk(2, dim=2)
            hidden = functional.silu(gate) * hidden
        else:
            hidden = functional.gelu(hidden)
        return tokens.add_(functional.linear(hidden, *self._narrow))

    def _normed(self, tokens: Tensor, step: int) -> Tensor:
        normed = functional.layer_norm(tokens, [self._shape.width], *self._norms[step], self._shape.epsilon)
        return normed.to(self._precision)


def _scaled(tensors: dict[str, Tensor], name: str, layer_scale: str) -> Affine:
    (weight, bias), scale = affine(tensors, name), tensors[f"{layer_scale}.lambda1"]
    return weight.mul_(scale[:, None]), bias.mul_(scale)
