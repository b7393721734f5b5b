"""Which of two pictures that look the same was made from the other.

Size, bytes and format prove nothing, so each answer rests on a trace that shrinking or compressing leaves.
"""

import math

import numpy as np

from lookalike.common.lazy import lazy_property
from lookalike.duplicates.compare.originals import Original
from lookalike.duplicates.compare.pixels.planes import Planes
from lookalike.duplicates.compare.pixels.prediction import Prediction, predict
from lookalike.duplicates.compare.pixels.replay import replays
from lookalike.duplicates.compare.pixels.traces import Ghost, finer_detail, ghost, noise_tilt

_FLAT_NOISE = 1.2  # `noise_tilt` was at most 1.13 for WebP, and at least 1.25 wherever a JPEG's noise was larger.
_ROUNDING_ERROR = 0.6  # Levels.
_REAL_DETAIL, _SOME_DETAIL, _NO_DETAIL = 1.5, 0.6, 0.9
"""Of `finer_detail`: more than any enlargement had; enough beside a trace of shrinking; and less than most photos."""
_WEIGHT_OF_ERRORS = 0.4
_MOST_ENLARGEMENT = 4.5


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
        first, second = self._planes
        return replays(second, first), replays(first, second)

    def is_derived(self, own: int) -> bool:
        """To be asked once it is known that no more than size and compression lie between them."""
        if self._is_resized:
            return own == 1 and self._is_shrunk
        ours, theirs = self._ghost(own), self._ghost(1 - own)
        if jpeg := self._planes[own].jpeg:
            other = self._planes[1 - own].jpeg
            if other and np.array_equal(jpeg.upright_steps, other.upright_steps):
                return False  # One flipped bit would look the same.
            return bool(ours and ours.fits and (ours.is_child or (theirs and theirs.fits)))
        if not self._files[own].step or (theirs and theirs.fits):
            return False
        # WebP, AVIF and HEIC leave the same trace as each other, so only a JPEG or a lossless file can hold one.
        is_told_apart = bool(theirs) or not self._files[1 - own].step
        return is_told_apart and noise_tilt(self._prediction(own)) < _FLAT_NOISE

    @lazy_property
    def sign(self) -> int:
        """A guess: +1 if picture 1 came from picture 0, -1 for the reverse, and 0 if nothing tells."""
        if self._is_resized:
            return -1 if self._is_enlarged else 0
        first, second = self._ghost(0), self._ghost(1)
        if first and second and first.fits and second.fits:
            return int(np.sign(second.spread - first.spread))
        return _direction(second) - _direction(first)

    @property
    def are_unrelated(self) -> bool:
        """Neither predicts the other: each has noise of its own, as two shots from a tripod have."""
        return all(each and each.is_stranger for each in map(self._ghost, (0, 1)))

    @lazy_property
    def _is_shrunk(self) -> bool:
        """The larger has detail that the smaller cannot give, and more than its own compression would add."""
        if self._scale > _MOST_ENLARGEMENT and self._detail > _REAL_DETAIL:
            return True
        if (small := self._ghost(1)) and small.is_parent:
            return False
        return self._detail > _SOME_DETAIL if self._has_trace_of_shrinking else self._weighed_detail > _REAL_DETAIL

    @property
    def _is_enlarged(self) -> bool:
        if self._detail > _REAL_DETAIL or self._is_shrunk or not self._prediction(0).actual.std(axis=(1, 2)).any():
            return False
        small, large = self._ghost(1), self._ghost(0)
        if small and small.is_parent:
            return True
        return not self._has_trace_of_shrinking and bool(
            (large and large.is_child) or self._weighed_detail < _NO_DETAIL
        )

    @property
    def _has_trace_of_shrinking(self) -> bool:
        """The larger predicts the smaller to within the smaller's own quantisation."""
        if not self._files[1].step:
            return self._prediction(1).error < min(_ROUNDING_ERROR, self._prediction(0).error)
        return bool((small := self._ghost(1)) and small.is_child)

    @lazy_property
    def _detail(self) -> float:
        return finer_detail(self._prediction(0), self._scale)

    @property
    def _weighed_detail(self) -> float:
        """A parent also predicts its child better than the child predicts it."""
        large, small = (self._prediction(own).error + 0.01 for own in (0, 1))
        return self._detail + _WEIGHT_OF_ERRORS * min(3, math.log2(large / small))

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
    return own.is_child - own.is_parent if own else 0
