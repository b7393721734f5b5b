"""JPEG's discrete cosine transform."""

import numpy as np

from lookalike.matching.detector import Floats

_BASIS = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2 * np.r_[0.5**0.5, np.ones(7)][:, None]
_DCT = np.kron(_BASIS, _BASIS).T.astype(np.float32)


def block_coefficients(planes: Floats) -> Floats:
    """Shape (blocks, 64), from shape (planes, height, width)."""
    count, rows, columns = len(planes), planes.shape[1] // 8, planes.shape[2] // 8
    blocks = planes[:, : 8 * rows, : 8 * columns].reshape(count, rows, 8, columns, 8).swapaxes(2, 3)
    return np.asarray(blocks.reshape(count * rows * columns, 64) @ _DCT, np.float32)


def unexplained(differences: Floats, steps: Floats | float) -> Floats:
    """For each block, the mean square of what quantising cannot have made: all beyond half a step."""
    excess = np.maximum(np.abs(block_coefficients(differences)) - np.ravel(steps) / np.float32(2), 0)
    return np.asarray(np.einsum("ij,ij->i", excess, excess) / 64, np.float32)
