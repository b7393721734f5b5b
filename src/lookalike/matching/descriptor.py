"""What surrounds a blob: its direction, and 4×4 cells of 8 gradient directions in a patch rotated that way.

This is a lighter form of SIFT's descriptor (Lowe, "Distinctive Image Features from Scale-Invariant Keypoints", 2004).
The kernels take 16 points at a time, one in each lane.
"""

import math

import numpy as np

from lookalike.kernels.compiled import as_int, kernel
from lookalike.kernels.vectors import LANES, Vector, floats, gather_pairs, integers, load, store, transpose, where
from lookalike.matching.pyramid import FIRST_SIGMA, HEIGHT, START, STEPS, STRIDE, WIDTH, Floats, Levels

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
_BIN_SMOOTHING = np.exp(-(np.arange(-5, 6) ** 2) / (2 * 1.5**2)).astype(np.float32)


@kernel()
def orient(values: Floats, levels: Levels, blobs: Floats, rivals: bool) -> Floats:
    """Points, shape (points, 4): each blob and the angle of its main gradient.

    With `rivals`, a blob that has a second strong direction comes again, at the end.
    """
    patches = _sample(values, levels, blobs, as_int(_COMPASS), _COMPASS_SPACING)
    return _strongest_directions(_vote_directions(patches), blobs, rivals)


@kernel()
def describe(values: Floats, levels: Levels, points: Floats) -> Floats:
    """Unit descriptors, shape (points, `LENGTH`): the roots of the gradient shares."""
    return _pool_gradients(_sample(values, levels, points, as_int(_PATCH), _PATCH_SPACING))[: len(points)]


@kernel(fastmath={"contract"})
def _sample(values: Floats, levels: Levels, points: Floats, side: int, spacing: float) -> Floats:
    """Bilinear samples, shape (groups, side, side, `LANES`). Points without an angle are upright."""
    patches = np.empty(((len(points) + LANES - 1) // LANES, side, side, LANES), np.float32)
    poses, rows = np.empty((6, LANES), np.float32), np.empty((2, LANES), np.int32)
    for group in range(len(patches)):
        for lane in range(LANES):
            point = min(group * LANES + lane, len(points) - 1)
            sigma, angle = points[point, 2], points[point, 3] if points.shape[1] > 3 else np.float32(0)
            number = max(0, int(STEPS * math.log2(sigma / FIRST_SIGMA) - 0.5))
            scale = 1 / (1 << number // STEPS)
            poses[0, lane], poses[1, lane] = points[point, 0] * scale, points[point, 1] * scale
            poses[2, lane] = math.cos(angle) * sigma * spacing * scale
            poses[3, lane] = math.sin(angle) * sigma * spacing * scale
            poses[4, lane], poses[5, lane] = levels[number, WIDTH] - 1.01, levels[number, HEIGHT] - 1.01
            rows[0, lane], rows[1, lane] = levels[number, START], levels[number, STRIDE]
        centre_x, centre_y, cos, sin = (
            load(poses, 0),
            load(poses, LANES),
            load(poses, 2 * LANES),
            load(poses, 3 * LANES),
        )
        last_x, last_y, start, stride = load(poses, 4 * LANES), load(poses, 5 * LANES), load(rows, 0), load(rows, LANES)
        for row in range(side):
            for column in range(side):
                u, v = column - (side - 1) / 2, row - (side - 1) / 2
                x = min(max(centre_x + cos * u - sin * v, 0), last_x)
                y = min(max(centre_y + sin * u + cos * v, 0), last_y)
                left, top = integers(x), integers(y)
                places, right, down = start + top * stride + left, x - left, y - top
                top_left, top_right = gather_pairs(values, places)
                bottom_left, bottom_right = gather_pairs(values, places + stride)
                upper = top_left + (top_right - top_left) * right
                lower = bottom_left + (bottom_right - bottom_left) * right
                store(patches, ((group * side + row) * side + column) * LANES, upper + (lower - upper) * down)
    return patches


@kernel(inline="always")
def _gradient(patches: Floats, group: int, y: int, x: int) -> tuple[Vector, Vector]:
    """At a pixel of the patches without their edges."""
    side = patches.shape[1]
    at, row = ((group * side + y + 1) * side + x + 1) * LANES, side * LANES
    return load(patches, at + LANES) - load(patches, at - LANES), load(patches, at + row) - load(patches, at - row)


@kernel(fastmath={"contract"})
def _vote_directions(patches: Floats) -> Floats:
    """A smoothed histogram of each patch's gradients, shape (groups, `_BINS`, `LANES`)."""
    smoothed, side = np.empty((len(patches), _BINS, LANES), np.float32), _COMPASS - 2
    bins, shares = np.empty(side * side * LANES, np.uint8), np.empty((2, side * side * LANES), np.float32)
    votes = np.empty((_BINS, LANES), np.float32)
    for group in range(len(patches)):
        for pixel in range(side * side):
            dx, dy = _gradient(patches, group, pixel // side, pixel % side)
            # A cubic is within half a degree of the arctangent here, and far quicker.
            slope = (abs(dy) - abs(dx)) / (abs(dy) + abs(dx) + 1e-9)
            eighths = 1 + slope * (1.2438 - 0.2438 * slope * slope)
            eighths = where(dx < 0, 4 - eighths, eighths)
            direction = where(dy < 0, 8 - eighths, eighths) * (_BINS / 8)
            weight = math.sqrt(dx * dx + dy * dy) * _COMPASS_WINDOW[pixel // side, pixel % side]
            share = weight * (direction - integers(direction))
            store(bins, pixel * LANES, direction)
            store(shares, pixel * LANES, weight - share)
            store(shares, len(bins) + pixel * LANES, share)
        for each in range(_BINS):
            store(votes, each * LANES, 0)
        for pixel in range(side * side):
            for lane in range(LANES):
                vote = np.uint64(pixel * LANES + lane)
                votes[bins[vote] & (_BINS - 1), lane] += shares[0, vote]
                votes[(bins[vote] + 1) & (_BINS - 1), lane] += shares[1, vote]
        for each in range(_BINS):
            total = floats(0)
            for tap in range(len(_BIN_SMOOTHING)):
                total += _BIN_SMOOTHING[tap] * load(votes, (each + tap - len(_BIN_SMOOTHING) // 2) % _BINS * LANES)
            store(smoothed, (group * _BINS + each) * LANES, total)
    return smoothed


@kernel()
def _strongest_directions(votes: Floats, blobs: Floats, rivals: bool) -> Floats:
    points, count = np.empty((2 * len(blobs), 4), np.float32), 0
    strongest, runner_up = np.empty((len(votes), LANES), np.int32), np.empty((len(votes), LANES), np.int32)
    for group in range(len(votes)):
        at, most, best, rival = group * _BINS * LANES, floats(-1), integers(0), integers(-1)
        for each in range(_BINS):
            here = load(votes, at + each * LANES)
            best, most = where(here > most, each, best), max(here, most)
        most *= _RIVAL_DIRECTION
        for each in range(_BINS if rivals else 0):
            here = load(votes, at + each * LANES)
            beside = max(load(votes, at + (each - 1) % _BINS * LANES), load(votes, at + (each + 1) % _BINS * LANES))
            is_rival = (here > max(beside, most)) & (best != each)
            rival, most = where(is_rival, each, rival), where(is_rival, here, most)
        store(strongest, group * LANES, best)
        store(runner_up, group * LANES, rival)
    for chosen in (strongest, runner_up):
        for blob in range(len(blobs)):
            group, lane = blob // LANES, blob % LANES
            each = chosen[group, lane]
            if each >= 0:
                before, peak, after = (
                    votes[group, each - 1, lane],
                    votes[group, each, lane],
                    votes[group, (each + 1) % _BINS, lane],
                )
                points[count, 0], points[count, 1], points[count, 2] = blobs[blob, 0], blobs[blob, 1], blobs[blob, 2]
                points[count, 3] = (each + 0.5 * (after - before) / (2 * peak - before - after + 1e-6)) * (
                    math.tau / _BINS
                )
                count += 1
    return points[:count]


@kernel(fastmath={"contract"})
def _pool_gradients(patches: Floats) -> Floats:
    """Split each gradient between the two nearest of 8 directions, and add it to the cells around it."""
    descriptors, side = np.empty((len(patches) * LANES, LENGTH), np.float32), _PATCH - 2
    parts, cells = np.empty((side, 8, LANES), np.float32), np.empty((LENGTH, LANES), np.float32)
    square = np.empty((LANES, LANES), np.float32)
    for group in range(len(patches)):
        for number in range(LENGTH):
            store(cells, number * LANES, 0)
        for y in range(side):
            for x in range(side):
                along, across = _gradient(patches, group, y, x)
                for at in range(8 * x * LANES, 8 * (x + 1) * LANES, 2 * LANES):
                    store(parts, at, max(along - abs(across), 0))
                    store(parts, at + LANES, max(min(along, across), 0) * math.sqrt(2))
                    along, across = across, -along
            for column in range(4):
                for direction in range(8):
                    pooled = floats(0)
                    for x in range(max(0, 3 * column - 1), min(side, 3 * column + 4)):  # Beyond, the weight is 0.
                        pooled += _POOLING[column, x] * load(parts, (8 * x + direction) * LANES)
                    for row in range(max(0, (y - 1) // 3), min(4, (y + 4) // 3)):
                        at = ((4 * row + column) * 8 + direction) * LANES
                        store(cells, at, load(cells, at) + _POOLING[row, y] * pooled)
        total = floats(1e-6)
        for number in range(LENGTH):
            total += load(cells, number * LANES)
        for first in range(0, LENGTH, LANES):
            for number in range(LANES):
                store(square, number * LANES, math.sqrt(load(cells, (first + number) * LANES) * (1 / total)))
            transpose(square)
            for lane in range(LANES):
                store(descriptors, (group * LANES + lane) * LENGTH + first, load(square, lane * LANES))
    return descriptors
