"""From grouped contents to groups of files, each with its relation to the first, and whether it is spare."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lookalike.common.paths import as_path, identity, path_order
from lookalike.duplicates.comparison import Comparison, Preference
from lookalike.duplicates.names import copy_signs
from lookalike.duplicates.presence import State
from lookalike.duplicates.question import Question
from lookalike.files.companions import Sidecars
from lookalike.results import DuplicateGroup, GroupFile, Relation
from lookalike.search.facts import facts_of
from lookalike.store.records import ITEM_MARK, FilePicture
from lookalike.store.view import View

_IDENTICAL = Comparison(1.0, Preference(), True, (True, True), is_confirmed=True)
_WHY_BY_NAME = (
    "it is within reach",
    "it is a file",
    "it is no link",
    "it is in a preferred folder",
    "it has the plainer name",
)


class Listed(NamedTuple):
    group: DuplicateGroup
    files: list[FilePicture]
    """What the index holds of each."""


class Lister:
    def __init__(self, question: Question, view: View) -> None:
        self._question, self._view = question, view
        self._sidecars = Sidecars()
        self._real_directory = cache(os.path.realpath)
        self._link_targets = cache(self._find_link_targets)

    def copies(self, leader: int, members: dict[int, Comparison]) -> Listed | None:
        if not (firsts := self._in_order(self._question.possible_firsts(leader))):
            return None
        first, rest = firsts[0], []
        for number, compared in {leader: _IDENTICAL, **members}.items():
            files = [
                file for file in self._in_order(self._question.presence.files(number)) if self._follows(first, file)
            ]
            if (digest := self._question.hash(number)) in self._question.apart.get(digest, ()):
                files = files[: number != leader]
            rest += [(compared, file) for file in files]
        rest.sort(key=lambda item: (-item[0].score, self._rank(item[1], [])[:3], path_order(item[1].path)))
        if not rest:
            return None
        listed = [GroupFile(link=os.path.islink(first.path), reason=self._why(first, rest), **facts_of(first))]
        seen = {identity(first.path)}
        for compared, file in rest:
            relation, link = (
                self._relation(file, compared),
                os.path.islink(file.path) or (identity(file.path) or 0) in seen,
            )
            seen.add(identity(file.path))
            objection = next(self._objections(first, file, relation, compared), None)
            reason = objection or _why_spare(first, file, relation)
            listed.append(GroupFile(link=link, relation=relation, spare=not objection, reason=reason, **facts_of(file)))
        scores = [1.0, *(compared.score for compared, _ in rest)]
        group = DuplicateGroup(
            "identical" if scores[-1] == 1 else "copy", [file.path for file in listed], scores, listed
        )
        return Listed(group, [first, *(file for _, file in rest)])

    def similar(self, leader: int, members: dict[int, Comparison]) -> Listed | None:
        """Each content is there once, since its identical files have a group of their own."""
        first, rest = self._in_order(self._question.possible_firsts(leader))[0], []
        for number, compared in members.items():
            files = self._in_order(self._question.presence.files(number))
            rest += [(compared, file) for file in files if self._follows(first, file)][:1]
        if not rest:
            return None
        listed = [GroupFile(link=os.path.islink(first.path), reason=self._why(first, rest), **facts_of(first))]
        for _, file in rest:
            reason = "it is another picture of the same view"
            listed.append(
                GroupFile(link=os.path.islink(file.path), relation="similar", reason=reason, **facts_of(file))
            )
        scores = [1.0, *(compared.score for compared, _ in rest)]
        group = DuplicateGroup("similar", [file.path for file in listed], scores, listed)
        return Listed(group, [first, *(file for _, file in rest)])

    def _in_order(self, files: list[FilePicture]) -> list[FilePicture]:
        """Of one content, the one to keep first."""
        names = _shortest_name(files)
        return sorted(files, key=lambda file: (self._rank(file, names), path_order(file.path)))

    def _rank(self, file: FilePicture, names: list[bytes]) -> tuple[int, ...]:
        """In the order of `_WHY_BY_NAME`."""
        prefer, state = self._question.contents.prefer, self._question.presence.state(file)
        return (
            state.value,
            file.is_item,
            2 if os.path.islink(file.path) else self._real_path(file.path) != file.path,
            not (prefer and file.path in prefer),
            0 if file.is_item else copy_signs(os.path.basename(file.path), names),
        )

    def _follows(self, first: FilePicture, file: FilePicture) -> bool:
        """Beside `against`, nothing is listed that lies there under any name, or that the first is a link to."""
        if not (reference := self._question.reference):
            return file is not first
        is_inside = file.path in reference or self._real_path(file.path) in reference
        return not is_inside and self._real_path(file.path) != os.path.realpath(first.path)

    def _why(self, first: FilePicture, rest: list[tuple[Comparison, FilePicture]]) -> str:
        if self._question.reference:
            return "it is the best copy in the folder that was compared against"
        compared, second = rest[0]
        if compared is not _IDENTICAL:
            return compared.choice.why if compared.choice.lead > 0 else "nothing tells it from the next"
        ranks = (self._rank(file, _shortest_name([first, second])) for file in (first, second))
        whys = (why for why, ours, theirs in zip(_WHY_BY_NAME, *ranks, strict=True) if ours != theirs)
        return next(whys, f"it comes first by {'key' if first.is_item else 'path'}")

    def _relation(self, file: FilePicture, compared: Comparison) -> Relation:
        if compared.same_pixels:
            return "identical" if compared is _IDENTICAL else "same-pixels"
        is_overruled = self._question.reference or self._question.presence.state(file) is State.OFFLINE
        if is_overruled and compared.preference.lead < 0:
            return "better"
        return "reduced" if compared.reduces_to[0] else "edited"

    def _objections(
        self, first: FilePicture, file: FilePicture, relation: Relation, compared: Comparison
    ) -> Iterator[str]:
        states = self._question.presence.state(first), self._question.presence.state(file)
        if file.is_item:
            yield "it is an item, whose original is not kept"
        if states[1] is State.OFFLINE:
            yield "it is offline"
        if os.path.islink(file.path):
            yield "it is a link"
        if self._has_other_name(file):
            yield "a link leads to it"
        if file.time is not None and (photo := self._live_photo(file)):
            yield f"it is the video of the Live Photo {as_path(photo).name}"
        if file.time is not None and relation != "identical":
            yield f"it differs by {compared.difference or 'its encoding'}, and sound is not compared"
        if states[0] is State.OFFLINE:
            yield "the first is an item" if first.is_item else "the first is offline"
        if states != (State.READ, State.READ) or not compared.is_confirmed:
            yield "the two were not compared in full"
        if relation == "better":
            yield f"it is the better copy: {compared.preference.why}"
        if relation == "edited":
            yield (
                f"it differs by {compared.difference}"
                if compared.difference
                else "it is less compressed than the first"
            )
        if compared.own[1]:
            yield f"it has {' and '.join(compared.own[1])} that the first lacks"

    def _live_photo(self, video: FilePicture) -> bytes | None:
        try:
            return next(iter(self._sidecars.owners(video.path)), None)
        except OSError:
            return None

    def _has_other_name(self, file: FilePicture) -> bool:
        try:
            return os.stat(file.path).st_nlink > 1 or self._real_path(file.path) in self._link_targets(file.picture_id)
        except OSError:
            return False

    def _find_link_targets(self, picture_id: int) -> set[bytes]:
        """The files with more than one name, among those of a picture anywhere in the index."""
        paths = [file.path for file in self._view.files_of(picture_id) if not file.is_item]
        counts = Counter(os.path.realpath(path) if os.path.islink(path) else self._real_path(path) for path in paths)
        return {path for path, count in counts.items() if count > 1}

    def _real_path(self, path: bytes) -> bytes:
        """Through linked folders, but not through a link that the file itself is."""
        if path.startswith(ITEM_MARK):
            return path
        directory, name = os.path.split(path)
        return os.path.join(self._real_directory(directory), name)


def _shortest_name(files: list[FilePicture]) -> list[bytes]:
    return sorted((os.path.basename(file.path) for file in files if not file.is_item), key=len)[:1]


def _why_spare(first: FilePicture, file: FilePicture, relation: Relation) -> str:
    if relation == "reduced":
        is_smaller = file.width * file.height < first.width * first.height
        return "it is the first, made smaller" if is_smaller else "it is the first, compressed again"
    return f"it has the same {'bytes' if relation == 'identical' else 'pixels'} as the first"
