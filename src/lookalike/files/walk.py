"""Finding the picture files below a folder. Paths are bytes here, as in the catalogue."""

import logging
import os
import re
import stat
from collections import deque
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lookalike.common.paths import UserPath, as_directory, as_path, enclosing, identity, resolved
from lookalike.common.text import os_reason
from lookalike.errors import ArgumentError
from lookalike.files.formats import HEAD_BYTES, format_of, is_picture_name, is_video_name, lacks_extension
from lookalike.files.stamps import HAS_PLACEHOLDERS, Stamp, is_placeholder, stamp_of
from lookalike.files.volumes import InodePath, Volumes, is_link

log = logging.getLogger(__name__)

CATALOGUE_NAME = "lookalike.sqlite"
"""A folder with this file in it is an index."""

_CATALOGUE = os.fsencode(CATALOGUE_NAME)
_CLUTTER_PREFIXES = (b"._", b".trashed-", b".pending-")
_CLUTTER_FILES = frozenset([b".ds_store", b"thumbs.db", b"desktop.ini", b".directory"])
_CLUTTER_FOLDER = re.compile(
    rb"""(?ix) (
        [/\\] ( @eaDir | @Recycle | @Recently-Snapshot | \.@__thumb | \#recycle | \#snapshot | \$RECYCLE\.BIN | RECYCLER
        | System\ Volume\ Information | __MACOSX | \.AppleDouble | \.Spotlight-V100 | \.fseventsd
        | \.Trash(es|-\d+)? | \.dtrash | \.local/share/Trash | \.thumbnails | \.thumbs | \.cache/thumbnails )
    ) \Z"""
)
_PROGRAMS_FOLDER = re.compile(
    rb"(?ix) ( [/\\] (lost\+found | \.git) | \.(photos?|ap)library [/\\] (?! (originals | Masters) \Z ) [^/\\]+ ) \Z"
)
_ICLOUD_STUB = re.compile(rb"\.(.+)\.icloud", re.DOTALL)


@dataclass
class Listing:
    """One directory's picture files, and the files without an extension, which may be pictures."""

    directory: bytes
    inode_path: InodePath = ""
    """Empty if the directory could not be listed."""
    files: dict[bytes, Stamp] = field(default_factory=dict)
    problems: dict[bytes, str] = field(default_factory=dict)
    """Paths that could not be looked at, with the reason. They may still hold what they held."""
    in_cloud: list[bytes] = field(default_factory=list)
    """The names of placeholders."""
    others: list[bytes] = field(default_factory=list)
    """The names of the other files."""
    is_bare: bool = True
    """It holds nothing but clutter and the subfolders that get listings of their own."""


class Filter:
    """What a walk leaves out. This one leaves out only videos."""

    identities: Set[tuple[int, int]] = frozenset()
    """Of folders that stay out under any name."""
    takes_all = False
    """Files of every kind, and the folders in which programs keep data that is no use to an index."""

    def for_directory(self, directory: bytes) -> Callable[[bytes], bool] | None:
        """Tells by a name in `directory` whether to leave it out. None if nothing is, which saves a call for each."""
        return None

    def takes_videos(self, directory: bytes) -> bool:
        return False

    def hides(self, path: bytes) -> bool:
        """Whether `path` is left out, or lies in something that is."""
        return False


class WithVideos(Filter):
    def takes_videos(self, directory: bytes) -> bool:
        return True


class Everything(Filter):
    takes_all = True


class _Visit(NamedTuple):
    path: bytes
    real_path: bytes
    parent: InodePath
    is_link: bool


def walk(root: bytes, leave_out: Filter | None = None, volumes: Volumes | None = None) -> Iterator[Listing]:
    """List each directory below `root` once. Links are followed last, so a directory keeps its real name."""
    root, leave_out, volumes = os.path.normpath(root), leave_out or Filter(), volumes or Volumes()
    above = list(enclosing(as_directory(root)))[1:]
    seen = {*map(identity, above), *leave_out.identities} - {identity(root)}  # A link upwards is a loop too.
    folders, links = [_Visit(root, root, "", False)], deque[_Visit]()
    while folders or links:
        visit = folders.pop() if folders else links.popleft()
        listing = Listing(as_directory(visit.path))
        try:
            status = os.stat(visit.path)
            if status.st_ino and (status.st_dev, status.st_ino) in seen:
                continue
            with os.scandir(visit.path) as scan:
                entries = list(scan)
            seen.add((status.st_dev, status.st_ino))
            if visit.parent:
                listing.inode_path = volumes.extended(visit.parent, visit.path, status, visit.is_link)
            else:
                listing.inode_path = volumes.inode_path(listing.directory)
        except OSError as error:
            listing.problems[visit.path] = f"cannot list the folder: {os_reason(error)}"
            yield listing
            continue
        real_directory = as_directory(visit.real_path)
        for test in filter(None, map(leave_out.for_directory, {listing.directory, real_directory})):
            if left_out := {entry for entry in entries if test(entry.name)}:
                listing.is_bare = False
                seen.update(identity(entry.path) for entry in left_out if _is_real_folder(entry))
                entries = [entry for entry in entries if entry not in left_out]
        subfolders = []
        for entry in sorted(_sort_out(entries, listing, leave_out), key=lambda entry: entry.name):
            if _is_real_folder(entry):
                subfolders.append(_Visit(entry.path, real_directory + entry.name, listing.inode_path, False))
            elif not leave_out.hides(target := os.path.realpath(entry.path)):
                links.append(_Visit(entry.path, target, listing.inode_path, True))
        folders += reversed(subfolders)
        yield listing


def is_clutter(folder: bytes, *, or_a_programs: bool = True) -> bool:
    if or_a_programs and _PROGRAMS_FOLDER.search(folder):
        return True
    return bool(_CLUTTER_FOLDER.search(folder)) or os.path.basename(folder).startswith(_CLUTTER_PREFIXES)


def is_clutter_file(name: bytes) -> bool:
    return name.startswith(_CLUTTER_PREFIXES) or name.lower() in _CLUTTER_FILES


def is_vacant(folder: bytes) -> bool:
    """It is missing, unreadable or empty, as a folder on an unplugged drive is."""
    return all(listing.is_bare for listing in walk(folder))


def may_be_picture(path: bytes) -> bool:
    """By its name, or else by its first bytes. Raises `OSError` if they cannot be read."""
    if is_picture_name(path):
        return True
    with open(path, "rb", buffering=0) as file:
        return format_of(file.read(HEAD_BYTES)) is not None


def list_pictures(folder: UserPath) -> list[Path]:
    """The picture files in a folder and below it, sorted. A subfolder that cannot be read is logged as a warning."""
    _, paths, problems = find_pictures(folder)
    for path, reason in problems.items():
        log.warning("skipped %s: %s", as_path(path), reason)
    return sorted(map(as_path, paths))


def find_pictures(folder: UserPath) -> tuple[Path, list[bytes], dict[bytes, str]]:
    """The resolved folder, its picture files in an order that depends on their names alone, and what went wrong."""
    root = resolved(folder)
    if not os.path.isdir(root):
        raise ArgumentError(f"{as_path(root)} is not a folder")
    paths: list[bytes] = []
    problems: dict[bytes, str] = {}
    for listing in walk(root):
        problems |= listing.problems
        for path in sorted(listing.directory + name for name in listing.files):
            try:
                paths += [path] if may_be_picture(path) else []
            except OSError:
                continue
    return as_path(root), paths, problems


def _is_real_folder(entry: os.DirEntry[bytes]) -> bool:
    return entry.is_dir(follow_symlinks=False) and not (os.name == "nt" and is_link(entry.path))


def _sort_out(entries: list[os.DirEntry[bytes]], listing: Listing, leave_out: Filter) -> list[os.DirEntry[bytes]]:
    """Put the files into `listing`, and return the subfolders."""
    subfolders, is_occupied, is_index = [], False, False
    takes_videos = leave_out.takes_videos(listing.directory)

    def is_taken(name: bytes) -> bool:
        if leave_out.takes_all:
            return name.lower() not in _CLUTTER_FILES and not _ICLOUD_STUB.fullmatch(name)
        return is_picture_name(name) or (takes_videos and is_video_name(name))

    for entry in entries:
        name = entry.name
        if name.startswith(_CLUTTER_PREFIXES):
            continue
        try:
            if entry.is_dir():
                if not is_clutter(entry.path, or_a_programs=not leave_out.takes_all):
                    subfolders.append(entry)
            elif is_taken(name) or (lacks_extension(name) and name.lower() not in _CLUTTER_FILES):
                status, is_occupied = entry.stat(), True
                if entry.is_symlink() and leave_out.hides(os.path.realpath(entry.path)):
                    continue
                if HAS_PLACEHOLDERS and is_placeholder(status):
                    listing.in_cloud.append(name)
                elif stat.S_ISREG(status.st_mode):
                    listing.files[name] = stamp_of(entry.path, status)
            elif name.lower() not in _CLUTTER_FILES:
                is_occupied, is_index = True, is_index or name == _CATALOGUE
                if (stub := _ICLOUD_STUB.fullmatch(name)) and is_taken(stub[1]):
                    listing.in_cloud.append(stub[1])
                else:
                    listing.others.append(name)
        except OSError as error:
            if is_taken(name):
                is_missing = isinstance(error, FileNotFoundError)
                reason = "the file is gone, or is a link to nothing" if is_missing else os_reason(error)
                listing.problems[entry.path] = reason
    if is_index:
        listing.others.clear()
    listing.is_bare = (listing.is_bare and not is_occupied) or (is_index and not listing.files)
    return subfolders
