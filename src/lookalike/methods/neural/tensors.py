"""A model's weights as PyTorch's tensors."""

from collections.abc import Mapping
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor

from lookalike.methods.neural.architecture import WEIGHTS, Checkpoint

Affine = tuple[Tensor, Tensor]
"""A weight and a bias."""


def read_tensors(checkpoint: Checkpoint[Any], device: torch.device, prefix: str = "") -> dict[str, Tensor]:
    """Those whose names start with `prefix`, named without it, in 32 bits."""
    with safe_open(checkpoint.files[WEIGHTS], "pt") as file:
        names = {checkpoint.architecture.plain_name(stored): stored for stored in file.keys()}  # noqa: SIM118
        # Copied, because a loaded tensor is mapped from the file.
        return {
            name.removeprefix(prefix): file.get_tensor(names[name]).to(device, torch.float32, copy=True)
            for name in checkpoint.architecture.tensor_shapes()
            if name.startswith(prefix)
        }


def affine(tensors: Mapping[str, Tensor], name: str) -> Affine:
    return tensors[f"{name}.weight"], tensors[f"{name}.bias"]
