"""Extended attributes, in which file managers keep tags, ratings and comments."""

import errno
import os
import re
import sys
from contextlib import suppress
from tempfile import TemporaryFile

if sys.platform == "darwin":
    import xattr as _system
else:
    _system = os

_BOOKKEEPING = re.compile(
    r"""(?x) (security|system|trusted|btrfs)\..* | user\.(DOSATTRIB | com\.dropbox\..*)
    | (user\.)?com\.apple\.(quarantine | provenance | macl | lastuseddate.* | decmpfs | cscachefs | fileprovider\..*)"""
)


def users_attributes(path: bytes) -> dict[str, bytes]:
    """Without those that the system, or a program that syncs files, keeps for itself."""
    return {name: value for name, value in read_attributes(path).items() if not _BOOKKEEPING.fullmatch(name)}


def read_attributes(path: bytes) -> dict[str, bytes]:
    """Raises `OSError` if there are some that cannot be read."""
    if not hasattr(_system, "listxattr"):
        return {}
    try:
        return {name: _system.getxattr(path, name) for name in _system.listxattr(path)}
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return {}


def takes_attributes(folder: bytes) -> bool:
    """Whether its file system does."""
    with suppress(OSError, AttributeError), TemporaryFile(dir=folder) as file:
        _system.setxattr(file.fileno(), "user.lookalike", b"")
        return True
    return False


def copy_attributes(source: bytes, target: bytes) -> None:
    """Those that the target's file system takes."""
    for name, value in read_attributes(source).items():
        with suppress(OSError):
            _system.setxattr(target, name, value)
