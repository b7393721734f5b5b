"""§3.4: how alike two histograms are."""

import numpy as np

from lookalike.kernels.compiled import kernel
from lookalike.methods.paper.arrays import Floats, read_only
from lookalike.ranking.rows import Scores

_ONE = np.float32(1)


def word_similarities(first: Floats, second: Floats) -> Floats:
    """The terms of Eq. 22, one per word."""
    terms: Floats = (1 - np.abs(first - second)) * np.minimum(first, second)
    return terms


def similarities(query: Floats, rows: Floats, word_weights: Floats | None = None) -> Scores:
    """Eq. 22 between `query` and every row; Eq. 23 when each word carries the weight of its histogram."""
    scores = np.empty(len(rows), np.float32)
    _similarities(
        read_only(query), read_only(rows), np.ones_like(query) if word_weights is None else word_weights, scores
    )
    return scores


@kernel(fastmath=True)
def _similarities(query: Floats, rows: Floats, word_weights: Floats, scores: Scores) -> None:
    for number in range(len(rows)):
        row = rows[number]
        total = np.float32(0)
        for word in range(len(query)):
            total += word_weights[word] * (_ONE - abs(query[word] - row[word])) * min(query[word], row[word])
        scores[number] = min(total, _ONE)
