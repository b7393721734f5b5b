"""Whether two pictures are the same one, cut or edited, rather than two shots of one scene."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lookalike.common.lazy import lazy_property
from lookalike.matching.extent import Extent, corners, extent, shared_areas
from lookalike.matching.keypoints import FRAME, Features
from lookalike.matching.overlap import Overlap, lay_over
from lookalike.matching.ransac import Affine, Alignment, inverse

LEAST_COPY_SCORE, BEST_COPY_SCORE = 0.5, 0.99
"""1 is kept for files whose bytes agree."""

_AMPLE_EVIDENCE = 12
_LEAST_EVIDENCE = 3.0
_MOST_DISTORTION = 0.8
_LEAST_TILT = 0.026  # The tangent of 1.5°.
_CENTRED = 1.2
_OTHER_EXPOSURE, _FEW_CELLS = 18, 130
_SMALL_PART = 0.08
_MOST_LAYOUT_BITS, _UNRELATED_LAYOUT_BITS = 48, 96  # Of 512.


@dataclass(frozen=True, eq=False)
class Copy:
    """Two pictures, with the first laid on the second by `affine`."""

    pictures: tuple[Features, Features]
    affine: Affine
    evidence: float
    is_square: bool
    """Rotated by right angles only, as far as the points can tell."""
    shared: tuple[float, float]
    overlap: Overlap

    @lazy_property
    def extents(self) -> tuple[Extent, Extent]:
        first, second = self.pictures
        return (
            extent(first, second, self.affine, self.shared[0]),
            extent(second, first, inverse(self.affine), self.shared[1]),
        )

    @property
    def reach(self) -> float:
        """How much the second shows, borders aside, in areas of the first."""
        return self.shared[0] * (1 + self.extents[1].further / self.shared[1])

    @property
    def is_upright(self) -> bool:
        """Neither mirrored nor rotated on its side."""
        return bool(min(self.affine[0, 0], self.affine[1, 1]) > abs(self.affine[0, 1]))

    @property
    def is_edge_to_edge(self) -> bool:
        return min(self.shared) > 0.99

    @property
    def is_plain_resize(self) -> bool:
        """The map is exactly that, and no estimate of it."""
        return np.array_equal(self.affine, _edge_to_edge(*self.pictures))

    @lazy_property
    def is_derived(self) -> bool:
        """One lies on the other as an editor leaves it, and a hand-held camera does not.

        That is square and inside; or tilted, either about the centre or with its corners filled in.
        """
        if self.is_square:
            return max(self.shared) > 0.985 or min(side.further for side in self.extents) < 0.01
        slopes = np.abs(self.affine[0, :2])
        is_tilted = bool(slopes.min() > _LEAST_TILT * slopes.max())
        shift = corners(self.pictures[0], self.affine).mean(axis=0) - np.divide(self.pictures[1].frame, 2)
        if np.abs(shift).max() < _CENTRED:
            return is_tilted or max(self.shared) > 0.999
        return is_tilted and any(side.added > 0.01 + 2 * side.further for side in self.extents)

    @lazy_property
    def score(self) -> float:
        """From `LEAST_COPY_SCORE` to `BEST_COPY_SCORE`: lower for each edit, and the less the two share."""
        overlap = self.overlap
        loss = 2 * overlap.misfit + overlap.changed_share + overlap.difference / 150
        loss += (2 - sum(self.shared)) / 2 + 0.05 * (not self.is_upright)
        return round(LEAST_COPY_SCORE + (BEST_COPY_SCORE - LEAST_COPY_SCORE) / (1 + 2 * loss), 4)


def find_copy(
    first: Features, second: Features, alignments: list[Alignment], least_shared: tuple[float, float]
) -> Copy | None:
    """Lay the two over each other in each way that is proposed, until their pixels agree."""
    for affine, evidence, is_square in _proposals(first, second, alignments):
        shared = shared_areas(first, second, affine)
        if (
            min(shared) > least_shared[0]
            and max(shared) > least_shared[1]
            and (overlap := lay_over(first, second, affine))
        ):
            copy = Copy((first, second), affine, evidence, is_square, shared, overlap)
            if _pixels_agree(copy):
                return copy
    return None


def laid_edge_to_edge(first: Features, second: Features) -> Copy | None:
    """Whatever their pixels say. None if they differ in shape, or look nothing alike even from afar."""
    if _layout_bits(first, second) > _UNRELATED_LAYOUT_BITS or not same_shape(
        (first.width, first.height), (second.width, second.height)
    ):
        return None
    overlap = lay_over(first, second, affine := _edge_to_edge(first, second))
    return Copy((first, second), affine, 0.0, True, (1.0, 1.0), overlap) if overlap else None


def same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether one width and height could be the other, scaled and rounded."""
    return abs(first[0] * second[1] - first[1] * second[0]) <= max(*first, *second)


def _proposals(first: Features, second: Features, alignments: list[Alignment]) -> Iterator[tuple[Affine, float, bool]]:
    """Edge to edge, which is exact and is all that a picture with few points has; then what the points suggest."""
    edge_to_edge = _edge_to_edge(first, second)
    pixel = FRAME / min(first.decoded_side, second.decoded_side, FRAME)
    alignments = [each for each in alignments if each.evidence >= max(_LEAST_EVIDENCE, alignments[0].evidence / 2)]
    for alignment in alignments:
        if np.abs(corners(first, alignment.affine - edge_to_edge)).max() < pixel:
            yield edge_to_edge, alignment.evidence, True
            return
    if _layout_bits(first, second) <= _MOST_LAYOUT_BITS and same_shape(
        (first.width, first.height), (second.width, second.height)
    ):
        yield edge_to_edge, 0.0, True
    for alignment in alignments:
        shear, rotation = alignment.distortions
        if shear <= _MOST_DISTORTION:
            yield alignment.affine, alignment.evidence, rotation <= _MOST_DISTORTION


def _edge_to_edge(first: Features, second: Features) -> Affine:
    return np.diag([second.frame[0] / first.frame[0], second.frame[1] / first.frame[1], 1])


def _layout_bits(first: Features, second: Features) -> int:
    return int.from_bytes((first.layouts ^ second.layouts).tobytes()).bit_count()


def _pixels_agree(copy: Copy) -> bool:
    """The less the points and the outlines say for an edit, the less the pixels may differ."""
    misfit, changed = copy.overlap.misfit, copy.overlap.changed_share
    is_plain = copy.overlap.textured.sum() < 12
    if misfit > 0.06 or changed > 0.4:
        return False
    if not copy.evidence or (is_plain and copy.evidence < _AMPLE_EVIDENCE):
        return not changed and misfit <= 0.03 and copy.overlap.difference <= (2.5 if is_plain else 6)
    is_exposed_anew = copy.overlap.difference > _OTHER_EXPOSURE and copy.overlap.textured.sum() < _FEW_CELLS
    if is_exposed_anew and max(copy.shared) > 2 * min(copy.shared):  # A zoomed second shot of a distant view looks so.
        return False
    if not copy.is_derived:
        return copy.is_square and not changed and misfit <= 0.008
    if copy.evidence < _AMPLE_EVIDENCE or min(copy.shared) < _SMALL_PART:
        return changed <= 0.05 and misfit <= 0.03
    # A caption changes some cells and leaves the rest alone; a second shot disturbs them all a little.
    if changed > 0.12:
        return misfit <= 0.01
    return copy.is_edge_to_edge or misfit <= 0.03
