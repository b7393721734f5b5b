"""What makes a group of copies, and what makes a group of similar pictures."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from lookalike.duplicates.candidates.candidate import Candidate, Shot
from lookalike.duplicates.candidates.linking import Links
from lookalike.duplicates.candidates.thumbnails import differ_in_fine_print
from lookalike.duplicates.compare.comparer import Comparator, compare
from lookalike.duplicates.compare.pictures import PictureComparator
from lookalike.duplicates.compare.similar import resemblance, sharpness
from lookalike.duplicates.group.best_copy import choice
from lookalike.duplicates.group.trees import Rank
from lookalike.duplicates.request import Request
from lookalike.duplicates.verdict import UNLIKE, Preference, Verdict
from lookalike.errors import PictureError
from lookalike.store.view import View

_KEPT_CANDIDATES = 64


class CommonRules:
    """For one set of linked contents, on one thread."""

    def __init__(self, request: Request, view: View, links: Links) -> None:
        self._request, self._links = request, links
        self._load = lru_cache(_KEPT_CANDIDATES)(partial(request.contents.candidate, view))

    def exists(self, picture: int) -> bool:
        return bool(self._request.file_states.files(picture))

    def may_lead(self, picture: int) -> bool:
        return bool(self._request.possible_firsts(picture))

    def compare(self, first: int, second: int) -> Verdict:
        request = self._request
        if request.hash(second) in request.apart.get(request.hash(first), ()):
            return UNLIKE
        if not (verdict := self._compare(first, second)):
            return verdict
        reach = request.is_within_reach(first) - request.is_within_reach(second)
        if reach and self.may_lead(first) and self.may_lead(second):
            return replace(verdict, choice=Preference(reach, "the other copy is offline"))
        ours, theirs = self._tree_rank(first), self._tree_rank(second)
        by_tree = Preference(
            (ours < theirs) - (ours > theirs), "the copies are equally good, and this folder keeps its files together"
        )
        return replace(verdict, choice=verdict.choice or by_tree)

    def member_test(self, leader: int) -> Callable[[int, Verdict], bool]:
        request, barred = self._request, set[bytes]()

        def admits(member: int, verdict: Verdict) -> bool:
            if request.hash(member) in barred:
                return False
            barred.update(request.apart.get(request.hash(member), ()))
            return True

        return admits

    def _tree_rank(self, number: int) -> Rank:
        return min(
            self._request.trees.rank(os.path.dirname(file.path)) for file in self._request.contents.files[number]
        )

    def _compare(self, first: int, second: int) -> Verdict:
        raise NotImplementedError


class CopyRules(CommonRules):
    def __init__(self, request: Request, view: View, links: Links, comparator: Comparator) -> None:
        super().__init__(request, view, links)
        self._comparator = comparator

    def seems_better(self, first: int, second: int) -> bool:
        ours, theirs = self._load(first), self._load(second)
        estimated = self._links[first].get(second) or self._comparator.estimate(ours, theirs)
        return bool(estimated and choice(ours, theirs, estimated).lead > 0)

    def plain_copy(self, first: int, second: int) -> Verdict:
        """Of any two pictures. Their originals are read only if the index takes the second for a plain copy."""
        ours, theirs = self._load(first), self._load(second)
        if ours.is_video or not (estimated := self._comparator.estimate(ours, theirs)).second.is_derived:
            return UNLIKE
        return compare(self._comparator, self._request.cache, ours, theirs, estimated)

    def member_test(self, leader: int) -> Callable[[int, Verdict], bool]:
        """Two frames of a burst, or two screenshots that differ in fine print, can both match a vaguer file."""
        shot, is_not_kept_apart = Shot(), super().member_test(leader)
        shot.admits(self._load(leader).shot)
        first_graphics: dict[object, int] = {}

        def admits(member: int, verdict: Verdict) -> bool:
            candidate = self._load(member)
            if not verdict.is_confirmed and candidate.record and candidate.features.graphic:
                peer = first_graphics.setdefault(candidate.encoding, member)
                if peer != member and differ_in_fine_print(self._load(peer), candidate):
                    return False
            return shot.admits(candidate.shot) and is_not_kept_apart(member, verdict)

        return admits

    def _compare(self, first: int, second: int) -> Verdict:
        ours, theirs = self._load(first), self._load(second)
        verdict = compare(self._comparator, self._request.cache, ours, theirs, self._links[first].get(second))
        if not verdict or verdict.score < self._request.least_score:
            return UNLIKE
        return replace(verdict, choice=choice(ours, theirs, verdict))


class SimilarRules(CommonRules):
    def __init__(self, request: Request, view: View, links: Links) -> None:
        super().__init__(request, view, links)
        self._pictures = PictureComparator(request.file_states.path_read)

    def seems_better(self, first: int, second: int) -> bool:
        return False

    def _compare(self, first: int, second: int) -> Verdict:
        ours, theirs = self._load(first), self._load(second)
        verdict = self._links[first].get(second) or resemblance(ours, theirs)
        if verdict and all(map(self._request.file_states.path_read, (ours, theirs))):
            with suppress(PictureError):
                lead = self._sharpness(ours) - self._sharpness(theirs)
                return replace(verdict, choice=replace(verdict.preference, lead=lead))
        return replace(verdict, choice=verdict.preference)

    def _sharpness(self, candidate: Candidate) -> float:
        cache, key = self._request.cache, (candidate.hash, candidate.hash)
        if (found := cache.get(key, float)) is None:
            cache.put(key, found := sharpness(self._pictures.original(candidate)))
        return found
