"""Reading a model's weights, one tensor at a time."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from safetensors import safe_open

from lookalike.methods.neural.architecture import WEIGHTS, Checkpoint
from lookalike.ranking.compact import Floats


class Affine(NamedTuple):
    """A linear layer, with a row of `weight` for each output; or the scale and shift of a normalisation."""

    weight: Floats
    bias: Floats


class Tensors:
    """In 32 bits, by their names without `prefix`. The file is opened for each, so its pages do not stay in memory."""

    def __init__(self, checkpoint: Checkpoint[Any], prefix: str = "") -> None:
        self._file, self._prefix = checkpoint.files[WEIGHTS], prefix
        with safe_open(self._file, "numpy") as file:
            self._stored = {checkpoint.architecture.plain_name(name): name for name in file.keys()}  # noqa: SIM118
            if any(file.get_slice(name).get_dtype() == "BF16" for name in self._stored.values()):
                import_module("ml_dtypes")  # It teaches NumPy that type, and is slow to import.

    def __getitem__(self, name: str) -> Floats:
        with safe_open(self._file, "numpy") as file:
            return np.asarray(file.get_tensor(self._stored[self._prefix + name]), np.float32)

    def rows(self, name: str, numbers: Sequence[int]) -> Floats:
        with safe_open(self._file, "numpy") as file:
            table = file.get_slice(self._stored[self._prefix + name])
            return np.concatenate([table[number : number + 1] for number in numbers]).astype(np.float32)

    def affine(self, name: str) -> Affine:
        return Affine(self[f"{name}.weight"], self[f"{name}.bias"])
