"""Whether one picture could be deleted for another. This asks more than `find_copy`."""

from dataclasses import dataclass
from functools import cached_property

from lookalike.copies.geometry import alignments
from lookalike.copies.keypoints import Features, unpack
from lookalike.copies.shots import Shot
from lookalike.copies.verdict import Copy, find_copy
from lookalike.images.picture import Origin

_LEAST_KEPT = 0.52
"""Of the larger picture, borders aside. A smaller part is a picture in its own right."""
_LEAST_CONTAINED = 0.8


@dataclass(frozen=True, eq=False)
class Version:
    """One content, with all that is known about it."""

    record: bytes
    origin: Origin
    file_size: int
    names: tuple[bytes, ...]

    @cached_property
    def features(self) -> Features:
        return unpack(self.record)

    @cached_property
    def shot(self) -> Shot:
        return Shot.of(self.origin, self.names)


def find_duplicate(first: Version, second: Version) -> Copy | None:
    if first.shot.differs_from(second.shot):
        return None
    ours, theirs = first.features, second.features
    copy = find_copy(ours, theirs, alignments(ours, theirs), least_shared=0.3)
    if not copy:
        return None
    kept = [extent.shared / (extent.shared + extent.further) for extent in copy.extents]
    if min(kept) < _LEAST_KEPT or max(kept) < _LEAST_CONTAINED:
        return None
    if ours.graphic and theirs.graphic and copy.overlap.changed_share:
        return None
    return copy
