"""The baseline `lba`: the fast dominant colours of Yang, Chang, Kuo and Li (2008), the paper's reference 2."""

import math
from collections.abc import Sequence

import numpy as np

from lookalike.kernels.compiled import kernel
from lookalike.media.picture import Pixels
from lookalike.methods.baselines.palette import ROW_WIDTH, SHARE, as_row, cell_colours, in_luv, merge_colours
from lookalike.methods.paper.arrays import Floats, read_only
from lookalike.methods.paper.examples import PairwiseMethod
from lookalike.methods.protocol import Weights
from lookalike.ranking.rows import Rows, Scores

# These three are not confirmed against the 2008 paper.
SIMILAR_WITHIN = 25.0
ALPHA = 2.0
LEAST_SHARE = 0.06


class Lba(PairwiseMethod):
    """A row is eight times L, u, v and share. The score is ΣΣ aᵢⱼ (1 − |pᵢ − qⱼ|) · min(pᵢ, qⱼ)."""

    name = "lba"
    row_width = ROW_WIDTH

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        octants = (in_luv(cell_colours(pixels, bits=1)) for pixels in batch)
        return np.stack([as_row(merge_colours(each, SIMILAR_WITHIN, LEAST_SHARE)) for each in octants])

    def compare(self, example: Floats, rows: Rows, weights: Weights | None) -> Scores:
        scores = np.empty(len(rows), np.float32)
        _scores(read_only(example), read_only(rows), scores)
        return scores


@kernel()
def _scores(query: Floats, rows: Floats, scores: Scores) -> None:
    for number in range(len(rows)):
        row = rows[number]
        total = 0.0
        for own in range(0, ROW_WIDTH, 4):
            p = query[own + SHARE]
            if p == 0:
                break
            for other in range(0, ROW_WIDTH, 4):
                q = row[other + SHARE]
                squares = np.float32(0)
                for axis in range(3):
                    squares += (query[own + axis] - row[other + axis]) ** 2
                if squares < SIMILAR_WITHIN**2:
                    total += (1 - math.sqrt(squares) / (ALPHA * SIMILAR_WITHIN)) * (1 - abs(p - q)) * min(p, q)
        scores[number] = min(total, 1.0)
