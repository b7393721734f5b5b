"""The few numbers that an index keeps of each picture's sharpness and exposure."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels import vectors as v
from lookalike.kernels.compiled import kernel
from lookalike.kernels.scratch import scratch
from lookalike.media.picture import Pixels

TILE, REACH = 32, 2
"""Pixels: the side of a tile, and how far a derivative reaches."""
ROW_STEP = 4
"""Only so many rows are sampled."""
LIT, SHADOW, CLIPPED, WHITE, PAPER, LIGHT = 96, 170, 250, 245, 225, 190
"""Levels of 255."""
FAINT_TINT, TINT = 8, 16
NOISE_FLOOR, EDGE_SHARE = 16, 0.05
"""A gradient this far below the picture's strongest says little about its sharpness."""

_ANGLES = np.arange(v.LANES) * np.pi / v.LANES
_COS, _SIN = np.cos(_ANGLES).astype(np.float32), np.sin(_ANGLES).astype(np.float32)


class Measures(NamedTuple):
    """Those after `brightness` are shares of the pixels."""

    sharpness: float
    """Of the second sharpest tile, in the direction in which that is worst: curvature over slope, both squared."""
    steepest: float
    flattest: float
    """The greatest and the least mean squared slope of any tile."""
    unevenness: float
    """How much the tiles differ in their brightness."""
    brightness: float
    lit: float
    shadows: float
    clipped: float
    """In any colour, except in a deep one."""
    white: float
    clipped_tints: float
    light_tints: float
    margin: float
    """Of the edge that has least: how much of it is as light as paper."""

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        return cls(*np.frombuffer(data, "<f4", len(cls._fields)).tolist())


def measure(pixels: Pixels) -> bytes:
    """Packed `Measures`; nothing for a picture that is smaller than a tile."""
    height, width = pixels.shape[:2]
    if min(height, width) < TILE + 2 * REACH:
        return b""
    read_only = pixels.view()  # Or the kernel would be compiled twice.
    read_only.flags.writeable = False
    return _measure(read_only, scratch("flaws", height * width), _COS, _SIN).astype("<f4", copy=False).tobytes()


@kernel()
def _measure(
    pixels: Pixels, grey: NDArray[np.float32], cos: NDArray[np.float32], sin: NDArray[np.float32]
) -> NDArray[np.float32]:
    height, width = pixels.shape[:2]
    out = np.zeros(12, np.float32)
    _tones(pixels, grey, out)
    across, down = -(-(width - 2 * REACH) // TILE), -(-(height - 2 * REACH) // TILE)
    count = across * down
    energies = np.empty((count, 2, v.LANES), np.float32)
    steepest, flattest, lightest, darkest = 0.0, np.inf, 0.0, np.inf
    for tile in range(count):
        # The last tile of a row or a column is moved in, so that the tiles cover all.
        x = min(REACH + tile % across * TILE, width - REACH - TILE)
        y = min(REACH + tile // across * TILE, height - REACH - TILE)
        slopes, curvatures, mean = _tile(grey, y * width + x, width, v.load(cos, 0), v.load(sin, 0))
        v.store(energies, 2 * tile * v.LANES, slopes)
        v.store(energies, (2 * tile + 1) * v.LANES, curvatures)
        slope = v.greatest_of(slopes)
        steepest, flattest = max(steepest, slope), min(flattest, slope)
        lightest, darkest = max(lightest, mean), min(darkest, mean)
    best, second = v.floats(0), v.floats(0)
    for tile in range(count):
        floor = NOISE_FLOOR + EDGE_SHARE * steepest
        ratio = v.load(energies, (2 * tile + 1) * v.LANES) / (v.load(energies, 2 * tile * v.LANES) + floor)
        best, second = max(best, ratio), max(second, min(best, ratio))
    out[0] = -v.greatest_of(0 - (second if count > 1 else best))
    out[1], out[2], out[3] = steepest, flattest, lightest - darkest
    return out


@kernel(inline="always")
def _tones(pixels: Pixels, grey: NDArray[np.float32], out: NDArray[np.float32]) -> None:
    """Fill `grey`, and the measures from `brightness` on."""
    height, width = pixels.shape[:2]
    zero, runs, sampled = v.floats(0), -(-width // v.LANES), 0
    total, lit, shadows, clipped, white, clipped_tints, light_tints = zero, zero, zero, zero, zero, zero, zero
    for y in range(height):
        for run in range(runs):
            at = y * width + min(run * v.LANES, width - v.LANES)
            red, green, blue = v.load_triples(pixels, 3 * at)
            level = v.floats(red + 2 * green + blue) * 0.25
            v.store(grey, at, level)
            if y % ROW_STEP == 0:
                most, least = max(max(red, green), blue), min(min(red, green), blue)
                total, sampled = total + level, sampled + v.LANES
                lit = v.where(most >= LIT, lit + 1, lit)
                shadows = v.where(level < SHADOW, shadows + 1, shadows)
                is_clipped = (most >= CLIPPED) & (level >= SHADOW)
                clipped = v.where(is_clipped, clipped + 1, clipped)
                white = v.where(least >= WHITE, white + 1, white)
                clipped_tints = v.where(is_clipped & (most - least >= TINT), clipped_tints + 1, clipped_tints)
                is_light = (level >= LIGHT) & (least < WHITE) & (most - least >= FAINT_TINT)
                light_tints = v.where(is_light, light_tints + 1, light_tints)
    out[4], out[5], out[6] = v.sum_of(total) / sampled, v.sum_of(lit) / sampled, v.sum_of(shadows) / sampled
    out[7], out[8] = v.sum_of(clipped) / sampled, v.sum_of(white) / sampled
    out[9], out[10] = v.sum_of(clipped_tints) / sampled, v.sum_of(light_tints) / sampled
    top = bottom = left = right = 0
    for x in range(width):
        top, bottom = top + (grey[x] >= PAPER), bottom + (grey[(height - 1) * width + x] >= PAPER)
    for y in range(height):
        left, right = left + (grey[y * width] >= PAPER), right + (grey[y * width + width - 1] >= PAPER)
    out[11] = min(min(top, bottom) / width, min(left, right) / height)


@kernel(inline="always")
def _tile(
    grey: NDArray[np.float32], corner: int, width: int, cos: v.Vector, sin: v.Vector
) -> tuple[v.Vector, v.Vector, float]:
    """The mean squares of the first and the second derivative in each direction, and the mean level.

    Both follow from the products of the derivatives along the axes, as in the structure tensor.
    """
    total = x_x = x_y = y_y = xx_xx = xx_xy = xy_xy = xx_yy = yy_xy = yy_yy = v.floats(0)
    for row in range(0, TILE, ROW_STEP):
        for column in range(0, TILE, v.LANES):
            at = corner + row * width + column
            above, below, centre = at - width, at + width, v.load(grey, at)
            x = (v.load(grey, at + 2) - v.load(grey, at - 2)) * 0.25
            y = (v.load(grey, below + width) - v.load(grey, above - width)) * 0.25
            xx = v.load(grey, at + 1) + v.load(grey, at - 1) - 2 * centre
            yy = v.load(grey, below) + v.load(grey, above) - 2 * centre
            xy = (
                v.load(grey, below + 1) + v.load(grey, above - 1) - v.load(grey, below - 1) - v.load(grey, above + 1)
            ) * 0.25
            total, x_x, x_y, y_y = total + centre, x_x + x * x, x_y + x * y, y_y + y * y
            xx_xx, xx_xy, xy_xy = xx_xx + xx * xx, xx_xy + xx * xy, xy_xy + xy * xy
            xx_yy, yy_xy, yy_yy = xx_yy + xx * yy, yy_xy + yy * xy, yy_yy + yy * yy
    c, m, s, samples = cos * cos, 2 * cos * sin, sin * sin, TILE * TILE // ROW_STEP
    slopes = c * v.sum_of(x_x) + m * v.sum_of(x_y) + s * v.sum_of(y_y)
    squares = c * c * v.sum_of(xx_xx) + m * m * v.sum_of(xy_xy) + s * s * v.sum_of(yy_yy)
    products = c * m * v.sum_of(xx_xy) + c * s * v.sum_of(xx_yy) + s * m * v.sum_of(yy_xy)
    return slopes / samples, (squares + 2 * products) / samples, v.sum_of(total) / samples
