"""The baseline `dcd`: MPEG-7's dominant colour descriptor."""

import math
from collections.abc import Sequence

import numpy as np

from lookalike.kernels.compiled import kernel
from lookalike.media.picture import Pixels
from lookalike.methods.baselines.palette import (
    COLOURS,
    ROW_WIDTH,
    SHARE,
    Palette,
    as_row,
    cell_colours,
    in_luv,
    merge_colours,
)
from lookalike.methods.paper.arrays import Floats, read_only
from lookalike.methods.paper.examples import PairwiseMethod
from lookalike.methods.protocol import Weights
from lookalike.ranking.rows import Rows, Scores

SIMILAR_WITHIN = 16.0
"""Td, in CIE LUV."""
ALPHA = 1.2

_CELL_BITS = 5  # Clustering the means of 32×32×32 cells, not the pixels, leaves a fiftieth of the work.
_MOST_ROUNDS = 20
_SETTLED = 0.99


class Dcd(PairwiseMethod):
    """A row is eight times L, u, v and share. The score is 1 − D/√2, where D is the quadratic distance."""

    name = "dcd"
    row_width = ROW_WIDTH

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        clusters = (cluster(in_luv(cell_colours(pixels, _CELL_BITS))) for pixels in batch)
        return np.stack([as_row(merge_colours(each, SIMILAR_WITHIN)) for each in clusters])

    def compare(self, example: Floats, rows: Rows, weights: Weights | None) -> Scores:
        scores = np.empty(len(rows), np.float32)
        _scores(read_only(example), read_only(rows), scores)
        return scores


def cluster(colours: Palette) -> Palette:
    """Lloyd's algorithm, from one cluster up to eight: each new one halves the cluster of most distortion."""
    centres = np.zeros((1, 4))
    while True:
        spreads = np.empty_like(centres)
        _settle(colours, centres, spreads, np.empty_like(centres))
        widest = spreads.sum(axis=1).argmax()
        if len(centres) == COLOURS or spreads[widest].sum() < 1e-6:
            return centres[centres[:, SHARE] > 0]
        axis = spreads[widest].argmax()
        step = math.sqrt(spreads[widest, axis] / centres[widest, SHARE])
        centres = np.vstack([centres, centres[widest]])
        centres[widest, axis] -= step
        centres[-1, axis] += step


@kernel()
def _settle(colours: Palette, centres: Palette, spreads: Palette, sums: Palette) -> None:
    """Move `centres` until the distortion stops falling; `spreads` gets each one's distortion along each axis."""
    before = np.inf
    for _ in range(_MOST_ROUNDS):
        sums.fill(0.0)
        spreads.fill(0.0)
        for colour in range(len(colours)):
            nearest, least = 0, np.inf
            for centre in range(len(centres)):
                squares = 0.0
                for axis in range(3):
                    squares += (colours[colour, axis] - centres[centre, axis]) ** 2
                if squares < least:
                    nearest, least = centre, squares
            sums[nearest, SHARE] += colours[colour, SHARE]
            for axis in range(3):
                sums[nearest, axis] += colours[colour, SHARE] * colours[colour, axis]
                spreads[nearest, axis] += colours[colour, SHARE] * colours[colour, axis] ** 2
        distortion = 0.0
        for centre in range(len(centres)):
            centres[centre, SHARE] = sums[centre, SHARE]
            if sums[centre, SHARE] > 0:
                for axis in range(3):
                    centres[centre, axis] = sums[centre, axis] / sums[centre, SHARE]
                    spreads[centre, axis] -= sums[centre, axis] * centres[centre, axis]
                    distortion += spreads[centre, axis]
        if distortion >= _SETTLED * before:
            break
        before = distortion


@kernel()
def _scores(query: Floats, rows: Floats, scores: Scores) -> None:
    for number in range(len(rows)):
        row = rows[number]
        squared = 0.0
        for own in range(0, ROW_WIDTH, 4):
            squared += np.float64(query[own + SHARE]) ** 2 + np.float64(row[own + SHARE]) ** 2
            if query[own + SHARE] > 0:
                for other in range(0, ROW_WIDTH, 4):
                    squares = np.float32(0)
                    for axis in range(3):
                        squares += (query[own + axis] - row[other + axis]) ** 2
                    if squares < SIMILAR_WITHIN**2:
                        likeness = 1 - math.sqrt(squares) / (ALPHA * SIMILAR_WITHIN)
                        squared -= 2 * likeness * query[own + SHARE] * row[other + SHARE]
        scores[number] = 1 - math.sqrt(min(max(squared / 2, 0.0), 1.0))
