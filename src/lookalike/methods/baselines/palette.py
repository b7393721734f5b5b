"""What `dcd` and `lba` share: a picture as at most eight colours, each with its share of the pixels."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.media.picture import Pixels, shrink
from lookalike.methods.paper.arrays import Floats, read_only
from lookalike.methods.paper.blocks import WORKING_SIDE

Palette = NDArray[np.float64]
"""Shape (colours, 4): three coordinates, then the share."""

COLOURS = 8
SHARE = 3
ROW_WIDTH = 4 * COLOURS


def cell_colours(pixels: Pixels, bits: int) -> Palette:
    """The mean RGB and the share of each occupied cell, when each channel is cut to its top `bits` bits."""
    sums = np.zeros((1 << 3 * bits, 4), np.uint32)
    _add_to_cells(read_only(shrink(pixels, WORKING_SIDE)), bits, sums)
    sums = sums[np.flatnonzero(sums[:, SHARE])]
    palette: Palette = sums / sums[:, SHARE:]
    palette[:, SHARE] = sums[:, SHARE] / sums[:, SHARE].sum()
    return palette


def in_luv(palette: Palette) -> Palette:
    """An sRGB palette in CIE LUV, with L from 0 to 100."""
    luv = cv2.cvtColor((palette[None, :, :SHARE] / 255).astype(np.float32), cv2.COLOR_RGB2Luv)
    return np.column_stack([luv[0], palette[:, SHARE]])


def merge_colours(palette: Palette, nearer_than: float, rarer_than: float = 0.0) -> Palette:
    """Join the nearest two colours while they are too near; then the rarest to its nearest while it is too rare."""
    palette = palette.copy()
    return palette[: _merge(palette, nearer_than, rarer_than)]


def as_row(palette: Palette) -> Floats:
    """The colours, commonest first, padded with zeros."""
    row = np.zeros((COLOURS, 4), np.float32)
    row[: len(palette)] = palette[np.argsort(-palette[:, SHARE], kind="stable")]
    return row.ravel()


@kernel()
def _add_to_cells(pixels: Pixels, bits: int, sums: NDArray[np.uint32]) -> None:
    dropped = 8 - bits
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            red, green, blue = pixels[y, x, 0], pixels[y, x, 1], pixels[y, x, 2]
            cell = (((red >> dropped) << bits | green >> dropped) << bits) | blue >> dropped
            sums[cell, 0] += red
            sums[cell, 1] += green
            sums[cell, 2] += blue
            sums[cell, SHARE] += 1


@kernel()
def _merge(palette: Palette, nearer_than: float, rarer_than: float) -> int:
    size = len(palette)
    while size > 1:
        rarest = 0
        for colour in range(size):
            if palette[colour, SHARE] < palette[rarest, SHARE]:
                rarest = colour
        nearest, nearest_to_rarest = (np.inf, 0, 0), (np.inf, 0, 0)
        for second in range(size):
            for first in range(second):
                squares = 0.0
                for axis in range(3):
                    squares += (palette[first, axis] - palette[second, axis]) ** 2
                distance = math.sqrt(squares)
                if distance < nearest[0]:
                    nearest = (distance, first, second)
                if rarest in (first, second) and distance < nearest_to_rarest[0]:
                    nearest_to_rarest = (distance, first, second)
        if nearest[0] < nearer_than:
            _, kept, joined = nearest
        elif palette[rarest, SHARE] < rarer_than:
            _, kept, joined = nearest_to_rarest
        else:
            break
        palette[kept, SHARE] += palette[joined, SHARE]
        pull = palette[joined, SHARE] / palette[kept, SHARE]
        for axis in range(3):
            palette[kept, axis] += pull * (palette[joined, axis] - palette[kept, axis])
        size -= 1
        for place in range(4):
            palette[joined, place] = palette[size, place]
    return size
