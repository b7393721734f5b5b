"""Which of two pictures that look the same was made from the other.

Size, bytes and format prove nothing, so each answer rests on a trace that shrinking or compressing leaves.
"""

import math
from typing import NamedTuple

import numpy as np

from lookalike.common.lazy import lazy_property
from lookalike.duplicates.compare.originals import Original
from lookalike.duplicates.compare.pixels.local_change import has_local_change
from lookalike.duplicates.compare.pixels.planes import Planes
from lookalike.duplicates.compare.pixels.prediction import Prediction, predict, predict_whole
from lookalike.duplicates.compare.pixels.replay import replayed_share
from lookalike.duplicates.compare.pixels.traces import (
    Ghost,
    finer_coefficients,
    finer_detail,
    ghost,
    noise_tilt,
    zeroed_share,
)

_FEW, _MOST, _NEARLY_ALL = 0.02, 0.9, 0.97
"""Shares of a replay's samples. Another encoder would differ in more than the last, and an edit in just a few."""
_NO_STRAYS = 0.004  # With no resizing in between, an encoder that rounds leaves none, and another codec's noise does.
_FLAT_NOISE = 1.2  # `noise_tilt` was at most 1.13 for WebP, and at least 1.25 wherever a JPEG's noise was larger.
_FALLING_NOISE = 0.8  # A change of tone lies in the low frequencies.
_ROUNDING_ERROR = 0.6  # Levels.
_CLEARLY_WIDER, _MANY_ZEROED = 0.1, 0.03
_MOST_ENLARGEMENT = 4.5
_WEIGHT_OF_ERRORS = 0.4


class _Limits(NamedTuple):
    """For a measure of the detail that only the larger of two pictures has."""

    none: float
    """Most enlargements stay under it, and hardly any original."""
    some: float
    """Enough, beside a second sign."""
    real: float
    """Enough alone: no enlargement reached it."""


_DETAIL, _STORED_DETAIL = _Limits(1.0, 1.35, 1.8), _Limits(0.12, 0.17, 0.8)


class Ancestry:
    """The two lie edge to edge. Picture 0 has at least as many pixels as picture 1."""

    def __init__(self, files: tuple[Original, Original], planes: tuple[Planes, Planes]) -> None:
        self._files, self._planes = files, planes
        self._is_resized = planes[0].shape != planes[1].shape
        self._scale = max(planes[0].shape) / max(planes[1].shape)
        self._predictions: dict[int, Prediction] = {}
        self._ghosts: dict[int, Ghost | None] = {}

    @lazy_property
    def proven(self) -> tuple[bool, bool]:
        """For each, whether saving the other again gives its very pixels. Then nothing else can differ."""
        return self._replayed[0] == 1, self._replayed[1] == 1

    def is_derived(self, own: int) -> bool:
        """To be asked once it is known that no more than size and compression lie between them."""
        has_trace = own == 1 and self._is_shrunk if self._is_resized else self._is_compressed(own)
        if not has_trace or max(self._replayed) > _NEARLY_ALL:
            return False
        predicted = predict_whole(self._planes[own], self._planes[1 - own], self._prediction(own).filter)
        is_exact = self.knows_the_filter if self._is_resized else bool(self._planes[own].jpeg)
        return not has_local_change(
            self._planes[own], predicted, is_lossless=not self._files[own].step, is_exact=is_exact
        )

    def _is_compressed(self, own: int) -> bool:
        ours, theirs = self._ghost(own), self._ghost(1 - own)
        if self._planes[own].jpeg:
            if self._have_same_steps:
                return False  # One flipped bit would look the same.
            return bool(ours and ours.fits and ours.strays < _NO_STRAYS and (ours.is_child or (theirs and theirs.fits)))
        file = self._files[own]
        if not file.step or file.candidate.metadata.format == "HEIF" or (theirs and not theirs.is_stranger):
            return False  # It may well be the master: cameras write HEIF.
        # WebP and AVIF leave the same trace as each other, so only a JPEG or a lossless file can hold one.
        is_told_apart = bool(theirs) or not self._files[1 - own].step
        return is_told_apart and noise_tilt(self._prediction(own)) < _FLAT_NOISE

    @lazy_property
    def sign(self) -> int:
        """A guess: +1 if picture 1 came from picture 0, -1 for the reverse, and 0 if nothing tells."""
        if self._is_resized:
            return -1 if self._is_enlarged else 0
        if self._have_same_steps:  # Saving again with them changes next to nothing.
            return 0
        if max(self._replayed) > _MOST:
            return self._sign_by_ghosts if all(self.proven) else _sign(self._replayed[1] - self._replayed[0], _FEW)
        return self._sign_by_ghosts or self._sign_by_a_third_file

    @property
    def knows_the_filter(self) -> bool:
        """The larger, shrunk with it, predicts the smaller to within the smaller's own quantisation."""
        if not self._is_resized:
            return False
        if not self._files[1].step:
            return self._prediction(1).error < min(_ROUNDING_ERROR, self._prediction(0).error)
        return bool((small := self._ghost(1)) and small.is_child)

    @property
    def are_unrelated(self) -> bool:
        """Neither predicts the other: each has noise of its own, as two shots from a tripod have."""
        return all(each and each.is_stranger for each in map(self._ghost, (0, 1)))

    @property
    def _have_same_steps(self) -> bool:
        first, second = (each.jpeg for each in self._planes)
        return bool(first and second and np.array_equal(first.upright_steps, second.upright_steps))

    @property
    def _sign_by_ghosts(self) -> int:
        first, second = self._ghost(0), self._ghost(1)
        if first and second and first.nearly_fits and second.nearly_fits:
            by_strays = _sign(first.strays - second.strays, _FEW) * (not first.is_parent and not second.is_parent)
            return by_strays or _sign(second.spread - first.spread, _CLEARLY_WIDER)
        return _sign(_direction(second) - _direction(first), 0)

    @property
    def _sign_by_a_third_file(self) -> int:
        """Which was compressed harder on its way, and then saved with finer steps than that left any use for."""
        if (tilt := noise_tilt(self._prediction(0))) > _FLAT_NOISE:
            return _sign(zeroed_share(self._prediction(1)) - zeroed_share(self._prediction(0)), _MANY_ZEROED)
        steps = [jpeg.upright_steps.mean() if (jpeg := each.jpeg) else 0 for each in self._planes]
        return _sign(math.log((steps[0] + 1) / (steps[1] + 1)), math.log(2)) * (tilt > _FALLING_NOISE)

    @lazy_property
    def _replayed(self) -> tuple[float, float]:
        first, second = self._planes
        return replayed_share(second, first), replayed_share(first, second)

    @lazy_property
    def _is_shrunk(self) -> bool:
        """The larger has detail that the smaller cannot give, and more than its own compression would add."""
        if self._scale <= _MOST_ENLARGEMENT and (small := self._ghost(1)) and small.is_parent:
            return False
        stored = self._stored_detail or 0
        if self._has_trace_of_shrinking:
            return stored > _STORED_DETAIL.some or self._detail > _DETAIL.some
        # The two measures of detail err together, so each backs the other only well above its limit.
        both = stored > 2 * _STORED_DETAIL.some and self._detail > _DETAIL.some
        return both or stored > _STORED_DETAIL.real or self._detail > _DETAIL.real

    @property
    def _is_enlarged(self) -> bool:
        if self._is_shrunk or not self._prediction(0).actual.std(axis=(1, 2)).any():
            return False
        if (small := self._ghost(1)) and small.is_parent:
            return True
        stored = self._stored_detail
        is_empty = self._detail < _DETAIL.none if stored is None else stored < _STORED_DETAIL.none
        large = self._ghost(0)
        return is_empty and not (small and (small.is_child or (large and small.nearly_fits and small < large)))

    @property
    def _has_trace_of_shrinking(self) -> bool:
        if self._planes[1].jpeg or not self._files[1].step:
            return self.knows_the_filter
        return bool(self._planes[0].jpeg) and noise_tilt(self._prediction(1)) < _FLAT_NOISE

    @lazy_property
    def _detail(self) -> float:
        """With a bonus if the larger predicts the smaller better than the reverse, as a parent does."""
        large, small = (self._prediction(own).error + 0.01 for own in (0, 1))
        return finer_detail(self._prediction(0), self._scale) + _WEIGHT_OF_ERRORS * min(3, math.log2(large / small))

    @lazy_property
    def _stored_detail(self) -> float | None:
        jpeg = self._planes[0].jpeg
        return finer_coefficients(self._prediction(0), self._scale, jpeg.upright_steps) if jpeg else None

    def _prediction(self, own: int) -> Prediction:
        if own not in self._predictions:
            self._predictions[own] = predict(self._planes[own], self._planes[1 - own])
        return self._predictions[own]

    def _ghost(self, own: int) -> Ghost | None:
        if own not in self._ghosts:
            jpeg = self._planes[own].jpeg
            self._ghosts[own] = ghost(self._prediction(own), jpeg.upright_steps) if jpeg else None
        return self._ghosts[own]


def _direction(own: Ghost | None) -> int:
    return 0 if not own else -1 if own.is_parent else own.nearly_fits


def _sign(difference: float, margin: float) -> int:
    return int(difference > margin) - int(difference < -margin)
