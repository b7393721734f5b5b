"""A picture as the model sees it: a grid of square patches."""

import math
from functools import cache

import cv2
import numpy as np
from PIL import Image

from lookalike.media.picture import Pixels
from lookalike.ranking.compact import Floats

MOST_PATCHES = 154
"""Time grows in step with this. The usual input, 224 × 224 pixels, has 256."""

Grid = tuple[int, int]
"""Rows and columns of patches."""

_FEWEST_ROWS = 4
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 255


def patch_grid(height: int, width: int) -> Grid:
    """The grid of at most `MOST_PATCHES` that has about the picture's shape, so that nothing is cropped."""
    short = max(_FEWEST_ROWS, round(math.sqrt(MOST_PATCHES * min(height, width) / max(height, width))))
    long = MOST_PATCHES // short
    return (short, long) if height <= width else (long, short)


def cut_patches(pixels: Pixels, side: int) -> tuple[Grid, Floats]:
    """The whole picture, resized to its grid; and its normalised patches in reading order, each channel by channel."""
    rows, columns = grid = patch_grid(*pixels.shape[:2])
    resized = np.asarray(Image.fromarray(pixels).resize((columns * side, rows * side), Image.Resampling.BICUBIC))
    patches = resized.reshape(rows, side, columns, side, 3).transpose(0, 2, 4, 1, 3).reshape(rows * columns, 3, -1)
    normalised = (patches - _IMAGENET_MEAN[:, None]) / _IMAGENET_SPREAD[:, None]
    return grid, normalised.reshape(rows * columns, -1)


@cache
def position_resizers(learnt: int, grid: Grid, *, antialias: bool) -> list[Floats]:
    """For each axis, the matrix that resizes the `learnt` positions as in training: as Pillow does, or else OpenCV."""
    identity = np.eye(learnt, dtype=np.float32)
    if antialias:
        return [np.array(Image.fromarray(identity).resize((learnt, count), Image.Resampling.BICUBIC)) for count in grid]
    return [
        np.asarray(cv2.resize(identity, (learnt, count), interpolation=cv2.INTER_CUBIC), np.float32) for count in grid
    ]
