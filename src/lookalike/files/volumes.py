"""Telling whether a folder is the one that was there before, or another at the same path."""

import os
import sys
import zlib
from contextlib import suppress
from typing import NamedTuple

from lookalike.common.paths import enclosing

InodePath = str
"""The ids of a directory and of all above it, from the top, each after a slash.

Text without a slash has no ids. It only says that the entries which have it were last seen together.
"""

_BY_UUID = "/dev/disk/by-uuid"


class FolderId(NamedTuple):
    """One directory on one volume."""

    volume: str
    inode: str
    is_link: bool

    @property
    def is_lasting(self) -> bool:
        """The volume is known by an id of its own, and not by a device number that the next drive may get."""
        return self.volume.startswith("id")


def folder_ids(inode_path: InodePath) -> list[FolderId]:
    parts = (text.partition(":") for text in inode_path.split("/")[1:])
    return [FolderId(volume, inode.rstrip("@"), inode.endswith("@")) for volume, _, inode in parts]


class Volumes:
    """For one run, since drives come and go."""

    def __init__(self) -> None:
        self._names: dict[int, str] = {}
        self._inode_paths: dict[bytes, InodePath] = {}

    def inode_path(self, directory: bytes) -> InodePath:
        """Raises `OSError` if the directory is out of reach."""
        inode_path = ""
        for each in reversed(list(enclosing(directory))):
            if each not in self._inode_paths:
                self._inode_paths[each] = self.extended(inode_path, each, os.stat(each), is_link(each))
            inode_path = self._inode_paths[each]
        return inode_path

    def extended(self, parent: InodePath, path: bytes, status: os.stat_result, is_link: bool) -> InodePath:
        if status.st_dev not in self._names:
            self._names[status.st_dev] = _volume_name(path, status.st_dev)
        return f"{parent}/{self._names[status.st_dev]}:{status.st_ino:x}{'@' if is_link else ''}"


def is_link(path: bytes) -> bool:
    """A symbolic link, or a junction on Windows."""
    try:
        os.readlink(os.path.normpath(path))
    except (OSError, ValueError):
        return False
    return True


def _volume_name(path: bytes, device: int) -> str:
    if sys.platform == "win32":  # The volume's serial number, of which Python 3.11 gives only the low half.
        return f"id{device & 0xFFFF_FFFF:x}"
    with suppress(OSError):
        # macOS, FAT and XFS only repeat the device number here.
        if (number := os.statvfs(path).f_fsid) and number & 0xFFFF_FFFF != device & 0xFFFF_FFFF:
            return f"id{zlib.crc32(str(number).encode()):x}"
        for link in os.scandir(_BY_UUID):
            if link.stat().st_rdev == device:
                return f"id{zlib.crc32(os.fsencode(link.name)):x}"
    for name, folder in (("system", os.sep), ("home", os.path.expanduser("~"))):  # These are never swapped.
        with suppress(OSError):
            if os.stat(folder).st_dev == device:
                return f"id-{name}"
    return f"dev{device:x}"
