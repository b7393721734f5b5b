"""Captions and watermarks: whether one of two copies bears one, and which."""

import math

import cv2
import numpy as np

from lookalike.copies.detail import log_roughness
from lookalike.copies.overlap import Overlap
from lookalike.copies.verdict import Copy

_VISIBLE = 18  # Levels.
_FAINTEST, _LARGEST = 0.002, 0.11
_SAME_TONES = 14
_CLEARLY_CLEANER = 0.1


def cleanness(copy: Copy) -> float:
    """Above 0 if the first is the unmarked one, below if the second is: the edges of a mark are in only one."""
    overlap = copy.overlap
    if _marked_share(overlap) < _FAINTEST:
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
    """Too much differs for a caption, or neither is the clean one: two captions, or something that has moved."""
    overlap = copy.overlap
    if overlap.changed_share <= 0.025:
        return False
    if _marked_share(overlap) > _LARGEST:
        return True
    return overlap.difference < _SAME_TONES and abs(cleanness(copy)) < _CLEARLY_CLEANER


def _marked_share(overlap: Overlap) -> float:
    marked = np.abs(overlap.residual) * overlap.inside > _VISIBLE
    return int(np.count_nonzero(marked)) / int(np.count_nonzero(overlap.inside))


def _edges(values: cv2.typing.MatLike) -> cv2.typing.MatLike:
    return cv2.magnitude(cv2.Sobel(values, cv2.CV_32F, 1, 0), cv2.Sobel(values, cv2.CV_32F, 0, 1))
