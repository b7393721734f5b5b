"""A content as the index knows it. What its files say keeps bursts, brackets and RAW files apart."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from lookalike.common.lazy import lazy_property
from lookalike.matching.keypoints import Features, unpack
from lookalike.media.metadata.facts import Metadata, capture_time
from lookalike.store.records import StoredEntry, parsed

_CRUSHING_STEP = 45  # JPEG quality 60.
_LONGEST_BURST_SECONDS = 60
"""Files further apart than this may be one picture with a corrected clock."""


@dataclass
class Shot:
    """All that some files say about the one exposure that they come from."""

    captured: str | None = None
    exposure: tuple[float | None, ...] = Metadata.exposure
    raw_names: set[bytes] = field(default_factory=set)
    other_names: set[bytes] = field(default_factory=set)
    """File names without their extensions, in lower case."""

    @classmethod
    def of(cls, metadata: Metadata, names: Iterable[bytes]) -> "Shot":
        shot = cls(metadata.captured, metadata.exposure)
        stems = shot.raw_names if metadata.format == "RAW" else shot.other_names
        stems.update(name.lower().rpartition(b".")[0] for name in names)
        return shot

    def differs_from(self, other: "Shot") -> bool:
        """A burst, a bracket, or a RAW file and its JPEG. What only one of them says is no difference."""
        if self.has_other_time(other) and not _are_far_apart(self.captured, other.captured):
            return True
        for ours, theirs in zip(self.exposure, other.exposure, strict=True):
            if (
                ours is not None and theirs is not None and not math.isclose(ours, theirs, rel_tol=0.02)
            ):  # An editor may round it.
                return True
        return not (self.raw_names.isdisjoint(other.other_names) and self.other_names.isdisjoint(other.raw_names))

    def has_other_time(self, other: "Shot") -> bool:
        return bool(self.captured and other.captured and not _same_moment(self.captured, other.captured))

    def admits(self, other: "Shot") -> bool:
        """Take in what `other` says, unless it differs."""
        if self.differs_from(other):
            return False
        self.captured = max(self.captured, other.captured, key=lambda text: len(text or ""))
        pairs = zip(self.exposure, other.exposure, strict=True)
        self.exposure = tuple(theirs if ours is None else ours for ours, theirs in pairs)
        self.raw_names |= other.raw_names
        self.other_names |= other.other_names
        return True


@dataclass(frozen=True, eq=False)
class Candidate:
    """One content, with all that is known about it."""

    record: bytes
    """Of its keypoints; empty if it has none."""
    look: bytes
    """Equal for contents whose pixels were the same at the size that was described."""
    hash: bytes
    metadata: Metadata
    size: tuple[int, int]
    file_size: int
    modified: int = 0
    """Of its oldest file."""
    names: tuple[bytes, ...] = ()
    is_preferred: bool = False
    """It has a file in a folder that the user prefers."""
    is_video: bool = False

    @classmethod
    def of(cls, record: bytes, look: bytes, files: Sequence[StoredEntry], is_preferred: bool = False) -> Self:
        file, names = files[0], tuple({os.path.basename(each.path) for each in files if not each.is_item})
        facts = file.hash, parsed(Metadata, file.metadata), (file.width, file.height), file.size
        return cls(record, look, *facts, min(each.stamp[1] for each in files), names, is_preferred, file.is_video)

    @property
    def pixel_count(self) -> int:
        return math.prod(self.size)

    @lazy_property
    def features(self) -> Features:
        return unpack(self.record)

    @lazy_property
    def shot(self) -> Shot:
        return Shot() if self.is_video else Shot.of(self.metadata, self.names)

    @property
    def encoding(self) -> tuple[object, ...]:
        """Files that agree in this were saved at one size and in one way."""
        way = None if self.is_lossless else (self.metadata.format, self.metadata.jpeg_step)
        return *self.size, way

    @property
    def is_raw(self) -> bool:
        return self.metadata.format == "RAW"

    @property
    def is_crushed(self) -> bool:
        return (self.metadata.jpeg_step or 0) > _CRUSHING_STEP

    @property
    def is_lossless(self) -> bool:
        return self.metadata.format in ("PNG", "TIFF", "BMP", "PPM")


def _are_far_apart(first: str | None, second: str | None) -> bool:
    ours, theirs = capture_time(first or ""), capture_time(second or "")
    return bool(ours and theirs and abs((ours - theirs).total_seconds()) >= _LONGEST_BURST_SECONDS)


def _same_moment(first: str, second: str) -> bool:
    """An editor may drop the fraction of a second."""
    (time, _, fraction), (other_time, _, other_fraction) = first.partition("."), second.partition(".")
    return time == other_time and (
        not fraction or not other_fraction or fraction.rstrip("0") == other_fraction.rstrip("0")
    )
