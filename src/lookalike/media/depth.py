"""Bringing 16-bit, 32-bit and float samples down to 8 bits."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lookalike.errors import PictureError

NEAR_BLACK = 0.25
"""A deep picture whose brightest sample is under this share of its range is stretched."""


def image_from_array(array: NDArray[Any]) -> Image.Image:
    """An 8-bit image from an array of shape (height, width), or with 1 to 4 channels last."""
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4 or array.size == 0 or array.dtype.kind not in "buif":
        raise PictureError(
            f"an array must hold numbers in the shape (height, width, 3), not {array.dtype} {array.shape}"
        )
    if array.dtype != np.uint8:
        colours = 3 if array.shape[2] >= 3 else 1
        planes = [_eight_bits(array[..., :colours], stretch=True)]
        if array.shape[2] > colours:
            planes.append(_eight_bits(array[..., colours:], stretch=False))
        array = np.concatenate(planes, axis=2)
    return Image.fromarray(array[..., 0] if array.shape[2] == 1 else array)


def _eight_bits(samples: NDArray[Any], stretch: bool) -> NDArray[np.uint8]:
    values = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0, neginf=0)
    lowest, peak = float(values.min()), float(values.max())
    if -lowest > NEAR_BLACK * max(peak, 0):  # Signed data, not just ringing below black.
        values -= lowest
        peak -= lowest
    if peak <= 0:
        return np.zeros(samples.shape, np.uint8)
    if samples.dtype.kind in "bf" and peak < 2:
        values *= 255 / (peak if stretch and peak < NEAR_BLACK else 1)
        values += 0.5
    else:
        values *= 256 / 2 ** _bits_used(samples, peak, stretch)
    return np.clip(values, 0, 255, out=values).astype(np.uint8)


def _bits_used(samples: NDArray[Any], peak: float, stretch: bool) -> int:
    needed = math.floor(peak).bit_length()
    sixteen = samples.dtype.itemsize == 2 or needed > 8
    declared = max(needed, 16 if sixteen else 8)
    if not stretch or peak >= NEAR_BLACK * 2**declared:
        return declared
    widened_from_eight_bits = sixteen and not (samples % 257).any()
    return declared if widened_from_eight_bits else needed
