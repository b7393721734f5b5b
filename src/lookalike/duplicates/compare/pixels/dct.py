"""JPEG's discrete cosine transform, with one block in each lane."""

import numpy as np

from lookalike.kernels.compiled import kernel
from lookalike.kernels.vectors import LANE_NUMBERS, LANES, Vector, floats, gather, load, store
from lookalike.matching.pyramid import Floats

_WAVES = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2
BASIS = (_WAVES * np.r_[0.5**0.5, np.ones(7)][:, None]).astype(np.float32)


def block_coefficients(planes: Floats) -> Floats:
    """Shape (blocks, 64), from shape (planes, height, width)."""
    whole = planes[:, : planes.shape[1] // 8 * 8, : planes.shape[2] // 8 * 8]
    return _coefficients(np.ascontiguousarray(whole, np.float32).reshape(len(whole) * whole.shape[1], whole.shape[2]))


@kernel()
def unexplained(differences: Floats, steps: Floats) -> Floats:
    """For each whole block of a plane, the mean square of what quantising cannot have made: all beyond half a step."""
    rows, columns = differences.shape[0] // 8, differences.shape[1] // 8
    errors, blocks = np.empty(rows * columns + LANES, np.float32), np.empty((2, 64, LANES), np.float32)
    for first in range(0, rows * columns, LANES):
        _take_blocks(differences, first, blocks)
        store(errors, first, beyond_half_a_step(blocks, steps))
    return errors[: rows * columns].reshape(rows, columns)


@kernel(fastmath={"contract"})
def beyond_half_a_step(blocks: Floats, steps: Floats) -> Vector:
    """`unexplained` of the blocks that `transform` takes."""
    transform(blocks)
    squares = floats(0)
    for place in range(64):
        excess = max(abs(load(blocks, place * LANES)) - steps[place >> 3, place & 7] * np.float32(0.5), 0)
        squares += excess * excess
    return squares * (1 / 64)


@kernel(fastmath={"contract"})
def transform(blocks: Floats) -> None:
    """In place. `blocks` has the shape (2, 64, `LANES`), and its second half is room."""
    for source in (0, 64):  # Each pass also transposes.
        for line in range(8):
            at = (source + 8 * line) * LANES
            for wave in range(8):
                total = floats(0)
                for x in range(8):
                    total += BASIS[wave, x] * load(blocks, at + x * LANES)
                store(blocks, (64 - source + 8 * wave + line) * LANES, total)


@kernel()
def _coefficients(plane: Floats) -> Floats:
    count = plane.shape[0] // 8 * (plane.shape[1] // 8)
    coefficients, blocks = np.empty((count, 64), np.float32), np.empty((2, 64, LANES), np.float32)
    for first in range(0, count, LANES):
        _take_blocks(plane, first, blocks)
        transform(blocks)
        for lane in range(min(LANES, count - first)):
            for place in range(0, 64, LANES):
                store(
                    coefficients,
                    (first + lane) * 64 + place,
                    gather(blocks, (load(LANE_NUMBERS, 0) + place) * LANES + lane),
                )
    return coefficients


@kernel()
def _take_blocks(plane: Floats, first: int, blocks: Floats) -> None:
    """They are counted row by row. The last is repeated."""
    width, columns = plane.shape[1], plane.shape[1] // 8
    corners = np.empty(LANES, np.int32)
    for lane in range(LANES):
        block = min(first + lane, plane.shape[0] // 8 * columns - 1)
        corners[lane] = 8 * (block // columns * width + block % columns)
    for place in range(64):
        store(blocks, place * LANES, gather(plane, load(corners, 0) + ((place >> 3) * width + (place & 7))))
