"""The folders and files that a user would rather keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from lookalike.common.paths import Folders, Scope
from lookalike.search.examples import find_file
from lookalike.search.scope import resolve_scope
from lookalike.store.view import View


@dataclass(frozen=True)
class Preferred:
    folders: Scope | None
    files: frozenset[bytes]

    @classmethod
    def of(cls, view: View, paths: Folders | None) -> Self:
        named = (
            paths
            if isinstance(paths, Sequence) and not isinstance(paths, str | bytes)
            else []
            if paths is None
            else [paths]
        )
        found = [(path, find_file(view, path)) for path in named]
        folders = [path for path, file in found if not file]
        return cls(resolve_scope(view, folders), frozenset(file.path for _, file in found if file))

    def __contains__(self, path: object) -> bool:
        return isinstance(path, bytes) and (path in self.files or path in (self.folders or ()))
