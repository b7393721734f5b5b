"""How much of each folder is held elsewhere, and which folders can go."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from lookalike.common.paths import Folders, Scope, as_directory, as_path, enclosing, resolved, span_below, split
from lookalike.common.text import counted
from lookalike.duplicates.candidates.file_states import deleted
from lookalike.duplicates.group.trees import Trees
from lookalike.duplicates.held import is_in_photo_library
from lookalike.duplicates.libraries.holdings import Allowed, Holding, Holdings
from lookalike.duplicates.libraries.preparing import holdings_of
from lookalike.errors import ArgumentError
from lookalike.files.walk import is_clutter
from lookalike.lookup.selection import as_several, resolve_scope
from lookalike.results import FolderOverlap, ProgressCallback
from lookalike.store.store import Store
from lookalike.store.view import View


def overlap(
    store: Store, within: Folders | None, against: Folders | None, progress: ProgressCallback
) -> list[FolderOverlap]:
    with store.read() as view:
        reference = directories_of(view, against or ())
        added = [folder.path for folder in view.folders.all() if folder.path not in Scope.of(reference)]
        asked = added if within is None else directories_of(view, within)
    if not asked:
        raise ArgumentError("there is no folder to look at; name one, or index some first")
    with holdings_of(store, asked, reference, progress, mutual=not reference) as holdings:
        survey = holdings.survey
        with store.read() as view:
            gone = {file.path for file in deleted(view, survey.missing)}
        for path in {file.path for file in survey.missing} - gone:
            survey.unread[path] = "it is offline; if it is gone for good, run `lookalike forget --offline`"
        return _Folders(holdings).report()


def directories_of(view: View, folders: Folders) -> list[bytes]:
    resolve_scope(view, folders)  # It refuses a slip.
    return [as_directory(resolved(folder)) for folder in as_several(folders)]


class _Folders:
    def __init__(self, holdings: Holdings) -> None:
        self._holdings, self._survey = holdings, (survey := holdings.survey)
        self._paths = sorted({*survey.asked, *(path for path in survey.unread if survey.is_asked(as_directory(path)))})
        self._children = defaultdict[bytes, set[bytes]](set)
        for directory in {split(path)[0] for path in self._paths}:
            for folder in enclosing(directory):
                if folder in survey.roots or not survey.is_asked(folder):
                    break
                self._children[split(folder[:-1])[0]].add(folder)
        self._spare: set[bytes] = set()
        self._obstacles: dict[bytes, str] = {}
        self._dependants = defaultdict[bytes, set[bytes]](set)
        """For a directory, the files in spare folders that were held by one of its files."""
        self._as_path = cache(as_path)

    def report(self) -> list[FolderOverlap]:
        """Of two folders that hold each other, the one that `tidy` would empty goes."""
        presumed = self._survey.presumed
        trees = Trees([*self._survey.by_hash(asked=True).values(), *([p] for p in self._paths if p not in presumed)])
        waiting = sorted(self._survey.roots, key=trees.rank)
        while waiting:
            if obstacle := self._let_go(folder := waiting.pop()):
                self._obstacles[folder] = obstacle
                waiting += sorted(self._children[folder], key=trees.rank)
        return [self._describe(folder) for root in self._survey.roots for folder in self._listed(root)]

    def _let_go(self, folder: bytes) -> str | None:
        """Make it spare, or else say why it is not. What is spare already must still be held without it."""
        if not (files := self._below(folder)):
            return "it is empty, or its drive is unplugged"
        allowed, found = self._allowed(folder, *self._spare), {}
        relying = [path for each, paths in self._dependants.items() if each.startswith(folder) for path in paths]
        for path in (*files, *relying):
            found[path] = self._find(path, allowed)
            if not found[path].holder:
                return "it has the copies that make another folder spare"
        if obstacle := next(self._other_obstacles(folder, files), None):
            return obstacle
        self._spare.add(folder)
        for path, holding in found.items():
            for needed in holding.needs:
                self._dependants[split(needed)[0]].add(path)
        return None

    def _other_obstacles(self, folder: bytes, files: list[bytes]) -> Iterator[str]:
        if any(each.startswith(folder) for each in self._survey.reference.directories):
            yield "the folder that it was compared against lies inside it"
        if as_directory(os.path.realpath(folder)) != folder:
            yield "it is reached through a link"
        if is_in_photo_library(folder):
            yield "it is inside a photo library, which only its own program may change"
        if any(is_clutter(each[:-1]) for each in enclosing(folder) if self._survey.is_asked(each)):
            yield "it is part of a program's own data"
        for path in files if self._holdings.marks else ():
            if self._holdings.marks.of(path, self._survey.presumed.get(path)) == "keep":
                yield f"you chose to keep {as_path(path).name}"

    def _describe(self, folder: bytes) -> FolderOverlap:
        """A holder that stays is named in preference to one in a spare folder."""
        files, staying, anywhere = self._below(folder), self._allowed(folder, *self._spare), self._allowed(folder)
        reasons, held_in = {}, Counter[bytes]()
        for path in files:
            if not (holding := self._find(path, staying)).holder and self._spare:
                holding = self._find(path, anywhere)
            if holding.holder:
                held_in[split(holding.holder)[0]] += 1
            else:
                reasons[self._as_path(path)] = holding.reason
        return FolderOverlap(
            as_path(folder),
            len(files),
            sum(self._survey.sizes.get(path, 0) for path in files),
            list(reasons),
            [self._as_path(each) for each, _ in held_in.most_common()],
            folder in self._spare,
            f"nothing else holds {counted(len(reasons), 'file')}" if reasons else self._obstacles.get(folder, ""),
            reasons,
            [self._as_path(path) for path in files if path in self._survey.unread],
        )

    def _find(self, path: bytes, allowed: Allowed) -> Holding:
        unread = self._survey.unread
        return Holding(None, unread[path]) if path in unread else self._holdings.find(path, allowed)

    def _allowed(self, *without: bytes) -> Allowed:
        return Allowed() if self._survey.reference.directories else Allowed(self._survey.sizes, Scope.of(without))

    def _below(self, folder: bytes) -> list[bytes]:
        """A folder that cannot be listed stands for its files."""
        own = [folder[:-1]] if folder[:-1] in self._survey.unread else []
        return own + [self._paths[place] for place in span_below(folder, self._paths)]

    def _listed(self, folder: bytes) -> Iterator[bytes]:
        yield folder
        for child in () if folder in self._spare else sorted(self._children[folder]):
            yield from self._listed(child)
