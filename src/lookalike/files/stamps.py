"""What can be told about a file without reading it."""

import os
import sys

from lookalike.files.archives import member_at

Stamp = tuple[int, int, int]
"""A file's size, and its modification and change times in microseconds. An edit can fake only the first two."""

_WINDOWS_IN_CLOUD = 0x1000 | 0x40000 | 0x400000  # FILE_ATTRIBUTE_OFFLINE, _RECALL_ON_OPEN and _RECALL_ON_DATA_ACCESS.
_MAC_IN_CLOUD = 0x4000_0000  # SF_DATALESS.

HAS_PLACEHOLDERS = sys.platform in ("win32", "darwin")


def stamp_of(path: bytes, status: os.stat_result) -> Stamp:
    changed = status.st_ctime_ns
    if sys.platform == "win32":  # There, `st_ctime` is the time of creation.
        from lookalike.files.windows import change_time

        changed = change_time(path) or changed
    return status.st_size, status.st_mtime_ns // 1000, changed // 1000


def current_stamp(path: bytes) -> Stamp | None:
    """None if the file is offline."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return (member.size, 0, 0) if (member := member_at(path)) else None
    return None if is_placeholder(status) else stamp_of(path, status)


def is_placeholder(status: os.stat_result) -> bool:
    """Its bytes are in OneDrive, iCloud or the like, and opening it would download them."""
    return bool(
        getattr(status, "st_file_attributes", 0) & _WINDOWS_IN_CLOUD or getattr(status, "st_flags", 0) & _MAC_IN_CLOUD
    )


def is_offline(path: bytes) -> bool:
    try:
        return is_placeholder(os.stat(path))
    except (OSError, ValueError):
        return not member_at(path)
