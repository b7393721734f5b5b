"""Strong local differences that no change of tone explains, and which of the two pictures they were put on."""

from typing import NamedTuple

import cv2
import numpy as np

from lookalike.duplicates.compare.pixels.overlay import Overlay
from lookalike.matching.marks import (
    BLANK_CONTRAST,
    LEAST_SHARE_IN_PRINT,
    RING,
    contrast_of,
    marked_side,
    visible_differences,
)
from lookalike.matching.tones import Mask, match_tones

_LEAST_SHARE = 0.3  # Of the contrast. JPEG at quality 15 stays just under it.
_DOCUMENT_BLANKNESS = 0.7
_FEWEST_PIXELS = 3
_LONGEST_WORD = 0.3  # Of the long side. A longer caption crosses more of the picture's own edges, so more is asked.
_LINE_SHAPE = 3


class Marks(NamedTuple):
    extent: float
    """The length of all of them together, as a share of the long side."""
    side: int
    """+1 if they were put on the coarse picture, -1 if on the fine one, and 0 if each has something of its own."""
    is_a_line: bool
    """They are shaped like a line of writing."""
    is_document: bool
    """Most of the picture is blank, as a page, a slide or a drawing is."""
    pixels: Mask


def find_marks(overlay: Overlay) -> Marks | None:
    fine, coarse = match_tones(np.stack([cv2.convertScaleAbs(luma) for luma in overlay.lumas]), overlay.inside)
    contrast, difference = contrast_of(fine, coarse), np.asarray(cv2.absdiff(fine, coarse), np.float32)
    some_contrast, some_inside = contrast[::3, ::3], overlay.inside[::3, ::3] > 0
    is_textured = (some_contrast >= BLANK_CONTRAST) & some_inside
    shares = difference[::3, ::3][is_textured] / some_contrast[is_textured]
    is_document = len(shares) <= (1 - _DOCUMENT_BLANKNESS) * int(np.count_nonzero(some_inside))
    is_print = is_document and not overlay.is_exposed_anew
    least = LEAST_SHARE_IN_PRINT if is_print else _LEAST_SHARE
    marked = visible_differences(difference, contrast, np.median(shares) if len(shares) else 0, least) & overlay.inside
    if cv2.countNonZero(marked):
        marked &= overlay.unclipped
    if cv2.countNonZero(marked) < _FEWEST_PIXELS:
        return None
    (left, top, width, height), margin = cv2.boundingRect(marked), RING[1]
    box = np.s_[max(0, top - margin) : top + height + margin, max(0, left - margin) : left + width + margin]
    across, down = (int(np.count_nonzero(marked[box].any(axis=axis))) for axis in (0, 1))
    is_rotated = abs(overlay.to_fine[0, 1]) > abs(overlay.to_fine[0, 0])
    is_a_line = across >= _LINE_SHAPE * down or bool(is_rotated and down >= _LINE_SHAPE * across)
    extent = max(across, down) / max(marked.shape[:2])
    side = marked_side(fine[box], coarse[box], marked[box], is_a_line, is_a_word=extent < _LONGEST_WORD)
    return Marks(extent, side, is_a_line, is_document, marked)
