"""Whether things have other colours in one picture than in the other, beyond what a filter does to all of them."""

import numpy as np

from lookalike.matching.full_size.overlay import OTHER_EXPOSURE, Overlay
from lookalike.matching.full_size.planes import is_clipped

_SAMPLES = 4000
_MOST_TINT = 30  # Levels. Sepia comes to about 25.
_OTHER_COLOUR = 16  # Levels. JPEG at quality 15 errs by up to about 12 over any area.
_LEAST_AREA = 0.004
_MOST_SATURATION = 3


def is_recoloured(overlay: Overlay) -> bool:
    """A filter scales the chroma, and adds a tint that depends on the luma alone. It cannot turn red into green."""
    stride = max(1, round((overlay.chromas[0][..., 0].size / _SAMPLES) ** 0.5))
    inside = overlay.inside[:: 2 * stride, :: 2 * stride] > 0
    lumas = np.array([luma[:: 2 * stride, :: 2 * stride][inside] for luma in overlay.lumas])
    chromas = np.array([chroma[::stride, ::stride][inside] for chroma in overlay.chromas])
    if not inside.any():
        return False
    counted = np.ones(lumas.shape[1], np.bool_)
    if abs(overlay.brightening) >= OTHER_EXPOSURE:  # A change of exposure bleaches what it clips.
        counted = ~np.asarray(is_clipped(lumas, chromas).any(axis=0))
    tones = np.vander(lumas[0][counted] / 128 - 1, 3)
    ours, theirs = chromas[:, counted]
    to_tint = np.linalg.solve(tones.T @ tones + 1e-3 * np.eye(3), tones.T)
    for source, target in ((ours, theirs), (theirs, ours)):
        own = source - tones @ (to_tint @ source)
        gain = np.clip((own * target).sum() / (np.square(own).sum() + len(own) + 1), 0, _MOST_SATURATION)
        rest = target - gain * source
        rest -= np.clip(tones @ (to_tint @ rest), -_MOST_TINT, _MOST_TINT)
        if np.count_nonzero(np.hypot(*rest.T) > _OTHER_COLOUR) <= _LEAST_AREA * len(counted):
            return False
    return True
