"""Blobs in scale space: maxima of the determinant of the Hessian, spread over the picture."""

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.bits import lowest_bit
from lookalike.kernels.compiled import as_int, kernel
from lookalike.kernels.vectors import LANES, bits_of, load, store
from lookalike.matching.pyramid import FIRST_SIGMA, HEIGHT, START, STEPS, STRIDE, WIDTH, Floats, Levels

_WEAKEST = 0.6  # About the response of a blob three grey levels deep; anything less is noise.
_MARGIN = 3
_CELLS = 12


@kernel()
def detect(values: Floats, levels: Levels, responses: Floats, count: int) -> Floats:
    """At most `count` blobs, the most useful first, shape (blobs, 3): x, y and sigma in pixels of the first level.

    `responses` is room of the size of the pyramid's `values`.
    """
    if not len(levels):
        return np.empty((0, 3), np.float32)
    _respond(values, levels, responses)
    return _most_useful(_find_maxima(responses, levels), levels, count)


@kernel(fastmath={"contract"})
def _respond(values: Floats, levels: Levels, responses: Floats) -> None:
    """They are zero on the edges."""
    for number in range(len(levels)):
        start, height, stride = levels[number, START], levels[number, HEIGHT], levels[number, STRIDE]
        # The eighth makes up for the blur that finite differences add.
        gain = ((FIRST_SIGMA * 2 ** (number % STEPS / STEPS)) ** 2 + 0.125) ** 2
        for x in range(start, start + stride, LANES):
            store(responses, x, 0)
            store(responses, x + (height - 1) * stride, 0)
        for row in range(start + stride, start + (height - 1) * stride, stride):
            for at in range(row, row + stride, LANES):
                above, below, twice = at - stride, at + stride, 2 * load(values, at)
                xx = load(values, at - 1) + load(values, at + 1) - twice
                yy = load(values, above) + load(values, below) - twice
                xy = (
                    load(values, above - 1)
                    + load(values, below + 1)
                    - load(values, above + 1)
                    - load(values, below - 1)
                )
                store(responses, at, (xx * yy - xy * xy * (1 / 16)) * gain)
            responses[row] = responses[row + levels[number, WIDTH] - 1] = 0


@kernel()
def _find_maxima(responses: Floats, levels: Levels) -> Floats:
    """Shape (blobs, 4): x, y, sigma and response, coarse levels first."""
    blobs, count = np.empty((len(responses) // 32 + 1, 4), np.float32), 0
    columns = np.empty(levels[0, STRIDE], np.int64)
    for number in range(len(levels) - 2, 0, -1):
        start, height, width, stride = (
            levels[number, START],
            levels[number, HEIGHT],
            levels[number, WIDTH],
            levels[number, STRIDE],
        )
        step, size = 1 << number // STEPS, height * stride
        # Most peaks are ruled out by the same pixel of a level beside this one, where that has the same size.
        to_finer, to_coarser = -size if number % STEPS else size, size if (number + 1) % STEPS else -size
        for y in range(_MARGIN, height - _MARGIN):
            row, found = start + y * stride, 0
            for at in range(row, row + width - _MARGIN, LANES):
                above, below, peaks = at - stride, at + stride, load(responses, at)
                before = max(
                    max(load(responses, above - 1), load(responses, above)),
                    max(load(responses, above + 1), load(responses, at - 1)),
                )
                after = max(
                    max(load(responses, below - 1), load(responses, below)),
                    max(load(responses, below + 1), load(responses, at + 1)),
                )
                beside = max(load(responses, at + to_finer), load(responses, at + to_coarser))
                lanes = bits_of((peaks > max(before, _WEAKEST)) & (peaks >= max(after, beside)))
                while lanes:
                    columns[found] = x = at - row + lowest_bit(lanes)
                    found, lanes = found + (_MARGIN <= x < width - _MARGIN), lanes & (lanes - 1)
            for place in range(found):
                at = row + columns[place]
                peak = responses[at]
                centre_x = (columns[place] + _vertex(responses[at - 1], peak, responses[at + 1])) * step
                centre_y = (y + _vertex(responses[at - stride], peak, responses[at + stride])) * step
                finer = _nearby_peak(responses, levels, number - 1, centre_x, centre_y)
                coarser = _nearby_peak(responses, levels, number + 1, centre_x, centre_y)
                if finer < peak and coarser <= peak and count < len(blobs):
                    blobs[count, 0], blobs[count, 1], blobs[count, 3] = centre_x, centre_y, peak
                    blobs[count, 2] = FIRST_SIGMA * 2 ** ((number + _vertex(finer, peak, coarser)) / STEPS)
                    count += 1
    return blobs[:count]


@kernel(inline="always")
def _vertex(before: float, peak: float, after: float) -> float:
    """Where the parabola through three values has its top, from -0.5 to 0.5."""
    return 0.5 * (before - after) / (before - 2 * peak + after)


@kernel(inline="always")
def _nearby_peak(responses: Floats, levels: Levels, number: int, x: float, y: float) -> float:
    """The highest response of the four pixels around a place, on another level."""
    stride, scale = levels[number, STRIDE], 1 / (1 << number // STEPS)
    at = levels[number, START] + int(y * scale) * stride + int(x * scale)
    return float(max(max(responses[at], responses[at + 1]), max(responses[at + stride], responses[at + stride + 1])))


@kernel()
def _most_useful(blobs: Floats, levels: Levels, count: int) -> Floats:
    """Large blobs survive shrinking and blur. Each blob counts for less the more stronger ones share its cell."""
    merits, rivals = np.empty(len(blobs), np.float32), np.zeros(_CELLS * _CELLS, np.int64)
    for blob in range(len(blobs)):
        merits[blob] = blobs[blob, 3] * np.sqrt(blobs[blob, 2])
    scale = _CELLS / max(levels[0, HEIGHT], levels[0, WIDTH])
    for blob in _falling_order(merits.view(np.uint32)):
        cell = int(blobs[blob, 1] * scale) * _CELLS + int(blobs[blob, 0] * scale)
        rivals[cell] += 1
        merits[blob] /= float(rivals[cell]) ** 4
    order, chosen = _falling_order(merits.view(np.uint32)), np.empty((min(count, len(blobs)), 3), np.float32)
    for place in range(len(chosen)):
        for column in range(3):
            chosen[place, column] = blobs[order[place], column]
    return chosen


@kernel()
def _falling_order(keys: NDArray[np.uint32]) -> NDArray[np.int64]:
    """A stable radix sort, a byte at a time. Positive floats are in the order of their bits."""
    order, sorted_further = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    for place in range(len(keys)):
        order[place] = place
    for shift in range(0, 32, 8):
        starts = np.zeros(257, np.int64)
        for key in keys:
            starts[256 - (as_int(key) >> shift & 255)] += 1
        for digit in range(256):
            starts[digit + 1] += starts[digit]
        for number in order:
            digit = 255 - (as_int(keys[number]) >> shift & 255)
            sorted_further[starts[digit]] = number
            starts[digit] += 1
        order, sorted_further = sorted_further, order
    return order
