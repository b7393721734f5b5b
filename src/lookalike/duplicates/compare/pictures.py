"""The comparator for pictures, of one page or many."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from cachetools import LRUCache

from lookalike.duplicates.candidates.candidate import Candidate
from lookalike.duplicates.candidates.thumbnails import looks_unedited, propose
from lookalike.duplicates.compare.damage import compare_twins, may_be_twins, with_damage
from lookalike.duplicates.compare.originals import Original
from lookalike.duplicates.compare.pages import compare_pages
from lookalike.duplicates.compare.preference import preference
from lookalike.duplicates.verdict import DERIVED, DIFFERENT, UNLIKE, Side, Verdict
from lookalike.matching.keypoints import FRAME
from lookalike.matching.ransac import Affine
from lookalike.matching.verification import BEST_COPY_SCORE, LEAST_COPY_SCORE, Copy, same_shape

MOST_THREADS = 6
"""Each holds two originals at full size."""
_KEPT_PIXELS = 30_000_000
"""Of decoded originals, for each thread. At least two are kept."""
_LARGE_PAIR_PIXELS = 60_000_000

_large_pair = threading.Lock()


class PictureComparator:
    """For one thread. `path_of` gives a file that was read in this call and held the content, if there is one."""

    def __init__(self, path_of: Callable[[Candidate], bytes | None]) -> None:
        self._path_of = path_of
        self._originals: LRUCache[bytes, Original] = LRUCache(
            _KEPT_PIXELS, lambda original: min(original.candidate.pixel_count + 100_000, _KEPT_PIXELS // 2)
        )

    @staticmethod
    def estimate(first: Candidate, second: Candidate) -> Verdict:
        if first.shot.differs_from(second.shot):
            return UNLIKE
        has_other_time = first.shot.has_other_time(second.shot)
        if first.look == second.look:
            return Verdict(BEST_COPY_SCORE, DERIVED, DERIVED, same_pixels=True, needs_confirming=has_other_time)
        if not (first.record and second.record and (proposal := propose(first, second))):
            return Verdict(LEAST_COPY_SCORE, needs_confirming=True) if may_be_twins(first, second) else UNLIKE
        copy, is_doubtful = proposal
        is_plain = looks_unedited(copy)
        if has_other_time and not is_plain:
            return UNLIKE
        sides = (
            Side(is_plain and own.pixel_count <= other.pixel_count) for own, other in ((first, second), (second, first))
        )
        verdict = Verdict(copy.score, next(sides), next(sides), needs_confirming=is_doubtful or has_other_time)
        return replace(verdict, preference=preference(first, second, copy, verdict))

    def confirm(self, first: Candidate, second: Candidate) -> Verdict | None:
        if not (self._path_of(first) and self._path_of(second)):
            return None
        copy, is_doubtful = None, False
        if first.look != second.look and first.record and second.record:
            copy, is_doubtful = propose(first, second) or (None, False)
        is_proposed = bool(copy) or first.look == second.look
        if not (is_proposed or may_be_twins(first, second)):
            return UNLIKE
        with self._room_for(first, second):
            originals = self.original(first), self.original(second)
            verdict = compare_pages(*originals, _affine_of(copy)) if is_proposed else DIFFERENT
            must_be_plain = (is_doubtful and not verdict.clues.has_writing) or first.shot.has_other_time(second.shot)
            if must_be_plain and verdict.difference:
                verdict = DIFFERENT
            if not verdict.is_plain_copy and (twins := compare_twins(*originals)):
                return twins
            verdict = with_damage(verdict, *originals)
        if not verdict:
            return DIFFERENT
        verdict = replace(verdict, score=copy.score if copy else BEST_COPY_SCORE, is_confirmed=True)
        return replace(verdict, preference=preference(first, second, copy, verdict))

    def original(self, candidate: Candidate) -> Original:
        if candidate.hash not in self._originals:
            self._originals[candidate.hash] = Original(candidate, self._path_of(candidate) or b"")
        return self._originals[candidate.hash]

    @contextmanager
    def _room_for(self, first: Candidate, second: Candidate) -> Iterator[None]:
        """Large pictures are compared one pair at a time, and are not kept."""
        if first.pixel_count + second.pixel_count <= _LARGE_PAIR_PIXELS:
            yield
            return
        with _large_pair:
            try:
                yield
            finally:
                self._originals.clear()


def _affine_of(copy: Copy | None) -> Affine | None:
    """In units of the long sides. None for edge to edge."""
    if not copy or (copy.is_plain_resize and same_shape(*((each.width, each.height) for each in copy.pictures))):
        return None
    return np.diag([1 / FRAME, 1 / FRAME, 1]) @ copy.affine @ np.diag([FRAME, FRAME, 1])
