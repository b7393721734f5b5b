"""Whether a picture misses its prediction, at full size: in its contrast, or in one spot more than in all like it."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.duplicates.compare.pixels.dct import beyond_half_a_step
from lookalike.duplicates.compare.pixels.planes import Planes
from lookalike.kernels.compiled import kernel
from lookalike.kernels.vectors import LANES, Vector, deinterleave, floats, load, store
from lookalike.matching.pyramid import Floats
from lookalike.media.picture import Pixels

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
    """True also in doubt. `is_exact`: `predicted` comes from the filter that made the picture."""
    top, left = planes.jpeg.grid_origin(planes.shape) if planes.jpeg else (0, 0)
    steps = planes.jpeg.upright_steps if planes.jpeg else np.zeros((8, 8), np.float32)
    levels, squares, shades, errors, is_clipped = block_statistics(
        predicted, planes.grey, planes.pixels, -top % 8, -left % 8, steps
    )
    if (contrast := levels.std()) < _LEAST_CONTRAST:
        return True
    if abs(np.mean(shades * (levels - levels.mean()))) > _SAME_CONTRAST * (contrast + 1):
        return True
    texture = cv2.dilate(squares - levels * levels, np.ones((3, 3), np.uint8))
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


@kernel(fastmath={"contract"})
def block_statistics(
    predicted: Floats, grey: NDArray[np.uint8], pixels: Pixels, above: int, before: int, steps: Floats
) -> Floats:
    """Shape (5, rows, columns), for blocks that start so far above and before the picture, and cover it.

    The five: the prediction's mean, mean square, mean error and `unexplained` error; and 1 if a colour is clipped.
    """
    height, width = grey.shape
    rows, columns = (above + height + 7) // 8, (before + width + 7) // 8
    room, flat = (columns + LANES - 1) // LANES * LANES, pixels.reshape(height, 3 * width)
    found, blocks = np.empty((5, rows, room), np.float32), np.empty((2, 64, LANES), np.float32)
    band, extremes = np.empty((2, 8, 8 * room), np.float32), np.empty(3 * width, np.uint8)
    for row in range(rows):
        extremes[:] = 0
        for line in range(8):
            y = min(max(8 * row + line - above, 0), height - 1)
            values, errors, guessed, actual, colours = band[0, line], band[1, line], predicted[y], grey[y], flat[y]
            is_inside, shift = np.float32(y == 8 * row + line - above), np.uint64(before)
            for x in range(width):
                values[shift + np.uint64(x)] = guessed[x]
                errors[shift + np.uint64(x)] = (guessed[x] - np.float32(actual[x])) * is_inside
            for x in range(3 * width):
                extremes[x] |= np.uint8(colours[x] + 1) <= 1
            for x in range(before):
                values[x], errors[x] = guessed[0], 0
            for x in range(before + width, 8 * room):
                values[x], errors[x] = guessed[width - 1], 0
        for column in range(0, room, LANES):
            levels = squares = shades = floats(0)
            for line in range(8):
                for value in _by_place_in_block(band, 8 * (line * room + column)):
                    levels, squares = levels + value, squares + value * value
                for x, error in enumerate(_by_place_in_block(band, 8 * ((8 + line) * room + column))):
                    store(blocks, (8 * line + x) * LANES, error)
                    shades += error
            for kind, result in enumerate((levels / 64, squares / 64, shades / 64, beyond_half_a_step(blocks, steps))):
                store(found, (kind * rows + row) * room + column, result)
        for column in range(columns):
            is_clipped = 0
            for x in range(3 * max(0, 8 * column - before), 3 * min(width, 8 * column + 8 - before)):
                is_clipped |= extremes[np.uint64(x)]
            found[4, row, column] = is_clipped
    return found[:, :, :columns]


@kernel(inline="always")
def _by_place_in_block(line: Floats, at: int) -> tuple[Vector, ...]:
    """From one row of `LANES` blocks: their first pixels, their second, and so on."""
    a, b = deinterleave(load(line, at), load(line, at + LANES))
    c, d = deinterleave(load(line, at + 2 * LANES), load(line, at + 3 * LANES))
    e, f = deinterleave(load(line, at + 4 * LANES), load(line, at + 5 * LANES))
    g, h = deinterleave(load(line, at + 6 * LANES), load(line, at + 7 * LANES))
    (a, c), (e, g), (b, d), (f, h) = deinterleave(a, c), deinterleave(e, g), deinterleave(b, d), deinterleave(f, h)
    (a, e), (b, f), (c, g), (d, h) = deinterleave(a, e), deinterleave(b, f), deinterleave(c, g), deinterleave(d, h)
    return a, b, c, d, e, f, g, h
