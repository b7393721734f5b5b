"""The members of tar and zip files, read in place.

While an archive is open, a member has the path that it would have if the archive were a folder, such as
`shard.tar/0001.jpg`, and whatever reads a picture by its path can read it.
"""

import bz2
import gzip
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from lookalike.common.paths import SEPARATOR, as_directory, as_path, enclosing, split
from lookalike.common.text import one_line, os_reason

MOST_MEMBER_BYTES = 2**28
MOST_GROWTH = 100
"""How many times its own size an archive may unpack to, beyond `MOST_MEMBER_BYTES`."""

_NAME = re.compile(r"(?is)(?P<stem>.+?)\.(?P<kind>zip|tar|tgz|tar\.gz|tar\.bz2|tar\.xz)")
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    "tgz": gzip.open,
    "tar.gz": gzip.open,
    "tar.bz2": bz2.open,
    "tar.xz": lzma.open,
}
_CLIMBS_OUT = re.compile(r"^[/\\]|^[A-Za-z]:[/\\]|(^|[/\\])\.\.([/\\]|$)")
_DAMAGE = tarfile.TarError, zipfile.BadZipFile, EOFError, lzma.LZMAError, zlib.error, RuntimeError, ValueError

_open_archives: defaultdict[bytes, list["Archive"]] = defaultdict(list)
"""By their paths as directories. Two threads may have opened the same one."""


class Member(NamedTuple):
    size: int
    read: Callable[[], bytes]
    """Raises `OSError`."""


class Folder(NamedTuple):
    subfolders: set[bytes]
    files: list[bytes]


class Archive:
    def __init__(self, path: bytes, held: ExitStack) -> None:
        self.members: dict[bytes, Member] = {}
        """By their paths, in the archive's order."""
        self.folders: defaultdict[bytes, Folder] = defaultdict(lambda: Folder(set(), []))
        self.problems: list[tuple[bytes, str]] = []
        self._path, self._held, self._root = path, held, as_directory(path)
        try:
            self._room = MOST_MEMBER_BYTES + MOST_GROWTH * os.path.getsize(path)
            if (kind := archive_kind(os.fsdecode(path))) == "zip":
                self._list_zip()
            elif kind in _DECOMPRESSORS:
                self._unpack_tar(_DECOMPRESSORS[kind])
            else:
                self._list_tar()
        except OSError as error:
            self.problems.append((path, os_reason(error)))
        except _DAMAGE as error:
            self.problems.append((path, f"the archive is damaged or cut off ({one_line(error)})"))

    def _list_zip(self) -> None:
        archive = self._held.enter_context(zipfile.ZipFile(os.fsdecode(self._path)))
        for info in archive.infolist():
            name, is_file = info.filename.replace("\\", "/"), not stat.S_ISLNK(info.external_attr >> 16)
            if not name.endswith("/") and self._admits(name, info.file_size, is_file):
                self._add(name, Member(info.file_size, partial(_read_from_zip, archive, info)))

    def _list_tar(self) -> None:
        end = 0
        with open(self._path, "rb") as file, tarfile.open(fileobj=file, mode="r:") as archive:
            for info in archive:
                end = info.offset_data + info.size + -info.size % tarfile.BLOCKSIZE
                if self._is_file(info):
                    self._add(
                        info.name, Member(info.size, partial(_read_part, self._path, info.offset_data, info.size))
                    )
            file.seek(end)
            if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):  # tarfile takes a bad header for the end.
                raise tarfile.ReadError("its end is missing")

    def _unpack_tar(self, decompressor: Callable[..., Any]) -> None:
        """A compressed stream can only be read from its start, so the members go into one temporary file."""
        unpacked = os.path.join(os.fsencode(self._held.enter_context(TemporaryDirectory(prefix="lookalike-"))), b"all")
        with (
            decompressor(self._path) as file,
            tarfile.open(fileobj=file, mode="r:") as archive,
            open(unpacked, "wb") as output,
        ):
            for info in archive:
                if self._is_file(info) and (content := archive.extractfile(info)):
                    start = output.tell()
                    output.write(content.read())
                    self._add(info.name, Member(info.size, partial(_read_part, unpacked, start, info.size)))

    def _is_file(self, info: tarfile.TarInfo) -> bool:
        """A hard link is added here, as a second name of an earlier member."""
        if info.islnk() and (first := self.members.get(self._path_of(info.linkname))):
            if self._admits(info.name, 0, True):
                self._add(info.name, first)
            return False
        return not info.isdir() and self._admits(info.name, info.size, info.isfile() and not info.issparse())

    def _admits(self, name: str, size: int, is_file: bool) -> bool:
        if _CLIMBS_OUT.search(name):
            self.problems.append((self._path, f"the name of its member {name} climbs out of the archive"))
        elif not is_file:
            self.problems.append((self._path_of(name), "it is a link or a device, and not a file"))
        elif size > MOST_MEMBER_BYTES:
            limit = f"an archive's member may have {MOST_MEMBER_BYTES // 2**20} MiB"
            self.problems.append((self._path_of(name), f"too large: it has {size // 2**20:,} MiB, and {limit}"))
        elif self._path_of(name) in self.members:
            self.problems.append((self._path, f"it has several members named {name}; only the first was read"))
        elif (room := self._room - size) < 0:
            raise OSError(f"it would unpack to more than {MOST_GROWTH} times its size, so the rest was not read")
        else:
            self._room = room
            return True
        return False

    def _add(self, name: str, member: Member) -> None:
        self.members[path := self._path_of(name)] = member
        directory, base = split(path)
        is_new = directory not in self.folders
        self.folders[directory].files.append(base)
        while is_new and len(directory) > len(self._root):
            directory, base = split(directory[:-1])
            is_new = directory not in self.folders
            self.folders[directory].subfolders.add(base)

    def _path_of(self, name: str) -> bytes:
        return self._root + SEPARATOR.join(os.fsencode(step) for step in name.split("/") if step not in ("", "."))


def archive_kind(name: str) -> str | None:
    """Its extension in lower case, if that is one of an archive."""
    found = _NAME.fullmatch(name)
    return found and found["kind"].lower()


def archive_stem(name: str) -> str:
    return found["stem"] if (found := _NAME.fullmatch(name)) else name


@contextmanager
def open_archive(path: bytes) -> Iterator[Archive]:
    """What is wrong with it is in `problems`."""
    with ExitStack() as held:
        _open_archives[root := as_directory(path)].append(archive := Archive(path, held))
        try:
            yield archive
        finally:
            _open_archives[root].remove(archive)
            if not _open_archives[root]:
                del _open_archives[root]


def member_at(path: str | bytes | os.PathLike[str]) -> Member | None:
    if not _open_archives:
        return None
    archive = _archive_around(name := os.fsencode(path))
    return archive.members.get(name) if archive else None


def folder_at(directory: bytes) -> Folder | None:
    """If it lies in an open archive, or is one."""
    archive = _archive_around(directory) if _open_archives else None
    return archive.folders.get(directory) if archive else None


def _archive_around(path: bytes) -> Archive | None:
    return next((found[0] for each in enclosing(path) if (found := _open_archives.get(each))), None)


def _read_part(path: bytes, start: int, size: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(start)
        if len(data := file.read(size)) < size:
            raise OSError(f"{as_path(path).name} is cut off")
        return data


def _read_from_zip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as member:
            return member.read(info.file_size)  # A plain `read()` would unpack all, whatever size was stated.
    except _DAMAGE as error:
        raise OSError(f"it cannot be unpacked ({one_line(error)})") from error
