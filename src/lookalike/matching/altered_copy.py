"""Copies that were stretched, skewed, pasted somewhere or partly covered.

In a thumbnail, a second shot of a still scene agrees as well as they do. So a part must agree, and there must also be
a sign that only an editor leaves. The limits lie between chains of AugLy's edits and second shots of one scene.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from lookalike.matching.homography import Homography, Points, area, common_part, jacobian, mapped, outline
from lookalike.matching.keypoints import Features
from lookalike.matching.overlap import to_thumbnail
from lookalike.matching.pyramid import Floats
from lookalike.matching.subject import Laid, lay

_SOME, _SOME_CLOSELY, _WITHOUT_PARALLAX = (0.25, 0.88), (0.25, 0.95), (0.75, 0.975)
"""A share of the cells, and the correlation that they must reach. The weaker the sign, the more must agree."""
_FEWEST_CELLS, _FEW_CELLS, _UNRELATED = 60, 0.05, 0.5
_BAND = 1.3, 3.25  # The blurs between which detail is compared, in pixels of a thumbnail.
_CELL, _CELL_STEP, _TEXTURED = 9, 3, 4.0
_SAME_EDGE = 2.5  # Pixels of the frame.
_RIGID, _STRETCHED, _KEYSTONED, _TILTED = 1.03, 1.4, 1.12, math.tan(math.radians(8))
_SAMPLES, _FEWEST_SAMPLES = 48, 10
_OFFSETS = np.array([-5, -2, 2, 5, 8])[:, None, None]  # Thumbnail pixels, outwards from an edge.
_BEST_SCORE = 0.65  # About that of a small plain crop.


class AlteredCopy(NamedTuple):
    score: float
    shown: Points
    """The part of the picture that the query shows."""
    homography: Homography
    is_partly_changed: bool


class _Sides(NamedTuple):
    """How many of the picture's four lie in each way."""

    aligned: int = 0
    """On an edge of the query."""
    seams: int = 0
    """Where the query changes to something else."""
    open: int = 0
    """Where the scene goes on in the query."""


def find_altered_copy(query: Features, picture: Features, homography: Homography) -> AlteredCopy | None:
    to_query = np.asarray(np.linalg.inv(homography), np.float64)
    in_query = mapped(outline(picture), to_query)
    if not cv2.isContourConvex(in_query.astype(np.float32)):
        return None
    if not area(shared := common_part(in_query, outline(query))):
        return None
    centre, sides = shared.mean(axis=0), _sides(query, in_query)
    linear = jacobian(homography, centre)
    (longest, shortest), across = np.linalg.svd(linear, compute_uv=False), np.abs(linear[:, 0])
    scales = [abs(np.linalg.det(jacobian(homography, corner))) ** 0.5 for corner in shared]
    is_rigid = longest < _RIGID * shortest and max(scales) < _RIGID * min(scales)
    if max(sides.aligned, sides.seams) >= 2 and sides.seams >= sides.open:
        share, least = _SOME if sides.seams or sides.aligned > 2 else _SOME_CLOSELY
    elif np.linalg.det(linear) < 0:
        share, least = _SOME_CLOSELY
    elif sides.open:
        return None
    elif longest > _STRETCHED * shortest or (is_rigid and across.min() > _TILTED * across.max()):
        share, least = _SOME_CLOSELY
    elif max(scales) > _KEYSTONED * min(scales):
        share, least = _WITHOUT_PARALLAX
    else:
        return None
    cells = _correlations(lay(query, picture, homography))
    if len(cells) < _FEWEST_CELLS or np.quantile(cells, 1 - share) < least:
        return None
    score = 0.5 + (_BEST_SCORE - 0.5) * float(cells.clip(0, 1).mean()) * math.sqrt(area(shared) / area(outline(query)))
    return AlteredCopy(
        max(round(score, 4), 0.5001),
        mapped(shared, homography),
        homography,
        bool(np.quantile(cells, _FEW_CELLS) < _UNRELATED),
    )


def _sides(query: Features, corners: Points) -> _Sides:
    lumas, to_pixels = query.thumbnail[..., 0].astype(np.int16), to_thumbnail(query)
    aligned = seams = going_on = 0
    for ends in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        aligned += any((np.abs(np.array(ends) - edge).max(axis=0) < _SAME_EDGE).any() for edge in (0, query.frame))
        (start, end), middle = mapped(ends, to_pixels), mapped(corners.mean(axis=0), to_pixels)[0]
        normal = (end - start)[::-1] * (1, -1) / math.dist(start, end)
        places = np.rint(np.linspace(start, end, _SAMPLES) + _OFFSETS * normal * np.sign(normal @ (start - middle)))
        places = places[:, ((places >= 0) & (places < lumas.shape[::-1])).all(axis=(0, 2))].astype(int)
        if places.shape[1] < _FEWEST_SAMPLES:
            continue
        line = lumas[places[..., 1], places[..., 0]]
        before, across, after = np.abs(np.diff(line[:4], axis=0))
        jumps = np.mean(across > 8 + 1.5 * np.maximum(before, after))
        plain = np.mean(np.abs(line[3:] - np.median(line[3:])).max(axis=0) < 5)
        seams += bool(jumps > 0.55 or (plain > 0.8 and jumps > 0.3))
        going_on += bool(jumps < 0.25 and plain < 0.5)
    return _Sides(aligned, seams, going_on)


def _correlations(laid: Laid) -> Floats:
    """Of each cell that has something in it."""
    inside = laid.inside[::_CELL_STEP, ::_CELL_STEP]
    ours, theirs = (
        cv2.subtract(cv2.GaussianBlur(plane, (0, 0), _BAND[0]), cv2.GaussianBlur(plane, (0, 0), _BAND[1]))
        for plane in (each[..., 0].astype(np.float32) for each in laid.pixels)
    )
    both, first, second = (
        cv2.blur(cv2.multiply(*pair), (_CELL, _CELL))[::_CELL_STEP, ::_CELL_STEP]
        for pair in ((ours, theirs), (ours, ours), (theirs, theirs))
    )
    is_counted = (inside > 0) & (np.maximum(first, second) > _TEXTURED)
    return np.asarray(both[is_counted] / np.sqrt(first[is_counted] * second[is_counted] + 0.3), np.float32)
