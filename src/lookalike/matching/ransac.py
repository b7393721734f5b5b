"""The geometric check: one affine map, perhaps mirrored, that takes many points of a picture to their matches.

This is locally optimised RANSAC with a hypothesis from each single match, as in Philbin, Chum, Isard, Sivic and
Zisserman, "Object Retrieval with Large Vocabularies and Fast Spatial Matching" (2007).
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lookalike.common.lazy import lazy_property
from lookalike.kernels.bits import count_bits
from lookalike.kernels.compiled import kernel
from lookalike.matching.hamming_embedding import MIRROR, Codes
from lookalike.matching.keypoints import Features
from lookalike.matching.pyramid import Floats

Affine = NDArray[np.float64]
"""Shape (3, 3), from one picture's frame to another's."""

FARTHEST = 19
_HYPOTHESES = 48
_FEWEST = 3
_SLACK = 3.0
_MOST_STRETCH = 2.5


@dataclass(frozen=True, eq=False)
class Alignment:
    """How the first picture lies on the second."""

    affine: Affine
    matches: Floats
    """Shape (matches, 2, 4): the points that agree with it, in the first picture and the second."""
    evidence: float
    """The number of matches, each counted less the more its codes differ."""
    mirrored: bool

    @lazy_property
    def distortions(self) -> tuple[float, float]:
        """The shear, and the rotation away from a right angle, in units of what noise in the points could cause.

        Editing leaves both below 1. A camera that is lifted for a second shot nearly always adds some.
        """
        points = self.matches[:, 0].astype(np.float64)
        weights = points[:, 2] ** -2
        offsets = points[:, :2] - weights @ points[:, :2] / weights.sum()
        (xx, xy), (_, yy) = ((offsets.T * weights) @ offsets).tolist()
        precision = math.sqrt(max(0.0, (xx + yy) / 2 - math.hypot((xx - yy) / 2, xy)))
        (a, b), (c, d) = self.affine[:2, :2].tolist()
        rotation = min(max(abs(b), abs(c)), max(abs(a), abs(d))) / zoom(self.affine)
        return abs(a * b + c * d) / zoom(self.affine) ** 2 * precision, rotation * precision


def inverse(affine: Affine) -> Affine:
    (a, b, x), (c, d, y), _ = affine.tolist()
    adjugate = np.array([[d, -b, b * y - d * x], [-c, a, c * x - a * y], [0, 0, a * d - b * c]])
    return np.asarray(adjugate / (a * d - b * c))


def zoom(affine: Affine) -> float:
    return math.sqrt(abs(affine[0, 0] * affine[1, 1] - affine[0, 1] * affine[1, 0]))


def alignments(first: Features, second: Features) -> list[Alignment]:
    """The maps that most matches agree with, as it is and mirrored, if any do; the better first."""
    found = []
    for mirrored in (False, True):
        pairs = nearest_pairs(first.codes ^ MIRROR if mirrored else first.codes, second.codes)
        if alignment := align(first, second, pairs, mirrored, _SLACK):
            found.append(alignment)
            if len(alignment.matches) > min(len(first.codes), len(second.codes)) / 2:
                break
    return sorted(found, key=lambda alignment: -alignment.evidence)


def align(
    first: Features, second: Features, pairs: NDArray[np.int64], mirrored: bool, slack: float
) -> Alignment | None:
    """The map that most of `pairs` agree with, to within `slack` pixels of the frame."""
    points, flip = first.points, np.eye(3)
    if mirrored:
        points = points * np.array([-1, 1, 1, -1], np.float32) + np.array([0, 0, 0, math.pi], np.float32)
        flip[0, 0] = -1
    affine, agreeing, evidence = _ransac(points, second.points, pairs, slack)
    if len(agreeing) < _FEWEST:
        return None
    matches = np.stack([first.points[agreeing[:, 0]], second.points[agreeing[:, 1]]], axis=1)
    return Alignment(affine @ flip, matches, evidence, mirrored)


@kernel()
def nearest_pairs(first: Codes, second: Codes) -> NDArray[np.int64]:
    """Rows of (first, second, distance), nearest first: each code with its nearest on the other side, if near."""
    # A distance and both positions share one number, so that one minimum finds them all.
    none = np.int64(FARTHEST + 1) << 32
    keys = np.full(len(first) + len(second), none)
    for_first, for_second = keys[: len(first)], keys[len(first) :]
    for ours in range(len(first)):
        code, nearest = first[ours], none
        for theirs in range(len(second)):
            key = np.int64(count_bits(code ^ second[theirs])) << 32 | theirs << 16 | ours
            nearest = key if key < nearest else nearest
            for_second[theirs] = key if key < for_second[theirs] else for_second[theirs]
        for_first[ours] = nearest
    keys = np.sort(keys[keys < none])
    pairs, count = np.empty((len(keys), 3), np.int64), 0
    for number, key in enumerate(keys):
        if not number or key != keys[number - 1]:
            pairs[count, 0], pairs[count, 1], pairs[count, 2] = key & 0xFFFF, key >> 16 & 0xFFFF, key >> 32
            count += 1
    return pairs[:count]


@kernel(fastmath=True)
def _ransac(
    first: Floats, second: Floats, pairs: NDArray[np.int64], slack: float
) -> tuple[Affine, NDArray[np.int64], float]:
    """One match fixes a shift, a rotation and a zoom. Each of the best is tried, and grown by refitting."""
    # Columns: x and y in the first, x and y in the second, size in the second, and the zoom times cos and sin.
    table = np.empty((len(pairs), 7))
    for row in range(len(pairs)):
        ours, theirs = first[pairs[row, 0]], second[pairs[row, 1]]
        scale, rotation = theirs[2] / ours[2], theirs[3] - ours[3]
        table[row, 0], table[row, 1], table[row, 2], table[row, 3] = ours[0], ours[1], theirs[0], theirs[1]
        table[row, 4], table[row, 5], table[row, 6] = theirs[2], scale * math.cos(rotation), scale * math.sin(rotation)
    affine, best_affine = np.eye(3), np.eye(3)
    rows, best_rows = np.empty(len(pairs), np.int64), np.empty(0, np.int64)
    explained, taken = np.zeros(len(pairs), np.bool_), np.empty(len(first) + len(second), np.bool_)
    best, tried = 0.0, 0
    for anchor in range(len(pairs)):
        if explained[anchor]:
            continue
        if tried == _HYPOTHESES or len(best_rows) > 40 + len(pairs) // 2 - 10 * tried > 0:
            break
        tried += 1
        x, y, cos, sin = table[anchor, 0], table[anchor, 1], table[anchor, 5], table[anchor, 6]
        affine[0, 0], affine[0, 1], affine[0, 2] = cos, -sin, table[anchor, 2] - cos * x + sin * y
        affine[1, 0], affine[1, 1], affine[1, 2] = sin, cos, table[anchor, 3] - sin * x - cos * y
        count = 0
        for drift in (0.2, 0.08, 0.03, 0.0, 0.0):
            count = _agreeing(table, pairs, affine, anchor, slack, drift, taken, len(first), rows)
            if count < _FEWEST or not _refit(table, rows[:count], affine, drift < 0.2):
                count = 0
                break
        evidence = 0.0
        for row in rows[:count]:
            evidence += min(1.0, (FARTHEST + 2 - pairs[row, 2]) / 10)
            explained[row] = True
        if evidence > best:
            best, best_affine, best_rows = evidence, affine.copy(), rows[:count].copy()
    if len(best_rows):
        for _ in range(3):
            _refit(table, best_rows, best_affine, True)
    return best_affine, pairs[best_rows], best


@kernel(fastmath=True)
def _agreeing(
    table: NDArray[np.float64],
    pairs: NDArray[np.int64],
    affine: Affine,
    anchor: int,
    slack: float,
    drift: float,
    taken: NDArray[np.bool_],
    first_count: int,
    rows: NDArray[np.int64],
) -> int:
    """List the matches that fit `affine`, each point once. It may be off by `drift` of the way from the anchor."""
    cos, sin = (affine[0, 0] + affine[1, 1]) / 2, (affine[1, 0] - affine[0, 1]) / 2
    zoom_squared = cos * cos + sin * sin
    least = slack**2 * min(max(1.0, zoom_squared), 4 * zoom_squared)
    taken[:] = False
    count = 0
    for row in range(len(table)):
        if (table[row, 5] - cos) ** 2 + (table[row, 6] - sin) ** 2 > 0.2 * zoom_squared:
            continue
        way = (table[row, 2] - table[anchor, 2]) ** 2 + (table[row, 3] - table[anchor, 3]) ** 2
        if _squared_error(table, row, affine) > least + 0.25 * table[row, 4] ** 2 + drift**2 * way:
            continue
        ours, theirs = pairs[row, 0], first_count + pairs[row, 1]
        if not taken[ours] and not taken[theirs]:
            taken[ours] = taken[theirs] = True
            rows[count] = row
            count += 1
    return count


@kernel(fastmath=True, inline="always")
def _squared_error(table: NDArray[np.float64], row: int, affine: Affine) -> float:
    across = affine[0, 0] * table[row, 0] + affine[0, 1] * table[row, 1] + affine[0, 2] - table[row, 2]
    down = affine[1, 0] * table[row, 0] + affine[1, 1] * table[row, 1] + affine[1, 2] - table[row, 3]
    return float(across * across + down * down)


@kernel(fastmath=True)
def _refit(table: NDArray[np.float64], rows: NDArray[np.int64], affine: Affine, is_close: bool) -> bool:
    """Weighted least squares, which keeps the shape unless the points say otherwise. False if the map is absurd."""
    weights, means = np.empty(len(rows)), np.zeros(4)
    for number, row in enumerate(rows):
        weights[number] = 1 / (0.04 * table[row, 4] ** 2 + (_squared_error(table, row, affine) if is_close else 4.0))
        for column in range(4):
            means[column] += weights[number] * table[row, column]
    means /= weights.sum()
    xx = xy = yy = ux = uy = vx = vy = 0.0
    for number, row in enumerate(rows):
        x, y, weight = table[row, 0] - means[0], table[row, 1] - means[1], weights[number]
        u, v = (table[row, 2] - means[2]) * weight, (table[row, 3] - means[3]) * weight
        xx, xy, yy = xx + weight * x * x, xy + weight * x * y, yy + weight * y * y
        ux, uy, vx, vy = ux + u * x, uy + u * y, vx + v * x, vy + v * y
    if xx + yy < 1e-6:
        return False
    cos, sin = (ux + vy) / (xx + yy), (vx - uy) / (xx + yy)
    pull = (xx + yy) * 4 / len(rows) ** 3
    xx, yy, ux, uy, vx, vy = xx + pull, yy + pull, ux + pull * cos, uy - pull * sin, vx + pull * sin, vy + pull * cos
    determinant = xx * yy - xy * xy
    a, b = (ux * yy - uy * xy) / determinant, (uy * xx - ux * xy) / determinant
    c, d = (vx * yy - vy * xy) / determinant, (vy * xx - vx * xy) / determinant
    affine[0, 0], affine[0, 1], affine[0, 2] = a, b, means[2] - a * means[0] - b * means[1]
    affine[1, 0], affine[1, 1], affine[1, 2] = c, d, means[3] - c * means[0] - d * means[1]
    return bool(a * a + b * b + c * c + d * d < (_MOST_STRETCH + 1 / _MOST_STRETCH) * (a * d - b * c))
