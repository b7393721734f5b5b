"""Telling a damaged JPEG from its sound copy."""

from dataclasses import replace

import cv2
import numpy as np

from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.compare.originals import Original
from lookalike.duplicates.compare.preference import beyond, deciding, soundness
from lookalike.duplicates.verdict import DIFFERENT, Verdict
from lookalike.matching.verification import LEAST_COPY_SCORE

_SHORTEST_HOLE = 16  # Bytes. Zeros can be decoded with no error.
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
    doubt = "a few bytes of the picture differ, so one of the two is probably damaged"
    verdict = with_damage(Verdict(LEAST_COPY_SCORE, doubt=doubt, is_confirmed=True), first, second)
    reasons = [
        soundness(verdict),
        (
            beyond(int(np.count_nonzero(ours) - np.count_nonzero(theirs)), _SHORTEST_HOLE),
            "a part of the other is missing",
        ),
        (_seams(second) - _seams(first), "the other seems damaged"),
    ]
    return replace(verdict, preference=deciding(reasons))


def with_damage(verdict: Verdict, first: Original, second: Original) -> Verdict:
    if not verdict:
        return verdict
    ours, theirs = replace(verdict.first, damage=first.damage), replace(verdict.second, damage=second.damage)
    return replace(verdict, first=ours, second=theirs)


def _seams(original: Original) -> float:
    """How badly its blocks fit their neighbours. A wrong block breaks the slopes that cross its edges."""
    jpeg, pixels = original.inventory.jpeg, original.first_page().colours.pixels
    colours = cv2.cvtColor(np.ascontiguousarray(jpeg.as_stored(pixels) if jpeg else pixels), cv2.COLOR_RGB2YCrCb)
    total = 0.0
    for rows in (colours, colours.swapaxes(0, 1)):
        a, b, c, d = (rows[start : len(rows) - 9 + start : 8].astype(np.float32) for start in (6, 7, 8, 9))
        total += float(np.log1p(np.square(c - b - (b - a + d - c) / 2)).sum(dtype=np.float64))
    return total
