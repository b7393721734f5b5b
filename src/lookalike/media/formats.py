"""Which names are taken for pictures. What a file really is comes from its bytes, except for RAW."""

import os

# Many RAW formats are TIFF containers, so only the name tells them apart.
_RAW_EXTENSIONS = frozenset(
    b"3fr arw cr2 cr3 crw dcr dng erf iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw x3f".split()
)
_EXTENSIONS = _RAW_EXTENSIONS | frozenset(
    b"jpg jpeg jpe jfif mpo png apng webp avif heic heif hif tif tiff gif bmp pbm pgm ppm pnm".split()
)

Name = str | bytes | os.PathLike[str]


def is_picture_name(name: Name) -> bool:
    return _extension(name) in _EXTENSIONS


def is_raw_name(name: Name) -> bool:
    return _extension(name) in _RAW_EXTENSIONS


def _extension(name: Name) -> bytes:
    _, dot, extension = os.fsencode(name).rpartition(b".")
    return extension.lower() if dot else b""
