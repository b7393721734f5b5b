"""SIFT points in the micro content, and the paper's own descriptor for them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.media.picture import Pixels
from lookalike.methods.paper.arrays import Floats, Mask, read_only
from lookalike.methods.paper.blocks import BLOCK
from lookalike.methods.paper.detector import detect

Points = NDArray[np.intp]
"""Shape (points, 2): x, y in working pixels."""

WINDOW = 8
DIRECTIONS = 8
COLOUR_BINS = 8
POINT_NUMBERS = DIRECTIONS + 3 * COLOUR_BINS
_REACH = WINDOW // 2
_BIN_WIDTH = 256 // COLOUR_BINS


def micro_samples(pixels: Pixels, is_macro: Mask) -> tuple[Points, Floats]:
    """§3.1: the points of `working_pixels`, in reading order, and their descriptors."""
    if is_macro.all():
        return np.empty((0, 2), np.intp), np.empty((0, POINT_NUMBERS), np.float32)
    grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
    return describe_points(pixels, grey, find_points(grey, is_macro))


def find_points(grey: Pixels, is_macro: Mask) -> Points:
    """The u(i, j) of Eq. 3: SIFT points, one per position, whose block is micro and whose window fits."""
    height, width = grey.shape
    x, y = np.rint(detect(grey)).astype(np.intp).T
    fits = (x >= _REACH) & (x <= width - _REACH) & (y >= _REACH) & (y <= height - _REACH)
    y, x = np.divmod(np.unique((y * width + x)[fits]), width)
    points: Points = np.column_stack([x, y])[~is_macro[y // BLOCK, x // BLOCK]]
    return points


def describe_points(pixels: Pixels, grey: Pixels, points: Points) -> tuple[Points, Floats]:
    """Eqs. 3–10: the points whose window has any gradient, and their descriptors, of shape (points, 32).

    A descriptor is 8 direction bins, the main direction first, then 8 bins each of red, green and blue.
    """
    counts = np.zeros((len(points), DIRECTIONS, 1 + 3 * COLOUR_BINS), np.uint8)
    _count_votes(read_only(pixels), grey, points, counts)
    voted = counts[:, :, 0].any(axis=1)
    counts = counts[voted]
    votes, each = counts[:, :, 0], np.arange(len(counts))
    main = votes.argmax(axis=1)  # Eq. 7
    rotated = np.take_along_axis(votes, (main[:, None] + np.arange(DIRECTIONS)) % DIRECTIONS, axis=1)
    directions = rotated / rotated.sum(axis=1, keepdims=True)
    colours = counts[each, main, 1:] / rotated[:, :1]  # Eqs. 8–10
    return points[voted], np.hstack([directions, colours], dtype=np.float32)


@kernel()
def _count_votes(pixels: Pixels, grey: Pixels, points: Points, counts: NDArray[np.uint8]) -> None:
    """Eqs. 4–6 and 9: per point and direction, the votes, then the colour bins of the pixels that cast them."""
    height, width = grey.shape
    for point in range(len(points)):
        for y in range(points[point, 1] - _REACH, points[point, 1] + _REACH):
            for x in range(points[point, 0] - _REACH, points[point, 0] + _REACH):
                dx = np.int32(grey[y, min(x + 1, width - 1)]) - np.int32(grey[y, max(x - 1, 0)])
                dy = np.int32(grey[min(y + 1, height - 1), x]) - np.int32(grey[max(y - 1, 0), x])
                if dx == 0 and dy == 0:
                    continue
                # ⌈angle / 45°⌉ − 1, by rotating the gradient back into (0°, 90°]: exact on the bins' borders.
                direction = 0
                if dy < 0 or (dy == 0 and dx > 0):
                    direction, dx, dy = 4, -dx, -dy
                if dx < 0:
                    direction, dx, dy = direction + 2, dy, -dx
                if dy > dx:
                    direction += 1
                counts[point, direction, 0] += 1
                for channel in range(3):
                    counts[point, direction, 1 + COLOUR_BINS * channel + pixels[y, x, channel] // _BIN_WIDTH] += 1
