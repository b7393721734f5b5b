"""One picture's luma as another predicts it: resized with each common filter, of which the best fit is kept.

The filter is chosen on a few detailed windows, at a cost that does not grow with the pictures.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookalike.duplicates.compare.pixels.dct import unexplained
from lookalike.duplicates.compare.pixels.halving import BLUE, GREEN, RED
from lookalike.duplicates.compare.pixels.planes import Planes
from lookalike.duplicates.compare.pixels.resampling import Places, resample, resampled_windows
from lookalike.kernels.compiled import as_int, kernel
from lookalike.matching.pyramid import Floats
from lookalike.media.picture import Pixels

WINDOW = 48
_WINDOWS, _CANDIDATES = 10, 120
_DARKEST, _LIGHTEST = 2, 253
_ROWS_APART = 4


class Prediction(NamedTuple):
    """Each array has the shape (windows, side, side). The windows start on the grid of the picture's 8×8 blocks."""

    actual: Floats
    predicted: Floats
    is_clipped: NDArray[np.bool_]
    """Where a colour of the picture has reached 0 or 255, which changes its luma."""
    filter: int = 0

    @property
    def error(self) -> float:
        """The root mean square, in levels."""
        return float(np.std(self.actual - self.predicted))


def predict(own: Planes, other: Planes) -> Prediction:
    """The two lie edge to edge."""
    corners, side = _detailed_windows(own)
    actual, is_clipped = cut_windows(own.pixels, corners, side)
    if own.shape == other.shape:
        return Prediction(actual, cut_windows(other.pixels, corners, side)[0], is_clipped)
    guesses = resampled_windows(other.grey, own.shape, corners, side)
    errors = actual - guesses
    # A soft filter errs least, even where it was compression that smoothed.
    if own.jpeg and own.shape < other.shape and not side % 8:
        blocks = unexplained(errors.reshape(-1, side), own.jpeg.upright_steps)
        best = np.sqrt(blocks).reshape(len(guesses), -1).sum(axis=1).argmin()
    else:
        best = errors.std(axis=(1, 2, 3)).argmin()
    return Prediction(actual, guesses[best], is_clipped, int(best))


def predict_whole(own: Planes, other: Planes, method: int) -> Floats:
    if own.shape == other.shape:
        return other.grey.astype(np.float32)
    resample(other.grey, own.shape, method, 0, 0, predicted := np.empty(own.shape, np.float32))
    return predicted


def _detailed_windows(planes: Planes) -> tuple[Places, int]:
    """The top left corners of those with the most fine detail and the least clipping, and their side."""
    side = min(WINDOW, *(max(min(8, length), length // 8 * 8 - 8) for length in planes.shape))
    grid = planes.jpeg.grid_origin(planes.shape) if planes.jpeg else (0, 0)
    tops, lefts = (
        np.arange(min(origin, length - side), length - side + 1, side)
        for origin, length in zip(grid, planes.shape, strict=True)
    )
    count = len(tops) * len(lefts)
    tried = np.linspace(0, count - 1, _CANDIDATES).astype(int) if count > _CANDIDATES else np.arange(count)
    corners = np.column_stack([tops[tried // len(lefts)], lefts[tried % len(lefts)]]).astype(np.int64)
    return corners[np.argsort(-window_merits(planes.pixels, corners, side), kind="stable")[:_WINDOWS]], side


@kernel()
def window_merits(pixels: Pixels, corners: Places, side: int) -> NDArray[np.float64]:
    """The mean step in green along some rows of each, much less if any colour is clipped."""
    merits, looked_at = np.empty(len(corners)), side * ((side + _ROWS_APART - 1) // _ROWS_APART)
    for window in range(len(corners)):
        top, left, steps, clipped = corners[window, 0], corners[window, 1], 0, 0
        for y in range(top, top + side, _ROWS_APART):
            row = pixels[y, left : left + side].reshape(-1)
            for x in range(side - 1):
                steps += abs(as_int(row[3 * x + 4]) - as_int(row[3 * x + 1]))
            for x in range(3 * side):
                clipped += (row[x] <= _DARKEST) | (row[x] >= _LIGHTEST)
        merits[window] = steps / looked_at / (1 + 200 * clipped / (3 * looked_at))
    return merits


@kernel()
def cut_windows(pixels: Pixels, corners: Places, side: int) -> tuple[Floats, NDArray[np.bool_]]:
    """Their luma, and where a colour is 0 or 255."""
    luma, is_clipped = np.empty((len(corners), side, side), np.float32), np.empty((len(corners), side, side), np.bool_)
    for window in range(len(corners)):
        for y in range(side):
            row = pixels[corners[window, 0] + y, corners[window, 1] :]
            for x in range(side):
                red, green, blue = row[x, 0], row[x, 1], row[x, 2]
                luma[window, y, x] = RED * red + GREEN * green + BLUE * blue
                is_clipped[window, y, x] = (min(red, green, blue) == 0) | (max(red, green, blue) == 255)
    return luma, is_clipped
