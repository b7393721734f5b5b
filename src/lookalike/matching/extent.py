"""How much of a picture another one shows, and whether the rest is more picture or something put around it."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.matching.keypoints import Features
from lookalike.matching.overlap import between_thumbnails
from lookalike.matching.ransac import Affine, inverse, zoom
from lookalike.media.picture import Pixels

_NEAR, _FAR = 1.2, 3.4  # Thumbnail pixels from an edge.
_PLAIN, _RINGING = 5, 16  # Levels.
_SAMPLES = 48


class Extent(NamedTuple):
    """Shares of one picture's area."""

    shared: float
    further: float
    """The picture goes on beyond the other's edge."""
    added: float
    """A border, a bar, the corners that a tilt leaves, or the window of a screenshot."""
    busy: float
    """The part of `added` that is not of one colour."""


def corners(features: Features, affine: Affine) -> NDArray[np.float64]:
    """Shape (4, 2): where the picture's corners land."""
    width, height = features.frame
    return np.asarray(np.array([[0, 0, 1], [width, 0, 1], [width, height, 1], [0, height, 1]]) @ affine[:2].T)


def shared_areas(first: Features, second: Features, affine: Affine) -> tuple[float, float]:
    """The share of each picture that the other lies on."""
    outlines = np.array([corners(first, affine), corners(second, np.eye(3))], np.float32)
    area = cv2.intersectConvexConvex(outlines[0], outlines[1])[0]
    return min(1.0, area / (zoom(affine) ** 2 * math.prod(first.frame))), min(1.0, area / math.prod(second.frame))


def extent(picture: Features, other: Features, to_other: Affine, shared: float) -> Extent:
    """The extent of `picture`, of which `shared` lies on `other`."""
    if shared > 0.985:
        return Extent(1.0, 0.0, 0.0, 0.0)
    height, width = other.thumbnail.shape[:2]
    to_unit = np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])
    to_unit = to_unit @ between_thumbnails(picture, other, to_other)
    added, busy = _added_shares(picture.thumbnail, to_unit, inverse(to_unit))
    return Extent(shared, (1 - shared) * (1 - added), (1 - shared) * added, (1 - shared) * busy)


@kernel()
def _added_shares(pixels: Pixels, to_unit: Affine, from_unit: Affine) -> tuple[float, float]:
    """Of the pixels that map outside the unit square, the share beyond a side with a seam or with only one colour.

    Also the share that lies there, but differs from the commonest colour.
    """
    height, width = pixels.shape[:2]
    lumas = np.zeros((4, 256), np.int64)
    by_sides = np.zeros(16, np.int64)
    u_margin, v_margin = (
        _NEAR * math.hypot(to_unit[0, 0], to_unit[0, 1]),
        _NEAR * math.hypot(to_unit[1, 0], to_unit[1, 1]),
    )
    for y in range(height):
        for x in range(y % 2, width, 2):
            u = to_unit[0, 0] * x + to_unit[0, 1] * y + to_unit[0, 2]
            v = to_unit[1, 0] * x + to_unit[1, 1] * y + to_unit[1, 2]
            sides = (u < 0) + 2 * (u > 1) + 4 * (v < 0) + 8 * (v > 1)
            if sides:
                by_sides[sides] += 1
                lumas[0, pixels[y, x, 0]] += u < -u_margin
                lumas[1, pixels[y, x, 0]] += u > 1 + u_margin
                lumas[2, pixels[y, x, 0]] += v < -v_margin
                lumas[3, pixels[y, x, 0]] += v > 1 + v_margin
    added_sides = busy = 0
    for side in range(4):
        commonest, total = int(lumas[side].argmax()), lumas[side].sum()
        others = total - lumas[side, max(0, commonest - _PLAIN) : commonest + _PLAIN + 1].sum()
        if others <= 0.07 * total or _has_seam(pixels, to_unit, from_unit, side):
            added_sides |= 1 << side
            busy += total - lumas[side, max(0, commonest - _RINGING) : commonest + _RINGING + 1].sum()
    added = outside = 0
    for sides in range(16):
        outside += by_sides[sides]
        added += by_sides[sides] if sides & added_sides else 0
    return added / max(1, outside), busy / max(1, outside)


@kernel()
def _has_seam(pixels: Pixels, to_unit: Affine, from_unit: Affine, side: int) -> bool:
    """Whether brightness jumps more across a side than just before or after it, along much of its length."""
    height, width = pixels.shape[:2]
    normal = to_unit[side // 2]
    length = math.hypot(normal[0], normal[1])
    lumas = np.empty(4)
    seen = jumps = 0
    for sample in range(_SAMPLES):
        along, edge = (sample + 0.5) / _SAMPLES, float(side % 2)
        u, v = (along, edge) if side // 2 else (edge, along)
        count = 0
        for offset in (-_FAR, -_NEAR, _NEAR, _FAR):
            x = round(from_unit[0, 0] * u + from_unit[0, 1] * v + from_unit[0, 2] + offset * normal[0] / length)
            y = round(from_unit[1, 0] * u + from_unit[1, 1] * v + from_unit[1, 2] + offset * normal[1] / length)
            if 0 <= x < width and 0 <= y < height:
                lumas[count] = pixels[y, x, 0]
                count += 1
        if count == 4:
            seen += 1
            jumps += abs(lumas[1] - lumas[2]) > 12 + 1.5 * max(abs(lumas[0] - lumas[1]), abs(lumas[2] - lumas[3]))
    return seen >= 8 and jumps > 0.5 * seen
