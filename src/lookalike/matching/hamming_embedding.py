"""A descriptor as 64 bits: the signs of learnt projections. The low 16 bits are the keypoint's word.

The other bits tell the points of one word apart, as in Jégou, Douze and Schmid, "Hamming Embedding and Weak Geometric
Consistency for Large Scale Image Search" (2008).

Each projection either ignores mirroring (even bits) or changes its sign under it (odd bits), so the code of the
mirrored point is `code ^ MIRROR` and nothing is described twice.
"""

from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from lookalike.matching.detector import Floats
from lookalike.matching.small_product import small_product

Codes = NDArray[np.uint64]

BITS = 64
WORD_BITS = 16
WORDS = 2**WORD_BITS
MIRROR = np.uint64(0xAAAA_AAAA_AAAA_AAAA)


def project(descriptors: Floats) -> Floats:
    """Shape (points, `BITS`). The nearer a value is to zero, the less sure its bit."""
    projection = _projection()
    return np.asarray(small_product(descriptors, projection[:-1]) + projection[-1])


def to_codes(values: Floats) -> Codes:
    return np.packbits(np.ascontiguousarray(values > 0), axis=1, bitorder="little").view("<u8").ravel()


def likely_codes(values: Floats, doubts: int) -> Codes:
    """Shape (points, 2**doubts): each code, then its variants with the least sure bits of the word flipped."""
    codes = to_codes(values)[:, None]
    for bit in np.argsort(np.abs(values[:, :WORD_BITS]), axis=1)[:, :doubts].T.astype(np.uint64):
        codes = np.hstack([codes, codes ^ (np.uint64(1) << bit[:, None])])
    return codes


@cache
def _projection() -> Floats:
    """One row for each number of a descriptor, then the offsets; from scripts/train_keypoint_codes.py."""
    with (resources.files("lookalike.matching") / "projection.npy").open("rb") as file:
        return np.asarray(np.load(file), np.float32)
