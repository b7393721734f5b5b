"""Hadamard rotations. They spread a few large channels over many, so that 8 bits hold a vector closely."""

import numpy as np

from lookalike.ranking.compact import Floats

MIXED = 16
"""In a stored row, so many channels, evenly spaced, are mixed with each other. It must divide the row's length."""


def hadamard(size: int) -> Floats:
    """The orthogonal matrix, for a power of two."""
    signs = (-1.0) ** np.bitwise_count(np.arange(size) & np.arange(size)[:, None])
    return np.asarray(signs / size**0.5, np.float32)


def rotated(vectors: Floats) -> Floats:
    """As rows are stored. It changes no dot product."""
    mixed: Floats = np.einsum("ab,vbn->van", hadamard(MIXED), vectors.reshape(len(vectors), MIXED, -1))
    return mixed.reshape(vectors.shape)
