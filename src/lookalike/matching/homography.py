"""From an affine alignment to a map that allows for perspective."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from lookalike.matching.keypoints import Features
from lookalike.matching.ransac import Alignment
from lookalike.matching.wide_baseline import Matcher

Homography = NDArray[np.float64]
"""Shape (3, 3), from one picture's frame to another's."""
Points = NDArray[np.float64]

_FEWEST_MATCHES = 12
_TOLERANCES = 3.0, 2.0, 1.5  # Pixels of the frame.
_TRIALS = 200
_LEAST_SPREAD = 36  # Pixels of the frame. Points along a horizon would fit any perspective.


def fit_homography(matcher: Matcher, other: Features, alignment: Alignment) -> Homography:
    """By guided matching: each fit brings in the pairs that the one before it could not reach."""
    pairs = matcher.pairs(other, mirrored=alignment.mirrored)
    ours, theirs = matcher.features.points[pairs[:, 0], :2], other.points[pairs[:, 1]]
    homography, (sources, targets) = alignment.affine, alignment.matches[..., :2].swapaxes(0, 1)
    for tolerance in _TOLERANCES:
        if len(sources) < _FEWEST_MATCHES or _narrowest_spread(targets) < _LEAST_SPREAD:
            break
        found = cv2.findHomography(sources, targets, cv2.RANSAC, tolerance, maxIters=_TRIALS)[0]
        if found is None or not 0 < np.linalg.cond(found) < 1e9:
            break
        homography = np.asarray(found, np.float64)
        errors = np.hypot(*(mapped(ours, homography) - theirs[:, :2]).T)
        is_near = errors < 2 * tolerance + 0.2 * theirs[:, 2]
        sources, targets = ours[is_near], theirs[is_near, :2]
    return homography


def mapped(points: ArrayLike, homography: Homography) -> Points:
    """Shape (points, 2)."""
    return np.asarray(cv2.perspectiveTransform(np.asarray(points, np.float64).reshape(-1, 1, 2), homography)[:, 0])


def jacobian(homography: Homography, point: Points) -> NDArray[np.float64]:
    """The linear map that holds near `point`."""
    centre, *others = mapped(point + np.array([[0, 0], [1, 0], [0, 1]]), homography)
    return np.asarray(np.transpose(others - centre))


def outline(features: Features) -> Points:
    width, height = features.frame
    return np.array([[0, 0], [width, 0], [width, height], [0, height]])


def common_part(first: Points, second: Points) -> Points:
    """Of two convex polygons. It may be empty."""
    corners = cv2.intersectConvexConvex(first.astype(np.float32), second.astype(np.float32))[1]
    return np.empty((0, 2)) if corners is None else np.asarray(corners, np.float64).reshape(-1, 2)


def area(polygon: Points) -> float:
    return float(cv2.contourArea(polygon.astype(np.float32))) if len(polygon) > 2 else 0


def _narrowest_spread(points: ArrayLike) -> float:
    return float(np.sqrt(abs(np.linalg.eigvalsh(np.cov(np.transpose(points)))[0])))
