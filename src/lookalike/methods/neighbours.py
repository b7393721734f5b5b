"""For every row, its nearest others."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.common.compiled import kernel
from lookalike.common.threads import ordered_map
from lookalike.methods.compact import Floats
from lookalike.methods.cosine import CosineMethod
from lookalike.methods.products import multiply
from lookalike.methods.protocol import Method, Rows, Scores
from lookalike.methods.tiles import TILE_COLUMNS, Shorts, tiled, whole_tiles

Places = NDArray[np.int32]
RowsAt = Callable[[slice], Rows]

_BITS = 14
_NONE = -(2**15)
_OUTER, _INNER = 4096, 256
"""A thread holds so many rows, and takes the others so many at a time, which stay in its cache."""


def nearest_others(
    method: Method[Any], rows_at: RowsAt, count: int, top: int, report: Callable[[int], object]
) -> tuple[Places, Scores]:
    """Best first, and among equals the earlier. Where there are too few others, the place is -1 and the score NaN."""
    places = np.full((count, top), -1, np.int32)
    if isinstance(method, CosineMethod):
        scores = _by_products(lambda part: method.as_floats(rows_at(part)), method.row_width, places, report)
    else:
        scores = _by_scans(method, rows_at, places, report)
    scores[places < 0] = np.nan
    return places, scores


def nearest_vectors(vectors: Floats, top: int) -> Places:
    """The same places, for more than `top` unit vectors."""
    places = np.full((len(vectors), top), -1, np.int32)
    _by_products(lambda part: vectors[part].copy(), vectors.shape[1], places, lambda done: None)
    return places


def _by_scans(method: Method[Any], rows_at: RowsAt, places: Places, report: Callable[[int], object]) -> Scores:
    rows, scores = rows_at(slice(None)), np.empty(places.shape, np.float32)
    top = min(places.shape[1], len(rows) - 1)

    def fill(place: int) -> None:
        found = method.score(method.combine(rows[place : place + 1], method.default_weights), rows).copy()
        found[place] = -1
        best = np.flatnonzero(found >= np.partition(found, -top)[-top])
        places[place, :top] = best = best[np.argsort(-found[best], kind="stable")[:top]]
        scores[place, :top] = found[best]

    for done, _ in enumerate(ordered_map(fill, range(len(rows))), 1):
        report(done)
    return scores


def _by_products(
    vectors_at: Callable[[slice], Floats], width: int, places: Places, report: Callable[[int], object]
) -> Scores:
    """Cosines are symmetric, so each pair is multiplied once, and offered to both of its rows."""
    count = len(places)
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
    return np.clip(scores, 0, 1, out=scores)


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
