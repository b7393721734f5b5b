"""How matrices of 16-bit integers are laid out for their products."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.scratch import aligned

Shorts = NDArray[np.int16]
Sums = NDArray[np.int32]

TILE_ROWS = 8
TILE_COLUMNS = 16
MOST_CHOICES = 128


def as_shorts(values: NDArray[np.floating[Any]], scale: float) -> Shorts:
    return np.asarray(np.rint(values * scale), np.int16)


def tiled(vectors: Shorts) -> Shorts:
    """The right side of a product: (vectors, numbers) as (blocks, pairs of numbers, 2 × `TILE_COLUMNS`).

    There must be an even count of numbers, and the vectors must fill their blocks.
    """
    pairs = np.ascontiguousarray(vectors).view(np.int32)
    return aligned(pairs.reshape(-1, TILE_COLUMNS, pairs.shape[1]).transpose(0, 2, 1)).view(np.int16)


def whole_tiles(count: int, side: int = TILE_ROWS) -> int:
    """`count` rounded up. The left side of a product must have such a number of rows."""
    return -(-count // side) * side
