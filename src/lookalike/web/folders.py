"""The tree of folders that hold indexed files. Requests name a folder by id, never by path."""

import os
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Self

from blake3 import blake3

from lookalike.common.paths import Scope, path_order
from lookalike.media.walk import as_directory
from lookalike.store.browse import files_per_directory
from lookalike.store.records import Commit
from lookalike.store.view import View


class Branch(NamedTuple):
    directory: bytes
    depth: int
    files: int
    """In it and below it."""


@dataclass(frozen=True)
class FolderTree:
    commit: Commit
    files: int
    branches: dict[str, Branch]
    """By id; each comes just before those inside it."""

    @classmethod
    def read(cls, view: View, scope: Scope | None) -> Self:
        own = files_per_directory(view, scope)
        roots = set((scope or Scope.of([*(folder.path for folder in view.folders()), *own])).directories)
        totals: Counter[bytes] = Counter()
        depths = {}
        for directory, count in own.items():
            line = [directory]
            while line[-1] not in roots:
                line.append(as_directory(os.path.dirname(line[-1][:-1])))
            for depth, folder in enumerate(reversed(line)):
                totals[folder] += count
                depths[folder] = depth
        branches = {
            blake3(folder).hexdigest(8): Branch(folder, depths[folder], totals[folder])
            for folder in sorted(totals, key=path_order)
        }
        return cls(view.commit, sum(own.values()), branches)
