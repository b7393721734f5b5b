"""The traces that compressing and enlarging leave in what one picture predicts of another."""

from typing import NamedTuple

import numpy as np

from lookalike.duplicates.compare.pixels.dct import block_coefficients
from lookalike.duplicates.compare.pixels.prediction import Prediction
from lookalike.matching.pyramid import Floats

_ROUNDING = 0.4  # The spread that rounding both pictures to 8 bits gives a coefficient.
_FEW_COEFFICIENTS, _FEWEST_COEFFICIENTS = 10, 64
_FEWEST_BLOCKS = 24
_FEW_STRAYS, _SOME_STRAYS, _MANY_STRAYS = 0.02, 0.06, 0.1
_FULL_SPREAD, _NARROW_SPREAD = (0.85, 1.3), 0.65
_NOISE_POWER = 0.1  # Of rounding, in squared levels.
_FREQUENCY = np.add.outer(np.arange(8), np.arange(8)).ravel()


class Ghost(NamedTuple):
    """How well a JPEG's DCT coefficients are predicted, by the principle of Farid's JPEG ghosts (2009)."""

    strays: float
    """The share of the predictions that miss by more than half a quantisation step."""
    spread: float
    """The typical miss, against what quantisation alone gives."""

    @property
    def fits(self) -> bool:
        """Saving the prediction would give this JPEG."""
        return self.strays < _FEW_STRAYS and self.spread < _FULL_SPREAD[1]

    @property
    def nearly_fits(self) -> bool:
        """As after a slight edit."""
        return self.strays < _SOME_STRAYS and self.spread < _FULL_SPREAD[1]

    @property
    def is_child(self) -> bool:
        """The misses fill the steps evenly, so the prediction knows nothing of this quantisation."""
        return self.fits and self.spread > _FULL_SPREAD[0]

    @property
    def is_parent(self) -> bool:
        """The prediction has been through this very quantisation."""
        return self.spread < _NARROW_SPREAD

    @property
    def is_stranger(self) -> bool:
        return self.strays > _MANY_STRAYS


def ghost(prediction: Prediction, steps: Floats) -> Ghost | None:
    """None if too few coefficients are other than zero."""
    actual, plain, toned = (
        block_coefficients(each)[:, 1:] for each in (prediction.actual, prediction.predicted, _toned(prediction))
    )
    is_clean = block_coefficients(prediction.is_clipped.astype(np.float32))[:, 0] == 0
    step = np.broadcast_to(steps.ravel()[1:], actual.shape)
    stored = np.rint(actual / step) * step
    is_kept = (stored != 0) & (is_clean[:, None] | (is_clean.sum() < _FEWEST_BLOCKS))
    if is_kept.sum() < _FEWEST_COEFFICIENTS:
        return None
    # A gain for each frequency takes up an unknown filter, but is biased where the steps are coarse.
    gains = ((actual * toned * is_kept).sum(axis=0) + 1) / ((toned * toned * is_kept).sum(axis=0) + 1)
    return min(_ghost(np.abs(stored - predicted)[is_kept], step[is_kept]) for predicted in (plain, gains * toned))


def _ghost(misses: Floats, step: Floats) -> Ghost:
    most = step / 2 + 2 * _ROUNDING
    spread = np.sqrt(np.mean(np.minimum(misses, 2 * most) ** 2 / (step**2 / 12 + _ROUNDING**2)))
    return Ghost(float(np.mean(misses > most)), float(spread))


def noise_tilt(prediction: Prediction) -> float:
    """The largest errors at middle frequencies, against those at low ones. JPEG's steps rise, and WebP's do not."""
    errors = np.abs(block_coefficients(prediction.actual - prediction.predicted))
    if not errors.size:
        return np.inf
    low, middle = (np.quantile(errors[:, (a <= _FREQUENCY) & (b >= _FREQUENCY)], 0.99) for a, b in ((1, 2), (4, 8)))
    return float(middle / (low + 0.1))


def finer_detail(prediction: Prediction, scale: float) -> float:
    """The powers of ten by which a picture exceeds its enlarged copy, at frequencies that the copy cannot hold."""
    side = prediction.actual.shape[-1]
    taper = np.outer(hann := np.hanning(side + 2)[1:-1], hann)
    spectra = (np.fft.fft2((each - each.mean(axis=(1, 2), keepdims=True)) * taper) for each in prediction[:2])
    actual, predicted = (
        np.square(np.abs(each)).mean(axis=0) / np.square(taper).sum() + _NOISE_POWER for each in spectra
    )
    frequency = np.maximum.outer(*[2 * np.abs(np.fft.fftfreq(side))] * 2)
    band = (frequency > min(1 / scale, 0.9)) & (frequency < max(1.5 / scale, 0.4))
    return float(np.log10(actual / predicted)[band].mean()) if band.any() else 0


def finer_coefficients(prediction: Prediction, scale: float, steps: Floats) -> float:
    """Like `finer_detail`, for a JPEG: it counts stored coefficients, so the edges of its blocks pass for no detail."""
    is_finer = np.maximum.outer(np.arange(8), np.arange(8)).ravel() >= min(7, np.ceil(8 / scale))
    actual, predicted = (
        np.count_nonzero(np.rint(block_coefficients(each) / steps.ravel())[:, is_finer]) for each in prediction[:2]
    )
    return float(np.log10((actual + _FEW_COEFFICIENTS) / (predicted + _FEW_COEFFICIENTS)))


def zeroed_share(prediction: Prediction) -> float:
    """Of the low frequencies that the prediction has, those that the picture lacks, as after a coarser JPEG."""
    actual, predicted = (
        np.abs(block_coefficients(each)[:, (_FREQUENCY > 0) & (_FREQUENCY < 6)]) for each in prediction[:2]
    )
    return float(np.mean((actual < 1) & (predicted > 3))) if actual.size else 0


def _toned(prediction: Prediction) -> Floats:
    """With the picture's contrast in each window, so that a change of tone leaves the trace."""
    actual, predicted = (each - each.mean(axis=(1, 2), keepdims=True) for each in prediction[:2])
    gains = ((actual * predicted).sum(axis=(1, 2)) + 1) / ((predicted * predicted).sum(axis=(1, 2)) + 1)
    return np.asarray(predicted * gains[:, None, None], np.float32)
