"""Re-ranking a shortlist by diffusion over its graph of reciprocal nearest neighbours. Nothing is stored.

After Iscen, Tolias, Avrithis, Furon and Chum, "Efficient Diffusion on Region Manifolds" (2017), except that the
vectors are diffused, and not the scores.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.bits import count_bits, lowest_bit
from lookalike.kernels.compiled import as_int, kernel
from lookalike.kernels.products import multiply_by_itself
from lookalike.kernels.scratch import scratch
from lookalike.kernels.tiles import Shorts, whole_tiles
from lookalike.kernels.vectors import LANES, bits_of, floats, greatest_of, integers, load, store, where
from lookalike.ranking.compact import Floats, lengths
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
    thinned, spare = _room_to_smooth(count, len(query[::SMOOTHED_STEP]))
    shorts = _centred(np.ascontiguousarray(query), np.ascontiguousarray(vectors), np.flatnonzero(others), thinned)
    graph = _graph(*_choose_links(multiply_by_itself(shorts, _BITS), count, links), settings.reach)
    points = _smoothed(thinned, spare, *graph, settings.rounds)
    sizes = lengths(points)[:, 0]
    agreement = np.square(np.clip((1 + np.einsum("ij,j->i", points[1:], points[0]) / (sizes[1:] * sizes[0])) / 2, 0, 1))
    renewed = scores.copy()
    renewed[others] **= (1 - settings.strength * agreement) / (1 - settings.strength)
    return renewed


@kernel(fastmath=True)
def _centred(query: Floats, vectors: Floats, chosen: NDArray[np.intp], thinned: Floats) -> Shorts:
    """The query and the chosen vectors about their mean, at unit length: as integers, and into `thinned`."""
    count, numbers = len(chosen) + 1, len(query)
    shorts = np.zeros((-(-count // LANES) * LANES, -(-numbers // _RUN) * _RUN), np.int16)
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
    return shorts


@kernel()
def _choose_links(
    cosines: Shorts, count: int, links: int
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """Each point's nearest, as rows of the two and their cosine; and for each point, its best cosine and its last."""
    width, chosen, total = len(cosines), np.empty((count * count, 3), np.int32), 0
    best, floors = np.empty(count, np.int32), np.empty(count, np.int32)
    near, others, peaks = np.empty(width + LANES, np.int32), np.empty(width, np.int32), np.empty(2 * LANES, np.int32)
    for point in range(count):
        row, cosines[point, point] = point * width, _LOWEST
        for other in range(count, width):
            cosines[point, other] = _LOWEST
        even = odd = integers(_LOWEST)
        for at in range(row, row + width, LANES):
            even, odd = odd, max(even, load(cosines, at))
        store(peaks, 0, even)
        store(peaks, LANES, odd)
        # The peaks are some of the cosines, so few others reach the last link among them.
        bound, found = max(_nth_greatest(peaks, len(peaks), links), _LOWEST + 1), 0
        for start in range(0, width, _RUN):
            lanes = 0
            for at in range(start, min(start + _RUN, width), LANES):
                lanes |= bits_of(load(cosines, row + at) >= bound) << (at - start)
            while lanes:
                others[found] = other = start + lowest_bit(lanes)
                near[found], found, lanes = cosines[point, other], found + 1, lanes & (lanes - 1)
        store(near, found, _LOWEST)
        best[point], floors[point] = greatest_of(max(even, odd)), _nth_greatest(near, found, links)
        for place in range(found):
            chosen[total, 0], chosen[total, 1], chosen[total, 2] = point, others[place], near[place]
            total += near[place] >= floors[point]
    return chosen[:total], best, floors


@kernel(fastmath=True)
def _graph(
    chosen: NDArray[np.int32], best: NDArray[np.int32], floors: NDArray[np.int32], reach: float
) -> tuple[Places, Places, Floats]:
    """Where each point's links start, where they lead, and their shares, which sum to 1. One leads to itself."""
    count, strengths, starts = len(best), np.empty(len(chosen), np.float32), np.zeros(len(best) + 1, np.uint32)
    for link in range(len(chosen)):
        point, other, cosine = chosen[link, 0], chosen[link, 1], chosen[link, 2]
        is_mutual = cosine >= floors[other]
        usual = best[point] + is_mutual * (best[other] - best[point]) / 2
        strength = (ONE_WAY + is_mutual * (1 - ONE_WAY)) * np.exp(np.float32((cosine - usual) / (2**_BITS * reach)))
        # A mutual link is listed from both ends, and is taken once.
        strengths[link] = strength * ((strength > FAINTEST_LINK) & ((point < other) | (not is_mutual)))
        starts[point + 1] += strengths[link] > 0
        starts[other + 1] += strengths[link] > 0
    for point in range(count):
        starts[point + 1] += starts[point] + 1
    ends, shares = np.empty(starts[count], np.uint32), np.empty(starts[count], np.float32)
    lasts, totals = starts.copy(), np.empty(count, np.float32)
    for point in range(count):
        ends[starts[point]], shares[starts[point]], totals[point] = point, 1, 1
    for link in range(len(chosen)):
        for side in range(2 if strengths[link] else 0):
            point = chosen[link, side]
            lasts[point] += 1
            ends[lasts[point]], shares[lasts[point]] = chosen[link, 1 - side], strengths[link]
            totals[point] += strengths[link]
    for point in range(count):
        for link in range(starts[point], starts[point + 1]):
            shares[link] /= totals[point]
    return starts, ends, shares


@kernel()
def _nth_greatest(values: NDArray[np.int32], count: int, n: int) -> int:
    """Of so many 16-bit values, which the lowest pad to whole vectors. Its bits are found from the top, by counting."""
    found = _LOWEST
    for bit in range(15, -1, -1):
        trial, reached = found + (1 << bit), np.uint64(0)
        for at in range(0, count, LANES):
            reached += count_bits(np.uint64(bits_of(load(values, at) >= trial)))
        found += as_int(reached >= n) << bit
    return found


def smoothed(points: Floats, starts: Places, ends: Places, shares: Floats, rounds: int) -> Floats:
    """Each point replaced, `rounds` times, by the weighted mean of those that it is linked to."""
    padded, spare = _room_to_smooth(*points.shape)
    padded[:, : points.shape[1]], padded[:, points.shape[1] :] = points, 0
    return _smoothed(padded, spare, starts, ends, shares, rounds)[:, : points.shape[1]].copy()


def _room_to_smooth(count: int, numbers: int) -> Floats:
    return scratch("smoothing", 2 * count * whole_tiles(numbers, _RUN)).reshape(2, count, whole_tiles(numbers, _RUN))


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
