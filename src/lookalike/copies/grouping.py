"""From proposed pairs to groups, in which every member has been checked against the best copy.

Links first gather the pictures that may belong together. They prove nothing, since a chain of them can lead anywhere.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from lookalike.copies.duplicate import Version, find_duplicate
from lookalike.copies.merit import preference
from lookalike.copies.shots import Shot

Pair = tuple[int, int]
Links = dict[int, list[int]]

_PATIENCE = 4
_GATHERING_PATIENCE = 12
_MOST_HANDOVERS = 4
_KEPT_VERSIONS = 64


def link(
    proposals: NDArray[np.int32], check: Callable[[Sequence[Pair]], Iterator[bool]], done: Callable[[int], object]
) -> list[Links]:
    """Each set of linked pictures, as a tree.

    Row i of `proposals` has the pictures that i resembles, likeliest first, then -1. A pair that is already
    connected is not checked, and a picture is given up after a few failures, so the work grows linearly.
    """
    parents = list(range(len(proposals)))
    failures = np.zeros(len(proposals), np.int64)
    refused: set[Pair] = set()
    links: Links = defaultdict(list)

    def root(picture: int) -> int:
        while parents[picture] != picture:
            parents[picture] = picture = parents[parents[picture]]
        return picture

    for turn, column in enumerate(proposals.T):
        pairs: dict[Pair, Pair] = {}
        askers = np.flatnonzero((column >= 0) & (failures < _PATIENCE))
        for picture, other in zip(askers.tolist(), column[askers].tolist(), strict=True):
            if (other, picture) in refused:
                failures[picture] += 1
            elif (ours := root(picture)) != (theirs := root(other)):
                pairs.setdefault((min(ours, theirs), max(ours, theirs)), (picture, other))
        for (picture, other), is_duplicate in zip(pairs.values(), check(list(pairs.values())), strict=True):
            if is_duplicate:
                parents[root(picture)] = root(other)
                links[picture].append(other)
                links[other].append(picture)
            else:
                refused.add((picture, other))
                failures[picture] += 1
        done(turn + 1)
    sets: dict[int, Links] = defaultdict(dict)
    for picture in sorted(links):
        sets[root(picture)][picture] = links[picture]
    return list(sets.values())


class Grouper:
    """Splits one set of linked pictures into groups. Pictures are numbered from the likeliest to lead."""

    def __init__(
        self, links: Links, load: Callable[[int], Version], may_lead: Callable[[int], bool], least_score: float
    ) -> None:
        self._links, self._may_lead, self._least_score = links, may_lead, least_score
        self._load = lru_cache(_KEPT_VERSIONS)(load)
        self._compared: dict[Pair, tuple[float, float] | None] = {}
        self._groups: dict[int, dict[int, float]] = {}
        self._leader_of: dict[int, int] = {}

    def groups(self) -> dict[int, dict[int, float]]:
        """For each best copy, the others and their scores."""
        for seed in self._links:
            for _ in range(_MOST_HANDOVERS):
                if seed not in self._leader_of and self._may_lead(seed):
                    self._found_group(seed)
        return {leader: members for leader, members in self._groups.items() if members}

    def _found_group(self, leader: int) -> None:
        members, former = self._gather(leader), {leader}
        while (best := self._best(leader, members)) not in former and len(former) <= _MOST_HANDOVERS:
            leader, members = best, self._gather(best)
            former.add(best)
        # A file without EXIF may match two frames of a burst, which must not meet in its group.
        shot, group = Shot(), {}
        shot.include(self._load(leader).shot)
        for member in sorted(members, key=lambda member: -members[member]):
            if not shot.differs_from(theirs := self._load(member).shot):
                shot.include(theirs)
                if member in self._leader_of:
                    del self._groups[self._leader_of[member]][member]
                group[member], self._leader_of[member] = members[member], leader
        self._groups[leader], self._leader_of[leader] = group, leader

    def _gather(self, leader: int) -> dict[int, float]:
        """The duplicates of `leader`, sought along the links. One that has a group moves only to a closer match."""
        members, seen, waiting, failures = {}, {leader}, deque([leader]), 0
        while waiting:
            for other in self._links[waiting.popleft()]:
                if other in seen:
                    continue
                seen.add(other)
                waiting.append(other)
                owner = self._leader_of.get(other)
                compared = None if owner == other else self._compare(leader, other)
                if compared and (owner is None or compared[0] > self._groups[owner][other]):
                    members[other] = compared[0]
                elif (failures := failures + 1) > _GATHERING_PATIENCE + len(members):
                    return members
        return members

    def _best(self, leader: int, members: dict[int, float]) -> int:
        best = leader
        for member in sorted(members):
            if member not in self._leader_of and self._may_lead(member):
                compared = self._compare(best, member)
                if compared and compared[1] < 0:
                    best = member
        return best

    def _compare(self, first: int, second: int) -> tuple[float, float] | None:
        """If they are duplicates: their score, and the preference for the first."""
        pair = min(first, second), max(first, second)
        if pair not in self._compared:
            ours, theirs = map(self._load, pair)
            copy = find_duplicate(ours, theirs)
            is_close = copy and copy.score >= self._least_score
            self._compared[pair] = (copy.score, preference(ours, theirs, copy) or 1) if copy and is_close else None
        compared = self._compared[pair]
        return compared and (compared[0], compared[1] if first < second else -compared[1])
