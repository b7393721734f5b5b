"""The files that a tidy is asked to move: the spare ones, and those that the user selects, held or not."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lookalike.common.paths import Folders, Scope, as_path
from lookalike.duplicates.advise import Advice
from lookalike.duplicates.file_links import FileLinks
from lookalike.duplicates.group.preferred import Preferred
from lookalike.duplicates.held import why_not_movable
from lookalike.files.companions import Companions
from lookalike.files.moving import digest_of
from lookalike.media.metadata.annotations import Annotation
from lookalike.results import Flaw
from lookalike.store.marks import Marks, marked_files
from lookalike.store.records import StoredEntry
from lookalike.store.view import View
from lookalike.tidying.bursts import bursts


class Wish(NamedTuple):
    path: bytes
    hash: bytes
    reason: str
    stand_in: StoredEntry | None = None
    """The file that must stay if this one goes: its holder, or the best shot of its burst."""
    is_held: bool = False
    carried: frozenset[Annotation] = frozenset()


def spare_files(groups: Iterable[Advice]) -> dict[bytes, Wish]:
    members = (each for advice in groups for each in advice.members if each.holder)
    return {m.file.path: Wish(m.file.path, m.file.hash, m.reason, m.holder, True, m.carried) for m in members}


class Selector:
    def __init__(self, view: View, companions: Companions, prefer: Folders, reference: Scope | None) -> None:
        self._view, self._companions, self._reference = view, companions, reference or ()
        self._links, self._marks = FileLinks(view), Marks()
        self._protected = Preferred.of(view, prefer, self._marks).files
        self.wishes: dict[bytes, Wish] = {}
        self.refused: dict[bytes, str] = {}

    def add_rejected(self, scope: Scope | None) -> None:
        for file in marked_files(self._view, self._marks, "reject"):
            if not scope or file.path in scope:
                self._add(Wish(file.path, file.hash, "you rejected it"))

    def add_flawed(self, flaws: Iterable[Flaw]) -> None:
        for flaw in flaws:
            if flaw.path:
                file = self._view.entries.at(path := os.fsencode(flaw.path))
                self._add(Wish(path, file.hash if file else digest_of(path) or b"", flaw.reason))

    def add_lesser_shots(self, groups: Sequence[Advice], keep_best: int, spare: Mapping[bytes, Wish]) -> None:
        """A shot goes with its spare copies. One that is leaving anyway is not counted among the best."""
        lesser = {}
        for burst in (
            each for advice in groups if advice.group.kind == "similar" for each in bursts(self._view, advice)
        ):
            shots = [file for file in burst if file.path not in self.wishes]
            for file in shots[keep_best:]:
                reason = f"{as_path((best := shots[0]).path)} is a sharper shot of the same moment"
                lesser[file.path] = Wish(
                    file.path, file.hash, reason, spare[best.path].stand_in if best.path in spare else best
                )
                self._add(lesser[file.path])
        for copy in spare.values():
            if copy.stand_in and copy.stand_in.path in self.wishes and (shot := lesser.get(copy.stand_in.path)):
                self._add(shot._replace(path=copy.path, hash=copy.hash))

    def _add(self, wish: Wish) -> None:
        if obstacle := next(self._obstacles(wish), None):
            self.refused[wish.path] = obstacle
        else:
            self.wishes.setdefault(wish.path, wish)

    def _obstacles(self, wish: Wish) -> Iterator[str]:
        if wish.path in self._protected or self._marks.of(wish.path, wish.hash) == "keep":
            yield "you chose to keep it"
        if wish.path in self._reference or os.path.realpath(wish.path) in self._reference:
            yield "it is in the folder that was compared against"
        if not os.path.isfile(wish.path):
            yield "it is offline"
        file = self._view.entries.at(wish.path)
        if obstacle := why_not_movable(wish.path, bool(file and self._links.lead_to(file)), self._companions):
            yield obstacle
