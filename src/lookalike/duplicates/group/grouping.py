"""From linked pictures to groups, in which every member has been checked against the best copy."""

from collections import deque
from collections.abc import Callable
from functools import lru_cache
from typing import Protocol

from lookalike.duplicates.candidates.linking import Links
from lookalike.duplicates.verdict import UNLIKE, Verdict

Groups = dict[int, dict[int, Verdict]]
"""For each best copy, the others and how it compares with them."""

_PATIENCE = 6
"""Beyond a leader's own links, the search ends once so many more have failed than have joined."""
_MOST_HANDOVERS = 4


class Rules(Protocol):
    """What makes a group, among numbered pictures."""

    def compare(self, first: int, second: int) -> Verdict:
        """False if the two may not share a group. Its choice says which leads."""

    def seems_better(self, first: int, second: int) -> bool:
        """A cheap guess, which saves comparisons when it is right."""

    def exists(self, picture: int) -> bool: ...

    def may_lead(self, picture: int) -> bool: ...

    def member_test(self, leader: int) -> Callable[[int, Verdict], bool]:
        """Tells, for one member after another, whether it goes with those before it."""


class Grouper:
    """Splits one set of linked pictures into groups. Of two equal copies, the lower number leads."""

    def __init__(self, links: Links, rules: Rules) -> None:
        self._links, self._rules = links, rules
        self._compare_in_order = lru_cache(None)(rules.compare)
        self._groups: Groups = {}
        self._leader_of: dict[int, int] = {}

    def groups(self) -> Groups:
        seeds = [picture for picture in self._links if self._rules.may_lead(picture)]
        for seed in [*self._likely_leader(seeds), *seeds]:
            for _ in range(_MOST_HANDOVERS):
                if seed not in self._leader_of:
                    self._found_group(seed)
        return {leader: members for leader, members in self._groups.items() if members}

    def _likely_leader(self, seeds: list[int]) -> list[int]:
        best = seeds[:1]
        for seed in seeds[1:] if len(seeds) > 2 else ():
            best = [seed] if self._rules.seems_better(seed, best[0]) else best
        return best

    def _found_group(self, leader: int) -> None:
        members, former = self._gather(leader), {leader}
        while (best := self._best(leader, members)) not in former:
            if len(former) > _MOST_HANDOVERS:  # What is still better stays out, to lead a group of its own.
                members = {member: members[member] for member in members if not self._beats(member, leader)}
                break
            leader, members = best, self._gather(best)
            former.add(best)
        admits, by_score = self._rules.member_test(leader), sorted(members, key=lambda member: -members[member].score)
        group = {member: members[member] for member in by_score if admits(member, members[member])}
        for member in group:
            if member in self._leader_of:
                del self._groups[self._leader_of[member]][member]
            self._leader_of[member] = leader
        self._groups[leader], self._leader_of[leader] = group, leader

    def _gather(self, leader: int) -> dict[int, Verdict]:
        """The duplicates of `leader`, sought along the links."""
        members: dict[int, Verdict] = {}
        seen, waiting, failures = {leader}, deque([leader]), 0
        while waiting:
            for other, link in self._links[picture := waiting.popleft()].items():
                if other in seen or (link.needs_confirming and picture != leader and picture not in members):
                    continue
                seen.add(other)
                if self._rules.exists(other) and (verdict := self._claim(leader, other)):
                    members[other] = verdict
                    waiting.appendleft(other)
                elif not link.needs_confirming:
                    waiting.append(other)
                    failures += self._rules.exists(other)
                if picture != leader and failures > _PATIENCE + len(members):
                    return members
        return members

    def _claim(self, leader: int, other: int) -> Verdict:
        """If `other` may join. One that has a group moves only to a closer match that is no worse."""
        owner = self._leader_of.get(other)
        if owner == other or not (verdict := self._compare(leader, other)):
            return UNLIKE
        if owner is not None and (verdict.score <= self._groups[owner][other].score or self._beats(other, leader)):
            return UNLIKE
        return verdict

    def _best(self, leader: int, members: dict[int, Verdict]) -> int:
        best = leader
        for member in sorted(members):
            if (
                member not in self._leader_of
                and self._beats(member, leader)
                and (best == leader or self._beats(member, best))
            ):
                best = member
        return best

    def _beats(self, first: int, second: int) -> bool:
        verdict = self._compare(first, second) if self._rules.may_lead(first) else UNLIKE
        return bool(verdict) and (verdict.choice.lead or second - first) > 0

    def _compare(self, first: int, second: int) -> Verdict:
        verdict = self._compare_in_order(min(first, second), max(first, second))
        return verdict if first < second else verdict.reversed()
