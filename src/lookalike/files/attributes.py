"""Extended attributes, in which file managers keep tags, ratings and comments."""

import errno
import os
import sys
from contextlib import suppress

if sys.platform == "darwin":
    import xattr as _system
else:
    _system = os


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


def copy_attributes(source: bytes, target: bytes) -> None:
    """Those that the target's file system takes."""
    for name, value in read_attributes(source).items():
        with suppress(OSError):
            _system.setxattr(target, name, value)
