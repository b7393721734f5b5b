"""From pixels to Lab planes of a standard area, at three sizes."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.media.picture import Pixels
from lookalike.ranking.compact import Floats

LEVELS = 3
LONGEST_SIDE = 512
"""Longer pictures are squeezed."""

_STEP = 16  # Sides are multiples of this, so that cells of 4 × 4 pixels fill even the smallest level.
_GREY_STEPS = 8191
_MIX_BITS = 12
_LIGHTNESS_SCALE = 2.55  # As in 8-bit Lab, where L runs to 255.
_MID_LIGHTNESS = 128


def _linear_light() -> NDArray[np.int32]:
    levels = np.arange(256) / 255
    light = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return np.asarray(np.rint(light * _GREY_STEPS), np.int32)


def _cube_roots() -> Floats:
    light = np.arange(_GREY_STEPS + 1) / _GREY_STEPS
    return np.where(light > 0.008856, np.cbrt(light), 7.787 * light + 16 / 116).astype(np.float32)


_LINEAR_LIGHT, _CUBE_ROOTS = _linear_light(), _cube_roots()


def pyramid(pixels: Pixels, area: int) -> list[Floats]:
    """For each size, L, a and b as (3, height + 2, width + 2): the outermost pixels are repeated."""
    levels = [_lab_planes(_resized(pixels, area), _LINEAR_LIGHT, _CUBE_ROOTS)]
    while len(levels) < LEVELS:
        levels.append(_halved(levels[-1]))
    return levels


def as_rgb(colours: Floats) -> Pixels:
    """The sRGB values of (count, 3) colours on the planes' scale."""
    lab = (colours + np.array([_MID_LIGHTNESS, 0, 0])) / np.array([_LIGHTNESS_SCALE, 1, 1])
    rgb = cv2.cvtColor(lab.astype(np.float32)[None], cv2.COLOR_Lab2RGB)[0]
    return np.asarray(np.rint(255 * np.clip(rgb, 0, 1)), np.uint8)


def _resized(pixels: Pixels, area: int) -> Pixels:
    height, width = pixels.shape[:2]
    long_side = min(math.sqrt(area * max(height, width) / min(height, width)), LONGEST_SIDE)
    sides = [_STEP * round(side / _STEP) for side in (long_side, area / long_side)]
    new_width, new_height = sides if width >= height else sides[::-1]
    # Exact halving and bilinear steps are several times faster than averaging by any other factor.
    while width > 2 * new_width or height > 2 * new_height:
        width = width // 2 if width > 2 * new_width else width
        height = height // 2 if height > 2 * new_height else height
        pixels = np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_LINEAR), np.uint8)
    return np.asarray(cv2.resize(pixels, (new_width, new_height), interpolation=cv2.INTER_LINEAR), np.uint8)


@kernel(fastmath=True)
def _lab_planes(pixels: Pixels, linear_light: NDArray[np.int32], cube_roots: Floats) -> Floats:
    height, width = pixels.shape[:2]
    planes = np.empty((3, height + 2, width + 2), np.float32)
    for y in range(height):
        lightness, green_red, blue_yellow = planes[0, y + 1, 1:], planes[1, y + 1, 1:], planes[2, y + 1, 1:]
        for x in range(width):
            red = linear_light[pixels[y, x, 0]]
            green = linear_light[pixels[y, x, 1]]
            blue = linear_light[pixels[y, x, 2]]
            # Each row of sRGB's matrix, over the white point, sums to exactly 4096: grey then has no colour at all.
            root_x = cube_roots[np.uint32((1777 * red + 1541 * green + 778 * blue) >> _MIX_BITS)]
            root_y = cube_roots[np.uint32((871 * red + 2929 * green + 296 * blue) >> _MIX_BITS)]
            root_z = cube_roots[np.uint32((73 * red + 448 * green + 3575 * blue) >> _MIX_BITS)]
            lightness[x] = np.float32(116 * _LIGHTNESS_SCALE) * root_y - np.float32(
                16 * _LIGHTNESS_SCALE + _MID_LIGHTNESS
            )
            green_red[x] = np.float32(500) * (root_x - root_y)
            blue_yellow[x] = np.float32(200) * (root_y - root_z)
    _repeat_edges(planes)
    return planes


@kernel(fastmath=True)
def _halved(planes: Floats) -> Floats:
    height, width = planes.shape[1] // 2 - 1, planes.shape[2] // 2 - 1
    halved = np.empty((3, height + 2, width + 2), np.float32)
    for plane in range(3):
        for y in range(height):
            upper, lower, out = planes[plane, 2 * y + 1, 1:], planes[plane, 2 * y + 2, 1:], halved[plane, y + 1, 1:]
            for x in range(width):
                out[x] = np.float32(0.25) * (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1])
    _repeat_edges(halved)
    return halved


@kernel()
def _repeat_edges(planes: Floats) -> None:
    for plane in planes:
        for row in plane[1:-1]:
            row[0], row[-1] = row[1], row[-2]
        for x in range(plane.shape[1]):
            plane[0, x], plane[-1, x] = plane[1, x], plane[-2, x]
