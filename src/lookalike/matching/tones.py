"""Undoing changes of exposure and contrast, so that two copies can be compared pixel by pixel."""

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.kernels.compiled import kernel
from lookalike.matching.pyramid import Floats
from lookalike.media.picture import Pixels

Mask = NDArray[np.uint8]

_TONES = 32


def equally_exposed(first: Pixels, second: Pixels, inside: Mask) -> tuple[Pixels, Pixels] | None:
    """The darker one brightened, if there is one. That clips each colour by itself, which no curve of luma can do."""
    means = [cv2.mean(pixels, inside)[0] + 1 for pixels in (first, second)]
    if max(means) < 1.1 * min(means):
        return None
    darker, brighter = (
        cv2.cvtColor(p, cv2.COLOR_YCrCb2RGB) for p in (first, second)[:: 1 if means[0] < means[1] else -1]
    )
    unclipped = cv2.inRange(brighter, np.zeros(3), np.full(3, 235.0)) * inside
    gain = (sum(cv2.mean(brighter, unclipped)) + 1) / (sum(cv2.mean(darker, unclipped)) + 1)
    brightened = np.asarray(cv2.cvtColor(cv2.convertScaleAbs(darker, alpha=gain), cv2.COLOR_RGB2YCrCb), np.uint8)
    return (brightened, second) if means[0] < means[1] else (first, brightened)


@kernel()
def match_tones(lumas: NDArray[np.uint8], inside: Mask) -> Floats:
    """Both lumas, one of them through the rising curve that brings it nearest to the other.

    Clipping cannot be undone, so both ways are tried. The curve follows medians, which a caption does not move.
    """
    joint = np.zeros((256, 256), np.int32)
    for y in range(inside.shape[0]):
        for x in range(inside.shape[1]):
            joint[lumas[0, y, x], lumas[1, y, x]] += inside[y, x]
    forth, forth_left = _tone_curve(joint)
    back, back_left = _tone_curve(joint.T.copy())
    side, curve = (0, forth) if forth_left <= back_left else (1, back)
    toned = lumas.astype(np.float32)
    for y in range(inside.shape[0]):
        for x in range(inside.shape[1]):
            toned[side, y, x] = curve[lumas[side, y, x]]
    return toned


@kernel(fastmath=True)
def _tone_curve(joint: NDArray[np.int32]) -> tuple[Floats, float]:
    """The curve from the tones of the rows to those of the columns, and the share of their spread that it leaves."""
    total = joint.sum()
    knots, values = np.empty(256), np.empty(256)
    own_counts, counts = np.zeros(256, np.int32), np.zeros(256, np.int32)
    found = gathered = 0
    for tone in range(256):
        here = 0
        for other in range(256):
            counts[other] += joint[tone, other]
            here += joint[tone, other]
        gathered, own_counts[tone] = gathered + here, here
        if gathered and (gathered * _TONES >= total or tone == 255):
            knots[found], values[found] = _median(own_counts, gathered), _median(counts, gathered)
            values[found] = max(values[found], values[max(0, found - 1)])
            found, gathered, own_counts[:], counts[:] = found + 1, 0, 0, 0
    slope = min(max((values[found - 1] - values[0] + 4) / (knots[found - 1] - knots[0] + 4), 0.4), 2.5)
    curve = np.empty(256, np.float32)
    left, knot = 0.0, 0
    for tone in range(256):
        while knot + 1 < found and knots[knot + 1] <= tone:
            knot += 1
        between = knot + 1 < found and tone >= knots[0]
        rise = (values[knot + 1] - values[knot]) / (knots[knot + 1] - knots[knot]) if between else slope
        curve[tone] = min(max(values[knot] + rise * (tone - knots[knot]), 0), 255)
        for other in range(256):
            counts[other] += joint[tone, other]
            left += np.float32(joint[tone, other]) * abs(curve[tone] - np.float32(other))
    middle, spread = _median(counts, total), float(total)
    for other in range(256):
        spread += counts[other] * abs(other - middle)
    return curve, left / spread


@kernel()
def _median(counts: NDArray[np.int32], total: int) -> float:
    below, tone = 0, 0
    while 2 * (below + counts[tone]) < total:
        below, tone = below + counts[tone], tone + 1
    return float(tone - 0.5 + (total / 2 - below) / counts[tone])
