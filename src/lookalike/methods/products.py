"""Matrix products of 16-bit whole numbers: exact on every machine, and several times as fast as 32-bit floats.

The kernels use parts of Numba that any release may change. If it refuses them, NumPy gives the same numbers, slowly.
"""

import logging
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from lookalike.common.text import one_line
from lookalike.methods.tiles import MOST_CHOICES, TILE_COLUMNS, TILE_ROWS, Shorts, Sums, tiled, untiled

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])

_refusals: list[str] = []


def _or_kernel(plain: Function) -> Function:
    """Call the kernel of the same name in its place, for as long as that works."""
    kernel = None

    @wraps(plain)
    def call(*arguments: Any) -> Any:
        nonlocal kernel
        if not _refusals:
            try:
                kernel = kernel or getattr(import_module("lookalike.methods.tile_kernels"), plain.__name__)
                return kernel(*arguments)
            except MemoryError:
                raise
            except Exception as error:  # Numba and LLVM refuse in many ways, at import or at the first call.
                _refusals.append(one_line(error))
                if len(_refusals) == 1:
                    log.warning("this Numba cannot compile the fast products, so slower ones are used: %s", *_refusals)
        return plain(*arguments)

    return cast(Function, call)


@_or_kernel
def multiply(left: Shorts, right: Shorts, shift: int) -> Shorts:
    """The product of each row of `left` with each of the `tiled` vectors, divided by 2 ** `shift` and rounded."""
    return ((_product(left, right) + (1 << (shift - 1))) >> shift).astype(np.int16)


@_or_kernel
def nearest(samples: Shorts, vectors: Shorts, biases: Sums) -> NDArray[np.uint8]:
    keys = (_product(samples, vectors) & -MOST_CHOICES) + biases[:, :TILE_COLUMNS].ravel()
    return np.asarray(keys.max(axis=1) & (MOST_CHOICES - 1), np.uint8)


def _product(left: Shorts, right: Shorts) -> Sums:
    # These sums are exact in 64-bit floats, which NumPy multiplies far faster than whole numbers.
    return (left.astype(np.float64) @ untiled(right).T.astype(np.float64)).astype(np.int64).astype(np.int32)


class Choices:
    """Up to `MOST_CHOICES` vectors, laid out for finding the nearest."""

    def __init__(self, vectors: Shorts) -> None:
        self._vectors = tiled(vectors)
        # The nearest has the greatest x·w − |w|²/2. With its number in the low bits, one maximum finds both.
        halves = np.square(vectors, dtype=np.int64).sum(axis=1) // 2
        biases = np.arange(len(vectors)) - halves // MOST_CHOICES * MOST_CHOICES
        self._biases = np.tile(biases.astype(np.int32).reshape(-1, TILE_COLUMNS), TILE_ROWS)

    def nearest(self, samples: Shorts) -> NDArray[np.uint8]:
        """For each sample, the number of the nearest vector, to within 4 × `MOST_CHOICES` in squared distance."""
        return nearest(samples, self._vectors, self._biases)
