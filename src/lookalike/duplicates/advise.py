"""Step 4: from groups of contents to groups of files, each with its relation to the first, and whether it is spare."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from lookalike.common.paths import as_path, identity
from lookalike.common.text import listed
from lookalike.duplicates.candidates.file_states import State
from lookalike.duplicates.carrying import Carrier
from lookalike.duplicates.compare.pictures import PictureComparator
from lookalike.duplicates.file_links import FileLinks
from lookalike.duplicates.group.names import copy_signs
from lookalike.duplicates.group.rules import CopyRules
from lookalike.duplicates.held import loss_without, why_not_movable
from lookalike.duplicates.request import Request
from lookalike.duplicates.verdict import IDENTICAL, Verdict
from lookalike.files.companions import Companions
from lookalike.lookup.facts import facts_of
from lookalike.media.metadata.annotations import Annotation
from lookalike.results import DuplicateGroup, GroupFile, Relation
from lookalike.store.records import StoredEntry
from lookalike.store.tables.entries import entry_order
from lookalike.store.view import View

_MOST_HOLDERS = 4  # That are tried for one file, after the first.
_WHY_BY_RANK = (
    "the other copy is offline",
    "the other copy is an item, whose original is not kept",
    "you rejected the other",
    "the other copy is only a link",
    "it is in a preferred folder",
    "the copies are equally good, and this folder keeps its files together",
    "it has the plainer name",
)


class Member(NamedTuple):
    file: StoredEntry
    verdict: Verdict
    """Of the first with it."""
    reason: str
    holder: StoredEntry | None = None
    """If it is spare."""
    carried: frozenset[Annotation] = frozenset()
    """What must go into a new sidecar of the holder first."""


class Advice(NamedTuple):
    group: DuplicateGroup
    members: list[Member]
    """One for each of its files."""


class Adviser:
    def __init__(self, request: Request, view: View, companions: Companions, carrier: Carrier | None) -> None:
        self._request, self._view, self._companions, self._carrier = request, view, companions, carrier
        self._compare = cache(CopyRules(request, view, {}, PictureComparator(request.file_states.path_read)).plain_copy)
        self._links, self._is_link, self._ranks = FileLinks(view), cache(os.path.islink), cache(self._rank_by_place)

    def copies(self, leader: int, members: dict[int, Verdict]) -> Advice | None:
        if not (firsts := self._in_order(self._request.possible_firsts(leader))):
            return None
        rest, staying = list[Member](), list[tuple[int, StoredEntry]]()
        for number, verdict in sorted({leader: IDENTICAL, **members}.items(), key=lambda each: self._worth(each[0])):
            rest += self._members(firsts[0], number, verdict, staying)
        if len(rest) > 1:
            rest.sort(key=lambda each: (-each.verdict.score, self._ranks(each.file)[:4], entry_order(each.file)))
        return self._advice(firsts[0], rest, is_similar=False)

    def similar(self, leader: int, members: dict[int, Verdict]) -> Advice | None:
        """Each content is there once, since its identical files have a group of their own."""
        first, rest = self._in_order(self._request.possible_firsts(leader))[0], []
        for number, verdict in members.items():
            files = (
                file for file in self._in_order(self._request.file_states.files(number)) if self._follows(first, file)
            )
            rest += [Member(file, verdict, "it is another picture of the same view") for file in files][:1]
        return self._advice(first, rest, is_similar=True)

    def _members(
        self, first: StoredEntry, number: int, verdict: Verdict, staying: list[tuple[int, StoredEntry]]
    ) -> Iterator[Member]:
        """The files of one content. One that the first does not hold may be held by another that stays."""
        request = self._request
        every = self._in_order(request.file_states.files(number))
        files = [file for file in every if self._follows(first, file)]
        if request.hash(number) in request.apart.get(request.hash(number), ()):
            files = files[: verdict is not IDENTICAL]
        staying += [(number, file) for file in request.possible_firsts(number) if request.reference]
        for file in files:
            member = self._judge(file, first, verdict, "the first file")
            if not member.holder:
                others = (self._judge(file, *each) for each in self._other_holders(file, number, staying))
                member = next((each._replace(verdict=verdict) for each in others if each.holder), member)
            if not (member.holder or request.reference or request.is_rejected(file)):
                staying.append((number, file))
            yield member

    def _other_holders(
        self, file: StoredEntry, number: int, staying: list[tuple[int, StoredEntry]]
    ) -> Iterator[tuple[StoredEntry, Verdict, str]]:
        likeliest = sorted(staying, key=lambda each: (each[0] != number, each[1].width != file.width))
        for other, holder in likeliest[:_MOST_HOLDERS]:
            if between := IDENTICAL if other == number else self._compare(other, number):
                yield holder, between, str(as_path(holder.path))

    def _worth(self, number: int) -> tuple[bool, int, int]:
        """Those that may hold others come first."""
        file = self._request.contents.files[number][0]
        return not self._request.possible_firsts(number), -file.width * file.height, -file.size

    def _judge(self, file: StoredEntry, holder: StoredEntry, verdict: Verdict, name: str) -> Member:
        if obstacle := self._obstacle(file, holder, verdict, name):
            return Member(file, verdict, obstacle)
        are_read = all(self._request.file_states.state(each) is State.READ for each in (file, holder))
        checked = replace(verdict, is_confirmed=verdict.is_confirmed and are_read)
        if not (loss := loss_without(file.path, holder.path, checked, self._companions, name)):
            return Member(file, verdict, _why_spare(holder, file, verdict, name), holder)
        if objection := self._carrier.carry(loss, holder.path) if self._carrier else loss.reason:
            return Member(file, verdict, objection)
        kinds = listed(sorted({each.kind for each in loss.annotations}))
        reason = f"{_why_spare(holder, file, verdict, name)}; a new sidecar takes its {kinds}"
        return Member(file, verdict, reason, holder, loss.annotations)

    def _obstacle(self, file: StoredEntry, holder: StoredEntry, verdict: Verdict, name: str) -> str | None:
        """What keeps a file, whatever it holds."""
        state = self._request.file_states.state
        if state(file) is State.OFFLINE:
            return "it is an item, whose original is not kept" if file.is_item else "it is offline"
        if obstacle := why_not_movable(file.path, self._links.lead_to(file), self._companions):
            return obstacle
        if state(holder) is State.OFFLINE:
            return f"{name} is an item" if holder.is_item else f"{name} is offline"
        if file.path in self._request.kept:
            return "you chose to keep it"
        if self._relation(file, verdict) == "better":
            return f"it is the better copy: {verdict.preference.why}"
        return None

    def _advice(self, first: StoredEntry, rest: list[Member], *, is_similar: bool) -> Advice | None:
        if not rest:
            return None
        members, files, seen = [Member(first, IDENTICAL, self._why_first(first, rest[0])), *rest], [], set()
        for file, verdict, reason, holder, _ in members:
            inode = identity(file.path)
            link = self._is_link(file.path) or (inode or 0) in seen
            seen.add(inode)
            relation: Relation = (
                "first" if file is first else "similar" if is_similar else self._relation(file, verdict)
            )
            mark = self._request.marks.of(file.path, file.hash)
            files.append(
                GroupFile(link=link, relation=relation, spare=bool(holder), reason=reason, mark=mark, **facts_of(file))
            )
        scores, paths = [each.verdict.score for each in members], [file.path for file in files]
        group = DuplicateGroup(
            "similar" if is_similar else "identical" if scores[-1] == 1 else "copy", paths, scores, files
        )
        return Advice(group, members)

    def _in_order(self, files: list[StoredEntry]) -> list[StoredEntry]:
        """Of one content, the one to keep first."""
        if len(files) < 2:
            return files
        names = _shortest_name(files)
        ranks = {file.entry_id: self._rank(file, names) for file in files}
        has_ties = len(set(ranks.values())) < len(files)
        return sorted(sorted(files, key=entry_order) if has_ties else files, key=lambda file: ranks[file.entry_id])

    def _rank(self, file: StoredEntry, names: list[bytes]) -> tuple[Any, ...]:
        """In the order of `_WHY_BY_RANK`."""
        return *self._ranks(file), 0 if file.is_item else copy_signs(os.path.basename(file.path), names)

    def _rank_by_place(self, file: StoredEntry) -> tuple[Any, ...]:
        prefer, state = self._request.contents.prefer, self._request.file_states.state(file)
        return (
            state.value,
            file.is_item,
            self._request.is_rejected(file),
            2 if self._is_link(file.path) else self._links.real_path(file.path) != file.path,
            (file.path not in self._request.kept, not (prefer and file.path in prefer)),
            () if file.is_item else self._request.trees.rank(os.path.dirname(file.path)),
        )

    def _follows(self, first: StoredEntry, file: StoredEntry) -> bool:
        """Beside `against`, nothing is listed that lies there under any name, or that the first is a link to."""
        if not (reference := self._request.reference):
            return file is not first
        is_inside = file.path in reference or self._links.real_path(file.path) in reference
        return not is_inside and self._links.real_path(file.path) != os.path.realpath(first.path)

    def _why_first(self, first: StoredEntry, second: Member) -> str:
        if self._request.reference:
            return "it is the best copy in the folder that was compared against"
        if self._request.is_rejected(second.file) and second.verdict.choice.lead <= 0:
            return "you rejected the other"
        if second.verdict is not IDENTICAL:
            return second.verdict.choice.why if second.verdict.choice.lead > 0 else "the copies are equally good"
        ranks = (self._rank(file, _shortest_name([first, second.file])) for file in (first, second.file))
        whys = (why for why, ours, theirs in zip(_WHY_BY_RANK, *ranks, strict=True) if ours != theirs)
        return next(whys, f"the copies are identical, and its {'key' if first.is_item else 'path'} sorts first")

    def _relation(self, file: StoredEntry, verdict: Verdict) -> Relation:
        if verdict.same_pixels:
            return "identical" if verdict is IDENTICAL else "same-pixels"
        is_overruled = self._request.reference or self._request.file_states.state(file) is State.OFFLINE
        is_overruled = is_overruled or self._request.is_rejected(file)
        is_as_good = verdict.is_confirmed and verdict.second.is_derived and not verdict.doubt
        if is_overruled and verdict.preference.lead < 0 and not is_as_good:
            return "better"
        return "reduced" if verdict.second.is_derived else "edited"


def _shortest_name(files: list[StoredEntry]) -> list[bytes]:
    return sorted((os.path.basename(file.path) for file in files if not file.is_item), key=len)[:1]


def _why_spare(holder: StoredEntry, file: StoredEntry, verdict: Verdict, name: str) -> str:
    if verdict.same_pixels:
        return f"it has the same {'bytes' if verdict is IDENTICAL else 'pixels'} as {name}"
    is_smaller = file.width * file.height < holder.width * holder.height
    return f"it is a {'smaller' if is_smaller else 'recompressed'} copy of {name}"
