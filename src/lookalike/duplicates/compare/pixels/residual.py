"""How much two aligned planes differ, by how much contrast there is nearby.

Compression and resampling err everywhere, and more near edges. An edit stands out from the pixels of equal contrast.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.matching.pyramid import Floats
from lookalike.matching.tones import Mask

BANDS = 8
CONTRASTS = 1.5 * 2.0 ** np.arange(BANDS)
"""The middle of each band of contrast, in levels."""

_BAND_OF = np.log2(np.maximum(np.arange(256), 1)).astype(np.uint8)


class Residual(NamedTuple):
    """For each band of contrast."""

    counts: NDArray[np.int64]
    means: NDArray[np.float64]
    peaks: NDArray[np.float64]
    """Of the absolute difference."""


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
