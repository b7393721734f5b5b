"""Captions and watermarks: whether one of two copies bears one, and which."""

import math

import cv2
import numpy as np

from lookalike.duplicates.candidates.detail import log_roughness
from lookalike.matching.overlap import Overlap
from lookalike.matching.pyramid import Floats
from lookalike.matching.verification import Copy

_VISIBLE = 18  # Levels.
_FAINTEST, _LARGEST = 0.002, 0.11
_STRAY_CELLS = 3
_SPECK = 0.025  # The spread of a mark as small as one letter, as a share of the long side.
_SAME_TONES = 14
_CLEARLY_CLEANER = 0.08


def cleanness(copy: Copy) -> float:
    """Above 0 if the first is the unmarked one, below if the second is: the edges of a mark are in only one."""
    overlap = copy.overlap
    if _marked_share(overlap) < _FAINTEST and not _has_mark(overlap):
        return 0
    weights = _edges(overlap.residual) * overlap.inside
    weights = weights**2 * (weights > 30) + 1e-6
    ours, theirs = (
        math.log((weights * np.log(_edges(pixels[..., 0]) + 10)).sum())
        + log_roughness(features, features.decoded_side / 128)
        for pixels, features in zip(overlap.pixels, copy.pictures, strict=True)
    )
    return theirs - ours


def differ_in_content(copy: Copy) -> bool:
    """What differs is no caption: it is too large, not shaped like writing, or in both, like something that moved."""
    overlap = copy.overlap
    if not _has_mark(overlap):
        return False
    if _marked_share(overlap) > _LARGEST:
        return True
    if overlap.difference > _SAME_TONES:  # Clipped highlights come in any shape.
        return False
    strengths = _strengths(overlap)
    places = np.nonzero(strengths > strengths.max() / 3)
    down, across = ((float(along.std()) + 0.5) / max(strengths.shape) for along in places)
    if max(down, across) < _SPECK:
        return False
    if not copy.is_upright:
        down, across = sorted((down, across))
    is_like_writing = across > 2.5 * down or across > 0.09  # One line, or several.
    return not is_like_writing or abs(cleanness(copy)) < _CLEARLY_CLEANER


def _has_mark(overlap: Overlap) -> bool:
    return bool(overlap.changed.sum() > _STRAY_CELLS and _strengths(overlap).max() > 2 * _VISIBLE)


def _marked_share(overlap: Overlap) -> float:
    return int(np.count_nonzero(_strengths(overlap) > _VISIBLE)) / int(np.count_nonzero(overlap.inside))


def _strengths(overlap: Overlap) -> Floats:
    return np.asarray(np.abs(overlap.residual) * overlap.inside)


def _edges(values: cv2.typing.MatLike) -> cv2.typing.MatLike:
    return cv2.magnitude(cv2.Sobel(values, cv2.CV_32F, 1, 0), cv2.Sobel(values, cv2.CV_32F, 0, 1))
