"""Finding the picture files below a folder. Paths are bytes here, as in the catalogue."""

import fnmatch
import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lookalike.errors import ArgumentError
from lookalike.common.text import os_reason
from lookalike.media.formats import is_picture_name

SEPARATOR = os.fsencode(os.sep)
CATALOGUE_NAME = "lookalike.sqlite"
"""A folder with this file in it is an index."""

Stamp = tuple[int, int, int]
"""A file's size, and its modification and change times in microseconds. An edit can fake only the first two."""

_CATALOGUE = os.fsencode(CATALOGUE_NAME)
_CLUTTER_PREFIXES = (b"._", b".trashed-", b".pending-")
_CLUTTER_FILES = frozenset([b".ds_store", b"thumbs.db", b"desktop.ini", b".directory"])
_CLUTTER_FOLDER = re.compile(
    rb"""(?ix) [/\\] (
        @eaDir | @Recycle | @Recently-Snapshot | \.@__thumb | \#recycle | \#snapshot | \$RECYCLE\.BIN | RECYCLER
        | System\ Volume\ Information | lost\+found | __MACOSX | \.AppleDouble | \.Spotlight-V100 | \.fseventsd
        | \.Trash(es|-\d+)? | \.dtrash | \.local/share/Trash | \.thumbnails | \.thumbs | \.cache/thumbnails | \.git
    ) \Z"""
)


@dataclass
class Listing:
    """One directory's picture files."""

    directory: bytes
    """Ends with the separator."""
    files: dict[bytes, Stamp] = field(default_factory=dict)
    problems: list[tuple[bytes, str]] = field(default_factory=list)
    """Paths that could not be looked at, with the reason."""
    unknown: list[bytes] = field(default_factory=list)
    """Paths that may still hold what they held: an unreadable folder, a link to an unplugged drive."""
    is_mount: bool = False
    """It lies on another drive than the directory that it was found in."""
    is_bare: bool = True
    """It holds nothing but clutter and the subfolders that get listings of their own."""


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns // 1000, status.st_ctime_ns // 1000


def as_directory(path: bytes) -> bytes:
    return path if path.endswith(SEPARATOR) else path + SEPARATOR


def glob_matcher(folder: bytes, globs: Sequence[str]) -> Callable[[bytes], bool]:
    """Tells whether a path below `folder` matches a glob by its name, its path within `folder`, or its whole path."""
    globs = [glob.removeprefix("./").rstrip("/") for glob in globs]
    start = len(as_directory(folder))

    def matches(path: bytes) -> bool:
        whole, relative = os.fsdecode(path), os.fsdecode(path[start:])
        forms = (os.path.basename(whole), relative)
        return any(
            fnmatch.fnmatch(whole, glob)
            if os.path.isabs(glob)
            else any(form == glob or fnmatch.fnmatch(form, glob.removeprefix("**/")) for form in forms)
            or ("/" in glob and fnmatch.fnmatch(relative, glob))
            for glob in globs
        )

    return matches


def walk(root: bytes, leave_out: Callable[[bytes], bool] | None = None) -> Iterator[Listing]:
    """List each directory below `root` once. Links are followed last, so a directory keeps its real name."""
    # A link to a folder above the root is a loop too.
    seen = {identity for parent in Path(os.fsdecode(root)).parents if (identity := _identity(parent))}
    folders: list[tuple[bytes, int | None]] = [(root, None)]
    links: list[tuple[bytes, int | None]] = []
    while folders or links:
        path, parent_device = folders.pop() if folders else links.pop(0)
        listing = Listing(as_directory(path))
        try:
            status = os.stat(path)
            if status.st_ino and (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            listing.is_mount = parent_device not in (None, status.st_dev)
            with os.scandir(path) as scan:
                entries = list(scan)
        except OSError as error:
            listing.problems.append((path, f"cannot list the folder: {os_reason(error)}"))
            listing.unknown.append(path)
            yield listing
            continue
        subfolders = _sort_out(entries, listing, leave_out)
        if not listing.files and any(entry.name == _CATALOGUE for entry in entries):
            listing.is_bare = True
        subfolders.sort(key=lambda entry: entry.name)
        links += [(entry.path, status.st_dev) for entry in subfolders if entry.is_symlink()]
        folders += [(entry.path, status.st_dev) for entry in reversed(subfolders) if not entry.is_symlink()]
        yield listing


def is_vacant(folder: bytes) -> bool:
    """It is missing, unreadable or empty, as a folder on an unplugged drive is."""
    return all(listing.is_bare for listing in walk(folder))


def picture_paths(folder: str | os.PathLike[str]) -> Iterator[Path]:
    """The picture files below `folder`, in an order that depends on their names alone."""
    root = Path(folder).expanduser().resolve()
    if not root.is_dir():
        raise ArgumentError(f"{root} is not a folder")
    for listing in walk(os.fsencode(root)):
        for name in sorted(listing.files):
            yield Path(os.fsdecode(listing.directory + name))


def _sort_out(
    entries: list[os.DirEntry[bytes]], listing: Listing, leave_out: Callable[[bytes], bool] | None
) -> list[os.DirEntry[bytes]]:
    """Put the picture files into `listing`, and return the subfolders."""
    subfolders = []
    for entry in entries:
        name = entry.name
        if name.startswith(_CLUTTER_PREFIXES):
            continue
        if leave_out and leave_out(entry.path):
            listing.is_bare = False
            continue
        try:
            if entry.is_dir():
                if not _CLUTTER_FOLDER.search(entry.path):
                    subfolders.append(entry)
            elif is_picture_name(name):
                listing.is_bare = False
                status = entry.stat()
                if stat.S_ISREG(status.st_mode):
                    listing.files[name] = stamp_of(status)
            elif entry.is_symlink() and not os.path.exists(entry.path):
                listing.unknown.append(entry.path)
            elif name.lower() not in _CLUTTER_FILES:
                listing.is_bare = False
        except FileNotFoundError:
            listing.problems.append((entry.path, "the file is gone, or is a link to nothing"))
        except OSError as error:
            listing.unknown.append(entry.path)
            if is_picture_name(name):
                listing.problems.append((entry.path, os_reason(error)))
    return subfolders


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
