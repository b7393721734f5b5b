"""Re-ranking a shortlist by diffusion over its graph of reciprocal nearest neighbours. Nothing is stored.

After Iscen, Tolias, Avrithis, Furon and Chum, "Efficient Diffusion on Region Manifolds" (2017), except that the
vectors are diffused, and not the scores.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.kernels.products import multiply
from lookalike.kernels.tiles import TILE_COLUMNS, Shorts, tiled, whole_tiles
from lookalike.ranking.compact import Floats, lengths, unit
from lookalike.ranking.rows import Scores

Places = NDArray[np.uint32]

ONE_WAY = 0.1
"""What a link counts for if only one of its ends chose it."""
FAINTEST_LINK = 0.004
SMOOTHED_STEP = 4
"""Smoothed vectors are so simple that every fourth number gives their cosines."""

_BITS = 14
_LOWEST = -(2**15)
_SAME_PICTURE = 0.9995
_POINTS_A_LINK = 8  # In a small library, more links would tie everything to everything.
_FEWEST_LINKS = 4
_VECTOR_RUN = 64  # Numbers beyond a multiple of this are added one by one.


class Diffusion(NamedTuple):
    """The settings, which are part of a method's version."""

    links: int = 20
    reach: float = 0.08
    """A link fades by e for each `reach` of cosine below a picture's best, so a tight group keeps to itself."""
    rounds: int = 6
    strength: float = 0.8


def rescore(query: Floats, vectors: Floats, scores: Scores, settings: Diffusion) -> Scores:
    """New scores for unit `vectors`, given their `scores` against the unit vector `query`.

    Each picture is linked to its nearest, and the vectors are smoothed along the links. A picture that ends up where
    the query does keeps its score, and the others lose.
    """
    others = scores < _SAME_PICTURE  # The query's own row would draw all its links.
    count = 1 + int(np.count_nonzero(others))
    links = min(settings.links, count // _POINTS_A_LINK)
    if links < _FEWEST_LINKS:
        return scores
    points = np.empty((count, len(query)), np.float32)
    points[0] = query
    vectors.take(np.flatnonzero(others), axis=0, out=points[1:], mode="clip")  # Any other mode copies twice.
    # In place, since fresh memory of this size costs more than the arithmetic.
    points -= points.mean(axis=0)
    points /= lengths(points)
    width = len(query[::SMOOTHED_STEP])
    thinned = np.zeros((count, whole_tiles(width, _VECTOR_RUN)), np.float32)
    thinned[:, :width] = points[:, ::SMOOTHED_STEP]
    graph = _graph(_cosines(points), count, links, settings.reach)
    points = unit(smoothed(thinned, *graph, settings.rounds)[:, :width])
    agreement = np.square(np.clip((1 + np.einsum("ij,j->i", points[1:], points[0])) / 2, 0, 1))
    renewed = scores.copy()
    renewed[others] **= (1 - settings.strength * agreement) / (1 - settings.strength)
    return renewed


def _cosines(points: Floats) -> Shorts:
    """It uses up `points`."""
    shorts = np.zeros((whole_tiles(len(points), TILE_COLUMNS), whole_tiles(points.shape[1], 2)), np.int16)
    points *= 2**_BITS
    shorts[: len(points), : points.shape[1]] = np.rint(points, out=points)
    return multiply(shorts, tiled(shorts), _BITS)


@kernel(fastmath=True)
def _graph(cosines: Shorts, count: int, links: int, reach: float) -> tuple[Places, Places, Floats]:
    """Where each point's links start, where they lead, and their shares, which sum to 1. One leads to itself."""
    best, floors = np.empty(count, np.int16), np.empty(count, np.int16)
    for point in range(count):
        cosines[point, point] = _LOWEST
        best[point], floors[point] = _best_and_nth(cosines[point, :count], links)
    room = count
    for point in range(count):
        reached = np.int16(0)
        for other in range(count):
            reached = np.int16(reached + np.int16(cosines[point, other] >= floors[point]))
        room += 2 * int(reached)
    starts, ends = np.zeros(count + 1, np.uint32), np.empty(room, np.uint32)
    shares, linked, fading = np.empty(len(ends), np.float32), np.empty(count, np.uint32), 1 / (2**_BITS * reach)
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


@kernel(fastmath={"contract"})
def smoothed(points: Floats, starts: Places, ends: Places, shares: Floats, rounds: int) -> Floats:
    """Each point replaced, `rounds` times, by the weighted mean of those that it is linked to."""
    moved = np.empty_like(points)
    for _ in range(rounds):
        for point in range(len(points)):
            total = moved[point]
            for number in range(len(total)):
                total[number] = 0
            last = int(np.int64(starts[point + 1]) - 1)
            for link in range(starts[point], last + 1, 2):  # Two links in each pass over `total`.
                one, other = points[ends[link]], points[ends[min(link + 1, last)]]
                of_one, of_other = shares[link], shares[link + 1] if link < last else np.float32(0)
                for number in range(len(total)):
                    total[number] = total[number] + of_one * one[number] + of_other * other[number]
        points, moved = moved, points
    return points
