"""One picture's luma as another predicts it: resized with each common filter, of which the best fit is kept.

The filter is chosen on a few detailed windows, at a cost that does not grow with the pictures.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookalike.duplicates.compare.pixels.dct import unexplained
from lookalike.duplicates.compare.pixels.planes import Planes
from lookalike.matching.detector import Floats

WINDOW = 48
_WINDOWS, _CANDIDATES = 10, 120
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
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
        return min(predictions, key=lambda each: np.sqrt(unexplained(actual - each.predicted, steps)).sum())
    return min(predictions, key=lambda each: each.error)


def predict_whole(own: Planes, other: Planes, kernel: int) -> Floats:
    luma: NDArray[Any] = other.grey
    for length in own.shape if own.shape != other.shape else ():
        starts = np.minimum(np.arange(0, length, side := min(WINDOW, length)), length - side)
        firsts, (weights,) = _weights(starts, side, len(luma), length, _KERNELS[kernel : kernel + 1])
        resized = np.empty((length, luma.shape[1]), np.float32)
        for start, first, band in zip(starts, firsts, weights, strict=True):
            np.matmul(band, luma[first : first + band.shape[1]].astype(np.float32), out=resized[start : start + side])
        luma = resized.T
    return np.asarray(np.clip(luma, 0, 255), np.float32)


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
    (tops, down), (lefts, across) = (
        _weights(corners[:, axis], side, planes.shape[axis], shape[axis], _KERNELS) for axis in (0, 1)
    )
    height, width = down.shape[-1], across.shape[-1]
    sources = np.array([_luma(planes, y, y + height, x, x + width) for y, x in zip(tops, lefts, strict=True)])
    return np.asarray(np.clip(down @ sources @ across.swapaxes(-1, -2), 0, 255), np.float32)


def _weights(
    starts: NDArray[np.intp], count: int, length: int, new_length: int, kernels: list[Kernel]
) -> tuple[NDArray[np.intp], Floats]:
    """Along one axis: the first pixel that each window needs, and weights (kernels, windows, new pixels, pixels)."""
    span = length / new_length
    reach = 3 * max(1, span)
    centres = (starts[:, None] + np.arange(count) + 0.5) * span - 0.5
    needed = min(length, int(count * span + 2 * reach) + 2)
    firsts = np.clip((centres[:, 0] - reach).astype(np.intp), 0, length - needed)
    taps = min(needed, int(2 * reach) + 2)
    places = np.clip((centres - firsts[:, None] - reach).astype(np.intp), 0, needed - taps)[..., None] + np.arange(taps)
    offsets = (places + firsts[:, None, None] - centres[..., None] - 1e-4).astype(np.float32)
    near = np.array([kernel(offsets, span) for kernel in kernels], np.float32)
    weights = np.zeros((*near.shape[:-1], needed), np.float32)
    np.put_along_axis(weights, places[None], near / (near.sum(axis=-1, keepdims=True) + 1e-9), axis=-1)
    return firsts, weights


def _luma(planes: Planes, top: int, bottom: int, left: int, right: int) -> Floats:
    return np.asarray(planes.pixels[top:bottom, left:right].astype(np.float32) @ _LUMA)
