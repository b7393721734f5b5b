"""Which of two copies to keep: most of the picture, then most real detail, then least edited, then by its file.

Each function lists reasons in the order in which they count, and the first that tells the two apart decides.
"""

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from lookalike.duplicates.candidate import Candidate
from lookalike.duplicates.comparison import Preference
from lookalike.duplicates.confirmation import Finding
from lookalike.duplicates.estimate.captions import cleanness
from lookalike.duplicates.estimate.detail import detail_preference
from lookalike.duplicates.names import copy_signs, is_named_as_edit
from lookalike.matching.overlap import Overlap
from lookalike.matching.verification import Copy

Reasons = Iterator[tuple[float, str]]

_CRUSHING_STEP = 45  # JPEG quality 60.
_DULL = 176  # Hardly any picture comes from a camera with nothing brighter.
_DERIVED_FORMATS, _CAMERA_FORMATS = ("GIF", "WEBP", "AVIF"), ("JPEG", "HEIF")
_CROP, _SLIVER, _BORDER = 0.05, 0.015, 0.01
"""Shares of the area. A sliver is not worth any detail, and a crop is worth all."""
_BLURRED, _SHARPENED = 1.0, 0.1  # Variances in pixels. Less blur than the first is more often the other's sharpening.
_SAME_SIZE = 0.015


def preference(first: Candidate, second: Candidate, copy: Copy | None, finding: Finding | None = None) -> Preference:
    """By the thumbnails laid over each other, if there are any, and by what was found on the originals."""
    if finding and any(finding.reduces_to):
        return deciding(_among_reductions(first, second, finding))
    return deciding(_among_edits(first, second, copy, finding or Finding()))


def choice(first: Candidate, second: Candidate, by_content: Preference, *, is_edit: bool, same: bool) -> Preference:
    """`by_content`, with what only the files can say. `same` is whether their pixels are."""
    named = is_edit * (is_named_as_edit(second.names, first.names) - is_named_as_edit(first.names, second.names))
    if named and named * (first.pixel_count - second.pixel_count) >= 0:
        return Preference(named, "its name is not that of an edit")
    return by_content or deciding(_by_file(first, second, same))


def deciding(reasons: Iterable[tuple[float, str]]) -> Preference:
    return next((Preference(float(lead), why) for lead, why in reasons if lead), Preference())


def _among_reductions(first: Candidate, second: Candidate, finding: Finding) -> Reasons:
    yield _is_raw(first) - _is_raw(second), "it is the RAW file"
    yield first.pixel_count - second.pixel_count, "it has more pixels"
    quality = finding.reduces_to[0] - finding.reduces_to[1]
    if quality and _is_crushed(second if quality > 0 else first):
        yield quality, "it is less compressed"
    yield finding.extras_sign, f"it has {' and '.join(finding.own[finding.extras_sign < 0])}"
    yield finding.encoding_sign, "the other was saved from it"
    steps = first.metadata.jpeg_step, second.metadata.jpeg_step
    is_encoded_anew = steps[0] and steps[1] and not finding.same_pixels
    yield quality or ((steps[1] or 0) - (steps[0] or 0) if is_encoded_anew else 0), "it is less compressed"


def _among_edits(first: Candidate, second: Candidate, copy: Copy | None, finding: Finding) -> Reasons:
    yield _is_raw(first) - _is_raw(second), "it is the RAW file"
    if not copy:
        return
    ours, theirs = copy.extents
    yield beyond(ours.further - theirs.further, _CROP), "it shows more of the picture"
    if finding.is_edge_to_edge:
        yield beyond(finding.softening, _BLURRED), "it is sharper"
        if larger := beyond(math.log(first.pixel_count / second.pixel_count) / 2, _SAME_SIZE):
            yield finding.encoding_sign, "the other was enlarged from it"
            yield larger, "it has more pixels"
    else:
        yield detail_preference(first, second, copy), "it has more detail"
    yield beyond(ours.further - theirs.further, _SLIVER), "it shows more of the picture"
    yield beyond(theirs.added - ours.added, _BORDER), "it has no border"
    yield _colour_preference(copy.overlap), "it is in colour"
    yield finding.mark_sign, "it has no caption or mark"
    yield finding.encoding_sign, "the other was saved from it"
    yield _tone_preference(first, second, copy.overlap), "its tones look unchanged"
    yield _is_crushed(second) - _is_crushed(first), "it is less compressed"
    yield -beyond(finding.softening, _SHARPENED), "it has not been sharpened"
    yield cleanness(copy), "it has no caption or mark"
    yield finding.extras_sign, f"it has {' and '.join(finding.own[finding.extras_sign < 0])}"


def _by_file(first: Candidate, second: Candidate, same_pixels: bool) -> Reasons:
    ours, theirs = first.metadata, second.metadata
    steps = ours.jpeg_step or 1, theirs.jpeg_step or 1
    finer = 0 if same_pixels else beyond(math.log(steps[1] / steps[0]), math.log(1.6))
    yield _is_raw(first) - _is_raw(second), "it is the RAW file"
    yield finer * (max(steps) > _CRUSHING_STEP), "it is less compressed"
    yield bool(ours.captured) - bool(theirs.captured), "it has a date"
    yield first.is_preferred - second.is_preferred, "it is in a preferred folder"
    if same_pixels:
        yield (ours.format in _CAMERA_FORMATS) - (theirs.format in _CAMERA_FORMATS), "the other was converted from it"
    yield (theirs.format in _DERIVED_FORMATS) - (ours.format in _DERIVED_FORMATS), "the other is a conversion"
    yield finer * (ours.format == theirs.format or first.is_lossless or second.is_lossless), "it is less compressed"
    yield bool(theirs.software) - bool(ours.software), "no editor has saved it"
    signs = [
        min(copy_signs(name, other.names) for name in own.names or [b""])
        for own, other in ((first, second), (second, first))
    ]
    yield signs[1] - signs[0], "it has the plainer name"
    yield second.modified - first.modified, "it is older"


def _is_raw(candidate: Candidate) -> bool:
    return candidate.metadata.format == "RAW"


def _is_crushed(candidate: Candidate) -> bool:
    return (candidate.metadata.jpeg_step or 0) > _CRUSHING_STEP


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
