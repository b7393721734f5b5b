"""Re-ranking a shortlist by diffusion over its graph of reciprocal nearest neighbours. Nothing is stored.

After Iscen, Tolias, Avrithis, Furon and Chum, "Efficient Diffusion on Region Manifolds" (2017), except that the
vectors are diffused, and not the scores.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.bits import count_bits, lowest_bit
from lookalike.kernels.compiled import kernel
from lookalike.kernels.products import multiply_by_itself
from lookalike.kernels.scratch import scratch
from lookalike.kernels.tiles import Shorts, whole_tiles
from lookalike.kernels.vectors import LANES, bits_of, floats, greatest_of, integers, load, store, where
from lookalike.ranking.compact import Floats, unit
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
_RUN = 4 * LANES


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
    shorts, thinned = _centred(np.ascontiguousarray(query), np.ascontiguousarray(vectors), np.flatnonzero(others))
    graph = _graph(multiply_by_itself(shorts, _BITS), count, links, settings.reach)
    points = unit(smoothed(thinned, *graph, settings.rounds))
    agreement = np.square(np.clip((1 + np.einsum("ij,j->i", points[1:], points[0])) / 2, 0, 1))
    renewed = scores.copy()
    renewed[others] **= (1 - settings.strength * agreement) / (1 - settings.strength)
    return renewed


@kernel(fastmath=True)
def _centred(query: Floats, vectors: Floats, chosen: NDArray[np.intp]) -> tuple[Shorts, Floats]:
    """The query and the chosen vectors about their mean, at unit length: as integers, and thinned. Zeros pad them."""
    count, numbers = len(chosen) + 1, len(query)
    shorts = np.zeros((-(-count // LANES) * LANES, -(-numbers // _RUN) * _RUN), np.int16)
    thinned = np.zeros((count, -(-numbers // (SMOOTHED_STEP * _RUN)) * _RUN), np.float32)
    mean, point = query.copy(), np.zeros(SMOOTHED_STEP * thinned.shape[1], np.float32)
    for row in chosen:
        for number in range(numbers):
            mean[number] += vectors[row, number]
    for place in range(count):
        vector, squares = vectors[chosen[place - 1]] if place else query, np.float32(0)
        for number in range(numbers):
            point[number] = vector[number] - mean[number] * np.float32(1 / count)
            squares += point[number] * point[number]
        scale = 1 / max(np.sqrt(squares), 1e-12)
        for number in range(0, shorts.shape[1], LANES):
            scaled = load(point, number) * (scale * 2**_BITS)
            store(shorts, place * shorts.shape[1] + number, where(scaled < 0, scaled - 0.5, scaled + 0.5))
        for number in range(thinned.shape[1]):
            thinned[place, number] = point[SMOOTHED_STEP * number] * np.float32(scale)
    return shorts, thinned


@kernel(fastmath=True)
def _graph(cosines: Shorts, count: int, links: int, reach: float) -> tuple[Places, Places, Floats]:
    """Where each point's links start, where they lead, and their shares, which sum to 1. One leads to itself."""
    width, room = len(cosines), count
    best, floors = np.empty(width, np.int32), np.full(width, -_LOWEST, np.int32)
    near, peaks = np.empty(width + LANES, np.int32), np.empty(2 * LANES, np.int32)
    for point in range(count):
        cosines[point, point] = _LOWEST
        for other in range(count, width):
            cosines[point, other] = _LOWEST
        even = odd = integers(_LOWEST)
        for at in range(point * width, (point + 1) * width, LANES):
            even, odd = odd, max(even, load(cosines, at))
        store(peaks, 0, even)
        store(peaks, LANES, odd)
        # The peaks are some of the cosines, so few others reach the last link among them.
        bound, found = _nth_greatest(peaks, len(peaks), links) if links <= len(peaks) else _LOWEST, 0
        for at in range(0, width, LANES):
            lanes = bits_of(load(cosines, point * width + at) >= bound)
            while lanes:
                near[found] = cosines[point, at + lowest_bit(lanes)]
                found, lanes = found + 1, lanes & (lanes - 1)
        store(near, found, _LOWEST)
        best[point], floors[point], room = (
            greatest_of(max(even, odd)),
            _nth_greatest(near, found, links),
            room + 2 * found,
        )
    starts, ends = np.zeros(count + 1, np.uint32), np.empty(room, np.uint32)
    shares, fading = np.empty(room, np.float32), 1 / (2**_BITS * reach)
    for point in range(count):
        start = end = np.int64(starts[point])
        ends[end], shares[end], total = point, 1, 1.0
        for at in range(0, width, LANES):
            lanes = bits_of(load(cosines, point * width + at) >= min(load(floors, at), floors[point]))
            while lanes:
                other, lanes = at + lowest_bit(lanes), lanes & (lanes - 1)
                cosine = cosines[point, other]
                is_mutual, chooser = (
                    cosine >= max(floors[point], floors[other]),
                    point if cosine >= floors[point] else other,
                )
                usual = (best[point] + best[other]) / 2 if is_mutual else best[chooser]
                share = (1 if is_mutual else ONE_WAY) * np.exp(np.float32(fading * (cosine - usual)))
                if share > FAINTEST_LINK:
                    end, total = end + 1, total + share
                    ends[end], shares[end] = other, share
        for link in range(start, end + 1):
            shares[link] /= total
        starts[point + 1] = end + 1
    return starts, ends, shares


@kernel()
def _nth_greatest(values: NDArray[np.int32], count: int, n: int) -> int:
    """Of so many 16-bit values, which the lowest pad to whole vectors. Its bits are found from the top, by counting."""
    found = _LOWEST
    for bit in range(15, -1, -1):
        trial, reached = found + (1 << bit), np.uint64(0)
        for at in range(0, count, LANES):
            reached += count_bits(np.uint64(bits_of(load(values, at) >= trial)))
        found += (reached >= n) << bit
    return found


def smoothed(points: Floats, starts: Places, ends: Places, shares: Floats, rounds: int) -> Floats:
    """Each point replaced, `rounds` times, by the weighted mean of those that it is linked to."""
    width = whole_tiles(points.shape[1], _RUN)
    padded, spare = scratch("smoothing", 2 * len(points) * width).reshape(2, len(points), width)
    padded[:, : points.shape[1]], padded[:, points.shape[1] :] = points, 0
    return _smoothed(padded, spare, starts, ends, shares, rounds)[:, : points.shape[1]].copy()


@kernel(fastmath={"contract"})
def _smoothed(points: Floats, moved: Floats, starts: Places, ends: Places, shares: Floats, rounds: int) -> Floats:
    width = points.shape[1]
    for _ in range(rounds):
        for point in range(len(points)):
            for column in range(0, width, _RUN):
                a = b = c = d = floats(0)
                for link in range(starts[point], starts[point + 1]):
                    at, share = ends[link] * width + column, shares[link]
                    a, b = a + share * load(points, at), b + share * load(points, at + LANES)
                    c, d = c + share * load(points, at + 2 * LANES), d + share * load(points, at + 3 * LANES)
                for part, total in enumerate((a, b, c, d)):
                    store(moved, point * width + column + part * LANES, total)
        points, moved = moved, points
    return points
