"""The system's bin."""

import os
import sys

from send2trash import send2trash

_FIXED_DRIVE = 3


def send_to_trash(path: bytes) -> None:
    """Raises `OSError`, with the file where it was."""
    name = os.fsdecode(os.path.realpath(path))
    if sys.platform == "win32":
        import ctypes

        # On a card or a share, Windows would delete the file for good.
        if ctypes.windll.kernel32.GetDriveTypeW(os.path.splitdrive(name)[0] + os.sep) != _FIXED_DRIVE:
            raise OSError("its drive has no bin; use --move-to")
    send2trash(name)
