"""Which of several folders keeps the files that they share, so that one tree stays whole.

Two paths are ranked at the folder where they part, by what its two subfolders are like. Every pair of files that parts
there then goes the same way.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from lookalike.common.paths import SEPARATOR
from lookalike.duplicates.group.names import copy_signs

Folder = tuple[bytes, ...]
Rank = tuple[tuple[bool, int, int, int, int, bytes], ...]

_BACKUP = re.compile(rb"(?i)(?<![a-z])(back[ _-]?ups?|bak|copy|copies|duplicates|old)(?![a-z])")
_HERE = b""
"""Stands for the files that lie in a folder itself, beside its subfolders."""


class Trees:
    def __init__(self, contents: Iterable[Sequence[bytes]]) -> None:
        """From the paths of each content."""
        self.rank = cache(self._rank)
        """Of a directory. The lowest keeps its files."""
        self._files, self._shared, self._nested, self._copy_names = (Counter[Folder]() for _ in range(4))
        parts, per_directory = cache(_parts), Counter[bytes]()
        for paths in contents:
            places = [os.path.split(path) for path in paths]
            per_directory.update(directory for directory, _ in places)
            if len(places) > 1:
                self._count_repeats([(parts(directory), name) for directory, name in places])
        for directory, count in per_directory.items():
            self._files.update(dict.fromkeys(_along(parts(directory)), count))

    def _count_repeats(self, places: list[tuple[Folder, bytes]]) -> None:
        below, known = defaultdict[Folder, set[bytes]](set), set(places)
        for folder in (each for directory, _ in places for each in _along(directory)):
            below[folder[:-1]].add(folder[-1])
        for directory, name in places:
            for folder in _along(directory):
                if len(below[folder[:-1]]) > 1:
                    self._shared[folder] += 1
                    self._nested[folder] += (folder[:-1] + directory[len(folder) :], name) in known
                    self._copy_names[folder] += copy_signs(name, ())

    def _rank(self, directory: bytes) -> Rank:
        """A subfolder loses if it is named as a backup, or repeats the tree around it. Otherwise the fuller wins."""
        return tuple(
            (
                bool(_BACKUP.search(folder[-1])),
                self._nested[folder],
                -self._shared[folder],
                -self._files[folder],
                self._copy_names[folder],
                folder[-1],
            )
            for folder in _along(_parts(directory))
        )


def _parts(directory: bytes) -> Folder:
    return *filter(None, directory.split(SEPARATOR)), _HERE


def _along(directory: Folder) -> list[Folder]:
    return [directory[:depth] for depth in range(1, len(directory) + 1)]
