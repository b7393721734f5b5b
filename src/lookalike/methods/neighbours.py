"""Re-ranking a shortlist by the company that its pictures keep. Nothing is stored."""

import numpy as np
from numpy.typing import NDArray

from lookalike.compiled import kernel
from lookalike.methods.compact import Floats, unit
from lookalike.methods.products import TILE_COLUMNS, Shorts, as_shorts, multiply, tiled, whole_tiles
from lookalike.methods.protocol import Scores

LINKS = 20
REACH = 0.08
"""A link fades by e for each `REACH` of cosine below a picture's best, so a tight group keeps to itself."""
ONE_WAY = 0.1
"""What a link counts for if only one of its ends chose it."""
FAINTEST_LINK = 0.004
ROUNDS = 6
STRENGTH = 0.8

_BITS = 14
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
    nearest, cosines = _nearest(_cosines(points), len(points), links)
    weights = np.exp((cosines - cosines[:, :1]) * np.float32(1 / (2**_BITS * REACH)))
    points = unit(_smoothed(points, nearest, weights, ROUNDS))
    agreement = np.square(np.clip((1 + np.einsum("ij,j->i", points[1:], points[0])) / 2, 0, 1))
    renewed = scores.copy()
    renewed[others] **= (1 - STRENGTH * agreement) / (1 - STRENGTH)
    return renewed


def _cosines(points: Floats) -> Shorts:
    shorts = np.zeros((whole_tiles(len(points), TILE_COLUMNS), whole_tiles(points.shape[1], 2)), np.int16)
    shorts[: len(points), : points.shape[1]] = as_shorts(points, 2**_BITS)
    return multiply(shorts, tiled(shorts), _BITS)


@kernel()
def _nearest(cosines: Shorts, count: int, links: int) -> tuple[NDArray[np.int32], Floats]:
    """Each point's nearest others, best first, and their cosines."""
    nearest, best = np.zeros((count, links), np.int32), np.full((count, links), -np.inf, np.float32)
    for point in range(count):
        for other in range(count):
            cosine, place = cosines[point, other], links - 1
            if cosine > best[point, place] and other != point:
                while place and best[point, place - 1] < cosine:
                    best[point, place], nearest[point, place] = best[point, place - 1], nearest[point, place - 1]
                    place -= 1
                best[point, place], nearest[point, place] = cosine, other
    return nearest, best


@kernel(fastmath=True)
def _smoothed(points: Floats, nearest: NDArray[np.int32], weights: Floats, rounds: int) -> Floats:
    """Each point replaced, `rounds` times, by the weighted mean of itself and of those that it is linked to."""
    count, width = points.shape
    chosen = np.zeros((count, count), np.float32)
    for point in range(count):
        for link in range(nearest.shape[1]):
            chosen[point, nearest[point, link]] = weights[point, link]
    ends, shares = np.empty((count, count), np.uint32), np.empty((count, count), np.float32)
    degrees, totals = np.zeros(count, np.int64), np.zeros(count, np.float32)
    for point in range(count):
        for other in range(count):
            there, back = chosen[point, other], chosen[other, point]
            share = np.sqrt(there * back) if there * back > 0 else np.float32(ONE_WAY) * (there + back)
            share += np.float32(point == other)
            if share > FAINTEST_LINK:
                ends[point, degrees[point]], shares[point, degrees[point]] = other, share
                degrees[point] += 1
                totals[point] += share
    for _ in range(rounds):
        moved = np.zeros_like(points)
        for point in range(count):
            for link in range(degrees[point]):
                other, share = ends[point, link], shares[point, link] / totals[point]
                for number in range(width):
                    moved[point, number] += share * points[other, number]
        points = moved
    return points
