"""Where SIFT's points are (Lowe, 2004), with the usual thresholds.

OpenCV's detector finds the same places, but also works out orientations, which the paper does not use.
"""

import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.media.picture import Pixels
from lookalike.methods.paper.arrays import Floats
from lookalike.methods.paper.scale_space import LAYERS, octaves

_BORDER = 5
_LEAST_CANDIDATE = np.float32(1)
_LEAST_CONTRAST = 0.04 * 255 / LAYERS
_MOST_CURVATURE_RATIO = 10
_MOST_STEPS = 5


def detect(grey: Pixels) -> Floats:
    """The x and y of each stable extremum of the differences of Gaussians. Shape (points, 2)."""
    found = [np.empty((0, 2), np.float32)]
    flags = np.zeros(-(-2 * grey.shape[1] // 8) * 8, np.uint8)
    for octave, differences in enumerate(octaves(grey, 2 * _BORDER + 1), -1):
        places = np.empty((differences[0].size // 4, 2), np.float32)
        flags[:] = 0
        found.append(places[: _find(differences, flags, flags.view(np.uint64), places)] * np.float32(2.0**octave))
    return np.concatenate(found)


@kernel()
def _find(differences: Floats, flags: NDArray[np.uint8], eight_flags: NDArray[np.uint64], places: Floats) -> int:
    """Put the points into `places`, as far as it has room, and return how many it holds."""
    _, height, width = differences.shape
    count, inner = 0, width - 2 * _BORDER
    for y in range(_BORDER, height - _BORDER):
        for layer in range(1, LAYERS + 1):
            above, row = differences[layer, y - 1, _BORDER - 1 :], differences[layer, y, _BORDER - 1 :]
            below = differences[layer, y + 1, _BORDER - 1 :]
            finer, coarser = differences[layer - 1, y, _BORDER:], differences[layer + 1, y, _BORDER:]
            # Six of the 26 neighbours, compared without a branch, rule out nearly every pixel.
            for x in range(inner):
                value = row[x + 1]
                highest = max(row[x], row[x + 2], above[x + 1], below[x + 1], finer[x], coarser[x])
                lowest = min(row[x], row[x + 2], above[x + 1], below[x + 1], finer[x], coarser[x])
                flags[x] = (abs(value) > _LEAST_CANDIDATE) & ((value >= highest) | (value <= lowest))
            for group in range((inner + 7) // 8):
                if eight_flags[group]:
                    for x in range(8 * group, 8 * group + 8):
                        if flags[x] and count < len(places) and _is_extremum(differences, layer, y, x + _BORDER):
                            count += _settle(differences, layer, y, x + _BORDER, places[count])
    return count


@kernel()
def _is_extremum(differences: Floats, layer: int, y: int, x: int) -> bool:
    """Whether a positive value is the highest of its 3×3×3 neighbourhood, or a negative one the lowest."""
    value = differences[layer, y, x]
    sign = np.float32(1 if value > 0 else -1)
    for scale in range(layer - 1, layer + 2):
        for row in range(y - 1, y + 2):
            for column in range(x - 1, x + 2):
                if sign * differences[scale, row, column] > sign * value:
                    return False
    return True


@kernel()
def _settle(differences: Floats, layer: int, y: int, x: int, place: Floats) -> bool:
    """Put the peak of a fitted quadratic into `place`. False if it wanders off, is faint or lies on an edge."""
    _, height, width = differences.shape
    for _ in range(_MOST_STEPS):
        finer, own, coarser = differences[layer - 1], differences[layer], differences[layer + 1]
        twice = 2.0 * own[y, x]
        dx, dy = 0.5 * (own[y, x + 1] - own[y, x - 1]), 0.5 * (own[y + 1, x] - own[y - 1, x])
        ds = 0.5 * (coarser[y, x] - finer[y, x])
        xx, yy = own[y, x + 1] + own[y, x - 1] - twice, own[y + 1, x] + own[y - 1, x] - twice
        ss = coarser[y, x] + finer[y, x] - twice
        xy = 0.25 * (own[y + 1, x + 1] - own[y + 1, x - 1] - own[y - 1, x + 1] + own[y - 1, x - 1])
        xs = 0.25 * (coarser[y, x + 1] - coarser[y, x - 1] - finer[y, x + 1] + finer[y, x - 1])
        ys = 0.25 * (coarser[y + 1, x] - coarser[y - 1, x] - finer[y + 1, x] + finer[y - 1, x])
        # The step is −H⁻¹∇, by the cofactors of the symmetric Hessian.
        of_xx, of_yy, of_ss = yy * ss - ys * ys, xx * ss - xs * xs, xx * yy - xy * xy
        of_xy, of_xs, of_ys = xs * ys - xy * ss, xy * ys - xs * yy, xy * xs - xx * ys
        determinant = xx * of_xx + xy * of_xy + xs * of_xs
        step_x = -(of_xx * dx + of_xy * dy + of_xs * ds) / determinant
        step_y = -(of_xy * dx + of_yy * dy + of_ys * ds) / determinant
        step_s = -(of_xs * dx + of_ys * dy + of_ss * ds) / determinant
        if abs(step_x) < 0.5 and abs(step_y) < 0.5 and abs(step_s) < 0.5:
            place[0], place[1] = x + step_x, y + step_y
            peak = own[y, x] + 0.5 * (dx * step_x + dy * step_y + ds * step_s)
            is_corner = (xx + yy) ** 2 * _MOST_CURVATURE_RATIO < (_MOST_CURVATURE_RATIO + 1) ** 2 * of_ss
            return bool(is_corner and abs(peak) >= _LEAST_CONTRAST)
        if not abs(step_x) + abs(step_y) + abs(step_s) < width + height:  # Far off, or NaN for a singular Hessian.
            return False
        x, y, layer = x + round(step_x), y + round(step_y), layer + round(step_s)
        if not (1 <= layer <= LAYERS and _BORDER <= x < width - _BORDER and _BORDER <= y < height - _BORDER):
            return False
    return False
