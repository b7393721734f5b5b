"""For every row, its nearest others."""

import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from lookalike.common.threads import ordered_map
from lookalike.kernels.compiled import kernel
from lookalike.kernels.products import multiply
from lookalike.kernels.tiles import TILE_COLUMNS, Shorts, tiled, whole_tiles
from lookalike.ranking.compact import Floats
from lookalike.ranking.rows import Rows, Scores

Places = NDArray[np.int32]

_BITS = 14
_NONE = -(2**15)
_OUTER, _INNER = 4096, 256
"""A thread holds so many rows, and takes the others so many at a time, which stay in its cache."""


def nearest_vectors(vectors: Floats, top: int) -> Places:
    """The places of each one's nearest others, for more than `top` unit vectors."""
    return nearest_by_cosine(lambda part: vectors[part].copy(), len(vectors), vectors.shape[1], top, lambda done: None)[
        0
    ]


def nearest_by_score(
    score: Callable[[Rows], Scores], rows: Rows, top: int, report: Callable[[int], object]
) -> tuple[Places, Scores]:
    """One scan for each row. `score` compares a block of one row with all `rows`. A missing place is -1."""
    places, scores = np.full((len(rows), top), -1, np.int32), np.empty((len(rows), top), np.float32)
    top = min(top, len(rows) - 1)

    def fill(place: int) -> None:
        found = score(rows[place : place + 1]).copy()
        found[place] = -1
        best = np.flatnonzero(found >= np.partition(found, -top)[-top])
        places[place, :top] = best = best[np.argsort(-found[best], kind="stable")[:top]]
        scores[place, :top] = found[best]

    for done, _ in enumerate(ordered_map(fill, range(len(rows))), 1):
        report(done)
    return places, scores


def nearest_by_cosine(
    vectors_at: Callable[[slice], Floats], count: int, width: int, top: int, report: Callable[[int], object]
) -> tuple[Places, Scores]:
    """Cosines are symmetric, so each pair is multiplied once, and offered to both of its rows."""
    places = np.full((count, top), -1, np.int32)
    cosines, floors = np.full(places.shape, _NONE, np.int16), np.full(count, _NONE, np.int16)
    locks = [threading.Lock() for _ in range(0, count, _OUTER)]

    def shorts(start: int, end: int) -> Shorts:
        found = np.zeros((whole_tiles(end - start, TILE_COLUMNS), whole_tiles(width, 2)), np.int16)
        for at in range(start, end, _INNER):
            vectors = vectors_at(slice(at, min(end, at + _INNER)))
            vectors *= 2**_BITS
            found[at - start :][: len(vectors), : vectors.shape[1]] = np.rint(vectors, out=vectors)
        return found

    def fill(start: int) -> int:
        end = min(count, start + _OUTER)
        ours = shorts(start, end)
        for other in range(start, count, _INNER):
            other_end = min(count, other + _INNER)
            product = multiply(ours, tiled(shorts(other, other_end)), _BITS)
            with locks[start // _OUTER]:
                _offer_to_rows(product, start, end, other, other_end, places, cosines, floors)
            if other >= end:
                with locks[other // _OUTER]:
                    _offer_to_columns(product, start, end, other, other_end, places, cosines, floors)
        return count - (count - end) ** 2 // count  # As much of the work is done.

    for done in ordered_map(fill, range(0, count, _OUTER)):
        report(done)
    scores = cosines.astype(np.float32)
    scores /= 2 ** (_BITS + 1)
    scores += 0.5
    return places, np.clip(scores, 0, 1, out=scores)


@kernel()
def _offer_to_rows(
    product: Shorts, start: int, end: int, other: int, other_end: int, places: Places, cosines: Shorts, floors: Shorts
) -> None:
    for row in range(start, end):
        line, greatest = product[row - start], np.int16(_NONE)
        for column in range(len(line)):  # This is vectorised, and few lines get past it.
            greatest = max(greatest, line[column])
        for column in range(other_end - other if greatest >= floors[row] else 0):
            if line[column] >= floors[row] and other + column != row:
                floors[row] = _insert(places[row], cosines[row], other + column, line[column])


@kernel()
def _offer_to_columns(
    product: Shorts, start: int, end: int, other: int, other_end: int, places: Places, cosines: Shorts, floors: Shorts
) -> None:
    own_floors = floors[other:other_end]
    for row in range(start, end):
        line, reached = product[row - start], np.int16(0)
        for column in range(len(own_floors)):
            reached = np.int16(reached | np.int16(line[column] >= own_floors[column]))
        for column in range(len(own_floors) if reached else 0):
            if line[column] >= own_floors[column]:
                own_floors[column] = _insert(places[other + column], cosines[other + column], row, line[column])


@kernel()
def _insert(places: Places, cosines: Shorts, place: int, cosine: np.int16) -> np.int16:
    """Into a sorted list, whose last cosine is returned."""
    at = len(places)
    while at and (cosine > cosines[at - 1] or (cosine == cosines[at - 1] and place < places[at - 1])):
        at -= 1
        if at + 1 < len(places):
            places[at + 1], cosines[at + 1] = places[at], cosines[at]
    if at < len(places):
        places[at], cosines[at] = place, cosine
    return np.int16(cosines[-1])
