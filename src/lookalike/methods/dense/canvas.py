"""From pixels to Lab planes of a standard area, at three sizes."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.kernels.scratch import scratch
from lookalike.kernels.vectors import LANES, deinterleave, gather, load, load_triples, store
from lookalike.media.picture import Pixels
from lookalike.ranking.compact import Floats

LEVELS = 3
LONGEST_SIDE = 512
"""Longer pictures are squeezed."""

_STEP = 16  # Sides are multiples of this, so that cells of 4 × 4 pixels fill even the smallest level.
_GREY_STEPS = 8191
_MIX_BITS = 12
_LIGHTNESS_SCALE = 2.55  # As in 8-bit Lab, where L runs to 255.
_MID_LIGHTNESS = 128


def _linear_light() -> NDArray[np.int32]:
    levels = np.arange(256) / 255
    light = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return np.asarray(np.rint(light * _GREY_STEPS), np.int32)


def _cube_roots() -> Floats:
    light = np.arange(_GREY_STEPS + 1) / _GREY_STEPS
    return np.where(light > 0.008856, np.cbrt(light), 7.787 * light + 16 / 116).astype(np.float32)


_LINEAR_LIGHT, _CUBE_ROOTS = _linear_light(), _cube_roots()


class Canvas(NamedTuple):
    """For each size, the planes L, a and b, end to end. Around each, its outermost pixels are repeated."""

    values: Floats
    levels: NDArray[np.int64]
    """For each size: the place of L's first pixel, height, width, and the steps to the next row and the next plane."""


def empty_canvas(height: int, width: int) -> Canvas:
    """It is valid until the thread asks for the next."""
    levels, size = _lay_out(height, width, LEVELS)
    return Canvas(scratch("canvas", size), levels)


@cache
def _lay_out(height: int, width: int, count: int) -> tuple[NDArray[np.int64], int]:
    levels, size = [], LANES
    for _ in range(count):
        stride = (width // LANES + 2) * LANES
        levels.append((size + stride, height, width, stride, (height + 2) * stride))
        size, height, width = size + 3 * (height + 2) * stride, height // 2, width // 2
    return np.array(levels, np.int64), size


def as_rgb(colours: Floats) -> Pixels:
    """The sRGB values of (count, 3) colours on the planes' scale."""
    lab = (colours + np.array([_MID_LIGHTNESS, 0, 0])) / np.array([_LIGHTNESS_SCALE, 1, 1])
    rgb = cv2.cvtColor(lab.astype(np.float32)[None], cv2.COLOR_Lab2RGB)[0]
    return np.asarray(np.rint(255 * np.clip(rgb, 0, 1)), np.uint8)


def resized(pixels: Pixels, area: int) -> Pixels:
    """To about this many pixels."""
    height, width = pixels.shape[:2]
    long_side = min(math.sqrt(area * max(height, width) / min(height, width)), LONGEST_SIDE)
    sides = [_STEP * round(side / _STEP) for side in (long_side, area / long_side)]
    new_width, new_height = sides if width >= height else sides[::-1]
    # Exact halving and bilinear steps are several times faster than averaging by any other factor.
    while width > 2 * new_width or height > 2 * new_height:
        width = width // 2 if width > 2 * new_width else width
        height = height // 2 if height > 2 * new_height else height
        pixels = np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_LINEAR), np.uint8)
    return np.ascontiguousarray(cv2.resize(pixels, (new_width, new_height), interpolation=cv2.INTER_LINEAR), np.uint8)


@kernel(fastmath={"contract"})
def fill_canvas(pixels: Pixels, values: Floats, levels: NDArray[np.int64]) -> None:
    start, height, width, stride, step = levels[0, 0], levels[0, 1], levels[0, 2], levels[0, 3], levels[0, 4]
    for y in range(height):
        for x in range(0, width, LANES):
            red, green, blue = load_triples(pixels, 3 * (y * width + x))
            red, green, blue = gather(_LINEAR_LIGHT, red), gather(_LINEAR_LIGHT, green), gather(_LINEAR_LIGHT, blue)
            # Each row of sRGB's matrix, over the white point, sums to exactly 4096: grey then has no colour at all.
            root_x = gather(_CUBE_ROOTS, (1777 * red + 1541 * green + 778 * blue) >> _MIX_BITS)
            root_y = gather(_CUBE_ROOTS, (871 * red + 2929 * green + 296 * blue) >> _MIX_BITS)
            root_z = gather(_CUBE_ROOTS, (73 * red + 448 * green + 3575 * blue) >> _MIX_BITS)
            at = start + y * stride + x
            store(values, at, 116 * _LIGHTNESS_SCALE * root_y - (16 * _LIGHTNESS_SCALE + _MID_LIGHTNESS))
            store(values, at + step, 500 * (root_x - root_y))
            store(values, at + 2 * step, 200 * (root_y - root_z))
    for level in range(len(levels)):
        height, width, stride = levels[level, 1], levels[level, 2], levels[level, 3]
        for plane in range(3):
            start = levels[level, 0] + plane * levels[level, 4]
            for y in range(height):
                row = start + y * stride
                for x in range(0, width if level else 0, LANES):
                    upper = levels[level - 1, 0] + plane * levels[level - 1, 4] + 2 * (y * levels[level - 1, 3] + x)
                    lower = upper + levels[level - 1, 3]
                    left, right = deinterleave(
                        load(values, upper) + load(values, lower),
                        load(values, upper + LANES) + load(values, lower + LANES),
                    )
                    store(values, row + x, 0.25 * (left + right))
                values[row - 1], values[row + width] = values[row], values[row + width - 1]
            for x in range(start - 1, start + width + 1):
                values[x - stride], values[x + height * stride] = values[x], values[x + (height - 1) * stride]
