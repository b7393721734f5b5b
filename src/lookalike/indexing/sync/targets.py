"""Turning the paths that a user gives into the folders and files to look at, and remembering them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from lookalike.common.paths import Scope, UserPath, absolute, as_directory, resolved, spellings, split
from lookalike.common.text import os_reason
from lookalike.errors import ArgumentError
from lookalike.files.formats import is_video_name
from lookalike.indexing.sync.moves import Move, carry_settings, find_move, known_name
from lookalike.indexing.sync.rules import Rules
from lookalike.store.decisions import tidied_places
from lookalike.store.records import Folder
from lookalike.store.view import Edit, View


@dataclass
class Targets:
    folders: list[bytes] = field(default_factory=list)
    files: list[bytes] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    shallow: list[bytes] = field(default_factory=list)
    """Folders to list without those inside them."""
    refused: list[bytes] = field(default_factory=list)
    """Videos that were named, although none were asked for."""


def register(
    edit: Edit, paths: Sequence[UserPath], exclude: tuple[str, ...] | None, max_pixels: int | None, videos: bool | None
) -> Targets:
    """With no paths, all that was ever added. A setting that is None stays as it is."""
    known = [folder.path for folder in edit.folders.all()]
    if paths:
        targets = _find(edit, paths, known)
        targets.moves = list(filter(None, (find_move(edit, path) for path in targets.folders)))
        for move in targets.moves:
            carry_settings(edit, move)
        for path in (*(folder[:-1] for folder in targets.folders), *targets.files):
            edit.folders.let_in(path)
    else:
        targets = Targets(known, [entry.path for entry in edit.files.added_by_name()])
    rules = Rules(edit.folders.all(), edit.folders.forgotten())
    for path in targets.folders:
        before = rules.folders.get(path) or Folder(path)
        folder = Folder(
            path,
            before.exclude if exclude is None else exclude,
            max_pixels or before.max_pixels,
            before.videos if videos is None else videos,
        )
        # A part of an added folder needs no place of its own, which it would keep after a rename.
        if folder != before or not rules.reach(path):
            edit.folders.put(folder)
            rules.folders[path] = folder
    if not videos:
        targets.refused = [
            path
            for path in targets.files
            if is_video_name(path) and not edit.files.at(path) and not rules.takes_videos(split(path)[0])
        ]
        targets.files = [path for path in targets.files if path not in targets.refused]
    return targets


def changed_targets(view: View, changed: Iterable[UserPath]) -> Targets:
    """A folder is walked, and for a file its own folder is listed. What no added folder reaches is passed over."""
    rules, folders, shallow = (
        Rules(view.folders.all(), view.folders.forgotten() | tidied_places()),
        set[bytes](),
        set[bytes](),
    )
    for path in {os.path.normpath(os.fsencode(absolute(each))) for each in changed}:
        if os.path.isdir(path) or view.files.exist(Scope.of([path])):
            folders.add(as_directory(path))
        else:
            shallow.add(split(path)[0])

    def is_reached(directory: bytes) -> bool:
        """Under which name a linked folder belongs, only a walk of everything can tell."""
        return rules.reach(directory) and as_directory(os.path.realpath(directory)) == directory

    walked = Scope.of(filter(is_reached, folders))
    listed = (each for each in shallow if each not in walked and os.path.isdir(each) and is_reached(each))
    return Targets(list(walked.directories), shallow=sorted(listed))


def _find(view: View, paths: Sequence[UserPath], known: list[bytes]) -> Targets:
    """A missing path is an error unless the index knows it."""
    others = [path for path in map(absolute, paths) if not os.path.isdir(path)]
    folders = {known_name(view, as_directory(resolved(path))) for path in paths if os.path.isdir(absolute(path))}
    covered, files = Scope.of([*known, *folders] if others else []), []
    for path in others:
        file = _file_path(path, covered)
        try:
            path.stat()
        except OSError as error:
            if (folder := as_directory(resolved(path))) in known or view.files.exist(Scope.of([folder])):
                folders.add(folder)
                continue
            if not view.files.at(file):
                raise ArgumentError(f"cannot add {path}: {os_reason(error)}") from error
        files.append(file)
    return Targets(sorted(folders), files)


def _file_path(path: UserPath, covered: Scope) -> bytes:
    """The name that a walk of an added folder would find, or else the file's own name in its resolved folder."""
    path = absolute(path)
    name = os.fsencode(path.name) if os.path.islink(path) else os.path.basename(resolved(path))
    names = [as_directory(folder) + name for folder in spellings(path.parent)]
    return next((name for name in reversed(names) if name in covered), names[-1])
