"""Paths as users give them, and as the catalogue holds them: absolute bytes, a directory's ending in the separator."""

import os
import reprlib
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lookalike.errors import ArgumentError

UserPath = str | os.PathLike[str]
Folders = UserPath | Sequence[UserPath]

SEPARATOR = os.fsencode(os.sep)


def absolute(path: UserPath) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fsdecode(path) or not os.fspath(path):
        raise ArgumentError(f"{reprlib.repr(path)} is not a path")
    return Path(os.path.expanduser(os.fsdecode(path))).absolute()


def resolved(path: UserPath) -> bytes:
    """Without links, and spelled as on the disk."""
    return os.fsencode(_as_on_disk(Path(os.path.realpath(absolute(path)))))


def absolute_path(path: UserPath, *, resolve: bool = False) -> Path:
    """A path as every call takes it, with `~` expanded. With `resolve`, as an index has an added folder."""
    return as_path(resolved(path)) if resolve else absolute(path)


def spellings(path: UserPath) -> Iterator[bytes]:
    """The path with ever more of its start resolved.

    An added folder is resolved, but links below it keep their names, so any of these may be the one in the catalogue.
    """
    whole = absolute(path)
    seen = set()
    if ".." not in whole.parts:
        seen.add(os.fsencode(whole))
        yield os.fsencode(whole)
    for start in (*reversed(whole.parents), whole):
        rest = whole.relative_to(start)
        if ".." in rest.parts or (start.parent != start and not os.path.islink(start) and seen):
            continue
        if (spelling := os.fsencode(_as_on_disk(Path(os.path.realpath(start), rest)))) not in seen:
            seen.add(spelling)
            yield spelling


def as_path(path: bytes) -> Path:
    return Path(os.fsdecode(path))


def as_directory(path: bytes) -> bytes:
    return path if path.endswith(SEPARATOR) else path + SEPARATOR


def split(path: bytes) -> tuple[bytes, bytes]:
    """The directory and the name."""
    directory, name = os.path.split(path)
    return as_directory(directory), name


def enclosing(path: bytes) -> Iterator[bytes]:
    """The directories that `path` lies in, the nearest first. A directory lies in itself."""
    directory, previous = split(path)[0], b""
    while directory != previous:
        yield directory
        previous, directory = directory, as_directory(os.path.dirname(os.path.dirname(directory)))


def identity(path: bytes | Path) -> tuple[int, int] | None:
    """What all names of one file or folder share. None if it is out of reach, or its file system does not tell."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else None


def path_past(directory: bytes) -> bytes:
    """The first path that sorts after all those below a directory."""
    return directory[:-1] + bytes([directory[-1] + 1])


def span_below(directory: bytes, paths: Sequence[bytes]) -> range:
    """Where the paths below a directory lie in a sorted list."""
    return range(bisect_left(paths, directory), bisect_left(paths, path_past(directory)))


def path_order(path: bytes) -> list[str]:
    """A key that sorts as `pathlib.Path` does, at a fraction of the cost."""
    return os.path.normcase(os.fsdecode(path)).split(os.sep)


@dataclass(frozen=True)
class Scope:
    """Some directories, sorted, and all that lies below them. None lies inside another."""

    directories: tuple[bytes, ...]

    @classmethod
    def of(cls, folders: Iterable[bytes]) -> Self:
        outermost: list[bytes] = []
        for directory in sorted(map(as_directory, folders)):
            if not (outermost and directory.startswith(outermost[-1])):
                outermost.append(directory)
        return cls(tuple(outermost))

    def __contains__(self, path: bytes) -> bool:
        return self.around(path) is not None

    def around(self, path: bytes) -> bytes | None:
        """The directory that it lies in."""
        after = bisect_right(self.directories, path)
        return self.directories[after - 1] if after and path.startswith(self.directories[after - 1]) else None


def _as_on_disk(path: Path) -> Path:
    """macOS and memory cards open a name in any letter case, and an accent in either of its Unicode forms."""
    found = Path(path.anchor)
    for name in path.parts[1:]:
        others = {name.swapcase(), *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))} - {name}
        if any(os.path.lexists(found / other) for other in others):
            with suppress(OSError):
                if name not in (names := os.listdir(found)):
                    name = next((each for each in names if _folded(each) == _folded(name)), name)
        found /= name
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
