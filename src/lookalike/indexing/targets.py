"""Turning the paths that a user gives into the folders and files to look at."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from lookalike.common.paths import Scope, UserPath, absolute, resolved, spellings
from lookalike.errors import ArgumentError
from lookalike.common.text import os_reason
from lookalike.media.walk import as_directory
from lookalike.store.view import View


@dataclass
class Targets:
    folders: list[bytes] = field(default_factory=list)
    files: list[bytes] = field(default_factory=list)


def find_targets(view: View, paths: Sequence[UserPath]) -> Targets:
    """With no paths, all that was ever added. A missing path is an error unless the index knows it."""
    known = [folder.path for folder in view.folders()]
    if not paths:
        return Targets(known, [entry.path for entry in view.entries_added_by_name()])
    targets = Targets()
    for path in paths:
        if os.path.isdir(absolute(path)):
            targets.folders.append(as_directory(resolved(path)))
    covered = Scope.of([*known, *targets.folders])
    for path in map(absolute, paths):
        if os.path.isdir(path):
            continue
        file = _file_path(path, covered)
        try:
            path.stat()
        except OSError as error:
            if (folder := as_directory(resolved(path))) in known:
                targets.folders.append(folder)
                continue
            if not view.entry_at(file):
                raise ArgumentError(f"cannot add {path}: {os_reason(error)}") from error
        targets.files.append(file)
    return targets


def _file_path(path: UserPath, covered: Scope) -> bytes:
    """The name that a walk of an added folder would find, or else the file's own name in its resolved folder."""
    path = absolute(path)
    names = [as_directory(folder) + os.fsencode(path.name) for folder in spellings(path.parent)]
    return next((name for name in reversed(names) if name in covered), names[-1])
