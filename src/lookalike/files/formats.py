"""Which names are taken for pictures, and which format a file's first bytes show."""

import os
import re
from typing import BinaryIO

# Many RAW formats are TIFF containers, so the name is the surest way to tell them.
_RAW_EXTENSIONS = frozenset(
    b"3fr arw cr2 cr3 crw dcr dng erf iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw x3f".split()
)
_HEIF_EXTENSIONS = frozenset(b"heic heif hif".split())
_JPEG_EXTENSIONS = frozenset(b"jpg jpeg jpe jfif mpo".split())
_ALWAYS_SLOW, _SLOW_JPEG_BYTES = _RAW_EXTENSIONS | _HEIF_EXTENSIONS, 2**19
_EXTENSIONS = _ALWAYS_SLOW | _JPEG_EXTENSIONS | set(b"png apng webp avif jxl tif tiff gif bmp pbm pgm ppm pnm".split())
_VIDEO_EXTENSIONS = frozenset(b"mp4 m4v mov qt mkv webm avi mts m2ts 3gp 3g2 mpg mpeg vob mod tod wmv asf flv".split())
# What follows the last dot of `photo.jpg_large`, `3fa9.0` or `Scan 04.07.2021` names no kind of file.
_OTHER_EXTENSION = re.compile(rb".\.[0-9]?[A-Za-z][A-Za-z0-9]*\Z", re.DOTALL)

HEAD_BYTES = 64
_SIGNATURES = re.compile(
    rb"""(?sx)
      (?P<JPEG> \xff\xd8\xff ) | (?P<PNG> \x89PNG\r\n\x1a\n ) | (?P<WEBP> RIFF....WEBP ) | (?P<GIF> GIF8[79]a )
    | (?P<RAW> II\*\0....CR\x02 | ....ftypcrx | FUJIFILMCCD-RAW | IIR[OS] | MMOR | IIU\0 )
    | (?P<TIFF> (?:II|MM) (?:[*+]\0|\0[*+]) ) | (?P<BMP> BM ) | (?P<PPM> P[1-6f]\s )
    | (?P<JXL> \xff\x0a | \0\0\0\x0cJXL\ \r\n\x87\n )
    | (?P<AVIF> ....ftyp (?:avi[fs] | m[is]f1 (?:....){1,8}? avi[fs]) )
    | (?P<HEIF> ....ftyp (?:he[iv][cxms] | m[is]f1) )
    """
)
_VIDEO_HEAD_BYTES = 600
_VIDEO_SIGNATURES = re.compile(
    rb"""(?sx)
      (?P<mov> ....(?:ftyp|moov|mdat|wide|free|skip|pnot) ) | (?P<matroska> \x1a\x45\xdf\xa3 ) | (?P<avi> RIFF....AVI )
    | (?P<mpegts> (?:G.{187}){3} | (?:....G.{187}){3} )
    | (?P<mpeg> \0\0\x01\xba ) | (?P<asf> \x30\x26\xb2\x75\x8e\x66\xcf\x11 ) | (?P<flv> FLV\x01 )
    """
)

VIDEO = "VIDEO"
"""The format of every video, whatever its container."""

Name = str | bytes | os.PathLike[str]


def format_of(head: bytes) -> str | None:
    """Pillow's name for the container, or "RAW". `head` is the first `HEAD_BYTES`."""
    found = _SIGNATURES.match(head)
    return found and found.lastgroup


def video_container_of(file: BinaryIO) -> str | None:
    """FFmpeg's name for it."""
    file.seek(0)
    found = _VIDEO_SIGNATURES.match(file.read(_VIDEO_HEAD_BYTES))
    return found and found.lastgroup


def is_video_name(name: bytes) -> bool:
    return _extension(name) in _VIDEO_EXTENSIONS


def is_picture_name(name: bytes) -> bool:
    return _extension(name) in _EXTENSIONS


def is_worth_previewing(name: bytes, size: int) -> bool:
    """Whether it may hold a thumbnail, and takes far longer to decode than that."""
    extension = _extension(name)
    return extension in _ALWAYS_SLOW or (extension in _JPEG_EXTENSIONS and size >= _SLOW_JPEG_BYTES)


def is_raw_name(name: bytes) -> bool:
    return _extension(name) in _RAW_EXTENSIONS


def lacks_extension(name: bytes) -> bool:
    """Chat exports and caches are full of pictures with such names."""
    return not _OTHER_EXTENSION.search(name)


def _extension(name: bytes) -> bytes:
    _, dot, extension = name.rpartition(b".")
    return extension.lower() if dot else b""


def is_video(path: str | os.PathLike[str]) -> bool:
    """Whether the name is that of a video. The file is not opened."""
    return is_video_name(os.fsencode(path))
