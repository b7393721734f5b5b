"""A network's matrix products, in floats or in 8-bit integers."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor
from torch.nn import functional

from lookalike.methods.neural.devices import choose_precision, using
from lookalike.methods.neural.quantising import ZERO, quantised, restore

Linear = Callable[[Tensor], Tensor]
MakeLinear = Callable[[Tensor, Tensor, bool], Linear]
"""From a weight, a bias, and whether GELU follows."""


class FloatLinear:
    def __init__(self, precision: torch.dtype, weight: Tensor, bias: Tensor, with_gelu: bool) -> None:
        self._weight, self._bias, self._with_gelu = weight.to(precision), bias.to(precision), with_gelu

    def __call__(self, values: Tensor) -> Tensor:
        result = functional.linear(values.to(self._weight.dtype), self._weight, self._bias)
        return functional.gelu(result, approximate="tanh") if self._with_gelu else result


class ByteLinear:
    """For a processor with VNNI. Each token and each row of the weight has a step of its own."""

    def __init__(self, weight: Tensor, bias: Tensor, with_gelu: bool) -> None:
        codes, steps = quantised(weight.numpy())
        self._weight = torch.ops.onednn.qlinear_prepack(torch.from_numpy((codes ^ ZERO).view(np.int8)), None)
        self._steps, self._zeros = torch.from_numpy(steps), torch.zeros(len(steps), dtype=torch.int64)
        self._bias, self._with_gelu = bias.numpy(), with_gelu

    def __call__(self, values: Tensor) -> Tensor:
        codes, steps = quantised(values.flatten(0, -2).float().contiguous().numpy())
        weight = self._weight, self._steps, self._zeros
        sums: Tensor = torch.ops.onednn.qlinear_pointwise(
            torch.from_numpy(codes), 1.0, ZERO, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        restore(sums.numpy(), steps, self._bias, self._with_gelu)
        return sums.view(*values.shape[:-1], -1)


def choose_linear(device: torch.device) -> MakeLinear:
    features = get_host_cpu_features()
    if device.type == "cpu" and (features.get("avx512vnni") or features.get("avxvnni")):
        with using(device):
            if _bytes_multiply_rightly():
                return ByteLinear
    return partial(FloatLinear, choose_precision(device))


def _bytes_multiply_rightly() -> bool:
    """oneDNN overflows if it is kept from VNNI."""
    values = torch.cos(torch.arange(32 * 64, dtype=torch.float32, device="cpu").square()).view(32, 64)
    found = ByteLinear(values, values[0, :32].contiguous(), False)(values)
    return torch.allclose(found, values @ values.T + values[0, :32], atol=0.5)
