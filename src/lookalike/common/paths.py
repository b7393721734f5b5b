"""How a path that a user gives is matched with the paths in the catalogue."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lookalike.errors import ArgumentError
from lookalike.media.walk import as_directory

UserPath = str | os.PathLike[str]


def absolute(path: UserPath) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fsdecode(path) or not os.fspath(path):
        raise ArgumentError(f"{path!r} is not a path")
    return Path(os.path.expanduser(os.fsdecode(path))).absolute()


def resolved(path: UserPath) -> bytes:
    return os.fsencode(os.path.realpath(absolute(path)))


def spellings(path: UserPath) -> Iterator[bytes]:
    """The path with ever more of its start resolved.

    An added folder is resolved, but links below it keep their names, so any of these may be the one in the catalogue.
    """
    whole = absolute(path)
    seen = set()
    for start in (*reversed(whole.parents), whole):
        rest = whole.relative_to(start)
        if ".." not in rest.parts and (spelling := os.fsencode(Path(os.path.realpath(start), rest))) not in seen:
            seen.add(spelling)
            yield spelling


def split(path: bytes) -> tuple[bytes, bytes]:
    """The directory, ending with the separator, and the name."""
    directory, name = os.path.split(path)
    return as_directory(directory), name


def bounds(directory: bytes) -> tuple[bytes, bytes]:
    """The first path in `directory` and the first one past it, so that an index on paths finds the range."""
    return directory, directory[:-1] + bytes([directory[-1] + 1])


def path_order(path: bytes) -> list[str]:
    """A key that sorts as `pathlib.Path` does, at a fraction of the cost."""
    return os.path.normcase(os.fsdecode(path)).split(os.sep)


@dataclass(frozen=True)
class Scope:
    """Some directories and all that lies below them. None lies inside another."""

    directories: tuple[bytes, ...]

    @classmethod
    def of(cls, folders: Iterable[bytes]) -> Self:
        outermost: list[bytes] = []
        for directory in sorted(map(as_directory, folders)):
            if not (outermost and directory.startswith(outermost[-1])):
                outermost.append(directory)
        return cls(tuple(outermost))

    def __contains__(self, path: bytes) -> bool:
        return path.startswith(self.directories)
