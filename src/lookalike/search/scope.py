"""The folders that a question is limited to."""

import os
from collections.abc import Sequence

from lookalike.common.paths import Folders, Scope, absolute, spellings
from lookalike.errors import ArgumentError
from lookalike.store.view import View


def resolve_scope(view: View, folders: Folders | None) -> Scope | None:
    """A folder may be offline, but one that is neither on disk nor in the index is a slip."""
    if folders is None:
        return None
    directories = []
    for folder in [folders] if isinstance(folders, str | bytes) or not isinstance(folders, Sequence) else folders:
        names = list(spellings(folder))
        if not (os.path.isdir(absolute(folder)) or view.has_files(Scope.of(names))):
            raise ArgumentError(f"{absolute(folder)} is not a folder, on disk or in the index")
        directories += names
    return Scope.of(directories)
