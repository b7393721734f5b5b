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

from lookalike.kernels.compiled import kernel
from lookalike.kernels.scratch import aligned
from lookalike.kernels.vectors import LANES, bits_of, load, store
from lookalike.matching.pyramid import Floats

Codes = NDArray[np.uint64]

BITS = 64
WORD_BITS = 16
WORDS = 2**WORD_BITS
MIRROR = np.uint64(0xAAAA_AAAA_AAAA_AAAA)


@kernel(fastmath={"contract"})
def projected(vectors: Floats, projection: Floats) -> Floats:
    """`vectors @ projection[:-1] + projection[-1]`, with a multiple of `BITS` columns. BLAS would wake its threads."""
    count, numbers, width = len(vectors), vectors.shape[1], projection.shape[1]
    values = np.empty((count, width), np.float32)
    for column in range(0, width, 2 * LANES):
        for first in range(0, count, 4):  # Eight sums at once keep the multipliers busy.
            second, third, fourth = min(first + 1, count - 1), min(first + 2, count - 1), min(first + 3, count - 1)
            a = b = c = d = load(projection, numbers * width + column)
            e = f = g = h = load(projection, numbers * width + column + LANES)
            for number in range(numbers):
                left, right = (
                    load(projection, number * width + column),
                    load(projection, number * width + column + LANES),
                )
                a, e = a + vectors[first, number] * left, e + vectors[first, number] * right
                b, f = b + vectors[second, number] * left, f + vectors[second, number] * right
                c, g = c + vectors[third, number] * left, g + vectors[third, number] * right
                d, h = d + vectors[fourth, number] * left, h + vectors[fourth, number] * right
            for row, left, right in ((first, a, e), (second, b, f), (third, c, g), (fourth, d, h)):
                store(values, row * width + column, left)
                store(values, row * width + column + LANES, right)
    return values


@kernel()
def to_codes(values: Floats) -> Codes:
    """One for each `BITS` values."""
    codes = np.empty(values.size // BITS, np.uint64)
    for place in range(len(codes)):
        code = 0
        for bit in range(0, BITS, LANES):
            code |= bits_of(load(values, place * BITS + bit) > 0) << bit
        codes[place] = code
    return codes


def likely_codes(values: Floats, doubts: int) -> Codes:
    """Shape (points, 2**doubts): each code, then its variants with the least sure bits of the word flipped."""
    codes = to_codes(values)[:, None]
    for bit in np.argsort(np.abs(values[:, :WORD_BITS]), axis=1)[:, :doubts].T.astype(np.uint64):
        codes = np.hstack([codes, codes ^ (np.uint64(1) << bit[:, None])])
    return codes


@cache
def projection() -> Floats:
    """One row for each number of a descriptor, then the offsets; from scripts/train_keypoint_codes.py.

    The nearer a projected value is to zero, the less sure its bit.
    """
    with (resources.files("lookalike.matching") / "projection.npy").open("rb") as file:
        return aligned(np.load(file).astype(np.float32))
