"""What is measured in each cell of 4 × 4 pixels."""

import numpy as np

from lookalike.kernels.compiled import kernel
from lookalike.methods.dense.canvas import LONGEST_SIDE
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

# With a constant distance between channels, the compiler sees that they cannot overlap, and vectorises.
_STRIDE = LONGEST_SIDE + 8
_ZERO = np.float32(0)
_ROOT_2 = np.float32(2**0.5)


@kernel(fastmath=True)
def measure_cells(planes: Floats) -> Floats:
    """(rows, columns, `CHANNELS`) from one level of the pyramid."""
    rows, columns = (planes.shape[1] - 2) // CELL, (planes.shape[2] - 2) // CELL
    cells = np.empty((rows, columns, CHANNELS), np.float32)
    sums = np.empty(CHANNELS * _STRIDE, np.float32)
    for row in range(rows):
        sums[:] = 0
        for y in range(CELL * row, CELL * row + CELL):
            _add_lightness(planes[0, y], planes[0, y + 1], planes[0, y + 2], sums)
            for colour in range(2):
                plane = planes[1 + colour]
                _add_colour(plane[y], plane[y + 1], plane[y + 2], planes[0, y + 1], colour, sums)
        for channel in range(CHANNELS):
            line = sums[channel * _STRIDE :]
            for column in range(columns):
                total = line[4 * column] + line[4 * column + 1] + line[4 * column + 2] + line[4 * column + 3]
                cells[row, column, channel] = total * np.float32(1 / CELL**2)
        for column in range(columns):
            cell = cells[row, column]
            for plane in range(3):
                cell[SPREAD + plane] = np.sqrt(max(cell[SPREAD + plane] - cell[plane] * cell[plane], _ZERO))
            for colour in range(2):
                covariance = cell[TINT + colour] - cell[MEAN] * cell[MEAN + 1 + colour]
                cell[TINT + colour] = covariance / (cell[SPREAD] + np.float32(2))
    return cells


@kernel(fastmath=True)
def _add_lightness(above: Floats, line: Floats, below: Floats, sums: Floats) -> None:
    for x in range(len(line) - 2):
        centre = line[x + 1]
        across, down = line[x + 2] - line[x], below[x + 1] - above[x + 1]
        along_x = line[x] + line[x + 2] - centre - centre
        along_y = above[x + 1] + below[x + 1] - centre - centre
        twist = np.float32(0.5) * (above[x] + below[x + 2] - above[x + 2] - below[x])
        sums[MEAN * _STRIDE + x] += centre
        sums[SPREAD * _STRIDE + x] += centre * centre
        # A gradient is the sum of one part along an axis and one along a diagonal, so no angle is needed.
        sums[SLOPES * _STRIDE + x] += max(across - abs(down), _ZERO)
        sums[(SLOPES + 1) * _STRIDE + x] += max(min(across, down), _ZERO) * _ROOT_2
        sums[(SLOPES + 2) * _STRIDE + x] += max(down - abs(across), _ZERO)
        sums[(SLOPES + 3) * _STRIDE + x] += max(min(-across, down), _ZERO) * _ROOT_2
        sums[(SLOPES + 4) * _STRIDE + x] += max(-across - abs(down), _ZERO)
        sums[(SLOPES + 5) * _STRIDE + x] += max(min(-across, -down), _ZERO) * _ROOT_2
        sums[(SLOPES + 6) * _STRIDE + x] += max(-down - abs(across), _ZERO)
        sums[(SLOPES + 7) * _STRIDE + x] += max(min(across, -down), _ZERO) * _ROOT_2
        sums[CURVES * _STRIDE + x] += max(along_x, _ZERO)
        sums[(CURVES + 1) * _STRIDE + x] += max(-along_x, _ZERO)
        sums[(CURVES + 2) * _STRIDE + x] += max(along_y, _ZERO)
        sums[(CURVES + 3) * _STRIDE + x] += max(-along_y, _ZERO)
        sums[(CURVES + 4) * _STRIDE + x] += max(twist, _ZERO)
        sums[(CURVES + 5) * _STRIDE + x] += max(-twist, _ZERO)


@kernel(fastmath=True)
def _add_colour(above: Floats, line: Floats, below: Floats, lightness: Floats, colour: int, sums: Floats) -> None:
    moments, slopes = sums[colour * _STRIDE :], sums[COLOUR_SLOPE * _STRIDE :]
    for x in range(len(line) - 2):
        centre = line[x + 1]
        moments[(MEAN + 1) * _STRIDE + x] += centre
        moments[(SPREAD + 1) * _STRIDE + x] += centre * centre
        moments[TINT * _STRIDE + x] += centre * lightness[x + 1]
    for x in range(len(line) - 2):
        slopes[x] += abs(line[x + 2] - line[x]) + abs(below[x + 1] - above[x + 1])
