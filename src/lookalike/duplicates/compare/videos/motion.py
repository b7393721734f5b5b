"""Whether two stretches of video show the same thing happening.

Each place's mean over time is taken away first. A room, a logo and a caption then count for nothing, and what is left
agrees only if it is the same take.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.matching.thumbnail import likeness

Cells = NDArray[np.float32]
"""Shape (moments, places): brightness on a coarse grid."""

GRID = 24
_SMOOTHED_MOMENTS = 5  # Another frame rate shifts each moment a little.
_NOISE = 2.5
"""In levels: a place whose brightness varies less than this does not move."""
_FEWEST_MOVING = 4
_PLACE_AGREES, _BOTH_MOVE = 0.8, 0.1
_SAME_SCENE = 0.7


class Agreement(NamedTuple):
    share: float
    """Of all motion, that which both have."""
    conflict: float
    """Of all motion, that in places where both move, each in its own way. Under a logo only one moves."""
    is_still: bool
    is_same_scene: bool


def cells_of(frames: NDArray[np.uint8], keep: tuple[float, float]) -> Cells:
    """`keep` is the share of the width and of the height that counts, around the centre."""
    side = frames.shape[1]
    scale = np.multiply(keep, side / GRID)
    to_frame = np.column_stack([np.diag(scale), (side - 1) / 2 - scale * (GRID - 1) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    greys = (
        cv2.GaussianBlur(cv2.cvtColor(each.astype("f"), cv2.COLOR_RGB2GRAY), (0, 0), *scale / 2) for each in frames
    )
    cells = [cv2.warpAffine(grey, to_frame, (GRID, GRID), None, flags, cv2.BORDER_REPLICATE).ravel() for grey in greys]
    return np.asarray(cv2.blur(np.array(cells), (1, _SMOOTHED_MOMENTS)), np.float32)


def agreement(first: Cells, second: Cells) -> Agreement:
    """Of two stretches of one length."""
    scenes = first.mean(axis=0), second.mean(axis=0)
    gain = float(np.clip((scenes[0].std() + 1) / (scenes[1].std() + 1), 0.7, 1.4))
    ours, theirs = first - scenes[0], (second - scenes[1]) * gain
    each = np.square(ours).mean(axis=0), np.square(theirs).mean(axis=0)
    energies = each[0] + each[1]
    weights = np.where(energies > 2 * _NOISE**2, np.sqrt(energies), 0)
    agrees = 2 * (ours * theirs).mean(axis=0) > _PLACE_AGREES * energies
    both_move = np.minimum(*each) > _BOTH_MOVE * energies
    share, conflict = (float(weights[at].sum() / max(weights.sum(), 1e-6)) for at in (agrees, both_move & ~agrees))
    return Agreement(share, conflict, int(np.count_nonzero(weights)) < _FEWEST_MOVING, likeness(*scenes) > _SAME_SCENE)


def best_place(part: Cells, whole: Cells) -> int:
    """Where `part` starts in `whole`, by the normalised cross-correlation of their motion."""
    count, centred = len(part), part - part.mean(axis=0)
    sums = np.cumsum(np.pad(whole - whole.mean(axis=0), [(1, 0), (0, 0)]), axis=0, dtype=np.float64)
    squares = np.cumsum(np.square(np.diff(sums, axis=0, prepend=0)).sum(axis=1))
    energies = squares[count:] - squares[:-count] - np.square(sums[count:] - sums[:-count]).sum(axis=1) / count
    products = centred @ whole.T
    matches = sum(products[moment, moment : moment + len(energies)] for moment in range(count))
    return int(np.argmax(matches / (energies + np.square(centred).sum() + 1e-6)))
