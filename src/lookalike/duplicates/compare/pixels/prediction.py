"""One picture's luma as another predicts it: resized with each common filter, of which the best fit is kept.

The filter is chosen on a few detailed windows, at a cost that does not grow with the pictures.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.duplicates.compare.pixels.dct import unexplained
from lookalike.duplicates.compare.pixels.planes import Planes
from lookalike.kernels import compiled
from lookalike.matching.pyramid import Floats

WINDOW = 48
_WINDOWS, _CANDIDATES = 10, 120
_CLIPPED = 2, 253

Kernel = Callable[[Floats, float], Floats]
"""The weights of pixels at these offsets, when each new pixel spans so many of them."""


def _cubic(x: Floats, slope: float) -> Floats:
    """Keys' cubic convolution."""
    near, far = ((slope + 2) * x - (slope + 3)) * x * x + 1, slope * (((x - 5) * x + 8) * x - 4)
    return np.where(x < 1, near, np.where(x < 2, far, 0))


def _widened(kernel: Callable[[Floats], Floats]) -> Kernel:
    return lambda x, span: kernel(np.asarray(np.abs(x) / max(1, span), np.float32))


_KERNELS: list[Kernel] = [
    _widened(lambda x: np.asarray(np.sinc(x) * np.sinc(x / 3) * (x < 3))),  # Lanczos.
    _widened(lambda x: _cubic(x, -0.5)),
    _widened(lambda x: np.maximum(0, 1 - x)),
    _widened(lambda x: np.asarray(x <= 0.5, np.float32)),
    lambda x, span: np.clip((span + 1) / 2 - np.abs(x), 0, min(1, span)),  # By area.
    lambda x, span: _cubic(np.abs(x), -0.75),  # OpenCV and graphics cards do not widen their kernels.
    lambda x, span: np.maximum(0, 1 - np.abs(x)),
    lambda x, span: np.asarray(np.abs(x + span / 2 - 2e-4) <= 0.5, np.float32),  # The pixel at the top left.
]


class Prediction(NamedTuple):
    """Each array has the shape (windows, side, side). The windows start on the grid of the picture's 8×8 blocks."""

    actual: Floats
    predicted: Floats
    is_clipped: NDArray[np.bool_]
    """Where a colour of the picture has reached 0 or 255, which changes its luma."""
    kernel: int = 0

    @property
    def error(self) -> float:
        """The root mean square, in levels."""
        return float(np.std(self.actual - self.predicted))


def predict(own: Planes, other: Planes) -> Prediction:
    """The two lie edge to edge."""
    corners, side = _detailed_windows(own)
    actual = np.array([_luma(own, y, y + side, x, x + side) for y, x in corners])
    colours = np.array([own.pixels[y : y + side, x : x + side] for y, x in corners])
    is_clipped = ((colours == 0) | (colours == 255)).any(axis=-1)
    if own.shape == other.shape:
        guesses = np.array([[_luma(other, y, y + side, x, x + side) for y, x in corners]])
    else:
        guesses = _resampled(other, own.shape, corners, side)
    predictions = (Prediction(actual, guess, is_clipped, kernel) for kernel, guess in enumerate(guesses))
    if own.jpeg and own.shape < other.shape:  # A soft filter errs least, even where it was compression that smoothed.
        steps = own.jpeg.upright_steps
        return min(
            predictions, key=lambda each: np.sqrt(unexplained((actual - each.predicted).reshape(-1, side), steps)).sum()
        )
    return min(predictions, key=lambda each: each.error)


def predict_whole(own: Planes, other: Planes, kernel: int) -> Floats:
    if own.shape == other.shape:
        return other.grey.astype(np.float32)
    (tops, down), (lefts, across) = (
        _weights(np.arange(new), old, new, _KERNELS[kernel : kernel + 1])
        for old, new in zip(other.shape, own.shape, strict=True)
    )
    return resample(other.grey, tops, down[0], lefts, across[0])


def _detailed_windows(planes: Planes) -> tuple[NDArray[np.intp], int]:
    """The top left corners of those with the most fine detail and the least clipping, and their side."""
    side = min(WINDOW, *(max(min(8, length), length // 8 * 8 - 8) for length in planes.shape))
    grid = planes.jpeg.grid_origin(planes.shape) if planes.jpeg else (0, 0)
    lasts = np.subtract(planes.shape, side)
    starts = (np.arange(min(origin, last), last + 1, side) for origin, last in zip(grid, lasts, strict=True))
    corners = np.stack(np.meshgrid(*starts, indexing="ij"), axis=-1).reshape(-1, 2)
    corners = corners[np.unique(np.linspace(0, len(corners) - 1, _CANDIDATES).astype(int))]
    windows = np.array([planes.pixels[y : y + side : 4, x : x + side] for y, x in corners])
    detail = np.abs(np.diff(windows[..., 1].astype(np.int16), axis=2, prepend=windows[:, :, :1, 1])).mean(axis=(1, 2))
    clipped = ((windows <= _CLIPPED[0]) | (windows >= _CLIPPED[1])).mean(axis=(1, 2, 3))
    return corners[np.argsort(-detail / (1 + 200 * clipped), kind="stable")[:_WINDOWS]], side


def _resampled(planes: Planes, shape: tuple[int, ...], corners: NDArray[np.intp], side: int) -> Floats:
    """Shape (kernels, windows, side, side): these windows of the picture, if it were resized to `shape`."""
    (tops, downs), (lefts, acrosses) = (
        _weights(corners[:, axis, None] + np.arange(side), planes.shape[axis], shape[axis], _KERNELS) for axis in (0, 1)
    )
    return np.array(
        [
            [resample(planes.grey, *window) for window in zip(tops, down, lefts, across, strict=True)]
            for down, across in zip(downs, acrosses, strict=True)
        ]
    )


def _weights(
    places: NDArray[np.intp], length: int, new_length: int, kernels: list[Kernel]
) -> tuple[NDArray[np.intp], Floats]:
    """Along one axis: the first pixel that each new one draws on, and for each kernel the weights from there on."""
    span = length / new_length
    reach, centres = 3 * max(1, span), (places + 0.5) * span - 0.5
    taps = min(length, int(2 * reach) + 2)
    firsts = np.clip((centres - reach).astype(np.intp), 0, length - taps)
    offsets = ((firsts - centres - 1e-4)[..., None] + np.arange(taps)).astype(np.float32)
    weights = np.array([kernel(offsets, span) for kernel in kernels], np.float32)
    return firsts, weights / (weights.sum(axis=-1, keepdims=True) + np.float32(1e-9))


@compiled.kernel(fastmath=True)
def resample(
    grey: NDArray[np.uint8], tops: NDArray[np.intp], down: Floats, lefts: NDArray[np.intp], across: Floats
) -> Floats:
    """With the weights of `_weights`, first down and then across."""
    start, taps = lefts[0], across.shape[1]
    line, out = np.empty(lefts[-1] + taps - start, np.float32), np.empty((len(tops), len(lefts)), np.float32)
    for y in range(len(tops)):
        line[:] = 0
        for tap in range(down.shape[1]):
            weight, source = down[y, tap], grey[tops[y] + tap][start:]
            if weight != 0:
                for x in range(len(line)):
                    line[x] += weight * np.float32(source[x])
        for x in range(len(lefts)):
            total, first = np.float32(0), np.uint64(lefts[x] - start)
            for tap in range(taps):
                total += across[x, tap] * line[first + np.uint64(tap)]
            out[y, x] = min(max(total, np.float32(0)), np.float32(255))
    return out


def _luma(planes: Planes, top: int, bottom: int, left: int, right: int) -> Floats:
    return np.asarray(
        cv2.cvtColor(planes.pixels[top:bottom, left:right].astype(np.float32), cv2.COLOR_RGB2GRAY), np.float32
    )
