"""Matching two views that differ by more than an editor's rotation and zoom: another shot, a skew, a stretch.

A query's points are compared before they are cut to bits, as in Jain, Jégou and Gros, "Asymmetric Hamming Embedding"
(2011). Each stored point gets several partners, since façades repeat themselves.
"""

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.kernels.products import multiply
from lookalike.kernels.tiles import TILE_COLUMNS, Shorts, as_shorts, tiled, whole_tiles
from lookalike.matching.hamming_embedding import BITS, MIRROR, Codes
from lookalike.matching.keypoints import Features
from lookalike.matching.ransac import FARTHEST, Alignment, align
from lookalike.ranking.compact import unit

Counts = NDArray[np.int64]

_PARTNERS = 3
_SLACK = 9.0  # Pixels of the frame. Parallax and perspective move points further than editing does.
_COSINES = 0.35, 0.65
"""Between a point and a code: the least that is tried, and the least that counts as a whole match."""
_BURST = 0.006
"""A point that resembles more than this share of the others, as a glint on water does, counts for less."""
_UNIT = 2**12


class Matcher:
    """For one picture against any number of others."""

    def __init__(self, features: Features) -> None:
        self.features = features
        values = _signs(features.codes).astype(np.float32) if features.values is None else features.values
        padded = np.zeros((whole_tiles(len(values) + 1, TILE_COLUMNS), BITS), np.int16)
        padded[: len(values)] = as_shorts(unit(values), 2 * _UNIT / BITS**0.5)
        self._tiles = tiled(padded)

    def pairs(self, other: Features, *, mirrored: bool = False) -> NDArray[np.int64]:
        """Like `nearest_pairs`, with the distance at which a pair of codes would be as likely a match."""
        signs = np.zeros((whole_tiles(len(other.codes) + 1), BITS), np.int16)
        signs[: len(other.codes)] = _signs(other.codes ^ MIRROR if mirrored else other.codes)
        scores = multiply(signs, self._tiles, 1)
        pairs, ours, theirs = best_partners(scores, _PARTNERS, round(_COSINES[0] * _UNIT))
        shares = (pairs[:, 2] / _UNIT - _COSINES[0]) / (_COSINES[1] - _COSINES[0])
        bursts = np.sqrt(ours[pairs[:, 0]] * theirs[pairs[:, 1]] / scores.size)
        shares *= np.sqrt(_BURST / np.maximum(bursts, _BURST))
        pairs[:, 2] = np.rint(FARTHEST + 2 - 10 * shares)
        return pairs[np.argsort(-shares, kind="stable")]

    def alignment(self, other: Features, *, mirrored: bool = False) -> Alignment | None:
        return align(self.features, other, self.pairs(other, mirrored=mirrored), mirrored, _SLACK)


def _signs(codes: Codes) -> Shorts:
    bits = np.unpackbits(codes.view(np.uint8), bitorder="little").reshape(-1, BITS)
    return 2 * bits.astype(np.int16) - 1


@kernel()
def best_partners(scores: Shorts, most: int, floor: int) -> tuple[Counts, Counts, Counts]:
    """Rows of (column, row, score): the `most` highest above `floor` in each row of `scores`.

    Also how many are above it in each column, and in each row.
    """
    by_column, by_row = np.zeros(scores.shape[1], np.int64), np.zeros(len(scores), np.int64)
    pairs, count = np.empty((len(scores) * most, 3), np.int64), 0
    for row in range(len(scores)):
        line, start, bar, weakest = scores[row], count, floor, count
        for column in range(len(line)):
            if line[column] <= floor:
                continue
            by_column[column] += 1
            by_row[row] += 1
            if line[column] > bar:
                pairs[weakest, 0], pairs[weakest, 1], pairs[weakest, 2] = column, row, line[column]
                if count < start + most:
                    count = weakest = count + 1
                if count == start + most:
                    weakest = start
                    for place in range(start + 1, count):
                        weakest = place if pairs[place, 2] < pairs[weakest, 2] else weakest
                    bar = pairs[weakest, 2]
    return pairs[:count], by_column, by_row
