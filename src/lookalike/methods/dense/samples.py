"""Macro and micro samples, taken at every cell. Mirroring a picture gives the same samples, and rotating it nearly."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.kernels.tiles import Shorts, whole_tiles
from lookalike.kernels.vectors import LANES, Vector, floats, integers, load, store, transpose, where
from lookalike.media.picture import Pixels
from lookalike.methods.dense.canvas import as_rgb
from lookalike.methods.dense.cells import COLOUR_SLOPE, CURVES, MEAN, SLOPES, SPREAD, TINT, Cells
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


Pairs = NDArray[np.int32]
"""Rows of 16-bit integers, two to a number."""


class Samples(NamedTuple):
    """The samples of all levels, finest first and each row by row."""

    values: Shorts
    """With rows of any value at the end, up to whole tiles."""
    weights: Floats
    grids: tuple[tuple[int, int], ...]
    """Each level's rows and columns of samples."""


def macro_samples(cells: Cells, numbers: int) -> Samples:
    """One for each cell: its colour, how that varies, the kind of grain, and, if there is room, how that lies."""
    weights = _place_weights(cells.grids)
    pairs = _fill_macro(cells.values, len(weights), numbers)
    return Samples(pairs.view(np.int16)[: whole_tiles(len(weights))], weights, cells.grids)


def micro_samples(cells: Cells, numbers: int) -> Samples:
    """One for each 2 × 2 cells: their texture in a standard pose. It has no colour, so a grey copy keeps it."""
    grids = tuple((rows - 1, columns - 1) for rows, columns in cells.grids)
    pairs, weights = _fill_micro(cells.values, np.array(cells.grids), _place_weights(grids))
    return Samples(pairs.view(np.int16)[: whole_tiles(len(weights))], weights, grids)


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
def _place_weights(grids: tuple[tuple[int, int], ...]) -> Floats:
    """Subjects tend to lie in the middle, and a coarse sample covers more than a fine one."""
    weights = []
    for level, grid in enumerate(grids):
        down, across = ((2 * np.arange(count) + 1) / count - 1 for count in grid)
        weights.append(_LEVEL_GAIN**level * np.exp(-_CENTRE_PULL * (down[:, None] ** 2 + across**2)).ravel())
    return np.concatenate(weights).astype(np.float32)


def _reflection(*, flip_x: int = 0, flip_y: int = 0, transposed: int = 0) -> NDArray[np.int64]:
    """Where each number of the texture of 2 × 2 cells comes from, when they are mirrored or transposed."""
    directions = np.arange(8)
    directions = 2 - directions if transposed else 4 - directions if flip_x else -directions
    curves = np.r_[np.arange(4) ^ 2 * transposed, 4 + (np.arange(2) ^ flip_x ^ flip_y)]
    corners = np.array([0, 2, 1, 3]) if transposed else np.arange(4) ^ flip_x ^ 2 * flip_y
    return np.add.outer(corners * TEXTURE_CHANNELS, np.r_[directions % 8, CURVES - SLOPES + curves]).ravel()


_REFLECTIONS = np.array([_reflection(flip_x=1), _reflection(flip_y=1), _reflection(transposed=1)])


@kernel(inline="always")
def _signed_root(values: Vector) -> Vector:
    roots = math.sqrt(abs(values))
    return where(values < 0, -roots, roots)


@kernel()
def _store_rows(numbers: Floats, pairs: Pairs, first: int, square: Pairs) -> None:
    """Write `LANES` samples, from one lane each, into the rows from `first` on. The row after them is spoilt."""
    width = pairs.shape[1]
    for start in range((width - 1) // LANES * LANES, -1, -LANES):  # Backwards, since the last part overruns its row.
        for pair in range(min(LANES, width - start)):
            at = 2 * (start + pair) * LANES
            store(
                square, pair * LANES, integers(load(numbers, at)) & 0xFFFF | integers(load(numbers, at + LANES)) << 16
            )
        transpose(square)
        for lane in range(LANES):
            store(pairs, (first + lane) * width + start, load(square, lane * LANES))


@kernel(fastmath={"contract"})
def _fill_macro(cells: Floats, count: int, numbers: int) -> Pairs:
    pairs, square = np.zeros((count + 2 * LANES, numbers // 2), np.int32), np.zeros((LANES, LANES), np.int32)
    sample, room = np.empty((MACRO_NUMBERS + UPRIGHT_NUMBERS, LANES), np.float32), cells.shape[1]
    for at in range(0, count, LANES):
        store(sample, 0, _MACRO_LIGHTNESS * load(cells, MEAN * room + at))
        store(sample, 3 * LANES, _MACRO_SPREAD * math.sqrt(load(cells, SPREAD * room + at)))
        for colour in range(2):
            here = colour * room + at
            store(sample, (1 + colour) * LANES, _MACRO_COLOUR * _signed_root(load(cells, (MEAN + 1) * room + here)))
            store(
                sample, (4 + colour) * LANES, _MACRO_COLOUR_SPREAD * math.sqrt(load(cells, (SPREAD + 1) * room + here))
            )
            store(sample, (6 + colour) * LANES, _MACRO_TINT * _signed_root(load(cells, TINT * room + here)))
        east, south_east, south, south_west, west, north_west, north, north_east = _slopes(
            cells, SLOPES * room + at, room
        )
        grain = _MACRO_GRAIN / (
            _FAINT + east + south_east + south + south_west + west + north_west + north + north_east
        )
        straight, slanted = east + west - south - north, south_east + north_west - south_west - north_east
        for side in range(2):  # Dark specks and lines, then light ones.
            specks = load(cells, (CURVES + side) * room + at) + load(cells, (CURVES + 2 + side) * room + at)
            store(sample, (8 + side) * LANES, min(grain * specks, _MOST_GRAIN))
        store(sample, 10 * LANES, grain * math.sqrt(straight * straight + slanted * slanted))  # One direction leads.
        store(sample, 11 * LANES, _MACRO_COLOUR_SLOPE * math.sqrt(load(cells, COLOUR_SLOPE * room + at)))
        store(sample, 12 * LANES, _UPRIGHT * grain * straight)  # Upright edges against level ones.
        store(sample, 13 * LANES, _UPRIGHT * grain * (south - north))  # Lighter below or above.
        _store_rows(sample, pairs, at, square)
    return pairs


@kernel(fastmath={"contract"})
def _fill_micro(cells: Floats, grids: NDArray[np.int64], places: Floats) -> tuple[Pairs, Floats]:
    pairs = np.zeros((len(places) + 2 * LANES, MICRO_NUMBERS // 2), np.int32)
    weights, square = np.empty(len(places) + LANES, np.float32), np.zeros((LANES, LANES), np.int32)
    room, means = cells.shape[1], np.empty((TEXTURE_CHANNELS, LANES), np.float32)
    roots = np.empty((TEXTURE_CHANNELS, room), np.float32)
    for at in range(0, roots.size, LANES):
        store(roots, at, math.sqrt(abs(load(cells, SLOPES * room + at))))
    sample, before = np.empty((MICRO_NUMBERS, LANES), np.float32), np.empty((TEXTURE_NUMBERS, LANES), np.float32)
    cell = first = 0
    for level in range(len(grids)):
        rows, columns = grids[level, 0], grids[level, 1]
        for row in range(rows - 1):
            for column in range(0, columns - 1, LANES):
                at, contrast = cell + row * columns + column, floats(0)
                for channel in range(TEXTURE_CHANNELS):
                    mean = _mean_of_four(cells, (SLOPES + channel) * room + at, columns)
                    store(means, channel * LANES, mean)
                    contrast += mean
                strength = math.sqrt(contrast + _FAINT)
                scale = _MICRO_TEXTURE / strength
                for corner in range(4):
                    for channel in range(TEXTURE_CHANNELS):
                        root = load(roots, channel * room + at + corner // 2 * columns + corner % 2)
                        store(sample, (corner * TEXTURE_CHANNELS + channel) * LANES, scale * root)
                wanted = _reflections_to_standard_pose(means)
                for step in range(3):
                    for number in range(0, TEXTURE_NUMBERS * LANES, LANES):
                        store(before, number, load(sample, number))
                    for number in range(TEXTURE_NUMBERS):
                        reflected = load(before, _REFLECTIONS[step, number] * LANES)
                        store(sample, number * LANES, where(wanted[step], reflected, load(before, number * LANES)))
                store(
                    sample, TEXTURE_NUMBERS * LANES, _MICRO_LIGHTNESS * _mean_of_four(cells, MEAN * room + at, columns)
                )
                store(sample, (TEXTURE_NUMBERS + 1) * LANES, _MICRO_CONTRAST * math.sqrt(contrast))
                store(weights, first + column, strength)
                _store_rows(sample, pairs, first + column, square)
            first += columns - 1
        cell += rows * columns
    for place in range(len(places)):
        weights[place] *= places[place]
    return pairs, weights[: len(places)]


@kernel(inline="always")
def _mean_of_four(cells: Floats, at: int, columns: int) -> Vector:
    return 0.25 * (
        (load(cells, at) + load(cells, at + columns)) + (load(cells, at + 1) + load(cells, at + columns + 1))
    )


@kernel(inline="always")
def _slopes(values: Floats, at: int, step: int) -> tuple[Vector, ...]:
    first = load(values, at), load(values, at + step), load(values, at + 2 * step), load(values, at + 3 * step)
    at += 4 * step
    return (*first, load(values, at), load(values, at + step), load(values, at + 2 * step), load(values, at + 3 * step))


@kernel(inline="always")
def _reflections_to_standard_pose(means: Floats) -> tuple[Vector, Vector, Vector]:
    """In that pose the cells grow lighter to the right and downwards, and have more edges upright than level."""
    east, south_east, south, south_west, west, north_west, north, north_east = _slopes(means, 0, LANES)
    falling, rising = south_east - north_west, north_east - south_west
    across = east - west + 0.5**0.5 * (falling + rising)
    down = south - north + 0.5**0.5 * (falling - rising)
    return across < 0, down < 0, south + north > east + west
