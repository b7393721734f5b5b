"""Which of two copies to keep: most of the picture, then most real detail, then least edited.

Each preference is above 0 for the first, below for the second, and 0 if it cannot tell.
"""

import math

import cv2
import numpy as np

from lookalike.duplicates.candidate import Candidate
from lookalike.duplicates.captions import cleanness
from lookalike.duplicates.detail import detail_preference
from lookalike.matching.overlap import Overlap
from lookalike.matching.verification import Copy

_COARSE_STEP = 45  # JPEG quality 60.
_DULL = 176  # Hardly any picture comes from a camera with nothing brighter.
_DERIVED_FORMATS = ("GIF", "WEBP", "AVIF")


def preference(first: Candidate, second: Candidate, copy: Copy) -> float:
    ours, theirs = copy.extents
    return (
        _is_raw(first) - _is_raw(second)
        or _beyond(ours.further - theirs.further, 0.05)
        or detail_preference(first, second, copy)
        or _beyond(ours.further - theirs.further, 0.015)  # A sliver is not worth any detail.
        or _beyond(theirs.added - ours.added, 0.01)
        or _colour_preference(copy.overlap)
        or _tone_preference(first, second, copy.overlap)
        or cleanness(copy)
        or preference_by_file(first, second)
    )


def preference_by_file(first: Candidate, second: Candidate) -> float:
    """For two that look the same: not crushed, with its EXIF, least compressed, and oldest."""
    steps = [candidate.metadata.jpeg_step or 1 for candidate in (first, second)]
    finer = _beyond(math.log(steps[1] / steps[0]), math.log(1.6))
    return (
        _is_raw(first) - _is_raw(second)
        or (finer if max(steps) > _COARSE_STEP else 0)
        or bool(first.metadata.captured) - bool(second.metadata.captured)
        or (second.metadata.format in _DERIVED_FORMATS) - (first.metadata.format in _DERIVED_FORMATS)
        or (finer if first.metadata.format == second.metadata.format or first.is_lossless or second.is_lossless else 0)
        or bool(second.metadata.software) - bool(first.metadata.software)
        or second.modified - first.modified
    )


def _is_raw(candidate: Candidate) -> bool:
    return candidate.metadata.format == "RAW"


def _beyond(difference: float, margin: float) -> float:
    return difference if abs(difference) > margin else 0


def _colour_preference(overlap: Overlap) -> float:
    """Against grey and sepia."""
    ours, theirs = overlap.colourfulness
    return _beyond(math.log((ours + 0.2) / (theirs + 0.2)), math.log(3))


def _tone_preference(first: Candidate, second: Candidate, overlap: Overlap) -> float:
    """The copy with more contrast is the edit if it had to clip tones that the other has. Otherwise the other is."""
    if overlap.difference < 4:
        return 0
    lumas = [np.ascontiguousarray(pixels[..., 0]) for pixels in overlap.pixels]
    unclipped = (np.minimum(*lumas) > 12) & (np.maximum(*lumas) < 235) & (np.abs(overlap.residual) < 10)
    means, spreads = np.array([cv2.meanStdDev(luma, mask=overlap.inside * unclipped) for luma in lumas]).reshape(2, 2).T
    gain = (spreads[0] + 0.1) / (spreads[1] + 0.1)
    if abs(math.log(gain)) < 0.06 and abs(means[0] - means[1]) < 6:
        return 0
    if by_exif := bool(first.metadata.captured) - bool(second.metadata.captured):
        return by_exif
    wide, narrow = (0, 1) if gain > 1 else (1, 0)
    inside = overlap.inside > 0
    peaks = cv2.cvtColor(overlap.pixels[narrow], cv2.COLOR_YCrCb2RGB)[inside].max(axis=1)
    ends = np.array([np.percentile(lumas[narrow][inside], 0.2), np.percentile(peaks, 99.8)])
    darkest, brightest = means[wide] + (ends - means[narrow]) * max(gain, 1 / gain)
    edited = wide if darkest < -12 or (brightest > 266 and ends[1] > _DULL) else narrow
    return 1 if edited else -1
