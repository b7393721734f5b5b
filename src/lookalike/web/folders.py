"""The tree of folders that hold indexed files. Requests name a folder by id, never by path."""

import os
from collections import Counter
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple, Self

from blake3 import blake3

from lookalike import Index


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
        own = index.folders(within=served)
        roots = {served} if served else {*info.folders, *own}
        totals: Counter[Path] = Counter()
        depths = {}
        for directory, count in own.items():
            downwards = dropwhile(lambda folder: folder not in roots, [*reversed(directory.parents), directory])
            for depth, folder in enumerate(downwards):
                totals[folder] += count
                depths[folder] = depth
        branches = {
            folder_id(folder): Branch(folder, depths[folder], totals[folder])
            for folder in sorted(totals, key=lambda folder: os.path.normcase(folder).split(os.sep))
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


def folder_id(folder: Path) -> str:
    return blake3(os.fsencode(os.path.join(folder, ""))).hexdigest(8)


def inode_of(folder: Path) -> tuple[int, int] | None:
    """It changes when a drive comes or goes."""
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
