"""Resizing luma with each of the filters that programs commonly use."""

import math

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.kernels.vectors import LANE_NUMBERS, LANES, Vector, floats, load, store, sum_of, transpose, where
from lookalike.matching.pyramid import Floats

LANCZOS, BICUBIC, BILINEAR, BOX, AREA, NARROW_BICUBIC, NARROW_BILINEAR, TOP_LEFT = FILTERS = range(8)
"""OpenCV and graphics cards do not widen their filters when they shrink."""

_SINC_SERIES = np.array([(-1) ** n * math.pi ** (2 * n) / math.factorial(2 * n + 1) for n in range(9)], np.float32)

Grey = NDArray[np.uint8]
Places = NDArray[np.int64]


@kernel()
def resampled_windows(grey: Grey, shape: tuple[int, int], corners: Places, side: int) -> Floats:
    """Shape (filters, windows, side, side): these windows of the picture, if it were resized to `shape`."""
    windows = np.empty((TOP_LEFT + 1, len(corners), side, side), np.float32)
    for window in range(len(corners)):
        for method in range(len(windows)):
            resample(grey, shape, method, corners[window, 0], corners[window, 1], windows[method, window])
    return windows


@kernel(fastmath={"contract"})
def resample(grey: Grey, shape: tuple[int, int], method: int, top: int, left: int, out: Floats) -> None:
    """Fill `out` with a part of the picture at `shape`. It filters 16 rows down, then across with one to a lane."""
    (height, width), (rows, columns) = grey.shape, out.shape
    tops, downs, down = _weights(method, height, shape[0], top, rows)
    lefts, acrosses, across = _weights(method, width, shape[1], left, columns)
    start, end = lefts.min(), (lefts + acrosses).max()
    band, square = (
        np.empty(((end - start) // LANES + 1, LANES, LANES), np.float32),
        np.zeros((LANES, LANES), np.float32),
    )
    for first in range(0, rows, LANES):
        for lane in range(LANES):
            y = min(first + lane, rows - 1)
            for x in range(start, end, LANES):
                at, total = tops[y] * width + x, floats(0)
                if x + LANES <= width:
                    for tap in range(downs[y]):
                        total += floats(load(grey, at + tap * width)) * down[y, tap]
                store(band, (x - start + lane) * LANES, total)
                for rest in range(x, end if x + LANES > width else x):
                    for tap in range(downs[y]):
                        band[(x - start) // LANES, lane, rest - x] += grey[tops[y] + tap, rest] * down[y, tap]
        for part in range((end - start + LANES - 1) // LANES):
            transpose(band[part])
        for x in range(0, columns, LANES):
            count = min(LANES, columns - x)
            for offset in range(count):
                at, total = (lefts[x + offset] - start) * LANES, floats(0)
                for tap in range(acrosses[x + offset]):
                    total += across[x + offset, tap] * load(band, at + tap * LANES)
                store(square, offset * LANES, min(max(total, 0), 255))
            transpose(square)
            for lane in range(min(LANES, rows - first)):
                if count == LANES:
                    store(out, (first + lane) * columns + x, load(square, lane * LANES))
                for offset in range(count % LANES):
                    out[first + lane, x + offset] = square[lane, offset]


@kernel(fastmath={"contract"})
def _weights(method: int, length: int, new_length: int, first: int, count: int) -> tuple[Places, Places, Floats]:
    """Along one axis, for some new pixels: the first old one that each draws on, how many, and their weights."""
    span = length / new_length
    reach = (3 if method == LANCZOS else 2 if method == BICUBIC else 1) * max(1.0, span) if method <= AREA else 2.0
    most = min(length, int(2 * reach) + 2)
    room = (most + LANES - 1) // LANES * LANES
    firsts, counts, weights = np.empty(count, np.int64), np.empty(count, np.int64), np.empty((count, room), np.float32)
    for place in range(count):
        centre = (first + place + 0.5) * span - 0.5 - (span / 2 - 2e-4) * (method == TOP_LEFT)
        firsts[place] = lowest = min(max(int(centre - reach + 1), 0), length - 1)
        counts[place] = taps = max(1, min(most, length - lowest, int(centre + reach + 1) + 1 - lowest))
        total = floats(0)
        for tap in range(0, room, LANES):
            numbers = load(LANE_NUMBERS, 0) + tap
            found = where(numbers < taps, _filter(method, abs(floats(numbers) + (lowest - centre - 1e-4)), span), 0)
            store(weights, place * room + tap, found)
            total += found
        for tap in range(0, room, LANES):
            store(weights, place * room + tap, load(weights, place * room + tap) / (sum_of(total) + 1e-9))
    return firsts, counts, weights


@kernel(inline="always")
def _filter(method: int, distance: Vector, span: float) -> Vector:
    """The weights of pixels at these distances, when each new pixel spans so many of them."""
    x = distance / max(1.0, span) if method < AREA else distance
    if method == LANCZOS:  # sinc(x) follows from sinc(x / 3), by the triple-angle formula.
        square, sinc = x * x * (1 / 9), floats(0)
        for power in range(len(_SINC_SERIES) - 1, -1, -1):
            sinc = sinc * square + _SINC_SERIES[power]
        weights = where(x < 3, sinc * sinc * (1 - 4 / 3 * math.pi**2 * square * sinc * sinc), 0)
    elif method in (BICUBIC, NARROW_BICUBIC):  # Keys' cubic convolution.
        slope = -0.5 if method == BICUBIC else -0.75
        near, far = ((slope + 2) * x - (slope + 3)) * x * x + 1, slope * (((x - 5) * x + 8) * x - 4)
        weights = where(x < 1, near, where(x < 2, far, 0))
    elif method in (BILINEAR, NARROW_BILINEAR):
        weights = max(1 - x, 0)
    elif method == AREA:
        weights = min(max((span + 1) / 2 - x, 0), min(1.0, span))
    else:
        weights = where(x <= 0.5, floats(1), 0)
    return weights
