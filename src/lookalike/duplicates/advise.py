"""Step 4: from groups of contents to groups of files, each with its relation to the first, and whether it is spare."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from lookalike.common.paths import as_path, identity
from lookalike.duplicates.candidates.file_states import State
from lookalike.duplicates.compare.pictures import PictureComparator
from lookalike.duplicates.group.names import copy_signs
from lookalike.duplicates.group.rules import CopyRules
from lookalike.duplicates.held import why_not_held, why_not_movable
from lookalike.duplicates.request import Request
from lookalike.duplicates.verdict import IDENTICAL, Verdict
from lookalike.files.companions import Companions
from lookalike.lookup.facts import facts_of
from lookalike.results import DuplicateGroup, GroupFile, Relation
from lookalike.store.records import StoredEntry
from lookalike.store.tables.entries import entry_order
from lookalike.store.view import View

_MOST_HOLDERS = 4  # That are tried for one file, after the first.
_WHY_BY_RANK = (
    "it is within reach",
    "it is a file",
    "it is no link",
    "it is in a preferred folder",
    "its folder is the one that stays whole",
    "it has the plainer name",
)


class Advice(NamedTuple):
    group: DuplicateGroup
    files: list[StoredEntry]
    """What the index holds of each."""
    holders: list[StoredEntry | None]
    """For each spare one, the file that holds it."""


class _Member(NamedTuple):
    file: StoredEntry
    verdict: Verdict
    """Of the first with it."""
    reason: str
    holder: StoredEntry | None = None


class Adviser:
    def __init__(self, request: Request, view: View, companions: Companions) -> None:
        self._request, self._view, self._companions = request, view, companions
        self._compare = cache(CopyRules(request, view, {}, PictureComparator(request.file_states.path_read)).plain_copy)
        self._real_directory = cache(os.path.realpath)
        self._link_targets = cache(self._find_link_targets)

    def copies(self, leader: int, members: dict[int, Verdict]) -> Advice | None:
        if not (firsts := self._in_order(self._request.possible_firsts(leader))):
            return None
        rest, staying = list[_Member](), list[tuple[int, StoredEntry]]()
        for number, verdict in sorted({leader: IDENTICAL, **members}.items(), key=lambda each: self._worth(each[0])):
            rest += self._members(firsts[0], number, verdict, staying)
        rest.sort(key=lambda each: (-each.verdict.score, self._rank(each.file, [])[:3], entry_order(each.file)))
        return self._advice(firsts[0], rest, is_similar=False)

    def similar(self, leader: int, members: dict[int, Verdict]) -> Advice | None:
        """Each content is there once, since its identical files have a group of their own."""
        first, rest = self._in_order(self._request.possible_firsts(leader))[0], []
        for number, verdict in members.items():
            files = (
                file for file in self._in_order(self._request.file_states.files(number)) if self._follows(first, file)
            )
            rest += [_Member(file, verdict, "it is another picture of the same view") for file in files][:1]
        return self._advice(first, rest, is_similar=True)

    def _members(
        self, first: StoredEntry, number: int, verdict: Verdict, staying: list[tuple[int, StoredEntry]]
    ) -> Iterator[_Member]:
        """The files of one content. One that the first does not hold may be held by another that stays."""
        request = self._request
        every = self._in_order(request.file_states.files(number))
        files = [file for file in every if self._follows(first, file)]
        if request.hash(number) in request.apart.get(request.hash(number), ()):
            files = files[: verdict is not IDENTICAL]
        staying += [(number, file) for file in every if request.reference and file.path in request.reference]
        for file in files:
            if not (objection := self._objection(file, first, verdict, "the first")):
                yield _Member(file, verdict, _why_spare(first, file, verdict, "the first"), first)
                continue
            likeliest = sorted(staying, key=lambda each: (each[0] != number, each[1].width != file.width))
            for other, holder in likeliest[:_MOST_HOLDERS]:
                between = IDENTICAL if other == number else self._compare(other, number)
                if between and not self._objection(file, holder, between, ""):
                    yield _Member(file, verdict, _why_spare(holder, file, between, str(as_path(holder.path))), holder)
                    break
            else:
                staying += [] if request.reference else [(number, file)]
                yield _Member(file, verdict, objection)

    def _worth(self, number: int) -> tuple[bool, int, int]:
        """Those that may hold others come first."""
        file = self._request.contents.files[number][0]
        return not self._request.possible_firsts(number), -file.width * file.height, -file.size

    def _objection(self, file: StoredEntry, holder: StoredEntry, verdict: Verdict, name: str) -> str | None:
        states = self._request.file_states.state(file), self._request.file_states.state(holder)
        if states[0] is State.OFFLINE:
            return "it is an item, whose original is not kept" if file.is_item else "it is offline"
        if obstacle := why_not_movable(file.path, self._has_other_name(file), self._companions):
            return obstacle
        if states[1] is State.OFFLINE:
            return f"{name} is an item" if holder.is_item else f"{name} is offline"
        if file.path in self._request.kept:
            return "you chose to keep it"
        if self._relation(file, verdict) == "better":
            return f"it is the better copy: {verdict.preference.why}"
        verdict = replace(verdict, is_confirmed=verdict.is_confirmed and states == (State.READ, State.READ))
        return why_not_held(file.path, holder.path, verdict, self._companions, name)

    def _advice(self, first: StoredEntry, rest: list[_Member], *, is_similar: bool) -> Advice | None:
        if not rest:
            return None
        listed = [GroupFile(link=os.path.islink(first.path), reason=self._why_first(first, rest[0]), **facts_of(first))]
        seen = {identity(first.path)}
        for file, verdict, reason, holder in rest:
            link = os.path.islink(file.path) or (identity(file.path) or 0) in seen
            seen.add(identity(file.path))
            relation = "similar" if is_similar else self._relation(file, verdict)
            listed.append(GroupFile(link=link, relation=relation, spare=bool(holder), reason=reason, **facts_of(file)))
        scores, paths = [1.0, *(each.verdict.score for each in rest)], [file.path for file in listed]
        group = DuplicateGroup(
            "similar" if is_similar else "identical" if scores[-1] == 1 else "copy", paths, scores, listed
        )
        return Advice(group, [first, *(each.file for each in rest)], [None, *(each.holder for each in rest)])

    def _in_order(self, files: list[StoredEntry]) -> list[StoredEntry]:
        """Of one content, the one to keep first."""
        names = _shortest_name(files)
        return sorted(files, key=lambda file: (self._rank(file, names), entry_order(file)))

    def _rank(self, file: StoredEntry, names: list[bytes]) -> tuple[Any, ...]:
        """In the order of `_WHY_BY_RANK`."""
        prefer, state = self._request.contents.prefer, self._request.file_states.state(file)
        directory, name = os.path.split(file.path)
        return (
            state.value,
            file.is_item,
            2 if os.path.islink(file.path) else self._real_path(file.path) != file.path,
            (file.path not in self._request.kept, not (prefer and file.path in prefer)),
            () if file.is_item else self._request.trees.rank(directory),
            0 if file.is_item else copy_signs(name, names),
        )

    def _follows(self, first: StoredEntry, file: StoredEntry) -> bool:
        """Beside `against`, nothing is listed that lies there under any name, or that the first is a link to."""
        if not (reference := self._request.reference):
            return file is not first
        is_inside = file.path in reference or self._real_path(file.path) in reference
        return not is_inside and self._real_path(file.path) != os.path.realpath(first.path)

    def _why_first(self, first: StoredEntry, second: _Member) -> str:
        if self._request.reference:
            return "it is the best copy in the folder that was compared against"
        if second.verdict is not IDENTICAL:
            return second.verdict.choice.why if second.verdict.choice.lead > 0 else "it is as good as the next"
        ranks = (self._rank(file, _shortest_name([first, second.file])) for file in (first, second.file))
        whys = (why for why, ours, theirs in zip(_WHY_BY_RANK, *ranks, strict=True) if ours != theirs)
        return next(whys, f"it comes first by {'key' if first.is_item else 'path'}")

    def _relation(self, file: StoredEntry, verdict: Verdict) -> Relation:
        if verdict.same_pixels:
            return "identical" if verdict is IDENTICAL else "same-pixels"
        is_overruled = self._request.reference or self._request.file_states.state(file) is State.OFFLINE
        is_as_good = verdict.is_confirmed and verdict.second.is_derived and not verdict.doubt
        if is_overruled and verdict.preference.lead < 0 and not is_as_good:
            return "better"
        return "reduced" if verdict.second.is_derived else "edited"

    def _has_other_name(self, file: StoredEntry) -> bool:
        try:
            return os.stat(file.path).st_nlink > 1 or self._real_path(file.path) in self._link_targets(file.picture_id)
        except OSError:
            return False

    def _find_link_targets(self, picture_id: int) -> set[bytes]:
        """The files with more than one name, among those of a picture anywhere in the index."""
        paths = [file.path for file in self._view.entries.of_picture(picture_id) if not file.is_item]
        counts = Counter(os.path.realpath(path) if os.path.islink(path) else self._real_path(path) for path in paths)
        return {path for path, count in counts.items() if count > 1}

    def _real_path(self, path: bytes) -> bytes:
        """Through linked folders, but not through a link that the file itself is. An item has none."""
        if not path:
            return path
        directory, name = os.path.split(path)
        return os.path.join(self._real_directory(directory), name)


def _shortest_name(files: list[StoredEntry]) -> list[bytes]:
    return sorted((os.path.basename(file.path) for file in files if not file.is_item), key=len)[:1]


def _why_spare(holder: StoredEntry, file: StoredEntry, verdict: Verdict, name: str) -> str:
    if verdict.same_pixels:
        return f"it has the same {'bytes' if verdict is IDENTICAL else 'pixels'} as {name}"
    is_smaller = file.width * file.height < holder.width * holder.height
    return f"it is {name}, {'made smaller' if is_smaller else 'compressed again'}"
