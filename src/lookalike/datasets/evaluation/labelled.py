"""A folder of class folders."""

import os
import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path, PurePath

import numpy as np
from numpy.typing import NDArray

from lookalike.common.paths import as_path, path_order
from lookalike.errors import ArgumentError
from lookalike.files.walk import find_pictures


@dataclass(frozen=True)
class LabelledFolder:
    """The pictures in the subfolders of `root`, at any depth. Each subfolder of `root` itself is a class."""

    root: Path
    paths: list[Path]
    """In the order that breaks ties in a search."""
    skipped: dict[Path, str]
    has_classes: bool = True
    """Otherwise a file says which pictures are relevant, and all count as one class."""

    @cached_property
    def names(self) -> list[str]:
        """Each picture's path within `root`."""
        return [name_within(self.root, path) for path in self.paths]

    @cached_property
    def classes(self) -> list[str]:
        return sorted(set(map(self._class_of, self.names)))

    @cached_property
    def labels(self) -> NDArray[np.intp]:
        """Each picture's place in `classes`."""
        places = {name: place for place, name in enumerate(self.classes)}
        return np.array([places[self._class_of(name)] for name in self.names], np.intp)

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.labels)

    def without(self, unreadable: Mapping[Path, str]) -> "LabelledFolder":
        paths = [path for path in self.paths if path not in unreadable]
        if not paths:
            path, reason = next(iter(unreadable.items()))
            raise ArgumentError(f"no picture in {self.root} can be read ({path.name}: {reason})")
        return LabelledFolder(self.root, paths, {**self.skipped, **unreadable}, self.has_classes)

    def sample(self, per_class: int, seed: int) -> list[Path]:
        """A seeded sample, with the classes taking turns, so that any start of it is balanced too."""
        rng = random.Random(seed)
        members: list[list[Path]] = [[] for _ in self.classes]
        for path, label in zip(self.paths, self.labels, strict=True):
            members[label].append(path)
        rng.shuffle(members)
        drawn = [rng.sample(paths, min(per_class, len(paths))) for paths in members]
        return [path for turn in zip_longest(*drawn) for path in turn if path]

    def with_queries(self, paths: Iterable[Path]) -> "LabelledFolder":
        return replace(self, paths=list(dict.fromkeys([*self.paths, *paths])))

    def _class_of(self, name: str) -> str:
        return name.partition("/")[0] if self.has_classes else ""


def find_classes(folder: str | os.PathLike[str], *, has_classes: bool = True) -> LabelledFolder:
    root, found, problems = find_pictures(folder)
    skipped = {as_path(path): reason for path, reason in problems.items()}
    paths = list(map(as_path, sorted(found, key=path_order)))
    skipped |= {path: "it is in no class folder" for path in paths if has_classes and path.parent == root}
    paths = [path for path in paths if path not in skipped]
    if not paths and has_classes:
        raise ArgumentError(f"{root} has no classes: put the pictures of each class in a subfolder of their own")
    return LabelledFolder(root, paths, skipped, has_classes)


def name_within(root: Path, path: PurePath) -> str:
    """The whole path, if it lies outside."""
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
