"""Files that must never be taken for copies, however alike they look."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from lookalike.images.picture import Origin


@dataclass
class Shot:
    """All that some files say about the one exposure that they come from."""

    captured: str | None = None
    exposure: tuple[float | None, ...] = Origin.exposure
    raw_names: set[bytes] = field(default_factory=set)
    other_names: set[bytes] = field(default_factory=set)
    """File names without their extensions, in lower case."""

    @classmethod
    def of(cls, origin: Origin, names: Iterable[bytes]) -> "Shot":
        shot = cls(origin.captured, origin.exposure)
        stems = shot.raw_names if origin.format == "RAW" else shot.other_names
        stems.update(name.lower().partition(b".")[0] or name for name in names)
        return shot

    def differs_from(self, other: "Shot") -> bool:
        """A burst, a bracket, or a RAW file and its JPEG. What only one of them says is no difference."""
        # An editor may drop the fraction of a second, or round an exposure time.
        if self.captured and other.captured and not _same_moment(self.captured, other.captured):
            return True
        for ours, theirs in zip(self.exposure, other.exposure, strict=True):
            if ours is not None and theirs is not None and not math.isclose(ours, theirs, rel_tol=0.02):
                return True
        return not (self.raw_names.isdisjoint(other.other_names) and self.other_names.isdisjoint(other.raw_names))

    def include(self, other: "Shot") -> None:
        self.captured = max(self.captured, other.captured, key=lambda text: len(text or ""))
        pairs = zip(self.exposure, other.exposure, strict=True)
        self.exposure = tuple(theirs if ours is None else ours for ours, theirs in pairs)
        self.raw_names |= other.raw_names
        self.other_names |= other.other_names


def _same_moment(first: str, second: str) -> bool:
    (time, _, fraction), (other_time, _, other_fraction) = first.partition("."), second.partition(".")
    return time == other_time and (
        not fraction or not other_fraction or fraction.rstrip("0") == other_fraction.rstrip("0")
    )
