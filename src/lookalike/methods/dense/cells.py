"""What is measured in each cell of 4 × 4 pixels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.kernels.vectors import LANES, deinterleave, floats, load, store
from lookalike.media.picture import Pixels
from lookalike.methods.dense.canvas import LONGEST_SIDE, empty_canvas, fill_canvas, resized
from lookalike.ranking.compact import Floats

CELL = 4

# Where each measure starts among a cell's channels.
MEAN = 0
"""L, a, b."""
SPREAD = 3
"""The standard deviations of L, a, b."""
TINT = 6
"""How a and b change with L: whether the light parts are the yellow ones, say."""
SLOPES = 8
"""L's gradient in 8 directions, from rightwards through downwards."""
CURVES = 16
"""L's second differences along x, along y and across the diagonals: of each, the positive and the negative part."""
COLOUR_SLOPE = 22
"""How fast a and b change, in any direction."""
CHANNELS = 23

_LINE = LONGEST_SIDE + CELL * LANES


class Cells(NamedTuple):
    """Those of all levels, finest first and each row by row."""

    values: Floats
    """Shape (`CHANNELS`, cells and some room)."""
    grids: tuple[tuple[int, int], ...]
    """Each level's rows and columns."""

    def level(self, number: int) -> Floats:
        """Shape (rows, columns, `CHANNELS`)."""
        start, (rows, columns) = sum(map(math.prod, self.grids[:number])), self.grids[number]
        return self.values[:, start : start + rows * columns].T.reshape(rows, columns, CHANNELS)


def measure(pixels: Pixels, area: int) -> Cells:
    """Of the picture at about this many pixels."""
    pixels = resized(pixels, area)
    canvas = empty_canvas(*pixels.shape[:2])
    grids = tuple([(height // CELL, width // CELL) for _, height, width, _, _ in canvas.levels.tolist()])
    return Cells(_measure(pixels, *canvas, sum(map(math.prod, grids))), grids)


@kernel(fastmath={"contract"})
def _measure(pixels: Pixels, planes: Floats, levels: NDArray[np.int64], count: int) -> Floats:
    fill_canvas(pixels, planes, levels)
    room = (count // LANES + 3) * LANES
    cells, sums, first = np.zeros((CHANNELS, room), np.float32), np.zeros((CHANNELS, _LINE), np.float32), 0
    for level in range(len(levels)):
        width, stride, step = levels[level, 2], levels[level, 3], levels[level, 4]
        for top in range(levels[level, 0], levels[level, 0] + levels[level, 1] * stride, CELL * stride):
            _sum_slopes(planes, top, width, stride, sums)
            _sum_curves(planes, top, width, stride, sums)
            _sum_colours(planes, top, width, stride, step, sums)
            for channel in range(CHANNELS):
                for x in range(0, width, CELL * LANES):
                    at = channel * _LINE + x
                    a, b = deinterleave(load(sums, at), load(sums, at + LANES))
                    c, d = deinterleave(load(sums, at + 2 * LANES), load(sums, at + 3 * LANES))
                    left, right = deinterleave(a + b, c + d)
                    store(cells, channel * room + first + x // CELL, (left + right) * (1 / CELL**2))
            first += width // CELL
    for at in range(0, count, LANES):
        for plane in range(3):
            mean, square = load(cells, (MEAN + plane) * room + at), load(cells, (SPREAD + plane) * room + at)
            store(cells, (SPREAD + plane) * room + at, math.sqrt(max(square - mean * mean, 0)))
        for colour in range(2):
            product = load(cells, (TINT + colour) * room + at)
            covariance = product - load(cells, MEAN * room + at) * load(cells, (MEAN + 1 + colour) * room + at)
            store(cells, (TINT + colour) * room + at, covariance / (load(cells, SPREAD * room + at) + 2))
    return cells


@kernel(fastmath={"contract"})
def _sum_slopes(planes: Floats, top: int, width: int, stride: int, sums: Floats) -> None:
    """Down each column of one row of cells, as the next two do.

    A gradient is the sum of one part along an axis and one along a diagonal, so no angle is needed.
    """
    for x in range(0, width, LANES):
        east = south_east = south = south_west = west = north_west = north = north_east = floats(0)
        for y in range(CELL):
            at = top + y * stride + x
            across = load(planes, at + 1) - load(planes, at - 1)
            down = load(planes, at + stride) - load(planes, at - stride)
            east, west = east + max(across - abs(down), 0), west + max(-across - abs(down), 0)
            south, north = south + max(down - abs(across), 0), north + max(-down - abs(across), 0)
            south_east, south_west = south_east + max(min(across, down), 0), south_west + max(min(-across, down), 0)
            north_west, north_east = north_west + max(min(-across, -down), 0), north_east + max(min(across, -down), 0)
        straight, diagonal = (east, south, west, north), (south_east, south_west, north_west, north_east)
        for quarter in range(4):
            store(sums, (SLOPES + 2 * quarter) * _LINE + x, straight[quarter])
            store(sums, (SLOPES + 2 * quarter + 1) * _LINE + x, diagonal[quarter] * math.sqrt(2))


@kernel(fastmath={"contract"})
def _sum_curves(planes: Floats, top: int, width: int, stride: int, sums: Floats) -> None:
    for x in range(0, width, LANES):
        x_up = x_down = y_up = y_down = twist_up = twist_down = floats(0)
        for y in range(CELL):
            at = top + y * stride + x
            above, below, twice = at - stride, at + stride, 2 * load(planes, at)
            along_x = load(planes, at - 1) + load(planes, at + 1) - twice
            along_y = load(planes, above) + load(planes, below) - twice
            twist = (
                load(planes, above - 1) + load(planes, below + 1) - load(planes, above + 1) - load(planes, below - 1)
            )
            x_up, x_down = x_up + max(along_x, 0), x_down - min(along_x, 0)
            y_up, y_down = y_up + max(along_y, 0), y_down - min(along_y, 0)
            twist_up, twist_down = twist_up + max(twist, 0), twist_down - min(twist, 0)
        curves = x_up, x_down, y_up, y_down, 0.5 * twist_up, 0.5 * twist_down
        for curve in range(6):
            store(sums, (CURVES + curve) * _LINE + x, curves[curve])


@kernel(fastmath={"contract"})
def _sum_colours(planes: Floats, top: int, width: int, stride: int, step: int, sums: Floats) -> None:
    for x in range(0, width, LANES):
        slopes = floats(0)
        for plane in range(3):
            values = squares = products = floats(0)
            for y in range(CELL):
                at = top + plane * step + y * stride + x
                centre = load(planes, at)
                values, squares = values + centre, squares + centre * centre
                if plane:
                    products += centre * load(planes, at - plane * step)
                    slopes += abs(load(planes, at + 1) - load(planes, at - 1))
                    slopes += abs(load(planes, at + stride) - load(planes, at - stride))
            store(sums, (MEAN + plane) * _LINE + x, values)
            store(sums, (SPREAD + plane) * _LINE + x, squares)
            if plane:
                store(sums, (TINT + plane - 1) * _LINE + x, products)
        store(sums, COLOUR_SLOPE * _LINE + x, slopes)
