"""A file's change time on Windows, which Python does not give."""

import ctypes
import os
import sys
from ctypes import wintypes

if sys.platform == "win32":
    _READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING, _BACKUP_SEMANTICS = 0x80, 7, 3, 0x0200_0000
    _BASIC_INFO, _CHANGE_TIME = 0, 3  # FILE_BASIC_INFO is four times, then the attributes.
    _TICKS_BEFORE_1970 = 116_444_736_000_000_000

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateFileW.restype = wintypes.HANDLE

    def change_time(path: bytes) -> int | None:
        """In nanoseconds. None where the file system keeps none, as FAT does not."""
        opened = _kernel.CreateFileW(
            os.fsdecode(path), _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, _BACKUP_SEMANTICS, None
        )
        if opened == wintypes.HANDLE(-1).value:
            return None
        handle, info = wintypes.HANDLE(opened), (ctypes.c_int64 * 5)()
        _kernel.GetFileInformationByHandleEx(handle, _BASIC_INFO, ctypes.byref(info), ctypes.sizeof(info))
        _kernel.CloseHandle(handle)
        return (info[_CHANGE_TIME] - _TICKS_BEFORE_1970) * 100 if info[_CHANGE_TIME] else None
