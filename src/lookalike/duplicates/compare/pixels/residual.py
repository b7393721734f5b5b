"""How much two aligned planes differ, by how much contrast there is nearby.

Compression and resampling err everywhere, and more near edges. An edit stands out from the pixels of equal contrast.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.common.compiled import kernel
from lookalike.matching.detector import Floats
from lookalike.matching.tones import Mask

BANDS = 8
CONTRASTS = 1.5 * 2.0 ** np.arange(BANDS)
"""The middle of each band of contrast, in levels."""

_BAND_OF = np.log2(np.maximum(np.arange(256), 1)).astype(np.uint8)
_NEARBY = np.ones((5, 5), np.uint8)  # At level 1, this covers the block in which a JPEG rings.


class Residual(NamedTuple):
    """For each band of contrast."""

    counts: NDArray[np.int64]
    means: NDArray[np.float64]
    peaks: NDArray[np.float64]
    """Of the absolute difference."""


def contrast_of(first: Floats, second: Floats) -> NDArray[np.uint8]:
    """The range of both planes around each pixel."""
    ours, theirs = cv2.convertScaleAbs(first), cv2.convertScaleAbs(second)
    highest, lowest = cv2.dilate(cv2.max(ours, theirs), _NEARBY), cv2.erode(cv2.min(ours, theirs), _NEARBY)
    return np.asarray(cv2.subtract(highest, lowest), np.uint8)


def residual_of(first: Floats, second: Floats, contrast: NDArray[np.uint8], inside: Mask) -> Residual:
    counts, sums, peaks = sums_by_band(first, second, contrast, inside, _BAND_OF)
    return Residual(counts, sums / np.maximum(counts, 1), peaks)


@kernel()
def sums_by_band(
    first: Floats, second: Floats, contrast: NDArray[np.uint8], inside: Mask, band_of: NDArray[np.uint8]
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]:
    counts, sums, peaks = np.zeros(BANDS, np.int64), np.zeros(BANDS), np.zeros(BANDS)
    for y in range(inside.shape[0]):
        for x in range(inside.shape[1]):
            if inside[y, x]:
                band, difference = band_of[contrast[y, x]], abs(first[y, x] - second[y, x])
                counts[band] += 1
                sums[band] += difference
                if difference > peaks[band]:
                    peaks[band] = difference
    return counts, sums, peaks
