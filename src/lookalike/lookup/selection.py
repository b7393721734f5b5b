"""The folders and the filter that a question is limited to."""

import operator
import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lookalike.common.paths import Folders, Scope, UserPath, absolute, spellings
from lookalike.errors import ArgumentError
from lookalike.filters import Conditions, Filter, conditions_of
from lookalike.store.matrix import Mask, RowTable
from lookalike.store.records import StoredEntry
from lookalike.store.store import Store
from lookalike.store.view import View


class Selection(NamedTuple):
    scope: Scope | None
    conditions: Conditions | None

    def allowed(self, store: Store, view: View, table: RowTable) -> Mask | None:
        """Which rows take part; None for all."""
        in_scope, conditions = table.allowed(view, self.scope), self.conditions
        if not conditions:
            return in_scope

        def mask() -> Mask:
            passing = store.columns.passing(view, conditions)
            found = np.concatenate([passing.take(ids) for ids in table.ids])
            return found if in_scope is None else found & in_scope

        return table.remembered(self, mask)

    def files_of(self, view: View, picture_id: int) -> list[StoredEntry]:
        return list(filter(self.passes, view.entries.of_picture(picture_id, self.scope)))

    def passes(self, file: StoredEntry) -> bool:
        """The filter alone."""
        return not self.conditions or file.passes(self.conditions)


def select(view: View, within: Folders | None, where: Filter | None) -> Selection:
    return Selection(resolve_scope(view, within), conditions_of(where))


def as_several(folders: Folders) -> Sequence[UserPath]:
    return [folders] if isinstance(folders, str | bytes) or not isinstance(folders, Sequence) else folders


def resolve_scope(view: View, folders: Folders | None) -> Scope | None:
    """A folder may be offline, but one that is neither on disk nor in the index is a slip."""
    if folders is None:
        return None
    directories = []
    for folder in as_several(folders):
        names = list(spellings(folder))
        if not (os.path.isdir(absolute(folder)) or view.files.exist(Scope.of(names))):
            raise ArgumentError(f"{absolute(folder)} is not a folder, on disk or in the index")
        directories += names
    return Scope.of(directories)


def checked_top(top: int) -> int:
    if not hasattr(top, "__index__") or top < 1:
        raise ArgumentError(f"top must be an integer of at least 1, not {top!r}")
    return operator.index(top)
