"""Whether a JPEG was made from another picture, by the principle of Farid's JPEG ghosts (2009).

If it was, the other predicts each of its DCT coefficients to within half a quantisation step. A gain for each
frequency takes up any change of brightness, contrast or sharpness, and any resampling filter.
"""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.matching.detector import Floats
from lookalike.matching.full_size.planes import Planes
from lookalike.matching.ransac import Affine

_CANDIDATES, _BLOCKS, _FEWEST_BLOCKS = 300, 96, 16
_ROUNDING = 0.4  # The spread that rounding both pictures to 8 bits gives a coefficient.
_MIRRORED_ACROSS, _MIRRORED_DOWN, _TRANSPOSED = (2, 3, 6, 7), (3, 4, 7, 8), (5, 6, 7, 8)  # EXIF orientations.
_CLIPPED = 2, 253
_BASIS = np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2 * np.r_[0.5**0.5, np.ones(7)][:, None]
_DCT = np.kron(_BASIS, _BASIS).T.astype(np.float32)
_DOWN, _ACROSS = np.divmod(np.arange(64), 8)


class Ghost(NamedTuple):
    strays: float
    """The share of the predictions that miss by more than half a step, among the coefficients that are not zero."""
    spread: float
    """Their median miss, against what quantisation alone gives. 1 for a file that was made from the other."""


def ghost(child: Planes, steps: Floats, orientation: int, parent: Planes, to_parent: Affine) -> Ghost | None:
    """None if too few blocks have anything in them. `parent` must not be finer than `child`."""
    height, width = child.shape
    rows = np.arange(height % 8 if orientation in _MIRRORED_DOWN else 0, height - 7, 8)[1:-1]
    columns = np.arange(width % 8 if orientation in _MIRRORED_ACROSS else 0, width - 7, 8)[1:-1]
    chosen = np.unique(np.linspace(0, len(rows) * len(columns), _CANDIDATES, endpoint=False).astype(int))
    if len(chosen) < _FEWEST_BLOCKS or child.reduction > 1:
        return None
    y, x = rows[chosen // len(columns), None] + _DOWN, columns[chosen % len(columns), None] + _ACROSS
    blocks = child.grey.ravel()[y * width + x].astype(np.float32)
    busiest = np.argsort(-blocks.std(axis=1) * _is_unclipped(child.pixels.reshape(-1, 3)[y * width + x]))[:_BLOCKS]
    blocks, predictors = blocks[busiest], _predictors(parent, to_parent, x[busiest], y[busiest])
    is_usable = _is_unclipped(blocks) & _is_unclipped(predictors[0])
    if is_usable.sum() < _FEWEST_BLOCKS:
        return None
    actual, terms = (blocks[is_usable] @ _DCT).T[1:], (predictors[:, is_usable] @ _DCT).T[1:]
    normal = terms.transpose(0, 2, 1) @ terms + np.eye(terms.shape[2])
    predicted = (terms @ np.linalg.solve(normal, terms.transpose(0, 2, 1) @ actual[..., None]))[..., 0]
    step = np.broadcast_to((steps.T if orientation in _TRANSPOSED else steps).reshape(64, 1)[1:], actual.shape)
    is_kept = np.abs(actual) > step / 2 + 2 * _ROUNDING
    if is_kept.sum() < 4 * _FEWEST_BLOCKS:
        return None
    step = step[is_kept]
    misses = np.abs(np.rint(actual[is_kept] / step) * step - predicted[is_kept])
    spread = np.median(misses / np.hypot(step / 4, 0.6745 * _ROUNDING))
    return Ghost(float(np.mean(misses > step / 2 + 2 * _ROUNDING)), float(spread))


def _is_unclipped(blocks: NDArray[Any]) -> NDArray[np.bool_]:
    samples = blocks.reshape(len(blocks), -1)
    return np.asarray((samples.min(axis=1) > _CLIPPED[0]) & (samples.max(axis=1) < _CLIPPED[1]))


def _predictors(parent: Planes, to_parent: Affine, x: NDArray[np.intp], y: NDArray[np.intp]) -> Floats:
    """Shape (filters, blocks, 64): the parent at these places, through each filter that may have enlarged it."""
    is_whole = np.abs(to_parent - np.rint(to_parent)).max() == 0
    across, down = ((row[0] * x + row[1] * y + row[2]).astype(np.float32) for row in to_parent[:2])
    filters = [cv2.INTER_NEAREST] if is_whole else [cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4]
    grey = parent.grey if is_whole else parent.grey.astype(np.float32)
    return np.array([cv2.remap(grey, across, down, each) for each in filters], np.float32)
