"""A picture as the model sees it: a grid of square patches."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lookalike.media.picture import Pixels

MOST_PATCHES = 154
"""Time grows in step with this. The usual input, 224 × 224 pixels, has 256."""

Grid = tuple[int, int]
"""Rows and columns of patches."""

_FEWEST_ROWS = 4
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 255


class Patches(NamedTuple):
    grid: Grid
    values: NDArray[np.float32]
    """Normalised patches in reading order, shape (rows · columns, 3 · side²), each channel by channel."""


def patch_grid(height: int, width: int) -> Grid:
    """The grid of at most `MOST_PATCHES` that has about the picture's shape, so that nothing is cropped."""
    short = max(_FEWEST_ROWS, round(math.sqrt(MOST_PATCHES * min(height, width) / max(height, width))))
    long = MOST_PATCHES // short
    return (short, long) if height <= width else (long, short)


def cut_patches(pixels: Pixels, side: int) -> Patches:
    """The whole picture, resized to its grid of patches of `side` × `side` pixels."""
    rows, columns = grid = patch_grid(*pixels.shape[:2])
    resized = np.asarray(Image.fromarray(pixels).resize((columns * side, rows * side), Image.Resampling.BICUBIC))
    patches = resized.reshape(rows, side, columns, side, 3).transpose(0, 2, 4, 1, 3).reshape(rows * columns, 3, -1)
    normalised = (patches - _IMAGENET_MEAN[:, None]) / _IMAGENET_SPREAD[:, None]
    return Patches(grid, normalised.reshape(rows * columns, -1))
