"""Whether two pictures are duplicates, as far as their thumbnails show. This asks more than `find_copy`."""

from typing import NamedTuple

import cv2
import numpy as np

from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.candidates.captions import differ_in_content
from lookalike.matching.overlap import lay_over
from lookalike.matching.ransac import alignments
from lookalike.matching.verification import Copy, find_copy, laid_edge_to_edge

_LEAST_SHARED = 0.3, 0.7
"""Of the larger picture, and of the smaller."""
_LEAST_KEPT = 0.52
"""Of the larger picture, borders aside. A smaller part is a picture in its own right."""
_MOST_BUSY = 0.06
"""What is put around a picture must be mostly blank, or it is a collage or a screenshot."""
_POOR_EVIDENCE, _RICH_EVIDENCE = 40, 100
_ICON_SIDE = 96
_ALIKE = 1.5  # Levels.
_MOST_DRAWN_DIFFERENCE = 21
_ALIKE_AT_A_GLANCE, _MOST_MISFIT = 6.0, 0.15
"""Generous: thin lines alias in a thumbnail, and the originals will decide."""


class Proposal(NamedTuple):
    copy: Copy
    is_doubtful: bool


def propose(first: Candidate, second: Candidate) -> Proposal | None:
    """None if it is not worth reading the originals. Both must have keypoints."""
    ours, theirs = first.features, second.features
    copy = find_copy(ours, theirs, alignments(ours, theirs), _LEAST_SHARED)
    if copy and _is_duplicate(first, second, copy):
        return Proposal(copy, False)
    copy = alike_at_a_glance(first, second)
    return Proposal(copy, True) if copy else None


def alike_at_a_glance(first: Candidate, second: Candidate) -> Copy | None:
    copy = laid_edge_to_edge(first.features, second.features)
    return (
        copy if copy and copy.overlap.difference < _ALIKE_AT_A_GLANCE and copy.overlap.misfit < _MOST_MISFIT else None
    )


def looks_unedited(copy: Copy) -> bool:
    overlap = copy.overlap
    return copy.is_edge_to_edge and copy.is_upright and not overlap.changed_share and overlap.difference < 3 * _ALIKE


def _is_duplicate(first: Candidate, second: Candidate, copy: Copy) -> bool:
    if not copy.is_derived or differ_in_content(copy) or differ_in_fine_print(first, second):
        return False
    if any(side.shared < _LEAST_KEPT * (side.shared + side.further) or side.busy > _MOST_BUSY for side in copy.extents):
        return False
    return not _are_drawings(first, second, copy) or _is_same_drawing(first, second, copy)


def differ_in_fine_print(first: Candidate, second: Candidate) -> bool:
    """Two files that were saved in one way look the same but are not, so it is not their encoding that differs."""
    ours, theirs = first.features, second.features
    if first.encoding != second.encoding or ours.digest == theirs.digest:
        return False
    if not (first.is_lossless or (ours.graphic and theirs.graphic)):
        return False
    overlap = lay_over(ours, theirs, np.eye(3))
    return overlap is not None and overlap.difference < _ALIKE


def _are_drawings(first: Candidate, second: Candidate, copy: Copy) -> bool:
    """Icons, screenshots or documents. With few points, any sign of that is enough."""
    graphics = [features.graphic for features in copy.pictures]
    is_likely = any(graphics) or (first.is_lossless and second.is_lossless)
    return all(graphics) or _are_icons(copy) or (is_likely and copy.evidence < _POOR_EVIDENCE)


def _are_icons(copy: Copy) -> bool:
    return max(features.decoded_side for features in copy.pictures) <= _ICON_SIDE


def _is_same_drawing(first: Candidate, second: Candidate, copy: Copy) -> bool:
    """In a drawing, a small change, a colour or a direction makes another picture."""
    overlap = copy.overlap
    differences = np.subtract(*overlap.pixels, dtype=np.float32) * overlap.inside[..., None]
    luma = np.abs(differences[..., 0])
    chroma = np.abs(cv2.GaussianBlur(differences, (0, 0), 1.6)[..., 1:]).max()  # JPEG keeps it at half the size.
    most = _MOST_DRAWN_DIFFERENCE + max(first.metadata.jpeg_step or 0, second.metadata.jpeg_step or 0) / 20
    if copy.evidence < _RICH_EVIDENCE or _are_icons(copy):
        return bool(copy.is_upright and copy.is_edge_to_edge and max(luma.max(), chroma) <= most)
    # So many points mean a photo on a plain ground, or a full page. Either may be greyed, brightened or turned.
    is_greyed = min(overlap.colourfulness) < 1 < max(overlap.colourfulness) / 3
    if is_greyed or luma.mean() > 2 * _ALIKE:
        return overlap.changed_share < 0.01 and bool(is_greyed or chroma <= 2 * most)
    return bool(luma.max() <= most and chroma <= 1.5 * most)
