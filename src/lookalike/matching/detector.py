"""Blobs in scale space: maxima of the determinant of the Hessian, spread over the picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel

Floats = NDArray[np.float32]

STEPS = 3
"""Levels to an octave."""
FIRST_SIGMA = 1.2

_SMALLEST_SIDE = 10
_WEAKEST = 0.6  # About the response of a blob three grey levels deep; anything less is noise.
_CELLS = 12
_CROWDING = 4.0
_SIZE_BONUS = 0.5


@dataclass(frozen=True)
class Pyramid:
    """Ever more blurred copies of a grey picture, end to end in one array. Every octave halves the size."""

    values: Floats
    levels: NDArray[np.int64]
    """Start in `values`, height and width of each level."""


def build_pyramid(grey: NDArray[np.uint8]) -> Pyramid:
    height, width = grey.shape
    levels, size = [], 0
    while min(height, width) >= _SMALLEST_SIDE:
        for _ in range(STEPS):
            levels.append((size, height, width))
            size += height * width
        height, width = (height + 1) // 2, (width + 1) // 2
    values = np.empty(size, np.float32)
    previous: NDArray[np.floating] = grey.astype(np.float32)
    for number, (start, height, width) in enumerate(levels):
        level = values[start : start + height * width].reshape(height, width)
        sigma = FIRST_SIGMA * 2 ** ((number - 1) % STEPS / STEPS)
        added = sigma * (2 ** (2 / STEPS) - 1) ** 0.5 if number else (FIRST_SIGMA**2 - 0.25) ** 0.5
        taps = 2 * round(2.6 * added) + 1
        if number and number % STEPS == 0:
            level[:] = cv2.GaussianBlur(previous, (taps, taps), added)[::2, ::2]
        else:
            cv2.GaussianBlur(previous, (taps, taps), added, dst=level)
        previous = level
    return Pyramid(values, np.array(levels, np.int64).reshape(-1, 3))


def detect(pyramid: Pyramid, count: int) -> Floats:
    """At most `count` blobs, the most useful first, shape (blobs, 3): x, y and sigma in pixels of the first level."""
    responses = np.zeros_like(pyramid.values)
    _respond(pyramid.values, pyramid.levels, responses)
    blobs = np.empty((len(responses) // 32 + 1, 4), np.float32)
    blobs = blobs[: _find_maxima(responses, pyramid.levels, blobs)]
    if not len(blobs):
        return blobs[:, :3]
    # Large blobs survive shrinking and blur. Each blob counts for less the more stronger ones share its cell.
    merit = blobs[:, 3] * blobs[:, 2] ** _SIZE_BONUS
    column, row = (blobs[:, :2] * (_CELLS / pyramid.levels[0, 1:].max())).astype(np.uint8).T
    order = np.argsort(-merit, kind="stable")
    order = order[np.argsort((row * _CELLS + column)[order], kind="stable")]
    cells = (row * _CELLS + column)[order]
    rivals = np.arange(len(cells)) - np.searchsorted(cells, cells)
    return blobs[order[np.argsort(-merit[order] / (1.0 + rivals) ** _CROWDING, kind="stable")[:count]], :3]


@kernel(fastmath=True)
def _respond(values: Floats, levels: NDArray[np.int64], responses: Floats) -> None:
    for number in range(len(levels)):
        start, height, width = levels[number, 0], levels[number, 1], levels[number, 2]
        # The eighth makes up for the blur that finite differences add.
        gain = np.float32(((FIRST_SIGMA * 2 ** (number % STEPS / STEPS)) ** 2 + 0.125) ** 2)
        for y in range(1, height - 1):
            at = start + y * width
            above, row, below, out = values[at - width :], values[at:], values[at + width :], responses[at + 1 :]
            for x in range(width - 2):
                twice = row[x + 1] + row[x + 1]
                xx = row[x] + row[x + 2] - twice
                yy = above[x + 1] + below[x + 1] - twice
                xy = (above[x] + below[x + 2] - above[x + 2] - below[x]) * np.float32(0.25)
                out[x] = (xx * yy - xy * xy) * gain


@kernel()
def _find_maxima(responses: Floats, levels: NDArray[np.int64], blobs: Floats) -> int:
    """Fill `blobs` with x, y, sigma and response, coarse levels first, and return how many there are."""
    count = 0
    is_peak = np.empty(levels[0, 2] if len(levels) else 0, np.uint8)
    for number in range(len(levels) - 2, 0, -1):
        start, height, width = levels[number, 0], levels[number, 1], levels[number, 2]
        step = 1 << number // STEPS
        for y in range(3, height - 3):
            at = start + y * width + 2
            above, row, below = responses[at - width :], responses[at:], responses[at + width :]
            for x in range(width - 6):
                peak = row[x + 1]
                is_peak[x] = (
                    ((peak > np.float32(_WEAKEST)) & (peak > row[x]) & (peak >= row[x + 2]))
                    & ((peak > above[x]) & (peak > above[x + 1]) & (peak > above[x + 2]))
                    & ((peak >= below[x]) & (peak >= below[x + 1]) & (peak >= below[x + 2]))
                )
            for x in range(width - 6):
                if not is_peak[x] or count == len(blobs):
                    continue
                peak = row[x + 1]
                centre_x = (x + 3 + _vertex(row[x], peak, row[x + 2])) * step
                centre_y = (y + _vertex(above[x + 1], peak, below[x + 1])) * step
                finer = _nearby_peak(responses, levels, number - 1, centre_x, centre_y)
                if finer >= peak:
                    continue
                coarser = _nearby_peak(responses, levels, number + 1, centre_x, centre_y)
                if coarser > peak:
                    continue
                blobs[count, 0], blobs[count, 1], blobs[count, 3] = centre_x, centre_y, peak
                blobs[count, 2] = FIRST_SIGMA * 2 ** ((number + _vertex(finer, peak, coarser)) / STEPS)
                count += 1
    return count


@kernel()
def _vertex(before: float, peak: float, after: float) -> float:
    """Where the parabola through three values has its top, from -0.5 to 0.5."""
    return 0.5 * (before - after) / (before - 2 * peak + after)


@kernel()
def _nearby_peak(responses: Floats, levels: NDArray[np.int64], number: int, x: float, y: float) -> float:
    """The highest response of the four pixels around a place, on another level."""
    width, scale = levels[number, 2], 1 / (1 << number // STEPS)
    at = levels[number, 0] + int(y * scale) * width + int(x * scale)
    return float(max(max(responses[at], responses[at + 1]), max(responses[at + width], responses[at + width + 1])))
