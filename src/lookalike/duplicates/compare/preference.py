"""Which of two contents to keep: the sound one, then most of the picture, then most real detail, then least edited.

Each function lists reasons in the order in which they count, and the first that tells the two apart decides.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import chain

import cv2
import numpy as np

from lookalike.common.text import listed
from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.candidates.captions import cleanness
from lookalike.duplicates.candidates.detail import detail_preference
from lookalike.duplicates.verdict import Preference, Verdict
from lookalike.matching.overlap import Overlap
from lookalike.matching.verification import Copy

Reasons = Iterator[tuple[float, str]]

_DULL = 176  # Hardly any picture comes from a camera with nothing brighter.
_CROP, _SLIVER, _BORDER = 0.05, 0.015, 0.07
"""Shares of the area. A sliver is not worth any detail, and a crop is worth all. Less than a border is sky or wall."""
_BLURRED, _SHARPENED = 1.0, 0.1  # Variances in pixels. Less blur than the first is more often the other's sharpening.
_SAME_SIZE = 0.015


def preference(first: Candidate, second: Candidate, copy: Copy | None, verdict: Verdict) -> Preference:
    """By the thumbnails laid over each other, if there are any, and by what was found on the originals."""
    foremost = [soundness(verdict), (first.is_raw - second.is_raw, "it is the RAW file")]
    if verdict.is_confirmed and verdict.is_plain_copy:
        return deciding(chain(foremost, _among_plain_copies(first, second, verdict)))
    return deciding(chain(foremost, _among_edits(first, second, copy, verdict) if copy else ()))


def deciding(reasons: Iterable[tuple[float, str]]) -> Preference:
    return next((Preference(float(lead), why) for lead, why in reasons if lead), Preference())


def soundness(verdict: Verdict) -> tuple[float, str]:
    return bool(verdict.second.damage) - bool(verdict.first.damage), "it is not damaged"


def _among_plain_copies(first: Candidate, second: Candidate, verdict: Verdict) -> Reasons:
    yield first.pixel_count - second.pixel_count, "it has more pixels"
    yield verdict.clues.encoding_sign, "the other was saved from it"
    yield _holding_more(verdict)


def _among_edits(first: Candidate, second: Candidate, copy: Copy, verdict: Verdict) -> Reasons:
    (ours, theirs), clues = copy.extents, verdict.clues
    yield beyond(ours.further - theirs.further, _CROP), "it shows more of the picture"
    if clues.is_edge_to_edge:
        yield beyond(clues.softening, _BLURRED), "it is sharper"
        if larger := beyond(math.log(first.pixel_count / second.pixel_count) / 2, _SAME_SIZE):
            yield clues.encoding_sign, "the other was enlarged from it"
            yield larger, "it has more pixels"
    else:
        yield detail_preference(first, second, copy), "it has more detail"
    yield beyond(ours.further - theirs.further, _SLIVER), "it shows more of the picture"
    yield beyond(theirs.added - ours.added, _BORDER), "it has no border"
    yield beyond(theirs.shared - ours.shared, _SLIVER), "it shows more of the picture"
    yield first.pixel_count - second.pixel_count if not clues.is_edge_to_edge else 0, "it has more pixels"
    yield clues.encoding_sign, "the other was saved from it"
    yield _colour_preference(copy.overlap), "it is in colour"
    yield clues.mark_sign, "it has no caption or mark"
    yield _tone_preference(first, second, copy.overlap), "its tones look unchanged"
    yield second.is_crushed - first.is_crushed, "it is less compressed"
    yield -beyond(clues.softening, _SHARPENED), "it has not been sharpened"
    yield cleanness(copy), "it has no caption or mark"
    yield _holding_more(verdict)


def _holding_more(verdict: Verdict) -> tuple[float, str]:
    ours, theirs = verdict.first.own, verdict.second.own
    return len(ours) - len(theirs), f"it has {listed(max(ours, theirs, key=len))}"


def beyond(difference: float, margin: float) -> float:
    return difference if abs(difference) > margin else 0


def _colour_preference(overlap: Overlap) -> float:
    """Against grey and sepia."""
    ours, theirs = overlap.colourfulness
    return beyond(math.log((ours + 0.2) / (theirs + 0.2)), math.log(3))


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
