"""The folders and files that a user would rather keep."""

from dataclasses import dataclass
from typing import Self

from lookalike.common.paths import Folders, Scope
from lookalike.lookup.examples import find_file
from lookalike.lookup.selection import as_several, resolve_scope
from lookalike.store.marks import Marks, marked_files
from lookalike.store.view import View


@dataclass(frozen=True)
class Preferred:
    folders: Scope | None
    files: frozenset[bytes]

    @classmethod
    def of(cls, view: View, paths: Folders | None, marks: Marks) -> Self:
        found = [] if paths is None else [(path, find_file(view, path)) for path in as_several(paths)]
        folders = [path for path, file in found if not file]
        files = [file for _, file in found if file] + list(marked_files(view, marks, "keep"))
        return cls(resolve_scope(view, folders), frozenset(file.path for file in files))

    def __contains__(self, path: object) -> bool:
        return isinstance(path, bytes) and (path in self.files or path in (self.folders or ()))
