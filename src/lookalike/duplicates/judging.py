"""Comparing two contents: the index proposes, and the originals decide."""

import logging
from collections.abc import Callable

import numpy as np
from cachetools import LRUCache

from lookalike.duplicates.best_copy import preference
from lookalike.duplicates.candidate import Candidate
from lookalike.duplicates.comparison import Comparison, Preference
from lookalike.duplicates.confirmation import confirm
from lookalike.duplicates.estimate.thumbnails import looks_unedited, propose
from lookalike.duplicates.findings import Findings
from lookalike.duplicates.originals import Original
from lookalike.errors import PictureError
from lookalike.matching.keypoints import FRAME
from lookalike.matching.ransac import Affine
from lookalike.matching.verification import BEST_COPY_SCORE, Copy, same_shape

log = logging.getLogger(__name__)

MOST_THREADS = 6
"""Each holds two originals at full size."""
_KEPT_PIXELS = 30_000_000
"""Of decoded originals, for each thread. At least two are kept, however large."""


def estimate(first: Candidate, second: Candidate) -> Comparison | None:
    """From the index alone. None if the two are not duplicates."""
    if first.shot.differs_from(second.shot):
        return None
    has_other_time = first.shot.has_other_time(second.shot)
    if first.look == second.look:
        return Comparison(BEST_COPY_SCORE, Preference(), True, (True, True), is_doubtful=has_other_time)
    if not (first.record and second.record and (proposal := propose(first, second))):
        return None
    copy, is_doubtful = proposal.copy, proposal.is_doubtful or has_other_time
    is_plain = looks_unedited(copy)
    if has_other_time and not is_plain:
        return None
    reduces_to = (
        is_plain and first.pixel_count >= second.pixel_count,
        is_plain and first.pixel_count <= second.pixel_count,
    )
    return Comparison(copy.score, preference(first, second, copy), False, reduces_to, is_doubtful=is_doubtful)


class Judge:
    """For one thread. `path_of` gives a file that was read in this call and held the content, if there is one."""

    def __init__(self, findings: Findings, path_of: Callable[[Candidate], bytes | None]) -> None:
        self._findings, self._path_of = findings, path_of
        self._originals: LRUCache[bytes, Original] = LRUCache(
            _KEPT_PIXELS, lambda original: min(original.candidate.pixel_count + 100_000, _KEPT_PIXELS // 2)
        )

    def compare(self, first: Candidate, second: Candidate, estimated: Comparison | None = None) -> Comparison | None:
        """None unless the two are duplicates. `estimated` saves estimating again."""
        if first.shot.differs_from(second.shot):
            return None
        if self._path_of(first) and self._path_of(second):
            try:
                if first.hash < second.hash:
                    return self._confirmed(first, second)
                compared = self._confirmed(second, first)
                return compared and compared.reversed()
            except PictureError as error:
                log.warning("not compared in full: %s", error)
        estimated = estimated or estimate(first, second)
        return None if not estimated or estimated.is_doubtful else estimated

    def original(self, candidate: Candidate) -> Original:
        if candidate.hash not in self._originals:
            self._originals[candidate.hash] = Original(candidate, self._path_of(candidate) or b"")
        return self._originals[candidate.hash]

    def _confirmed(self, first: Candidate, second: Candidate) -> Comparison | None:
        if (key := (first.hash, second.hash)) in self._findings:
            return Comparison.from_json(self._findings[key])
        copy, is_doubtful = None, False
        if first.look != second.look:
            if not (first.record and second.record):  # With keypoints, they may yet be found alike.
                return None
            if not (proposal := propose(first, second)):
                self._findings[key] = None
                return None
            copy, is_doubtful = proposal
        finding, compared = confirm(self.original(first), self.original(second), _affine_of(copy)), None
        is_doubtful = is_doubtful and not (finding and finding.has_writing)
        needs_to_be_plain = is_doubtful or first.shot.has_other_time(second.shot)
        if finding and (any(finding.reduces_to) or not needs_to_be_plain):
            score, chosen = copy.score if copy else BEST_COPY_SCORE, preference(first, second, copy, finding)
            compared = Comparison(score, chosen, *finding[:3], finding.own, is_confirmed=True)
        self._findings[key] = compared
        return compared


def _affine_of(copy: Copy | None) -> Affine | None:
    """In units of the long sides. None for edge to edge."""
    if not copy or (copy.is_plain_resize and same_shape(*((each.width, each.height) for each in copy.pictures))):
        return None
    return np.diag([1 / FRAME, 1 / FRAME, 1]) @ copy.affine @ np.diag([FRAME, FRAME, 1])
