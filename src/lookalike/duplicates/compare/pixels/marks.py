"""Strong local differences that no change of tone explains, and which of the two pictures they were put on."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.duplicates.compare.pixels.overlay import Overlay
from lookalike.duplicates.compare.pixels.residual import contrast_of
from lookalike.matching.detector import Floats
from lookalike.matching.tones import Mask, match_tones

_VISIBLE, _LEAST_SHARE, _MOST_SHARE = 14.0, 0.3, 0.55
"""A mark exceeds so many levels plus a share of the contrast nearby. JPEG at quality 15 stays just under both."""
_LEAST_SHARE_IN_PRINT = 0.12  # A 3 and an 8 of twelve pixels differ by little more.
_OUTLIER = 7  # Times the median share, which aliasing raises.
_BLANK_CONTRAST = 8
_DOCUMENT_BLANKNESS = 0.7
_FEWEST_PIXELS = 3
_OWNS_AN_EDGE = 2.0  # Times the other's slope.
_ONE_SIDED = 0.85
"""Of a caption's outline, at least this much lies on the copy. Two texts in one place share theirs about equally."""
_RIVAL_SLOPE, _STANDS_OUT = 0.5, 1.15
"""The plainer picture has writing of its own there, if its slope is this share of the other's, and so many times that
of its own surroundings. 95% of changed words were above both."""
_LONGEST_WORD = 0.3  # Of the long side. A longer caption crosses more of the picture's own edges, so more is asked.
_WIPED = 0.65  # Smoother than this beside its surroundings, the plainer picture has been blurred or painted over.
_LINE_SHAPE = 3
_AROUND = np.ones((3, 3), np.uint8)
_RING = 3, 12  # Pixels from the marks.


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
    is_textured = (some_contrast >= _BLANK_CONTRAST) & some_inside
    shares = difference[::3, ::3][is_textured] / some_contrast[is_textured]
    is_document = len(shares) <= (1 - _DOCUMENT_BLANKNESS) * int(np.count_nonzero(some_inside))
    is_print = is_document and not overlay.is_exposed_anew
    least = _LEAST_SHARE_IN_PRINT if is_print else _LEAST_SHARE
    share = np.clip(_OUTLIER * np.median(shares) if len(shares) else 0, least, _MOST_SHARE)
    limits = cv2.LUT(contrast, (_VISIBLE + share * np.arange(256)).astype(np.float32))
    marked = (difference > limits).view(np.uint8) & overlay.inside
    if cv2.countNonZero(marked):
        marked &= overlay.unclipped
    if cv2.countNonZero(marked) < _FEWEST_PIXELS:
        return None
    (left, top, width, height), margin = cv2.boundingRect(marked), _RING[1]
    box = np.s_[max(0, top - margin) : top + height + margin, max(0, left - margin) : left + width + margin]
    across, down = (int(np.count_nonzero(marked[box].any(axis=axis))) for axis in (0, 1))
    is_turned = abs(overlay.to_fine[0, 1]) > abs(overlay.to_fine[0, 0])
    is_a_line = across >= _LINE_SHAPE * down or bool(is_turned and down >= _LINE_SHAPE * across)
    extent = max(across, down) / max(marked.shape[:2])
    side = _side(fine[box], coarse[box], marked[box], is_a_line, is_a_word=extent < _LONGEST_WORD)
    return Marks(extent, side, is_a_line, is_document, marked)


def _side(first: Floats, second: Floats, marked: Mask, is_a_line: bool, *, is_a_word: bool) -> int:
    """Only the outline counts: inside a thick mark, the edges are those of what it hides."""
    solid = np.asarray(cv2.morphologyEx(marked, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), np.uint8)
    outline = cv2.morphologyEx(solid, cv2.MORPH_GRADIENT, _AROUND) > 0
    slopes = [np.asarray(cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, _AROUND), np.float32) for plane in (first, second)]
    ours, theirs = (each[outline] for each in slopes)
    weights = np.square(ours - theirs)
    on_first, on_second = (float(weights[a > _OWNS_AN_EDGE * b].sum()) + 1 for a, b in ((ours, theirs), (theirs, ours)))
    if max(on_first, on_second) < _ONE_SIDED * (on_first + on_second):
        return 0
    side = 1 if on_second > on_first else -1
    plain, marked_slopes = slopes[::side]
    share = np.linalg.norm(plain[outline]) / np.linalg.norm(marked_slopes[outline])
    prominence = _prominence(plain, outline, solid)
    if share > _RIVAL_SLOPE and prominence > max(_STANDS_OUT, 0 if is_a_word else 1 / share):
        return 0
    is_wiped = prominence < _WIPED and prominence * _prominence(marked_slopes, outline, solid) < 1
    return -side if is_wiped and not is_a_line else side


def _prominence(slopes: Floats, outline: NDArray[np.bool_], solid: Mask) -> float:
    """Of the slopes on the outline, over those in a ring around it."""
    near, far = (cv2.dilate(solid, np.ones((2 * reach + 1,) * 2, np.uint8)) for reach in _RING)
    around = cv2.mean(slopes, cv2.subtract(far, near))[0]
    return float((slopes[outline].mean() + _BLANK_CONTRAST / 2) / (around + _BLANK_CONTRAST / 2))
