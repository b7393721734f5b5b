"""A descriptor as 64 bits: the signs of learnt projections. The low 16 bits are the keypoint's word.

Each projection either ignores mirroring (even bits) or changes its sign under it (odd bits), so the code of the
mirrored point is `code ^ MIRROR` and nothing is described twice.
"""

from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from lookalike.compiled import kernel
from lookalike.copies.detector import Floats

Codes = NDArray[np.uint64]

BITS = 64
WORD_BITS = 16
WORDS = 2**WORD_BITS
MIRROR = np.uint64(0xAAAA_AAAA_AAAA_AAAA)


def project(descriptors: Floats) -> Floats:
    """Shape (points, `BITS`). The nearer a value is to zero, the less sure its bit."""
    projection = _projection()
    return np.asarray(descriptors @ projection[:-1] + projection[-1])


def to_codes(values: Floats) -> Codes:
    return np.packbits(np.ascontiguousarray(values > 0), axis=1, bitorder="little").view("<u8").ravel()


def likely_codes(values: Floats, doubts: int) -> Codes:
    """Shape (points, 2**doubts): each code, then its variants with the least sure bits of the word flipped."""
    codes = to_codes(values)[:, None]
    for bit in np.argsort(np.abs(values[:, :WORD_BITS]), axis=1)[:, :doubts].T.astype(np.uint64):
        codes = np.hstack([codes, codes ^ (np.uint64(1) << bit[:, None])])
    return codes


@kernel(inline="always")
def count_bits(bits: np.uint64) -> np.uint64:
    """LLVM recognises these steps, and uses the processor's own instruction."""
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555_5555_5555_5555)
    bits = (bits & np.uint64(0x3333_3333_3333_3333)) + ((bits >> np.uint64(2)) & np.uint64(0x3333_3333_3333_3333))
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F_0F0F_0F0F_0F0F)
    return (bits * np.uint64(0x0101_0101_0101_0101)) >> np.uint64(56)


@cache
def _projection() -> Floats:
    """One row for each number of a descriptor, then the offsets; from scripts/train_keypoint_codes.py."""
    with (resources.files("lookalike.copies") / "projection.npy").open("rb") as file:
        return np.asarray(np.load(file), np.float32)
