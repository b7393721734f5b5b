"""What two pictures have in common: the same picture, the same object in another shot, or nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lookalike.copies.extent import Extent, corners, extent, shared_areas
from lookalike.copies.geometry import Affine, Alignment
from lookalike.copies.keypoints import Features
from lookalike.copies.overlap import Overlap, lay_over

BEST_COPY_SCORE = 0.99
"""1 is kept for files whose bytes agree."""

_LEAST_EVIDENCE = 2.5
_AMPLE_EVIDENCE = 12
_MOST_MISFIT = 0.06
_MOST_CHANGED = 0.25
_MOST_LAYOUT_BITS = 40
_MOST_PLAIN_DIFFERENCE = 4.0


@dataclass(frozen=True, eq=False)
class Copy:
    """Two pictures whose pixels agree where `affine` lays the first on the second."""

    pictures: tuple[Features, Features]
    affine: Affine
    evidence: float
    shared: tuple[float, float]
    overlap: Overlap

    @cached_property
    def extents(self) -> tuple[Extent, Extent]:
        first, second = self.pictures
        return (
            extent(first, second, self.affine, self.shared[0]),
            extent(second, first, np.linalg.inv(self.affine), self.shared[1]),
        )

    @property
    def is_upright(self) -> bool:
        """Neither mirrored nor turned on its side."""
        return bool(min(self.affine[0, 0], self.affine[1, 1]) > abs(self.affine[0, 1]))

    @cached_property
    def score(self) -> float:
        """From 0.5 to `BEST_COPY_SCORE`: lower for each edit, and the less the two share."""
        overlap = self.overlap
        loss = 2 * overlap.misfit + overlap.changed_share + overlap.difference / 150
        loss += (2 - sum(self.shared)) / 2 + 0.05 * (not self.is_upright)
        return round(0.5 + (BEST_COPY_SCORE - 0.5) / (1 + 2 * loss), 4)


def find_copy(first: Features, second: Features, alignments: list[Alignment], least_shared: float = 0) -> Copy | None:
    """Lay the two over each other in each way that is proposed, until their pixels agree."""
    for affine, evidence in _proposals(first, second, alignments):
        shared = shared_areas(first, second, affine)
        if max(shared) < 0.5 or min(shared) <= least_shared:
            continue
        overlap = lay_over(first, second, affine)
        if overlap and _agrees(overlap, evidence):
            return Copy((first, second), affine, evidence, shared, overlap)
    return None


def same_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether one width and height could be the other, scaled and rounded."""
    return abs(first[0] * second[1] - first[1] * second[0]) <= max(*first, *second)


def _proposals(first: Features, second: Features, alignments: list[Alignment]) -> Iterator[tuple[Affine, float]]:
    edge_to_edge = np.diag([second.frame[0] / first.frame[0], second.frame[1] / first.frame[1], 1])
    for alignment in alignments:
        if alignment.evidence >= max(_LEAST_EVIDENCE, alignments[0].evidence / 2):
            if np.abs(corners(first, alignment.affine - edge_to_edge)).max() < 1:
                yield edge_to_edge, alignment.evidence
                return
            yield alignment.affine, alignment.evidence
    layout_bits = int.from_bytes((first.layouts ^ second.layouts).tobytes()).bit_count()
    if layout_bits <= _MOST_LAYOUT_BITS and same_shape((first.width, first.height), (second.width, second.height)):
        yield edge_to_edge, 0.0


def _agrees(overlap: Overlap, evidence: float) -> bool:
    """The fewer points agree, the less the pixels may differ."""
    if overlap.misfit > _MOST_MISFIT:
        return False
    if evidence >= _AMPLE_EVIDENCE:
        return overlap.changed_share <= _MOST_CHANGED
    if evidence and overlap.textured.sum() >= 12:
        return overlap.changed_share <= _MOST_CHANGED / 2
    return not overlap.changed_share and overlap.difference <= _MOST_PLAIN_DIFFERENCE
