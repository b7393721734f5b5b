"""Re-ranking a shortlist by diffusion over its graph of reciprocal nearest neighbours. Nothing is stored.

After Iscen, Tolias, Avrithis, Furon and Chum, "Efficient Diffusion on Region Manifolds" (2017), except that the
vectors are diffused, and not the scores.
"""

import numpy as np
from numpy.typing import NDArray

from lookalike.common.compiled import kernel
from lookalike.methods.compact import Floats, unit
from lookalike.methods.products import multiply
from lookalike.methods.protocol import Scores
from lookalike.methods.tiles import TILE_COLUMNS, Shorts, as_shorts, tiled, whole_tiles

Places = NDArray[np.uint32]

LINKS = 20
REACH = 0.08
"""A link fades by e for each `REACH` of cosine below a picture's best, so a tight group keeps to itself."""
ONE_WAY = 0.1
"""What a link counts for if only one of its ends chose it."""
FAINTEST_LINK = 0.004
ROUNDS = 6
SMOOTHED_STEP = 4
"""Smoothed vectors are so simple that every fourth number gives their cosines."""
STRENGTH = 0.8

_BITS = 14
_LOWEST = -(2**15)
_SAME_PICTURE = 0.9995
_POINTS_A_LINK = 8  # In a small library, more links would tie everything to everything.
_FEWEST_LINKS = 4


def rescore(query: Floats, vectors: Floats, scores: Scores) -> Scores:
    """New scores for unit `vectors`, given their `scores` against the unit vector `query`.

    Each picture is linked to its nearest, and the vectors are smoothed along the links. A picture that ends up where
    the query does keeps its score, and the others lose.
    """
    others = scores < _SAME_PICTURE  # The query's own row would draw all its links.
    points = np.vstack([query, vectors[others]])
    links = min(LINKS, len(points) // _POINTS_A_LINK)
    if links < _FEWEST_LINKS:
        return scores
    points -= points.mean(axis=0)
    points = unit(points)
    graph = _graph(_cosines(points), len(points), links)
    points = unit(_smoothed(np.ascontiguousarray(points[:, ::SMOOTHED_STEP]), *graph, ROUNDS))
    agreement = np.square(np.clip((1 + np.einsum("ij,j->i", points[1:], points[0])) / 2, 0, 1))
    renewed = scores.copy()
    renewed[others] **= (1 - STRENGTH * agreement) / (1 - STRENGTH)
    return renewed


def _cosines(points: Floats) -> Shorts:
    shorts = np.zeros((whole_tiles(len(points), TILE_COLUMNS), whole_tiles(points.shape[1], 2)), np.int16)
    shorts[: len(points), : points.shape[1]] = as_shorts(points, 2**_BITS)
    return multiply(shorts, tiled(shorts), _BITS)


@kernel(fastmath=True)
def _graph(cosines: Shorts, count: int, links: int) -> tuple[Places, Places, Floats]:
    """Where each point's links start, where they lead, and their shares, which sum to 1. One leads to itself."""
    best, floors = np.empty(count, np.int16), np.empty(count, np.int16)
    for point in range(count):
        cosines[point, point] = _LOWEST
        best[point], floors[point] = _best_and_nth(cosines[point, :count], links)
    starts, ends = np.zeros(count + 1, np.uint32), np.empty(count * count, np.uint32)
    shares, linked, fading = np.empty(len(ends), np.float32), np.empty(count, np.uint32), 1 / (2**_BITS * REACH)
    for point in range(count):
        found = 0
        for other in range(count):  # With no branch to mispredict.
            linked[found] = other
            found += cosines[point, other] >= min(floors[point], floors[other])
        start = end = np.int64(starts[point])
        ends[end], shares[end], total = point, 1, 1.0
        for other in linked[:found]:
            cosine = cosines[point, other]
            if cosine >= max(floors[point], floors[other]):
                share = np.exp(fading * (cosine - (best[point] + best[other]) / 2))
            else:
                share = ONE_WAY * np.exp(fading * (cosine - best[point if cosine >= floors[point] else other]))
            if share > FAINTEST_LINK:
                end += 1
                ends[end], shares[end] = other, share
                total += share
        for link in range(start, end + 1):
            shares[link] /= total
        starts[point + 1] = end + 1
    return starts, ends, shares


@kernel()
def _best_and_nth(values: Shorts, n: int) -> tuple[int, int]:
    """The greatest value and the n-th greatest. The latter is found by halving, since counting is vectorised."""
    greatest = np.int16(_LOWEST)
    for place in range(len(values)):
        greatest = max(greatest, values[place])
    low, high = _LOWEST, np.int64(greatest) + 1
    while high - low > 1:
        middle, reached = np.int16((low + high) // 2), np.int16(0)
        for place in range(len(values)):
            reached = np.int16(reached + np.int16(values[place] >= middle))
        low, high = (int(middle), high) if reached >= n else (low, np.int64(middle))
    return int(greatest), low


@kernel(fastmath=True)
def _smoothed(points: Floats, starts: Places, ends: Places, shares: Floats, rounds: int) -> Floats:
    """Each point replaced, `rounds` times, by the weighted mean of those that it is linked to."""
    for _ in range(rounds):
        moved = np.zeros_like(points)
        for point in range(len(points)):
            for link in range(starts[point], starts[point + 1]):
                other, share = ends[link], shares[link]
                for number in range(points.shape[1]):
                    moved[point, number] += share * points[other, number]
        points = moved
    return points
