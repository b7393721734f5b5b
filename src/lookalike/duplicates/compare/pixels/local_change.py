"""Whether a picture misses its prediction, at full size: in its contrast, or in one spot more than in all like it."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.duplicates.compare.pixels.dct import unexplained
from lookalike.duplicates.compare.pixels.planes import Planes
from lookalike.kernels.compiled import kernel
from lookalike.matching.pyramid import Floats

_OUTLIER = 10
"""Times the squared error that is usual in a block."""
_ROUNDING, _CLIPPING, _UNKNOWN_CODEC = 0.05, 2.0, 1.5
"""What may be added to that, in squared levels: always; where a colour was cut off at 0 or 255; by WebP or AVIF."""
_SHARE_OF_TEXTURE = 0.0001  # A filter that is not quite the right one errs more at edges.
_USUAL_IF_EXACT = 0.3  # Other writing in one place would otherwise be usual among blocks as sharp.
_SAME_CONTRAST = 0.7  # Levels, by which the spread of the blocks' means may differ.
_LEAST_CONTRAST = 2  # Levels. In an almost blank picture, such as a night sky, an edit hides in the compression.
_COARSE_STEP = 20
_FEWEST_BLOCKS = 12


def has_local_change(planes: Planes, predicted: Floats, *, is_lossless: bool, is_exact: bool) -> bool:
    """True also in doubt. `predicted` is used up. `is_exact`: it comes from the filter that made the picture."""
    top, left = planes.jpeg.grid_origin(planes.shape) if planes.jpeg else (0, 0)
    margins = -top % 8, (top - planes.shape[0]) % 8, -left % 8, (left - planes.shape[1]) % 8  # To whole blocks.
    levels, squares = block_moments(
        np.asarray(cv2.copyMakeBorder(predicted, *margins, cv2.BORDER_REPLICATE), np.float32)
    )
    if levels.std() < _LEAST_CONTRAST:
        return True
    np.subtract(predicted, planes.grey, out=predicted)
    differences = np.asarray(cv2.copyMakeBorder(predicted, *margins, cv2.BORDER_CONSTANT), np.float32)
    shades = block_moments(differences)[0]
    if abs(np.mean(shades * (levels - levels.mean()))) > _SAME_CONTRAST * (levels.std() + 1):
        return True
    steps = planes.jpeg.upright_steps if planes.jpeg else np.zeros((8, 8), np.float32)
    errors, texture = unexplained(differences, steps), cv2.dilate(squares - levels * levels, np.ones((3, 3), np.uint8))
    is_unclipped = cv2.copyMakeBorder(
        cv2.inRange(planes.pixels, (1, 1, 1), (254, 254, 254)), *margins, cv2.BORDER_REPLICATE
    )
    is_clipped = cv2.erode(is_unclipped, np.ones((8, 8), np.uint8), anchor=(0, 0))[::8, ::8] == 0
    allowed = np.minimum(_usual(errors, texture), _USUAL_IF_EXACT if is_exact else np.inf) + _SHARE_OF_TEXTURE * texture
    allowed += _ROUNDING if planes.jpeg or is_lossless else _UNKNOWN_CODEC
    allowed += _CLIPPING * (1 + steps.mean() / _COARSE_STEP) * is_clipped
    return bool(np.any(errors > _OUTLIER * allowed))


def _usual(errors: Floats, texture: NDArray[Any]) -> NDArray[np.float64]:
    """For each block, the upper quartile among those with about as much texture."""
    octaves = np.log2(np.maximum(texture, 1)).astype(np.int8)
    usual = np.zeros(octaves.max() + 1)
    for octave in np.flatnonzero(counts := np.bincount(octaves.ravel())):
        alike = np.abs(octaves - octave) <= (0 if counts[octave] >= _FEWEST_BLOCKS else 2)
        among = errors[alike]
        usual[octave] = np.partition(among, quartile := 3 * (len(among) - 1) // 4)[quartile]
    return np.asarray(usual[octaves])


@kernel(fastmath=True)
def block_moments(plane: Floats) -> tuple[Floats, Floats]:
    """The mean of each whole block, and its mean square."""
    rows, columns = plane.shape[0] // 8, plane.shape[1] // 8
    means, squares = np.zeros((rows, columns), np.float32), np.zeros((rows, columns), np.float32)
    for y in range(8 * rows):
        for column in range(columns):
            total = square = np.float32(0)
            for x in range(8 * column, 8 * column + 8):
                total, square = total + plane[y, x], square + plane[y, x] * plane[y, x]
            means[y // 8, column] += total / np.float32(64)
            squares[y // 8, column] += square / np.float32(64)
    return means, squares
