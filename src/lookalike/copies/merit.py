"""Which of two copies to keep: most of the picture, then most real detail, then least edited."""

from lookalike.copies.duplicate import Version
from lookalike.copies.verdict import Copy


def preference(first: Version, second: Version, copy: Copy) -> float:
    """Above 0 if the first is the better copy, below if the second is, and 0 if nothing tells."""
    ours, theirs = copy.extents
    if abs(ours.further - theirs.further) > 0.02:
        return ours.further - theirs.further
    return theirs.added - ours.added or first.file_size - second.file_size
