"""Whether scaling and compression explain all that differs between two pictures.

The limits are a little above the worst seen among photos, drawings and screenshots that were saved as JPEG at
qualities 15 to 98, WebP and AVIF, and resized with Lanczos, bicubic, bilinear and box filters.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.common.lazy import lazy_property
from lookalike.duplicates.compare.pixels.overlay import Overlay
from lookalike.duplicates.compare.pixels.residual import CONTRASTS, Residual, residual_of
from lookalike.matching.marks import contrast_of
from lookalike.matching.pyramid import Floats
from lookalike.matching.tones import Mask

_ROUNDING, _NOISE_PER_STEP, _MOST_NOISE = 0.25, 0.045, 5.0
"""The mean error in levels: from rounding, for each unit of a JPEG's mean quantisation step, and at worst."""
_RINGING, _ALIASING = 0.005, 0.04
"""The mean error as a share of the contrast: from clipped ringing, and from resampling or subsampled chroma."""
_PEAK_TO_MEAN, _PEAK_TO_LIMIT, _LEAST_PEAK = 10, 5, 2.0
"""The worst pixel may be so many times the mean that was found, and the mean that was allowed."""
_FINE_PEAK_TO_MEAN, _EDGE_PEAK = 5.2, 0.068
"""In resampled luma, where a digit or an eye shows: times the mean of the bands around, and of the contrast."""
_FEWEST_FOR_A_MEAN = 50
_BROAD_SHARE = 0.6  # Of the errors, this much is left two levels further up.
_BLUR_SLACK, _BLUR_PER_STEP, _FILTER_BLUR = 0.06, 0.003, 0.45
"""Variances in pixels: the noise of the estimate, what a JPEG loses, and the softest resampling filter."""
_UNSEEN_BLUR = 0.05  # Of the noise. In a smooth picture, the estimate of blur is loose, and blur changes little.
_SATURATION_SLACK, _TINT_SLACK, _TINT_PER_STEP = 0.03, 0.1, 0.012
_MOST_SATURATION = 1.12
_MOST_SHIFT = 0.75  # Pixels. Programs differ by half of one in where they put a resized picture's edges.


class _Check(NamedTuple):
    residual: Residual
    is_resampled: bool
    share: float = 1.0
    is_finest: bool = False


class Differences:
    """Measured once, and held against any degree of compression."""

    def __init__(self, overlay: Overlay) -> None:
        self._overlay = overlay

    def are_explained(self, step: float, *, of_fine: bool = False, but_finest: bool = False) -> bool:
        """Whether the coarse picture could be the fine one, saved with this mean quantisation step.

        With `of_fine`, the other way round. `but_finest` leaves the finest luma to a check that knows the filter.
        """
        overlay = self._overlay
        if overlay.shift > _MOST_SHIFT * (overlay.fine.size != overlay.coarse.size) or overlay.level > 1:
            return False
        noise = min(_ROUNDING + _NOISE_PER_STEP * step, _MOST_NOISE)
        softening = -overlay.softening if of_fine else overlay.softening
        most_blur = _BLUR_SLACK + _BLUR_PER_STEP * step + _FILTER_BLUR * (not overlay.is_same_grid)
        excess = max(softening - most_blur, -_BLUR_SLACK - softening) / 8  # As a share of level 1's Laplacian.
        if excess * overlay.curvature > _UNSEEN_BLUR * noise:
            return False
        return (
            (but_finest or _passes(self._luma, noise))
            and all(_passes(check, noise) for check in self._broad_and_chroma)
            and self._saturation_change <= _TINT_SLACK + _TINT_PER_STEP * step
        )

    @lazy_property
    def _contrast(self) -> NDArray[np.uint8]:
        return contrast_of(*self._overlay.lumas)

    @lazy_property
    def _luma(self) -> _Check:
        overlay = self._overlay
        return _Check(
            residual_of(*overlay.lumas, self._contrast, overlay.inside), not overlay.is_same_grid, is_finest=True
        )

    @lazy_property
    def _broad_and_chroma(self) -> list[_Check]:
        """A faint change shows further up the pyramid, where noise has averaged out."""
        overlay, inside = self._overlay, np.ascontiguousarray(self._overlay.inside[::2, ::2])
        broad = _broad(overlay.lumas[0] - overlay.lumas[1], self._contrast, overlay.inside)
        checks = [_Check(broad, not overlay.is_same_grid, _BROAD_SHARE)]
        for ours, theirs in zip(*(cv2.split(chroma + np.float32(128)) for chroma in overlay.chromas), strict=True):
            planes = np.asarray(ours, np.float32), np.asarray(theirs, np.float32)
            # Where luma is clipped or rings, chroma suffers too.
            contrast = np.maximum(contrast_of(*planes), self._contrast[::2, ::2] >> 3)
            checks.append(_Check(residual_of(*planes, contrast, inside), True))
        return checks

    @lazy_property
    def _saturation_change(self) -> float:
        """In levels. It is spread over all pixels, so it can be told far below the noise."""
        ours, theirs = (np.asarray(cv2.pyrDown(chroma), np.float32).ravel() for chroma in self._overlay.chromas)
        energy = float(ours @ ours) + 1e-6
        gain, spread = float(ours @ theirs) / energy, float(np.sqrt(energy / len(ours)))
        if gain > _MOST_SATURATION and spread > 1:  # Compression only dulls, however little of the picture has colour.
            return np.inf
        return max(0.0, abs(gain - 1) - _SATURATION_SLACK) * spread


def _broad(difference: Floats, contrast: NDArray[np.uint8], inside: Mask) -> Residual:
    broad = np.asarray(cv2.pyrDown(cv2.pyrDown(difference * inside)), np.float32)
    nearby = np.ascontiguousarray(cv2.dilate(contrast[::2, ::2], np.ones((3, 3), np.uint8))[::2, ::2], np.uint8)
    return residual_of(broad, np.zeros_like(broad), nearby, np.ones_like(nearby))


def _passes(check: _Check, noise: float) -> bool:
    counts, means, peaks = check.residual
    most = check.share * (noise + (_ALIASING if check.is_resampled else _RINGING) * CONTRASTS)
    is_sampled = counts >= _FEWEST_FOR_A_MEAN
    typical = np.where(is_sampled, means, most)
    if check.is_finest and check.is_resampled:
        near = [np.convolve(each, (1, 2, 1), "same") for each in (counts * means, counts)]
        spread = _FINE_PEAK_TO_MEAN * near[0] / np.maximum(near[1], 1) + _EDGE_PEAK * CONTRASTS
    else:
        spread = _PEAK_TO_MEAN * typical + _ALIASING * CONTRASTS
    most_peak = _LEAST_PEAK + np.minimum(spread, _PEAK_TO_LIMIT * most + _ALIASING * CONTRASTS)
    return bool((typical <= most).all() and (peaks <= most_peak).all())
