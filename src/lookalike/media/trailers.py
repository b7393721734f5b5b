"""What follows the picture in a file. Phones put motion clips, gain maps and depth maps there."""

import re
from typing import BinaryIO

from lookalike.media.containers import MOST_UNSTREAMED_BYTES

# Within coded data, FF is followed only by a zero or by the number of a restart.
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_JPEG_END = 0xD9
_BOXES_OF_A_PICTURE = (b"ftyp", b"meta", b"mdat", b"moov", b"free", b"skip")


def trailer_of(file: BinaryIO, kind: str | None) -> bytes:
    """Without its padding. Of a huge file, only the start is searched."""
    if not (find_end := _END_FINDERS.get(kind or "")):
        return b""
    file.seek(0)
    data = file.read(MOST_UNSTREAMED_BYTES)
    return data[find_end(data) :].rstrip(b"\0\xff\r\n ")


def _jpeg_end(data: bytes) -> int:
    place = 2
    while marker := _JPEG_MARKER.search(data, place):
        if (place := marker.end()) and data[place - 1] == _JPEG_END:
            return place
        place += int.from_bytes(data[place : place + 2])
    return len(data)


def _png_end(data: bytes) -> int:
    place, name = 8, b""
    while place < len(data) and name != b"IEND":
        place, name = place + 12 + int.from_bytes(data[place : place + 4]), data[place + 4 : place + 8]
    return place


def _riff_end(data: bytes) -> int:
    return 8 + int.from_bytes(data[4:8], "little")


def _boxes_end(data: bytes) -> int:
    """A second `ftyp` starts another file."""
    place = 0
    while (name := data[place + 4 : place + 8]) in _BOXES_OF_A_PICTURE and not (place and name == b"ftyp"):
        size = int.from_bytes(data[place : place + 4])
        size = int.from_bytes(data[place + 8 : place + 16]) if size == 1 else size
        place = place + size if size >= 8 else len(data)
    return place


_END_FINDERS = {"JPEG": _jpeg_end, "PNG": _png_end, "WEBP": _riff_end, "HEIF": _boxes_end, "AVIF": _boxes_end}
