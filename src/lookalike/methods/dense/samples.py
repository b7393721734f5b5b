"""Macro and micro samples, taken at every cell. Mirroring a picture gives the same samples, and rotating it nearly."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.kernels.tiles import Shorts, whole_tiles
from lookalike.media.picture import Pixels
from lookalike.methods.dense.canvas import as_rgb, pyramid
from lookalike.methods.dense.cells import CHANNELS, COLOUR_SLOPE, CURVES, MEAN, SLOPES, SPREAD, TINT, measure_cells
from lookalike.ranking.compact import Floats

_UNIT = np.float32(1024)
"""Samples are integers: their measures times this."""
MACRO_NUMBERS, UPRIGHT_NUMBERS = 12, 2
TEXTURE_CHANNELS = COLOUR_SLOPE - SLOPES
TEXTURE_NUMBERS = 4 * TEXTURE_CHANNELS
MICRO_NUMBERS = TEXTURE_NUMBERS + 2

# How much each measure counts in the distance between two samples.
_MACRO_LIGHTNESS, _MACRO_COLOUR, _MACRO_SPREAD = 0.01 * _UNIT, 0.14 * _UNIT, 0.25 * _UNIT
_MACRO_COLOUR_SPREAD, _MACRO_TINT, _MACRO_COLOUR_SLOPE = 0.4 * _UNIT, 0.3 * _UNIT, 0.1 * _UNIT
_MACRO_GRAIN, _MOST_GRAIN = 1.5 * _UNIT, 4 * _UNIT
_UPRIGHT = 0.6  # Of the grain's weight.
_MICRO_TEXTURE, _MICRO_LIGHTNESS, _MICRO_CONTRAST = 0.5 * _UNIT, 0.0004 * _UNIT, 0.03 * _UNIT

_CENTRE_PULL = 0.7
_LEVEL_GAIN = 1.5
_FAINT = np.float32(1)  # Contrast below this is mostly noise, and is not scaled up.


@dataclass(frozen=True)
class Samples:
    """The samples of all levels, finest first and each row by row."""

    values: Shorts
    """With rows of zeros at the end, up to whole tiles."""
    weights: Floats
    grids: list[tuple[int, int]]
    """Each level's rows and columns of samples."""


def measure(pixels: Pixels, area: int) -> list[Floats]:
    """The cells of each level."""
    return [measure_cells(planes) for planes in pyramid(pixels, area)]


def macro_samples(levels: Sequence[Floats], numbers: int) -> Samples:
    """One for each cell: its colour, how that varies, the kind of grain, and, if there is room, how that lies."""
    cells = np.concatenate([level.reshape(-1, CHANNELS) for level in levels])
    grids = [(level.shape[0], level.shape[1]) for level in levels]
    values = np.zeros((whole_tiles(len(cells)), numbers), np.int16)
    _fill_macro(cells, values)
    return Samples(values, _place_weights(*grids), grids)


def micro_samples(levels: Sequence[Floats], numbers: int) -> Samples:
    """One for each 2 × 2 cells: their texture in a standard pose. It has no colour, so a grey copy keeps it."""
    grids = [(level.shape[0] - 1, level.shape[1] - 1) for level in levels]
    weights = _place_weights(*grids).copy()
    values = np.empty((whole_tiles(len(weights)), numbers), np.int16)
    values[len(weights) :] = 0
    start = 0
    for level, (rows, columns) in zip(levels, grids, strict=True):
        _fill_micro(level, _poses(level.shape[1]), values[start:], weights[start:])
        start += rows * columns
    return Samples(values, weights, grids)


def macro_colours(samples: Floats, spreads: float = 0) -> Pixels:
    """The sRGB colours of macro samples, at so many standard deviations of lightness from their means."""
    lightness = samples[:, :1] / _MACRO_LIGHTNESS + spreads * _signed_square(samples[:, 3:4] / _MACRO_SPREAD)
    colour = _signed_square(samples[:, 1:3] / _MACRO_COLOUR) + spreads * _signed_square(samples[:, 6:8] / _MACRO_TINT)
    return as_rgb(np.hstack([lightness, colour]))


def micro_colours(samples: Floats) -> Pixels:
    """The mean greys of micro samples, in sRGB."""
    return as_rgb(np.pad(samples[:, TEXTURE_NUMBERS, None] / _MICRO_LIGHTNESS, [(0, 0), (0, 2)]))


def _signed_square(values: Floats) -> Floats:
    return values * np.abs(values)


@cache
def _place_weights(*grids: tuple[int, int]) -> Floats:
    """Subjects tend to lie in the middle, and a coarse sample covers more than a fine one."""
    weights = []
    for level, grid in enumerate(grids):
        down, across = ((2 * np.arange(count) + 1) / count - 1 for count in grid)
        weights.append(_LEVEL_GAIN**level * np.exp(-_CENTRE_PULL * (down[:, None] ** 2 + across**2)).ravel())
    return np.concatenate(weights).astype(np.float32)


@cache
def _poses(columns: int) -> NDArray[np.uint32]:
    """For each way to mirror and transpose 2 × 2 cells, where the numbers of the standard pose are found."""
    offsets = np.empty((2, 2, 2, 2, 2, TEXTURE_CHANNELS), np.uint32)
    for transposed, flip_y, flip_x, y, x in np.ndindex(2, 2, 2, 2, 2):
        directions = np.arange(8)
        directions = 2 - directions if transposed else directions
        directions = 4 - directions if flip_x else directions
        directions = -directions if flip_y else directions
        channels = np.concatenate(
            [
                SLOPES + directions % 8,
                CURVES + (np.arange(4) ^ 2 * transposed),
                CURVES + 4 + (np.arange(2) ^ flip_x ^ flip_y),
            ]
        )
        row, column = (x, y) if transposed else (y, x)
        offsets[transposed, flip_y, flip_x, y, x] = ((row ^ flip_y) * columns + (column ^ flip_x)) * CHANNELS + channels
    return offsets.reshape(8, TEXTURE_NUMBERS)


@kernel(fastmath=True, inline="always")
def _signed_root(value: np.float32) -> np.float32:
    return np.float32(np.copysign(np.sqrt(abs(value)), value))


@kernel(fastmath=True)
def _fill_macro(cells: Floats, values: Shorts) -> None:
    for place in range(len(cells)):
        cell, value = cells[place], values[place]
        value[0] = _MACRO_LIGHTNESS * cell[MEAN]
        value[3] = _MACRO_SPREAD * np.sqrt(cell[SPREAD])
        for colour in range(2):
            value[1 + colour] = _MACRO_COLOUR * _signed_root(cell[MEAN + 1 + colour])
            value[4 + colour] = _MACRO_COLOUR_SPREAD * np.sqrt(cell[SPREAD + 1 + colour])
            value[6 + colour] = _MACRO_TINT * _signed_root(cell[TINT + colour])
        contrast = _FAINT
        for direction in range(8):
            contrast += cell[SLOPES + direction]
        straight = cell[SLOPES] + cell[SLOPES + 4] - cell[SLOPES + 2] - cell[SLOPES + 6]
        slanted = cell[SLOPES + 1] + cell[SLOPES + 5] - cell[SLOPES + 3] - cell[SLOPES + 7]
        grain = _MACRO_GRAIN / contrast
        value[8] = min(grain * (cell[CURVES] + cell[CURVES + 2]), _MOST_GRAIN)  # Dark specks and lines.
        value[9] = min(grain * (cell[CURVES + 1] + cell[CURVES + 3]), _MOST_GRAIN)  # Light ones.
        value[10] = grain * np.sqrt(straight * straight + slanted * slanted)  # How far one direction leads.
        value[11] = _MACRO_COLOUR_SLOPE * np.sqrt(cell[COLOUR_SLOPE])
        if len(value) > MACRO_NUMBERS:
            value[12] = _UPRIGHT * grain * straight  # Upright edges against level ones.
            value[13] = _UPRIGHT * grain * (cell[SLOPES + 2] - cell[SLOPES + 6])  # Lighter below or above.


@kernel(fastmath=True)
def _fill_micro(cells: Floats, poses: NDArray[np.uint32], values: Shorts, weights: Floats) -> None:
    rows, columns = cells.shape[:2]
    flat = cells.ravel()
    roots = np.empty_like(flat)
    for number in range(len(flat)):
        roots[number] = np.sqrt(abs(flat[number]))
    means = np.empty((columns - 1) * CHANNELS, np.float32)
    for row in range(rows - 1):
        upper, lower = flat[row * columns * CHANNELS :], flat[(row + 1) * columns * CHANNELS :]
        for number in range(len(means)):
            total = (upper[number] + lower[number]) + (upper[number + CHANNELS] + lower[number + CHANNELS])
            means[number] = np.float32(0.25) * total
        for column in range(columns - 1):
            place = row * (columns - 1) + column
            mean, value = means[column * CHANNELS :], values[place]
            contrast = np.float32(0)
            for channel in range(SLOPES, COLOUR_SLOPE):
                contrast += mean[channel]
            scale = _MICRO_TEXTURE / np.sqrt(contrast + _FAINT)
            window, offsets = roots[(row * columns + column) * CHANNELS :], poses[_pose(mean[SLOPES:])]
            for number in range(TEXTURE_NUMBERS):
                value[number] = scale * window[offsets[number]]
            value[TEXTURE_NUMBERS] = _MICRO_LIGHTNESS * mean[MEAN]
            value[TEXTURE_NUMBERS + 1] = _MICRO_CONTRAST * np.sqrt(contrast)
            weights[place] *= np.sqrt(contrast + _FAINT)


@kernel(fastmath=True, inline="always")
def _pose(slopes: Floats) -> int:
    """Which of `_poses` makes the cells grow lighter to the right and downwards, with more edges upright than level."""
    falling, rising = slopes[1] - slopes[5], slopes[7] - slopes[3]
    across = slopes[0] - slopes[4] + np.float32(0.5**0.5) * (falling + rising)
    down = slopes[2] - slopes[6] + np.float32(0.5**0.5) * (falling - rising)
    return int(across < 0) + 2 * int(down < 0) + 4 * int(slopes[2] + slopes[6] > slopes[0] + slopes[4])
