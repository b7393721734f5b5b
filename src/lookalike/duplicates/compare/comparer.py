"""Comparing two contents of any kind, once."""

import logging
from typing import Protocol

from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.compare.cache import Cache
from lookalike.duplicates.verdict import UNLIKE, Verdict
from lookalike.errors import PictureError

log = logging.getLogger(__name__)


class Comparator(Protocol):
    """For one kind of content."""

    def estimate(self, first: Candidate, second: Candidate) -> Verdict:
        """From the index alone."""

    def confirm(self, first: Candidate, second: Candidate) -> Verdict | None:
        """From the originals. None if either is out of reach."""


def compare(
    comparator: Comparator, cache: Cache, first: Candidate, second: Candidate, estimated: Verdict | None = None
) -> Verdict:
    """`estimated` saves estimating again, should the originals be out of reach."""
    if first.hash > second.hash:  # The answer must not depend on the order.
        return compare(comparator, cache, second, first, estimated and estimated.reversed()).reversed()
    if first.shot.differs_from(second.shot):
        return UNLIKE
    if (known := cache.get(key := (first.hash, second.hash), Verdict)) is not None:
        return known
    try:
        if (verdict := comparator.confirm(first, second)) is not None:
            if verdict.is_confirmed:
                cache.put(key, verdict)
            return verdict
    except PictureError as error:
        log.warning("not compared in full: %s", error)
    estimated = estimated or comparator.estimate(first, second)
    return UNLIKE if estimated.needs_confirming else estimated
