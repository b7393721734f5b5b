"""What the page can clear out: copies, similar shots, flaws, and folders that others hold."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lookalike import DuplicateGroup, Flaw, FolderOverlap, Index, Progress
from lookalike.web.finder import Finder, Part

Note = Callable[[Progress], None]


class Findings:
    def __init__(self, index: Index, state: Callable[[], str]) -> None:
        self._index = index
        self.copies = Finder(partial(self._groups, False), state, _is_as_on_disk)
        self.similar = Finder(partial(self._groups, True), state, _is_as_on_disk)
        self.flaws, self.overlap = Finder(self._flaws, state), Finder(self._overlap, state)

    def _groups(self, similar: bool, part: Part, note: Note) -> list[DuplicateGroup]:
        """In an order that no decision changes, so that a group stays where the visitor is looking."""
        within, where = part
        groups = self._index.duplicates(within=within, where=where, similar=similar, incremental=True, progress=note)
        wanted = (group for group in groups if (group.kind == "similar") == similar)
        return sorted(wanted, key=lambda group: min((not file.path, file.key.split(os.sep)) for file in group.files))

    def _flaws(self, part: Part, note: Note) -> list[Flaw]:
        found = self._index.flaws(within=part.within, where=part.where, progress=note)
        return sorted((flaw for flaw in found if flaw.path), key=lambda flaw: flaw.kind)

    def _overlap(self, part: Part, note: Note) -> list[FolderOverlap]:
        return self._index.overlap(within=part.within, progress=note)


def branch_of(path: Path, group: DuplicateGroup) -> tuple[Path, bool] | None:
    """The folder that sets a file apart from the rest of its group, and whether that takes in its subfolders."""
    if len(folders := {each.parent for each in group.paths if each}) < 2:
        return None
    apart = (folder for folder in reversed(path.parents) if not all(each.is_relative_to(folder) for each in folders))
    return (found, True) if (found := next(apart, None)) else (path.parent, False)


def _is_as_on_disk(group: DuplicateGroup) -> bool:
    """A file may have gone or come back without the index knowing."""
    return all(os.path.exists(file.key) != file.offline for file in group.files if file.path)
