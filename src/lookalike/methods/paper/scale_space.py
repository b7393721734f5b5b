"""Lowe's scale space: a picture blurred more and more, and the differences between the blurs."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from lookalike.kernels.compiled import kernel
from lookalike.media.picture import Pixels
from lookalike.methods.paper.arrays import Floats

LAYERS = 3
"""The scales searched in each octave."""

_FIRST_BLUR = 1.6
_BLUR_WHEN_DOUBLED = 1.0
_TAPS_AT_ONCE = 3


def _taps(before: float, after: float) -> Floats:
    """The centre and one side of the Gaussian that takes a blur from `before` to `after`, padded with zeros."""
    sigma = math.sqrt(after**2 - before**2)
    radius = round(8 * sigma + 1) // 2
    side = [math.exp(-0.5 * (offset / sigma) ** 2) for offset in range(radius + 1)]
    total = 2 * math.fsum(side) - side[0]
    return np.array([tap / total for tap in side] + [0] * (-radius % _TAPS_AT_ONCE), np.float32)


_BLURS = [_FIRST_BLUR * 2 ** (layer / LAYERS) for layer in range(LAYERS + 3)]
_TAPS = [_taps(before, after) for before, after in zip([_BLUR_WHEN_DOUBLED, *_BLURS], _BLURS, strict=False)]


def octaves(grey: Pixels, least_side: int) -> Iterator[Floats]:
    """Each octave's differences of Gaussians, shape (5, height, width), from twice the size of `grey` down.

    One buffer serves them all, so each is valid only until the next.
    """
    height, width = 2 * grey.shape[0], 2 * grey.shape[1]
    buffer = np.empty(len(_BLURS) * height * width, np.float32)
    line = np.empty(width + 2 * len(_TAPS[-1]), np.float32)
    blurs = buffer.reshape(-1, height, width)
    cv2.resize(grey.astype(np.float32), (width, height), blurs[1], interpolation=cv2.INTER_LINEAR)
    _blur(blurs[1], _TAPS[0], line, blurs[0])
    while min(height, width) >= least_side:
        for layer in range(1, len(blurs)):
            _blur(blurs[layer - 1], _TAPS[layer], line, blurs[layer])
        height, width = height // 2, width // 2
        halved = blurs[LAYERS, : 2 * height : 2, : 2 * width : 2].copy()
        for layer in range(1, len(blurs)):
            np.subtract(blurs[layer], blurs[layer - 1], out=blurs[layer - 1])
        yield blurs[:-1]
        blurs = buffer[: len(_BLURS) * height * width].reshape(len(_BLURS), height, width)
        blurs[0] = halved


@kernel()
def _blur(source: Floats, taps: Floats, line: Floats, target: Floats) -> None:
    """Down the columns into `line`, then along it. Without fast maths, every processor gives the same bits."""
    height, width = source.shape
    radius = len(taps) - 1
    middle = line[radius : radius + width]
    for y in range(height):
        _scale(source[y], taps[0], middle)
        for at in range(1, radius, _TAPS_AT_ONCE):
            up = _row(source, y - at), _row(source, y - at - 1), _row(source, y - at - 2)
            down = _row(source, y + at), _row(source, y + at + 1), _row(source, y + at + 2)
            _add_taps(up, down, taps[at:], middle)
        for at in range(1, radius + 1):
            line[radius - at] = middle[_mirror(-at, width)]
            line[radius + width - 1 + at] = middle[_mirror(width - 1 + at, width)]
        _scale(middle, taps[0], target[y])
        for at in range(1, radius, _TAPS_AT_ONCE):
            left = line[radius - at :], line[radius - at - 1 :], line[radius - at - 2 :]
            right = line[radius + at :], line[radius + at + 1 :], line[radius + at + 2 :]
            _add_taps(left, right, taps[at:], target[y])


@kernel(inline="always")
def _scale(values: Floats, tap: np.float32, totals: Floats) -> None:
    for x in range(len(totals)):
        totals[x] = tap * values[x]


@kernel(inline="always")
def _add_taps(before: tuple[Floats, ...], after: tuple[Floats, ...], taps: Floats, totals: Floats) -> None:
    first, second, third = taps[0], taps[1], taps[2]
    for x in range(len(totals)):
        totals[x] += (
            first * (before[0][x] + after[0][x])
            + second * (before[1][x] + after[1][x])
            + third * (before[2][x] + after[2][x])
        )


@kernel()
def _row(source: Floats, y: int) -> Floats:
    row: Floats = source[_mirror(y, len(source))]
    return row


@kernel()
def _mirror(place: int, size: int) -> int:
    while place < 0 or place >= size:
        place = -place if place < 0 else 2 * (size - 1) - place
    return place
