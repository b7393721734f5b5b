"""Which of two files was saved from the other, as far as JPEG's quantisation tells.

The limits lie between what parents and their children showed, for 20 pairs of qualities from 50 to 100.
"""

from lookalike.common.lazy import lazy_property
from lookalike.duplicates.estimate.detail import shows_enlargement
from lookalike.duplicates.originals import Original
from lookalike.matching.full_size.ghosts import Ghost, ghost
from lookalike.matching.full_size.overlay import Overlay
from lookalike.matching.full_size.planes import Planes
from lookalike.matching.ransac import Affine, inverse, zoom

_STRAYS_OF_A_CHILD, _STRAYS_OF_AN_ENLARGEMENT, _STRAYS_OF_A_STRANGER = 0.03, 0.06, 0.1
_FULL_SPREAD, _FAITHFUL_SPREAD, _CLEARLY_WIDER = (0.93, 1.3), 0.25, 0.12
"""`Ghost.spread` of a child; of a parent whose child is all but lossless; and between a child and its parent."""
_MOST_ENLARGEMENT = 4.5


class Ancestry:
    def __init__(self, fine: Original, coarse: Original, overlay: Overlay) -> None:
        self._fine, self._coarse, self._overlay = fine, coarse, overlay

    @lazy_property
    def sign(self) -> int:
        """+1 if the coarse one was saved from the fine one, -1 for the reverse, and 0 if nothing tells."""
        if self._overlay.shift or self._overlay.level > 1 or zoom(self._overlay.to_fine) > _MOST_ENLARGEMENT:
            return 0
        if not self._overlay.is_same_grid:
            ours = self._fine_ghost
            is_predicted = ours and ours.strays <= _STRAYS_OF_AN_ENLARGEMENT and _has_full_spread(ours)
            return -bool(is_predicted or self._lacks_detail())
        return _is_child(self._coarse_ghost, self._fine_ghost) - _is_child(self._fine_ghost, self._coarse_ghost)

    @property
    def may_be_enlarged(self) -> bool:
        """The coarse one predicts the fine one too well to be let go, even if not well enough to lead."""
        if self.sign or zoom(self._overlay.to_fine) > _MOST_ENLARGEMENT:
            return self.sign < 0
        ours = self._fine_ghost
        return bool(ours and ours.strays <= _STRAYS_OF_A_STRANGER and _has_full_spread(ours))

    @property
    def are_unrelated(self) -> bool:
        """On one grid, neither predicts the other: each has noise of its own, as two shots from a tripod have."""
        return all(each and each.strays > _STRAYS_OF_A_STRANGER for each in (self._fine_ghost, self._coarse_ghost))

    def _lacks_detail(self) -> bool:
        large, small = self._fine.candidate, self._coarse.candidate
        ratio = max(large.size) / max(small.size)
        return bool(large.record and small.record) and shows_enlargement(large.features, small.features, ratio)

    @lazy_property
    def _fine_ghost(self) -> Ghost | None:
        return _ghost(self._fine, self._overlay.fine, self._overlay.coarse, inverse(self._overlay.to_fine))

    @lazy_property
    def _coarse_ghost(self) -> Ghost | None:
        return _ghost(self._coarse, self._overlay.coarse, self._overlay.fine, self._overlay.to_fine)


def _is_child(own: Ghost | None, other: Ghost | None) -> bool:
    if not own:
        return bool(other and other.strays <= _STRAYS_OF_A_CHILD and other.spread < _FAITHFUL_SPREAD)
    if own.strays > _STRAYS_OF_A_CHILD:
        return False
    return own.spread > other.spread + _CLEARLY_WIDER if other else _has_full_spread(own)


def _has_full_spread(own: Ghost) -> bool:
    return _FULL_SPREAD[0] < own.spread < _FULL_SPREAD[1]


def _ghost(file: Original, planes: Planes, other: Planes, to_other: Affine) -> Ghost | None:
    steps = file.inventory.steps
    return None if steps is None else ghost(planes, steps, file.inventory.orientation, other, to_other)
