"""The Gaussian scale space in which keypoints are found and described."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.kernels.scratch import scratch
from lookalike.kernels.vectors import LANES, deinterleave, load, store

Floats = NDArray[np.float32]
Levels = NDArray[np.int64]

STEPS = 3
"""Levels to an octave."""
FIRST_SIGMA = 1.2
START, HEIGHT, WIDTH, STRIDE = range(4)
"""The columns of `Pyramid.levels`. Rows are padded to whole vectors."""

_SMALLEST_SIDE = 10
_REACH = 4  # Of the widest filter.


class Pyramid(NamedTuple):
    """Ever more blurred copies of a grey picture, end to end in one array. Every octave halves the size."""

    values: Floats
    levels: Levels

    def level(self, number: int) -> Floats:
        start, height, width, stride = self.levels[number]
        return self.values[start : start + height * stride].reshape(height, stride)[:, :width]


def empty_pyramid(height: int, width: int) -> Pyramid:
    """It is valid until the thread asks for the next."""
    levels, size = _lay_out(height, width)
    return Pyramid(scratch("pyramid", size), levels)


@lru_cache(64)
def _lay_out(height: int, width: int) -> tuple[Levels, int]:
    levels, size = [], LANES  # Kernels read up to a vector beyond either end of a row.
    while min(height, width) >= _SMALLEST_SIDE:
        for _ in range(STEPS):
            levels.append((size, height, width, stride := -(-width // LANES) * LANES))
            size += height * stride
        height, width = (height + 1) // 2, (width + 1) // 2
    return np.array(levels, np.int64).reshape(-1, 4), size + LANES


def _half_filter(sigma: float) -> Floats:
    reach = round(2.6 * sigma)
    return np.pad(cv2.getGaussianKernel(2 * reach + 1, sigma)[reach:, 0], (0, _REACH - reach)).astype(np.float32)


_ADDED_SIGMAS = (FIRST_SIGMA * 2 ** (step / STEPS) * (2 ** (2 / STEPS) - 1) ** 0.5 for step in range(STEPS))
_FILTERS = np.array([*map(_half_filter, _ADDED_SIGMAS), _half_filter((FIRST_SIGMA**2 - 0.25) ** 0.5)])
"""From each level of an octave to the next; and last, from the picture to the first level."""


@kernel(fastmath={"contract"})
def fill_pyramid(grey: NDArray[np.uint8], values: Floats, levels: Levels) -> None:
    """Each row is filtered down and then across, with the picture mirrored at its edges."""
    line = np.zeros(grey.shape[1] + 4 * LANES, np.float32)
    for y in range(len(grey) if len(levels) else 0):  # The second level is written only once this has been read.
        first = np.uint64(levels[1, START] + y * levels[1, STRIDE])
        for column in range(grey.shape[1]):
            values[first + np.uint64(column)] = grey[y, column]
    for number in range(len(levels)):
        source, step = number - 1 if number else 1, (number - 1) % STEPS if number else STEPS
        start, last_row, width, stride = (
            levels[source, START],
            levels[source, HEIGHT] - 1,
            levels[source, WIDTH],
            levels[source, STRIDE],
        )
        w0, w1, w2, w3, w4 = (
            _FILTERS[step, 0],
            _FILTERS[step, 1],
            _FILTERS[step, 2],
            _FILTERS[step, 3],
            _FILTERS[step, 4],
        )
        is_halved = step == STEPS - 1
        for row in range(levels[number, HEIGHT]):
            y = 2 * row if is_halved else row
            up = abs(y - 1) * stride, abs(y - 2) * stride, abs(y - 3) * stride, abs(y - 4) * stride
            left, end = last_row - y, last_row * stride
            down = (
                end - abs(left - 1) * stride,
                end - abs(left - 2) * stride,
                end - abs(left - 3) * stride,
                end - abs(left - 4) * stride,
            )
            for x in range(start, start + stride, LANES):
                blurred = w0 * load(values, x + y * stride)
                blurred += w1 * (load(values, x + up[0]) + load(values, x + down[0]))
                blurred += w2 * (load(values, x + up[1]) + load(values, x + down[1]))
                if w3:
                    blurred += w3 * (load(values, x + up[2]) + load(values, x + down[2]))
                if w4:
                    blurred += w4 * (load(values, x + up[3]) + load(values, x + down[3]))
                store(line, LANES + x - start, blurred)
            for offset in range(1, _REACH + 1):
                line[LANES - offset] = line[LANES + offset]
                line[LANES + width - 1 + offset] = line[LANES + width - 1 - offset]
            target = levels[number, START] + row * levels[number, STRIDE]
            for x in range(LANES, LANES + stride, LANES):
                blurred = w0 * load(line, x)
                blurred += w1 * (load(line, x - 1) + load(line, x + 1))
                blurred += w2 * (load(line, x - 2) + load(line, x + 2))
                if w3:
                    blurred += w3 * (load(line, x - 3) + load(line, x + 3))
                if w4:
                    blurred += w4 * (load(line, x - 4) + load(line, x + 4))
                if is_halved:
                    store(line, x - LANES, blurred)  # Into the part that has been used.
                else:
                    store(values, target + x - LANES, blurred)
            for x in range(0, levels[number, STRIDE] if is_halved else 0, LANES):
                store(values, target + x, deinterleave(load(line, 2 * x), load(line, 2 * x + LANES))[0])
