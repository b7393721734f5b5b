"""The black bars that a video gets when it is fitted to a screen of another shape."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.media.picture import Pixels, Region

_BLACK = 32  # Compression leaves ripples in a bar.
_STRAY_SHARE = 0.02
_LIT_SHARE = 0.5
"""Of the line beside a bar. A night scene fades into black, and a bar has an edge."""
_EDGE_LINES = 3
_THINNEST, _THICKEST = 0.01, 0.45


def may_have_bars(pixels: Pixels) -> bool:
    return any((pixels[[0, -1]] if across else pixels[:, [0, -1]]).mean() < _BLACK for across in (True, False))


def area_within_bars(frames: Iterable[Pixels]) -> Region:
    """What is left of these frames of one size without the bars that all of them have, on both sides alike."""
    lit = np.logical_or.reduce([cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) > _BLACK for frame in frames])
    left, top = _bar(lit.mean(axis=0)), _bar(lit.mean(axis=1))
    left, top = left or _bar(lit[top : len(lit) - top].mean(axis=0)), top or _bar(lit[:, left : -left or None].mean(1))
    return left, top, lit.shape[1] - 2 * left, lit.shape[0] - 2 * top


def without_bars(pixels: Pixels) -> Pixels:
    if not may_have_bars(pixels):
        return pixels
    x, y, width, height = area_within_bars([pixels])
    return np.ascontiguousarray(pixels[y : y + height, x : x + width]) if x or y else pixels


def _bar(lit_shares: NDArray[np.float64]) -> int:
    """Its thickness, from the share of each line that is not black."""
    both = np.maximum(lit_shares, lit_shares[::-1])
    lines = int(np.argmax(both > _STRAY_SHARE))
    has_edge = both[lines : lines + _EDGE_LINES].max() > _LIT_SHARE
    return lines if has_edge and _THINNEST * len(both) <= lines <= _THICKEST * len(both) else 0
