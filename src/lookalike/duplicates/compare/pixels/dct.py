"""JPEG's discrete cosine transform. These are kernels, since a matrix product would start threads of its own."""

import numpy as np

from lookalike.kernels.compiled import kernel
from lookalike.matching.pyramid import Floats

_WAVES = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2
BASIS = (_WAVES * np.r_[0.5**0.5, np.ones(7)][:, None]).astype(np.float32)


def block_coefficients(planes: Floats) -> Floats:
    """Shape (blocks, 64), from shape (planes, height, width)."""
    whole = planes[:, : planes.shape[1] // 8 * 8, : planes.shape[2] // 8 * 8]
    return _transform(np.ascontiguousarray(whole, np.float32).reshape(len(whole) * whole.shape[1], whole.shape[2]))


@kernel(fastmath=True)
def unexplained(differences: Floats, steps: Floats) -> Floats:
    """For each whole block of a plane, the mean square of what quantising cannot have made: all beyond half a step."""
    rows, columns = differences.shape[0] // 8, differences.shape[1] // 8
    errors = np.zeros((rows, columns), np.float32)
    down, across = np.empty((8, 8 * columns), np.float32), np.empty((8, columns), np.float32)
    for row in range(rows):
        _down(differences, 8 * row, down)
        for v in range(8):
            _across(down[v], across)
            for u in range(8):
                half = steps[v, u] / np.float32(2)
                for column in range(columns):
                    excess = max(abs(across[u, column]) - half, np.float32(0))
                    errors[row, column] += excess * excess / np.float32(64)
    return errors


@kernel(fastmath=True)
def _transform(plane: Floats) -> Floats:
    rows, columns = plane.shape[0] // 8, plane.shape[1] // 8
    coefficients = np.empty((rows * columns, 64), np.float32)
    down, across = np.empty((8, 8 * columns), np.float32), np.empty((8, columns), np.float32)
    for row in range(rows):
        _down(plane, 8 * row, down)
        for v in range(8):
            _across(down[v], across)
            for column in range(columns):
                for u in range(8):
                    coefficients[row * columns + column, 8 * v + u] = across[u, column]
    return coefficients


@kernel(fastmath=True)
def _down(plane: Floats, top: int, out: Floats) -> None:
    for v in range(8):
        line = out[v]
        line[:] = 0
        for y in range(8):
            weight, source = BASIS[v, y], plane[top + y]
            for x in range(len(line)):
                line[x] += weight * source[x]


@kernel(fastmath=True)
def _across(line: Floats, out: Floats) -> None:
    for column in range(out.shape[1]):
        for u in range(8):
            total = np.float32(0)
            for x in range(8):
                total += BASIS[u, x] * line[8 * column + x]
            out[u, column] = total
