"""Putting rows in order for a query. Searching and evaluating both rank here."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.common.threads import ordered_map, worker_count
from lookalike.ranking import first_pass
from lookalike.ranking.blocks import take_rows
from lookalike.ranking.rows import Positions, Rows, Scorer, Scores, Signs

_BYTES_PER_THREAD = 8 * 2**20  # Less than this is scanned before another thread has started.
_LEFT_OUT = -1
_NARROW = 3
"""If at most one row in so many is allowed, copying those out costs less than scanning the rest."""
_CLEARLY_NEARER = 0.8
"""Of the distance to the query. A wrong result lies close to it, so at 1 half of the right ones would go too."""
_DEMOTION = np.float32(2**-12)


def rank(
    method: Scorer,
    query: object,
    blocks: Sequence[Rows],
    top: int,
    *,
    signs: Sequence[Signs] = (),
    unlike: Sequence[object] = (),
    allowed: NDArray[np.bool_] | None = None,
    first: int | None = None,
    workers: int | None = None,
) -> tuple[Positions, Scores]:
    """The best `top` rows and all that tie with the last of them, best first; ties keep their order.

    Positions count through `blocks` as if they were one matrix. Only `allowed` rows take part, and the row at
    `first`, the query's own, leads. Scores do not depend on `top`, nor on the order of the rows. Rows that are
    clearly nearer to a query in `unlike` go to the end, and the rest stay as they were. With the `signs`
    of `blocks`, a large library is searched faster, and a row may be missed.
    """
    workers, picked = worker_count(workers), None
    if first is not None and allowed is not None and not allowed[first]:
        first = None
    if allowed is not None and np.count_nonzero(allowed) <= min(first_pass.MOST_SCANNED, len(allowed) // _NARROW):
        few = np.flatnonzero(allowed)
        place = None if first is None else int(np.searchsorted(few, first))
        places, scores = rank(method, query, [take_rows(blocks, few)], top, unlike=unlike, first=place, workers=workers)
        return few[places], scores
    if found := first_pass.promising(method, query, blocks, signs, allowed, workers):
        picked = _including(found[0][_best(found[1], method.shortlist + 1)], first)
    if picked is not None and top <= method.shortlist and not unlike:
        place = None if first is None else int(np.searchsorted(picked, first))
        places, scores = rank(method, query, [take_rows(blocks, picked)], top, first=place, workers=1)
        return picked[places], scores
    scores = scan(method.score, query, blocks, workers)
    if allowed is not None:
        scores[~allowed] = _LEFT_OUT
    if picked is not None:  # So that the shortlist is the same as for a shorter `top`.
        kept = scores[picked]
        np.minimum(scores, max(_nth_best(kept, method.shortlist + 1), 0), out=scores)
        scores[picked] = kept
    positions = _best(scores, max(top, method.shortlist + 1))
    if unlike:
        unwanted = _nearer_to_any(method, unlike, blocks, scores, workers)
        positions = np.union1d(positions, _best(np.where(unwanted, _LEFT_OUT, scores), top))
    positions = _including(positions, first)
    scores = scores[positions]
    if method.shortlist:
        scores = _reranked(method, query, blocks, positions, scores)
    if unlike:
        scores[unwanted[positions]] *= _DEMOTION
    keys = -scores
    if first is not None and len(scores):
        own = positions == first
        scores[own], keys[own] = scores.max(), -np.inf
    order = np.argsort(keys, kind="stable")
    if len(order) > top:
        order = order[scores[order] >= scores[order[top - 1]]]
    return positions[order], scores[order]


def _including(positions: Positions, position: int | None) -> Positions:
    return positions if position is None or position in positions else np.union1d(positions, position)


def scan(score: Callable[[Any, Rows], Scores], query: object, blocks: Sequence[Rows], workers: int) -> Scores:
    scores = [np.empty(0, np.float32)]
    for block in blocks:
        threads = min(workers, block.nbytes // _BYTES_PER_THREAD)
        if threads > 1:
            scores += ordered_map(lambda part: score(query, part), np.array_split(block, threads), threads)
        elif len(block):
            scores.append(score(query, block))
    return np.concatenate(scores)


def _nearer_to_any(
    method: Scorer, queries: Sequence[object], blocks: Sequence[Rows], scores: Scores, workers: int
) -> NDArray[np.bool_]:
    nearest = reduce(np.maximum, (scan(method.score, query, blocks, workers) for query in queries))
    return np.asarray(1 - nearest < _CLEARLY_NEARER * (1 - scores))


def _best(scores: Scores, count: int) -> Positions:
    """The positions, in rising order, of the `count` highest scores and their ties, found without a full sort."""
    # The count-th best of a sample is a safe floor, and leaves few scores to partition.
    stride = max(1, math.isqrt(len(scores) // count))
    positions = np.flatnonzero(scores >= max(_nth_best(scores[::stride], count), 0))
    kept = scores[positions]
    return positions[kept >= _nth_best(kept, count)]


def _nth_best(scores: Scores, n: int) -> float:
    return float(np.partition(scores, -n)[-n]) if len(scores) >= n else _LEFT_OUT


def _reranked(method: Scorer, query: object, blocks: Sequence[Rows], positions: Positions, scores: Scores) -> Scores:
    # Rows that tie across the end of the shortlist all stay out of it, so that their order cannot matter.
    best_outside = _nth_best(scores, method.shortlist + 1)
    inside = scores > best_outside
    if not inside.any():
        return scores
    rows = take_rows(blocks, positions[inside])
    distinct, inverse = _distinct(rows, scores[inside])
    renewed = np.asarray(method.rerank(query, rows[distinct], scores[inside][distinct]), np.float32)
    ceiling = np.nextafter(renewed.min(), np.float32(0))
    if best_outside > ceiling:
        scores = np.minimum(scores * (ceiling / np.float32(best_outside)), ceiling)
    scores[inside] = renewed[inverse]
    return scores


def _distinct(rows: Rows, scores: Scores) -> tuple[Positions, Positions]:
    """One of each kind of row, best first and then by their bytes; and where each row is among those."""
    order, ranks = np.argsort(-scores, kind="stable"), np.zeros(len(rows), np.intp)
    is_tied = scores[order[1:]] == scores[order[:-1]]
    if is_tied.any():  # Only these can be equal, and comparing bytes is slow.
        tied = np.union1d(order[1:][is_tied], order[:-1][is_tied])
        ranks[tied] = np.unique(rows[tied].view(np.dtype((np.void, rows[0].nbytes))).ravel(), return_inverse=True)[1]
        order = np.lexsort((ranks, -scores))
    is_first, inverse = np.append(True, ~is_tied | (ranks[order[1:]] != ranks[order[:-1]])), np.empty_like(order)
    inverse[order] = np.cumsum(is_first) - 1
    return order[is_first], inverse
