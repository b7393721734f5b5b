"""Comparing a query with the signs of rows: a Hamming distance in which the query's larger numbers weigh more."""

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.bits import count_bits
from lookalike.kernels.compiled import kernel
from lookalike.ranking.rows import Signs

Planes = NDArray[np.uint64]

_WORDS = 8  # Of 64 bits, in a row.
_ROWS_AT_ONCE = 64
_MOST_WEIGHT = 7
_MEAN_WEIGHT = 2.2


def planes_of(numbers: NDArray[np.float32]) -> Planes:
    """A query's signs, and the three bits of each number's weight."""
    sizes = np.abs(numbers)
    weights = np.minimum(np.rint(sizes * (_MEAN_WEIGHT / max(sizes.mean(), 1e-30))), _MOST_WEIGHT).astype(np.uint8)
    return np.packbits(np.vstack([numbers < 0, weights & 1, weights & 2, weights & 4]), axis=1).view(np.uint64)


def agreement(planes: Planes, signs: Signs) -> NDArray[np.int16]:
    """For each row, the weights of the signs that it shares with the query."""
    words, totals = signs.reshape(-1).view(np.uint64), np.empty(len(signs), np.int16)
    assert len(words) == _WORDS * len(signs)
    words.flags.writeable = False  # One compiled kernel then serves rows in memory and rows on disk.
    counts = np.empty(_WORDS * _ROWS_AT_ONCE, np.uint16)
    _weigh(np.tile(planes, _ROWS_AT_ONCE), words, counts, counts.view(np.uint64), totals)
    return totals


@kernel()
def _weigh(
    planes: Planes, words: Planes, counts: NDArray[np.uint16], quartets: Planes, totals: NDArray[np.int16]
) -> None:
    """With the planes repeated for many rows, the loop over words is flat, and so uses vector instructions."""
    signs, ones, twos, fours = planes[0], planes[1], planes[2], planes[3]
    for start in range(0, len(totals), _ROWS_AT_ONCE):
        run, sums = words[start * _WORDS : (start + _ROWS_AT_ONCE) * _WORDS], totals[start : start + _ROWS_AT_ONCE]
        for word in range(len(run)):
            same = ~(run[word] ^ signs[word])
            higher = count_bits(same & twos[word]) + np.uint64(2) * count_bits(same & fours[word])
            counts[word] = count_bits(same & ones[word]) + np.uint64(2) * higher
        for row in range(len(sums)):
            # The product's top 16 bits are the sum of the four counts in a quartet.
            sums[row] = ((quartets[2 * row] + quartets[2 * row + 1]) * np.uint64(0x0001_0001_0001_0001)) >> np.uint64(
                48
            )
