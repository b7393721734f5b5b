"""The measures of one ranking, from the places at which the query's class appears in it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ranks = NDArray[np.intp]
"""The places, counted from 1 and rising, of all the pictures of the query's class. The first is the query's own."""

RECALL_STEPS = 20


class Measures(NamedTuple):
    """One query's share of each mean. The last two are NaN for a class of one picture."""

    arr: float
    anmrr: float
    map: float
    p10: float


def measure(ranks: Ranks, largest_class: int) -> Measures:
    """ARR and MPEG-7's ANMRR count the query as one of its answers; mAP and P@10 leave it out."""
    answers = len(ranks)
    window = min(4 * answers, 2 * largest_class)
    penalty, ideal = 1.25 * window, (1 + answers) / 2
    within_answers, within_window, within_ten_others = ranks.searchsorted((answers, window, 11), "right").tolist()
    mean_rank = (int(ranks[:within_window].sum()) + penalty * (answers - within_window)) / answers
    arr, anmrr = within_answers / answers, (mean_rank - ideal) / (penalty - ideal)
    if answers == 1:
        return Measures(arr, anmrr, math.nan, math.nan)
    return Measures(arr, anmrr, float(_precisions(ranks).mean()), (within_ten_others - 1) / 10)


def precision_curve(ranks: Ranks) -> NDArray[np.float64]:
    """The precision, without the query, where recall first reaches 5%, 10%, … 100%. Needs a class of two or more."""
    found = -(-np.arange(1, RECALL_STEPS + 1) * (len(ranks) - 1) // RECALL_STEPS)
    curve: NDArray[np.float64] = _precisions(ranks)[found - 1]
    return curve


def _precisions(ranks: Ranks) -> NDArray[np.float64]:
    return np.arange(1, len(ranks)) / (ranks[1:] - 1)
