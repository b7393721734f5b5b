"""The tree of folders that hold indexed files. Requests name a folder by id, never by path."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from blake3 import blake3

from lookalike import Index
from lookalike.common.paths import Scope, as_directory, as_path, enclosing, path_order


class Branch(NamedTuple):
    path: Path
    depth: int
    files: int
    """In it and below it."""


@dataclass(frozen=True)
class FolderTree:
    revision: int
    identity: str
    roots: list[Path]
    """The added folders that are served."""
    files: int
    """And items."""
    lacks_keypoints: bool
    branches: dict[str, Branch]
    """By id; each comes just before those inside it."""

    @classmethod
    def read(cls, index: Index, served: Path | None) -> Self:
        revision, info = index.revision, index.info(check=False)
        own = {as_directory(os.fsencode(path)): count for path, count in index.folders(within=served).items()}
        roots = Scope.of([os.fsencode(served)] if served else [*map(os.fsencode, info.folders), *own])
        totals: Counter[bytes] = Counter()
        depths = {}
        for directory, count in own.items():
            for depth, folder in enumerate(reversed([each for each in enclosing(directory) if each in roots])):
                totals[folder] += count
                depths[folder] = depth
        branches = {
            blake3(folder).hexdigest(8): Branch(as_path(folder), depths[folder], totals[folder])
            for folder in sorted(totals, key=path_order)
        }
        pictures = sum(own.values()) + (0 if served else info.items)
        added = [served] if served else info.folders
        return cls(
            revision,
            info.identity,
            added,
            pictures,
            not info.keypoints or info.pictures_without_keypoints > 0,
            branches,
        )
