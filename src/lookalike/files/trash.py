"""The system's bin."""

import os
import sys
from typing import NamedTuple

from send2trash import send2trash

_FIXED_DRIVE = 3
_WINDOWS = r"Software\Microsoft\Windows\CurrentVersion"


class Bin(NamedTuple):
    is_on: bool
    capacity: int
    used: int


def send_to_trash(path: bytes) -> None:
    """Raises `OSError`, with the file where it was."""
    name = os.fsdecode(os.path.realpath(path))
    if sys.platform == "win32":
        check_room(_windows_bin(name), os.path.getsize(name))
    send2trash(name)


def check_room(found: Bin | None, size: int) -> None:
    """Windows deletes for good what its bin does not take, and empties old files out of a full one."""
    if not found:
        raise OSError("its drive has no bin, or the bin's settings cannot be read; use --move-to")
    if not found.is_on:
        raise OSError("the bin is turned off for its drive; use --move-to")
    if found.used + size > found.capacity:
        raise OSError("the bin has no room for it; use --move-to")


if sys.platform == "win32":
    import ctypes
    import shutil
    import winreg

    class _Usage(ctypes.Structure):  # SHQUERYRBINFO
        _fields_ = (("own_size", ctypes.c_uint32), ("bytes", ctypes.c_int64), ("files", ctypes.c_int64))

    def _windows_bin(name: str) -> Bin | None:
        kernel, usage = ctypes.windll.kernel32, _Usage(ctypes.sizeof(_Usage))
        root, volume = ctypes.create_unicode_buffer(len(name) + 2), ctypes.create_unicode_buffer(50)
        if (
            not kernel.GetVolumePathNameW(name, root, len(root))
            or kernel.GetDriveTypeW(root) != _FIXED_DRIVE
            or not kernel.GetVolumeNameForVolumeMountPointW(root, volume, len(volume))
            or ctypes.windll.shell32.SHQueryRecycleBinW(root, ctypes.byref(usage))
        ):
            return None
        own = rf"Explorer\BitBucket\Volume\{volume.value[volume.value.find('{') : -1]}"
        capacities = [megabytes * 2**20 for megabytes in _settings(own, "MaxCapacity")]
        whole = shutil.disk_usage(root.value).total
        capacities += [percent * whole // 100 for percent in _settings(r"Policies\Explorer", "RecycleBinSize")]
        is_off = any(_settings(own, "NukeOnDelete") + _settings(r"Policies\Explorer", "NoRecycleFiles"))
        return Bin(not is_off, min(capacities), usage.bytes) if capacities else None

    def _settings(key: str, name: str) -> list[int]:
        """The user's and the machine's, where they are set."""
        values = []
        for hive in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            try:
                with winreg.OpenKey(hive, rf"{_WINDOWS}\{key}") as opened:
                    values.append(int(winreg.QueryValueEx(opened, name)[0]))
            except FileNotFoundError:
                continue
        return values
