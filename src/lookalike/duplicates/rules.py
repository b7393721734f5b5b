"""What makes a group of copies, and what makes a group of similar pictures."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

from lookalike.duplicates.best_copy import choice
from lookalike.duplicates.candidate import Candidate, Shot
from lookalike.duplicates.comparison import Comparison, Preference
from lookalike.duplicates.estimate.thumbnails import differ_in_fine_print
from lookalike.duplicates.grouping import Rules
from lookalike.duplicates.judging import estimate
from lookalike.duplicates.linking import Links
from lookalike.duplicates.question import Question
from lookalike.duplicates.similar import resemblance, sharpness
from lookalike.errors import PictureError
from lookalike.store.view import View

RulesFor = Callable[[Question, View, Links], Rules]

_KEPT_CANDIDATES = 64


class CommonRules:
    """For one set of linked contents, on one thread."""

    def __init__(self, question: Question, view: View, links: Links) -> None:
        self._question, self._links, self._judge = question, links, question.judge()
        self._load = lru_cache(_KEPT_CANDIDATES)(partial(question.contents.candidate, view))

    def exists(self, picture: int) -> bool:
        return bool(self._question.presence.files(picture))

    def may_lead(self, picture: int) -> bool:
        return bool(self._question.possible_firsts(picture))

    def compare(self, first: int, second: int) -> Comparison | None:
        question = self._question
        if question.hash(second) in question.apart.get(question.hash(first), ()):
            return None
        if not (compared := self._compare(first, second)):
            return None
        reach = question.is_within_reach(first) - question.is_within_reach(second)
        if reach and self.may_lead(first) and self.may_lead(second):
            return compared._replace(choice=Preference(reach, "it is within reach"))
        return compared

    def admitter(self, leader: int) -> Callable[[int, Comparison], bool]:
        question, barred = self._question, set[bytes]()

        def admits(member: int, compared: Comparison) -> bool:
            if question.hash(member) in barred:
                return False
            barred.update(question.apart.get(question.hash(member), ()))
            return True

        return admits

    def _compare(self, first: int, second: int) -> Comparison | None:
        raise NotImplementedError


class CopyRules(CommonRules):
    def seems_better(self, first: int, second: int) -> bool:
        ours, theirs = self._load(first), self._load(second)
        estimated = self._links[first].get(second) or estimate(ours, theirs)
        return bool(estimated and _chosen(ours, theirs, estimated).lead > 0)

    def admitter(self, leader: int) -> Callable[[int, Comparison], bool]:
        """Two frames of a burst, or two screenshots that differ in fine print, can both match a vaguer file."""
        shot, is_not_kept_apart = Shot(), super().admitter(leader)
        shot.admits(self._load(leader).shot)
        first_graphics: dict[object, int] = {}

        def admits(member: int, compared: Comparison) -> bool:
            candidate = self._load(member)
            if not compared.is_confirmed and candidate.record and candidate.features.graphic:
                peer = first_graphics.setdefault(candidate.encoding, member)
                if peer != member and differ_in_fine_print(self._load(peer), candidate):
                    return False
            return shot.admits(candidate.shot) and is_not_kept_apart(member, compared)

        return admits

    def _compare(self, first: int, second: int) -> Comparison | None:
        ours, theirs = self._load(first), self._load(second)
        compared = self._judge.compare(ours, theirs, self._links[first].get(second))
        if not compared or compared.score < self._question.least_score:
            return None
        return compared._replace(choice=_chosen(ours, theirs, compared))


class SimilarRules(CommonRules):
    def seems_better(self, first: int, second: int) -> bool:
        return False

    def _compare(self, first: int, second: int) -> Comparison | None:
        ours, theirs = self._load(first), self._load(second)
        if not (compared := self._links[first].get(second) or resemblance(ours, theirs)):
            return None
        if all(self._question.presence.path_read(each.hash) for each in (ours, theirs)):
            with suppress(PictureError):
                lead = self._sharpness(ours) - self._sharpness(theirs)
                return compared._replace(choice=compared.preference._replace(lead=lead))
        return compared._replace(choice=compared.preference)

    def _sharpness(self, candidate: Candidate) -> float:
        findings, key = self._question.findings, (candidate.hash, candidate.hash)
        if key not in findings:
            findings[key] = sharpness(self._judge.original(candidate))
        return float(findings[key])


def _chosen(first: Candidate, second: Candidate, compared: Comparison) -> Preference:
    return choice(first, second, compared.preference, is_edit=not any(compared.reduces_to), same=compared.same_pixels)
