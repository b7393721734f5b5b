"""From linked pictures to groups, in which every member has been checked against the best copy."""

from collections import deque
from collections.abc import Callable
from functools import lru_cache

from lookalike.duplicates.candidate import Candidate, Shot
from lookalike.duplicates.comparison import Comparison, compare, differ_in_fine_print
from lookalike.duplicates.linking import Links, Pair

Groups = dict[int, dict[int, float]]
"""For each best copy, the others and their scores."""

_PATIENCE = 12
_MOST_HANDOVERS = 4
_KEPT_CANDIDATES = 64


class Grouper:
    """Splits one set of linked pictures into groups. Of two equal copies, the lower number leads."""

    def __init__(
        self, links: Links, load: Callable[[int], Candidate], may_lead: Callable[[int], bool], least_score: float
    ) -> None:
        self._links, self._may_lead, self._least_score = links, may_lead, least_score
        self._load = lru_cache(_KEPT_CANDIDATES)(load)
        self._compared: dict[Pair, Comparison | None] = {}
        self._groups: Groups = {}
        self._leader_of: dict[int, int] = {}

    def groups(self) -> Groups:
        for seed in self._links:
            for _ in range(_MOST_HANDOVERS):
                if seed not in self._leader_of and self._may_lead(seed):
                    self._found_group(seed)
        return {leader: members for leader, members in self._groups.items() if members}

    def _found_group(self, leader: int) -> None:
        members, former = self._gather(leader), {leader}
        while (best := self._best(leader, members)) not in former:
            if len(former) > _MOST_HANDOVERS:  # What is still better stays out, to lead a group of its own.
                members = {member: members[member] for member in members if not self._beats(member, leader)}
                break
            leader, members = best, self._gather(best)
            former.add(best)
        group = self._without_rivals(leader, members)
        for member in group:
            if member in self._leader_of:
                del self._groups[self._leader_of[member]][member]
            self._leader_of[member] = leader
        self._groups[leader], self._leader_of[leader] = group, leader

    def _without_rivals(self, leader: int, members: dict[int, float]) -> dict[int, float]:
        """Two frames of a burst, or two screenshots that differ in fine print, can both match a vaguer file."""
        shot, group = Shot(), {}
        shot.admits(self._load(leader).shot)
        first_graphics: dict[object, int] = {}
        for member in sorted(members, key=lambda member: -members[member]):
            candidate = self._load(member)
            is_graphic = candidate.record and candidate.features.graphic
            peer = first_graphics.setdefault(candidate.encoding, member) if is_graphic else member
            if (peer == member or not differ_in_fine_print(self._load(peer), candidate)) and shot.admits(
                candidate.shot
            ):
                group[member] = members[member]
        return group

    def _gather(self, leader: int) -> dict[int, float]:
        """The duplicates of `leader`, sought along the links."""
        members, seen, waiting, failures = {}, {leader}, deque([leader]), 0
        while waiting:
            for other in self._links[waiting.popleft()]:
                if other in seen:
                    continue
                seen.add(other)
                waiting.append(other)
                if (score := self._claim(leader, other)) is not None:
                    members[other] = score
                elif (failures := failures + 1) > _PATIENCE + len(members):
                    return members
        return members

    def _claim(self, leader: int, other: int) -> float | None:
        """The score of `other` if it may join. One that has a group moves only to a closer match that is no worse."""
        owner = self._leader_of.get(other)
        if owner == other or not (compared := self._compare(leader, other)):
            return None
        if owner is not None and (compared.score <= self._groups[owner][other] or self._beats(other, leader)):
            return None
        return compared.score

    def _best(self, leader: int, members: dict[int, float]) -> int:
        best = leader
        for member in sorted(members):
            if member not in self._leader_of and self._beats(member, best):
                best = member
        return best

    def _beats(self, first: int, second: int) -> bool:
        compared = self._compare(first, second) if self._may_lead(first) else None
        return compared is not None and (compared.preference or second - first) > 0

    def _compare(self, first: int, second: int) -> Comparison | None:
        pair = min(first, second), max(first, second)
        if pair not in self._compared:
            self._compared[pair] = self._links[pair[0]].get(pair[1]) or compare(*map(self._load, pair))
        compared = self._compared[pair]
        if not compared or compared.score < self._least_score:
            return None
        return compared if first < second else compared.reversed()
