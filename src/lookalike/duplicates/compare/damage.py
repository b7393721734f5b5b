"""Telling a damaged JPEG from its sound copy."""

import cv2
import numpy as np

from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.compare.originals import Original
from lookalike.duplicates.compare.preference import deciding
from lookalike.duplicates.verdict import DIFFERENT, Side, Verdict
from lookalike.matching.verification import LEAST_COPY_SCORE

_SHARED_BYTES = 0.5  # Two separate encodings share one byte in 256, once their headers have ended.


def may_be_twins(first: Candidate, second: Candidate) -> bool:
    """Rot changes no size, though it can spoil the rest of the picture."""
    is_alike = first.file_size == second.file_size and first.metadata == second.metadata and first.size == second.size
    return is_alike and first.metadata.format == "JPEG"


def compare_twins(first: Original, second: Original) -> Verdict:
    """Of two JPEGs with different pixels: whether they are one file, of which one copy has rotted."""
    if not may_be_twins(first.candidate, second.candidate):
        return DIFFERENT
    ours, theirs = (np.frombuffer(each.data().rpartition(b"\xff\xda")[2], np.uint8) for each in (first, second))
    if len(ours) != len(theirs) or np.mean(ours == theirs) < _SHARED_BYTES:
        return DIFFERENT
    reasons = [
        (bool(second.damage) - bool(first.damage), "it is not damaged"),
        (_seams(second) - _seams(first), "the other seems damaged"),
    ]
    return Verdict(
        LEAST_COPY_SCORE,
        Side(damage=first.damage),
        Side(damage=second.damage),
        doubt="a few bytes of the picture differ, so one of the two is probably damaged",
        preference=deciding(reasons),
        is_confirmed=True,
    )


def with_damage(verdict: Verdict, first: Original, second: Original) -> Verdict:
    if not verdict:
        return verdict
    sides = verdict.first._replace(damage=first.damage), verdict.second._replace(damage=second.damage)
    return verdict._replace(first=sides[0], second=sides[1])


def _seams(original: Original) -> float:
    """The energy of the steps between its blocks. A wrong block no longer fits its neighbours."""
    jpeg, pixels = original.inventory.jpeg, original.first_page().colours.pixels
    pixels = jpeg.as_stored(pixels) if jpeg else pixels
    turns = (each for each in (pixels, pixels.swapaxes(0, 1)) if len(each) > 8)
    return sum(
        cv2.norm(np.ascontiguousarray(each[7:-1:8]), np.ascontiguousarray(each[8::8]), cv2.NORM_L2SQR) for each in turns
    )
