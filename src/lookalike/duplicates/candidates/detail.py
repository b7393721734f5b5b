"""Which of two copies has more real detail. Pixels count only as far as enlarging did not make them."""

import math

import numpy as np

from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.matching.keypoints import Features
from lookalike.matching.ransac import zoom
from lookalike.matching.verification import Copy

_BLUR_GAP, _SHARPENING_GAP = 0.25, 0.42
_SOFT_PHOTO, _SOFT_GRAPHIC = -0.7, -1.0
_SOFTER = 0.12
_STEP_POWER = 0.55
"""A JPEG's bytes fall with about this power of its quantisation step."""
_REAL_GROWTH = 0.72
"""They rise with more than this power of its pixels if those are real, and with less if they are interpolated."""
_CAMERA_GROWTH = 0.5  # Straight from a camera, pixels are soft but real.


def detail_preference(first: Candidate, second: Candidate, copy: Copy) -> float:
    """Above 0 if the first has clearly more, below if the second has."""
    ours, theirs = copy.pictures
    fineness = ours.decoded_side / (theirs.decoded_side * zoom(copy.affine))
    if 1 / 4 <= fineness <= 4:
        gap = _sharpness(ours, max(1, fineness), 4) - _sharpness(theirs, max(1, 1 / fineness), 4)
        # A caption or a border has sharp edges of its own.
        margin = _BLUR_GAP * (1 if copy.is_edge_to_edge and not copy.overlap.changed_share else 2)
        is_past_sharpening = abs(gap) > _SHARPENING_GAP and abs(math.log(fineness)) < 0.1
        if abs(gap) > margin and (is_past_sharpening or _is_soft(theirs if gap > 0 else ours)):
            return gap
    ratio = max(ours.width, ours.height) / (max(theirs.width, theirs.height) * zoom(copy.affine))
    if abs(math.log(ratio)) < 0.015:
        return 0
    if ratio > 1:
        return -1 if _is_enlarged(first, second, ratio, copy.is_edge_to_edge) else 1
    return 1 if _is_enlarged(second, first, 1 / ratio, copy.is_edge_to_edge) else -1


def _shows_enlargement(large: Features, small: Features, ratio: float) -> bool:
    """The larger was seen finer than the smaller's own pixels, and nothing is there."""
    softer = _sharpness(small, 1, 2) - _sharpness(large, 1, 2)
    return _is_seen_finer(large, ratio) and _is_soft(large) and softer > max(_SOFTER, 0.2 * math.log(ratio))


def log_roughness(features: Features, lag: float) -> float:
    """At any lag, in decoded pixels."""
    logs = np.log(np.add(features.roughness, 0.05))
    return float(np.interp(math.log2(lag), np.arange(len(logs)), logs))


def _sharpness(features: Features, lag: float, span: float) -> float:
    return log_roughness(features, lag) - log_roughness(features, span * lag)


def _is_soft(features: Features) -> bool:
    """Without this test, a jagged or sharpened copy would pass for one with more detail."""
    return features.roughness[2] > 1 and _sharpness(features, 1, 2) < (
        _SOFT_GRAPHIC if features.graphic else _SOFT_PHOTO
    )


def _is_seen_finer(large: Features, ratio: float) -> bool:
    return ratio * large.decoded_side > 1.2 * max(large.width, large.height)


def _is_enlarged(larger: Candidate, smaller: Candidate, ratio: float, is_whole: bool) -> bool:
    """In doubt it is not: keeping an enlargement loses nothing, and keeping a reduction does."""
    if _is_seen_finer(larger.features, ratio):
        return _shows_enlargement(larger.features, smaller.features, ratio)
    steps = larger.metadata.jpeg_step, smaller.metadata.jpeg_step
    if not (steps[0] and steps[1] and is_whole and 1.15 < ratio < 4.5):
        return False
    growth = math.log(larger.file_size / smaller.file_size * (steps[0] / steps[1]) ** _STEP_POWER) / math.log(ratio**2)
    if larger.metadata.captured and not smaller.metadata.captured:
        return False
    return growth < (_CAMERA_GROWTH if larger.metadata.captured else _REAL_GROWTH)
