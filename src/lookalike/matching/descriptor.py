"""What surrounds a blob: its direction, and 4×4 cells of 8 gradient directions in a patch rotated that way.

This is a lighter form of SIFT's descriptor (Lowe, "Distinctive Image Features from Scale-Invariant Keypoints", 2004).
"""

import math

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.matching.detector import FIRST_SIGMA, STEPS, Floats, Pyramid
from lookalike.matching.small_product import small_product

LENGTH = 128
MIRRORED = np.arange(LENGTH).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()
"""`descriptor[MIRRORED]` describes the same blob in the mirrored picture."""

_PATCH = 14
_PATCH_SPACING = 1.1  # In sigmas.
_COMPASS = 11
_COMPASS_SPACING = 1.0
_BINS = 32
_RIVAL_DIRECTION = 0.7

_across = np.arange(_PATCH - 2) - (_PATCH - 3) / 2
_POOLING = (
    np.maximum(0, 1 - np.abs(_across * 4 / (_PATCH - 2) - np.arange(-1.5, 2)[:, None]))
    * np.exp(-2 * (_across / (_PATCH - 2)) ** 2)
).astype(np.float32)
_across = np.arange(_COMPASS - 2) - (_COMPASS - 3) / 2
_COMPASS_WINDOW = np.exp(-(_across**2 + _across[:, None] ** 2) / (2 * 2.0**2)).astype(np.float32)
_rotations = np.abs((np.arange(_BINS) - np.arange(_BINS)[:, None] + _BINS // 2) % _BINS - _BINS // 2)
_BIN_SMOOTHING = (np.exp(-(_rotations**2) / (2 * 1.5**2)) * (_rotations < 6)).astype(np.float32)


def orient(pyramid: Pyramid, blobs: Floats, *, rivals: bool = False) -> Floats:
    """Points, shape (points, 4): each blob and the angle of its main gradient.

    With `rivals`, a blob that has a second strong direction comes again, at the end.
    """
    upright = np.zeros((len(blobs), 4), np.float32)
    upright[:, :3] = blobs
    votes = np.zeros((len(blobs), _BINS), np.float32)
    _vote_directions(_patches(pyramid, upright, _COMPASS, _COMPASS_SPACING), _COMPASS_WINDOW, votes)
    votes = small_product(votes, _BIN_SMOOTHING)
    which, bins = np.arange(len(blobs)), votes.argmax(axis=1)
    if rivals:
        peaks = votes * ((votes > np.roll(votes, 1, axis=1)) & (votes > np.roll(votes, -1, axis=1)))
        peaks[which, bins] = 0
        torn = np.flatnonzero(peaks.max(axis=1) > _RIVAL_DIRECTION * votes[which, bins])
        which, bins = np.append(which, torn), np.append(bins, peaks[torn].argmax(axis=1))
    before, peak, after = votes[which, bins - 1], votes[which, bins], votes[which, (bins + 1) % _BINS]
    points = upright[which]
    points[:, 3] = (bins + 0.5 * (after - before) / (2 * peak - before - after + 1e-6)) * (2 * math.pi / _BINS)
    return points


def describe(pyramid: Pyramid, points: Floats) -> Floats:
    """Unit descriptors, shape (points, `LENGTH`): the roots of the gradient shares."""
    cells = np.zeros((4, 4, 8, len(points)), np.float32)
    _pool_gradients(_patches(pyramid, points, _PATCH, _PATCH_SPACING), _POOLING, cells)
    shares = cells.reshape(LENGTH, len(points))
    shares /= shares.sum(axis=0) + np.float32(1e-6)
    return np.sqrt(shares, out=shares).T


def _patches(pyramid: Pyramid, points: Floats, side: int, spacing: float) -> Floats:
    """Shape (side, side, points): with the points last, the loops over them use vector instructions."""
    patches = np.empty((side, side, len(points)), np.float32)
    _sample(pyramid.values, pyramid.levels, points, spacing, patches)
    return patches


@kernel(fastmath=True)
def _sample(values: Floats, levels: NDArray[np.int64], points: Floats, spacing: float, patches: Floats) -> None:
    side = len(patches)
    zero, one = np.float32(0), np.uint64(1)
    places = np.empty(side * side, np.int32)
    rights, downs = np.empty(side * side, np.float32), np.empty(side * side, np.float32)
    us, vs = np.empty(side * side, np.float32), np.empty(side * side, np.float32)
    for sample in range(side * side):
        us[sample], vs[sample] = sample % side - (side - 1) / 2, sample // side - (side - 1) / 2
    samples = patches.reshape(side * side, len(points))
    for point in range(len(points)):
        sigma, angle = points[point, 2], points[point, 3]
        number = max(0, int(STEPS * math.log2(sigma / FIRST_SIGMA) - 0.5))
        level, width = values[levels[number, 0] :], levels[number, 2]
        last_x, last_y = np.float32(width - 1.01), np.float32(levels[number, 1] - 1.01)
        scale = 1 / (1 << number // STEPS)
        centre_x, centre_y = np.float32(points[point, 0] * scale), np.float32(points[point, 1] * scale)
        cos = np.float32(math.cos(angle) * sigma * spacing * scale)
        sin = np.float32(math.sin(angle) * sigma * spacing * scale)
        for sample in range(side * side):
            x = min(max(centre_x + cos * us[sample] - sin * vs[sample], zero), last_x)
            y = min(max(centre_y + sin * us[sample] + cos * vs[sample], zero), last_y)
            left, top = np.int32(x), np.int32(y)
            places[sample] = top * np.int32(width) + left
            rights[sample], downs[sample] = x - np.float32(left), y - np.float32(top)
        for sample in range(side * side):
            above = np.uint64(places[sample])  # Unsigned, so that Numba does not test for a negative index.
            below = above + np.uint64(width)
            upper = level[above] + (level[above + one] - level[above]) * rights[sample]
            lower = level[below] + (level[below + one] - level[below]) * rights[sample]
            samples[sample, point] = upper + (lower - upper) * downs[sample]


@kernel(fastmath=True)
def _vote_directions(patches: Floats, window: Floats, votes: Floats) -> None:
    count = len(votes)
    bins, weights = np.empty(count, np.float32), np.empty(count, np.float32)
    for y in range(len(window)):
        for x in range(len(window)):
            left, right, up, down = patches[y + 1, x], patches[y + 1, x + 2], patches[y, x + 1], patches[y + 2, x + 1]
            for point in range(count):
                dx, dy = right[point] - left[point], down[point] - up[point]
                # A cubic is within half a degree of the arctangent here, and far quicker.
                slope = (abs(dy) - abs(dx)) / (abs(dy) + abs(dx) + np.float32(1e-9))
                eighths = np.float32(1) + slope * (np.float32(1.2438) - np.float32(0.2438) * slope * slope)
                eighths = np.float32(4) - eighths if dx < 0 else eighths
                bins[point] = (np.float32(8) - eighths if dy < 0 else eighths) * np.float32(_BINS / 8)
                weights[point] = np.sqrt(dx * dx + dy * dy) * window[y, x]
            for point in range(count):
                lower = int(bins[point])
                share = weights[point] * (bins[point] - np.float32(lower))
                votes[point, lower & (_BINS - 1)] += weights[point] - share
                votes[point, (lower + 1) & (_BINS - 1)] += share


@kernel(fastmath=True)
def _pool_gradients(patches: Floats, pooling: Floats, cells: Floats) -> None:
    """Split each gradient between the two nearest of 8 directions, and add it to the cells around it."""
    count = patches.shape[2]
    zero, root_two = np.float32(0), np.float32(math.sqrt(2))
    parts = np.empty(8 * count, np.float32)
    dx, dy = np.empty(count, np.float32), np.empty(count, np.float32)
    sums = cells.reshape(4, 4, 8 * count)
    for y in range(pooling.shape[1]):
        for x in range(pooling.shape[1]):
            for point in range(count):
                dx[point] = patches[y + 1, x + 2, point] - patches[y + 1, x, point]
                dy[point] = patches[y + 2, x + 1, point] - patches[y, x + 1, point]
            for quarter in range(4):
                straight, diagonal = parts[2 * quarter * count :], parts[(2 * quarter + 1) * count :]
                for point in range(count):
                    along, across = dx[point], dy[point]
                    straight[point] = max(zero, along - abs(across))
                    diagonal[point] = max(zero, min(along, across)) * root_two
                    dx[point], dy[point] = across, -along
            for row in range(4):
                for column in range(4):
                    weight, cell = pooling[row, y] * pooling[column, x], sums[row, column]
                    if weight > 0:
                        for part in range(8 * count):
                            cell[part] += weight * parts[part]
