"""Whether a picture misses its prediction at full size: in its contrast, or in one spot more than in all like it."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.duplicates.compare.pixels.planes import Planes
from lookalike.duplicates.compare.pixels.traces import block_coefficients
from lookalike.matching.detector import Floats

_OUTLIER = 10
"""Times the usual squared error."""
_NOISE, _SHARE_OF_TEXTURE = 0.05, 0.0005  # What rounding and ringing may add to that, in squared levels.
_CLIPPING, _UNKNOWN_CODEC = 2.0, 1.5  # And a colour that was cut off at 0 or 255, and a codec whose steps are unknown.
_SAME_CONTRAST = 0.7  # Levels, by which the spread of the blocks' means may differ.
_COARSE_STEP = 20
_FEWEST_BLOCKS = 12


def has_local_change(planes: Planes, predicted: Floats, *, is_lossless: bool) -> bool:
    top, left = planes.jpeg.grid_origin(planes.shape) if planes.jpeg else (0, 0)
    rows, columns = (planes.shape[0] - top) // 8, (planes.shape[1] - left) // 8
    if not rows or not columns:
        return False
    whole = np.s_[top : top + 8 * rows, left : left + 8 * columns]

    def means(plane: NDArray[Any]) -> Floats:
        return np.asarray(cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_AREA), np.float32)

    predicted = np.ascontiguousarray(predicted[whole])
    levels = means(predicted).ravel()
    if abs(
        np.cov(means(planes.grey[whole].astype(np.float32)).ravel() - levels, levels, ddof=0)[0, 1]
    ) > _SAME_CONTRAST * (levels.std() + 1):
        return True
    misses = np.abs(block_coefficients((predicted - planes.grey[whole])[None]))
    if planes.jpeg:  # Quantisation explains half a step of each coefficient, and no more.
        misses = np.maximum(misses - planes.jpeg.upright_steps.ravel() / 2, 0)
    errors = np.einsum("ij,ij->i", misses, misses) / 64
    texture = cv2.dilate(
        means(predicted * predicted) - np.square(levels.reshape(rows, columns)), np.ones((3, 3), np.uint8)
    ).ravel()
    is_clipped = means(cv2.inRange(planes.pixels[whole], (1, 1, 1), (254, 254, 254))).ravel() < 255
    octaves = np.log2(np.maximum(texture, 1)).astype(np.int8)
    usual = np.zeros(octaves.max() + 1)
    for octave in np.flatnonzero(counts := np.bincount(octaves)):
        alike = np.abs(octaves - octave) <= (0 if counts[octave] >= _FEWEST_BLOCKS else 2)
        usual[octave] = np.quantile(errors[alike], 0.75)
    clipping = _CLIPPING * (1 + (planes.jpeg.upright_steps.mean() / _COARSE_STEP if planes.jpeg else 0))
    noise = _NOISE if planes.jpeg or is_lossless else _UNKNOWN_CODEC
    return bool(
        np.any(errors > _OUTLIER * (usual[octaves] + noise + _SHARE_OF_TEXTURE * texture + clipping * is_clipped))
    )
