"""Bringing 16-bit, 32-bit and float samples down to 8 bits."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.errors import PictureError
from lookalike.media.codecs.pillow import Image

NEAR_BLACK = 0.25
"""A deep picture whose brightest sample is under this share of its range is stretched."""

_BAND_SAMPLES = 2**20


def image_from_array(array: NDArray[Any], *, blue_first: bool = False) -> Image.Image:
    """An 8-bit image from an array of shape (height, width), or with 1 to 4 channels last."""
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4 or array.size == 0 or array.dtype.kind not in "buif":
        raise PictureError(
            f"an array must hold numbers in the shape (height, width, 3), not {array.dtype} {array.shape}"
        )
    if array.dtype != np.uint8 or blue_first:
        colours, levels = 3 if array.shape[2] >= 3 else 1, np.empty(array.shape, np.uint8)
        _to_eight_bits(array[..., :colours][..., :: -1 if blue_first else 1], levels[..., :colours], stretch=True)
        if array.shape[2] > colours:
            _to_eight_bits(array[..., colours:], levels[..., colours:], stretch=False)
        array = levels
    return Image.fromarray(array[..., 0] if array.shape[2] == 1 else array)


def _to_eight_bits(samples: NDArray[Any], levels: NDArray[np.uint8], stretch: bool) -> None:
    ends = np.array([(values.min(), values.max()) for _, values in _bands(samples)])
    lowest, peak = float(ends.min()), float(ends.max())
    shift = lowest if -lowest > NEAR_BLACK * max(peak, 0) else 0  # Signed data, not just ringing below black.
    peak -= shift
    if peak <= 0:
        scale, rounding = 0.0, 0.0
    elif samples.dtype.kind in "bf" and peak < 2:
        scale, rounding = 255 / (peak if stretch and peak < NEAR_BLACK else 1), 0.5
    else:
        scale, rounding = 256 / 2 ** _bits_used(samples, peak, stretch), 0
    for rows, values in _bands(samples):
        levels[rows] = np.clip((values - shift) * scale + rounding, 0, 255)


def _bands(samples: NDArray[Any]) -> Iterator[tuple[slice, NDArray[np.float32]]]:
    """A few rows at a time, since all of them as floats would take several times the picture's memory."""
    step = max(1, _BAND_SAMPLES // samples[0].size)
    for top in range(0, len(samples), step):
        rows = slice(top, top + step)
        yield rows, np.nan_to_num(samples[rows].astype(np.float32), copy=False, posinf=0, neginf=0)


def _bits_used(samples: NDArray[Any], peak: float, stretch: bool) -> int:
    needed = math.floor(peak).bit_length()
    sixteen = samples.dtype.itemsize == 2 or needed > 8
    declared = max(needed, 16 if sixteen else 8)
    if not stretch or peak >= NEAR_BLACK * 2**declared:
        return declared
    widened_from_eight_bits = sixteen and not any((values % 257).any() for _, values in _bands(samples))
    return declared if widened_from_eight_bits else needed
