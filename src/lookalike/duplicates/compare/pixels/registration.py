"""Laying one plane on another to a small fraction of a pixel.

This is Lucas and Kanade's method (1981) with an affine map, and with terms for gain, bias and blur. Its least squares
are reweighted, so that a caption pulls at nothing.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from lookalike.matching.pyramid import Floats
from lookalike.matching.ransac import Affine

_CANDIDATES, _POINTS, _FEWEST_POINTS = 8000, 1500, 30
_LEAST_SLOPE = 1.0  # Levels over two pixels. A flatter point tells nothing of where it lies.
_MOST_STEPS, _REWEIGHTINGS = 8, 3
_SETTLED = 0.05  # Pixels.
_DAMPING = 1e-4  # Keeps a picture with edges in only one direction from sliding along them.
_TAPS = np.array([(0, 0), (0.5, 0), (-0.5, 0), (0, 0.5), (0, -0.5), (1, 0), (-1, 0), (0, 1), (0, -1)], np.float32)


class Fit(NamedTuple):
    correction: Affine
    """To be applied to the target's pixels before the map that was given."""
    blur: float
    """The target is the source plus this much of its Laplacian: half the variance of the blur between them."""
    curvature: float = 0
    """The root mean square of that Laplacian, where the picture has a slope."""


def register(source: Floats, to_source: Affine, target: Floats, *, may_move: bool = True) -> Fit:
    """`to_source` takes the target's pixels to within about one of their places in the source."""
    points, values = _sloping_points(target, source, to_source)
    correction, blur = np.eye(3), 0.0
    if len(values) < _FEWEST_POINTS:
        return Fit(correction, blur)
    centre, reach = np.divide(target.shape[::-1], 2), max(target.shape) / 2
    x, y = ((points - centre) / reach).T.astype(np.float32)
    for _ in range(_MOST_STEPS):
        taps = _sampled(source, to_source @ correction, points)
        across, down = taps[1] - taps[2], taps[3] - taps[4]
        terms = [taps[0] - taps[0].mean(), np.ones_like(x), taps[5:].sum(axis=0) - 4 * taps[0]]
        if may_move:
            terms += [across * x, across * y, across, down * x, down * y, down]
        gain, _, sharpening, *motion = _robust_fit(np.array(terms), values)
        if gain < 0.1:  # The two have nothing in common.
            break
        blur = sharpening / gain
        if not may_move:
            break
        step = np.reshape(motion, (2, 3)) / gain
        change = np.eye(3)
        change[:2, :2] += step[:, :2] / reach
        change[:2, 2] = step[:, 2] - step[:, :2] @ centre / reach
        correction = correction @ change
        if np.abs(step).sum(axis=1).max() < _SETTLED:
            break
    return Fit(correction, float(blur), float(np.sqrt(np.square(terms[2]).mean())))


def _sloping_points(target: Floats, source: Floats, to_source: Affine) -> tuple[Floats, Floats]:
    """Places in the target that have a slope and lie well inside the source, and the values there."""
    stride = max(1, math.isqrt(target.size // _CANDIDATES))
    inner = target[1:-1, 1:-1]
    slopes = np.abs(inner[1:-1:stride, 2::stride] - inner[1:-1:stride, :-2:stride])
    slopes += np.abs(inner[2::stride, 1:-1:stride] - inner[:-2:stride, 1:-1:stride])
    rows, columns = np.nonzero(slopes > max(_LEAST_SLOPE, float(slopes.mean()) if slopes.size else 0))
    points = np.stack([columns, rows], axis=1)[:: max(1, len(rows) // _POINTS)] * stride + 2
    places, margin = points @ to_source[:2, :2].T + to_source[:2, 2], 3 * np.abs(to_source[:2, :2]).max()
    points = points[((places > margin) & (places < np.subtract(source.shape[::-1], margin + 1))).all(axis=1)]
    return points.astype(np.float32), target[points[:, 1], points[:, 0]]


def _sampled(source: Floats, to_source: Affine, points: Floats) -> Floats:
    """Shape (taps, points)."""
    linear, shift = to_source[:2, :2].astype(np.float32), to_source[:2, 2].astype(np.float32)
    places, taps = linear @ points.T + shift[:, None], linear @ _TAPS.T
    x, y = taps[:, :, None] + places[:, None]
    return np.asarray(cv2.remap(source, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), np.float32)


def _robust_fit(terms: Floats, values: Floats) -> list[float]:
    """Least squares with Cauchy's weights."""
    weighted = terms
    for attempt in range(_REWEIGHTINGS):
        normal = (weighted @ terms.T).astype(np.float64)
        normal += _DAMPING * np.diag(1 + np.r_[0, 0, np.full(len(terms) - 2, normal.diagonal()[2:].mean())])
        solution = np.linalg.solve(normal, weighted @ values)
        if attempt + 1 < _REWEIGHTINGS:
            errors = np.square(solution.astype(np.float32) @ terms - values)
            weighted = terms / (1 + errors / (4 * np.partition(errors, len(errors) // 2)[len(errors) // 2] + 0.1))
    return list(solution.tolist())
