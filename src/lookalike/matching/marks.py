"""Where two aligned pictures visibly differ, and whether something was put on one of them or each has its own.

`duplicates` asks this of the originals, and `locate` and `audit` of thumbnails.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.matching.pyramid import Floats
from lookalike.matching.tones import Mask

BLANK_CONTRAST = 8
LEAST_SHARE_IN_PRINT = 0.12  # A 3 and an 8 of twelve pixels differ by little more.
_VISIBLE, _MOST_SHARE = 14.0, 0.55
"""A mark exceeds so many levels plus a share of the contrast nearby."""
_OUTLIER = 7  # Times the usual share, which aliasing raises.
_NEARBY = np.ones((5, 5), np.uint8)  # At half size, this covers the block in which a JPEG rings.
_OWNS_AN_EDGE = 2.0  # Times the other's slope.
_ONE_SIDED = 0.85
"""Of a caption's outline, at least this much lies on the copy. Two texts in one place share theirs about equally."""
_RIVAL_SLOPE, _STANDS_OUT = 0.5, 1.15
"""The plainer picture has writing of its own there, if its slope is this share of the other's, and so many times that
of its own surroundings. 95% of changed words were above both."""
_WIPED = 0.65  # Smoother than this beside its surroundings, the plainer picture has been blurred or painted over.
_AROUND = np.ones((3, 3), np.uint8)
RING = 3, 12  # Pixels from the marks.


def contrast_of(first: Floats, second: Floats) -> NDArray[np.uint8]:
    """The range of both planes around each pixel."""
    ours, theirs = cv2.convertScaleAbs(first), cv2.convertScaleAbs(second)
    highest, lowest = cv2.dilate(cv2.max(ours, theirs), _NEARBY), cv2.erode(cv2.min(ours, theirs), _NEARBY)
    return np.asarray(cv2.subtract(highest, lowest), np.uint8)


def visible_differences(difference: Floats, contrast: NDArray[np.uint8], usual: float, least: float) -> Mask:
    """`usual` is the share of the contrast by which the two typically differ, and `least` the least that counts."""
    share = np.clip(_OUTLIER * usual, least, _MOST_SHARE)
    limits = cv2.LUT(contrast, (_VISIBLE + share * np.arange(256)).astype(np.float32))
    return np.asarray(difference > limits).view(np.uint8)


def marked_side(first: Floats, second: Floats, marked: Mask, is_a_line: bool, *, is_a_word: bool) -> int:
    """+1 if the marks were put on the second, -1 if on the first, and 0 if each has something of its own there.

    Only the outline counts: inside a thick mark, the edges are those of what it hides.
    """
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
    prominence = prominence_of(plain, outline, solid)
    if share > _RIVAL_SLOPE and prominence > max(_STANDS_OUT, 0 if is_a_word else 1 / share):
        return 0
    is_wiped = prominence < _WIPED and prominence * prominence_of(marked_slopes, outline, solid) < 1
    return -side if is_wiped and not is_a_line else side


def prominence_of(slopes: Floats, outline: NDArray[np.bool_], solid: Mask) -> float:
    """Of the slopes on the outline, over those in a ring around it."""
    near, far = (cv2.dilate(solid, np.ones((2 * reach + 1,) * 2, np.uint8)) for reach in RING)
    around = cv2.mean(slopes, cv2.subtract(far, near))[0]
    return float((slopes[outline].mean() + BLANK_CONTRAST / 2) / (around + BLANK_CONTRAST / 2))
