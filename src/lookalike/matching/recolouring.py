"""Whether things have other colours in one picture than in the other, beyond what a filter does to all of them."""

from collections.abc import Sequence

import cv2
import numpy as np

from lookalike.matching.pyramid import Floats
from lookalike.matching.tones import Mask

_SAMPLES = 4000
_MOST_TINT = 30  # Levels. Sepia comes to about 25.
_OTHER_COLOUR = 16  # Levels. JPEG at quality 15 errs by up to about 12 over any area.
_OTHER_HUE = 0.7  # The cosine of 45°, between two strong colours.
_LEAST_AREA = 0.004
_MOST_SATURATION = 3
_BLEED = np.ones((7, 7), np.uint8)  # Chroma is coarser than luma.


def is_recoloured(
    luma: Floats, chromas: Sequence[Floats], inside: Mask, marked: Mask | None, least_area: float = _LEAST_AREA
) -> bool:
    """A filter scales the chroma, and adds a tint that depends on the luma alone. It cannot turn red into green.

    The chromas are of half the size. What lies under the pixels that are `marked` is left out.
    """
    stride = max(1, round((chromas[0][..., 0].size / _SAMPLES) ** 0.5))
    counted = inside[:: 2 * stride, :: 2 * stride] > 0
    most = least_area * counted.size
    if marked is not None:
        counted &= cv2.dilate(marked, _BLEED)[:: 2 * stride, :: 2 * stride] == 0
    tones = np.vander(luma[:: 2 * stride, :: 2 * stride][counted] / 128 - 1, 3)
    ours, theirs = (chroma[::stride, ::stride][counted] for chroma in chromas)
    strengths = np.hypot(*ours.T), np.hypot(*theirs.T)
    is_other_hue = (ours * theirs).sum(axis=1) < _OTHER_HUE * strengths[0] * strengths[1]
    if np.count_nonzero(is_other_hue & (np.minimum(*strengths) > _MOST_TINT * 2 / 3)) > most:
        return True
    to_tint = np.linalg.solve(tones.T @ tones + 1e-3 * np.eye(3), tones.T)
    for source, target in ((ours, theirs), (theirs, ours)):
        own = source - tones @ (to_tint @ source)
        prior = len(own) + 1  # A picture of one colour tells no gain, and gets 1.
        gain = np.clip(((own * target).sum() + prior) / (np.square(own).sum() + prior), 0, _MOST_SATURATION)
        rest = target - gain * source
        rest -= np.clip(tones @ (to_tint @ rest), -_MOST_TINT, _MOST_TINT)
        if np.count_nonzero(np.hypot(*rest.T) > _OTHER_COLOUR) <= most:
            return False
    return True
