"""Errors in a JPEG's coded data, which Pillow decodes past in silence."""

import io
import re
from typing import BinaryIO

import simplejpeg

from lookalike.files.reading import READ_WHOLE_BYTES
from lookalike.media.codecs.jpeg import END, coded_end

_ERROR = re.compile(r"Corrupt JPEG data: (?!\d+ extraneous bytes before marker 0x(?!d[0-79]))|Premature end")
_PADDED_END = re.compile(rb"\xff\xd9(?<=[\0\xff]..)", re.DOTALL)
_HOLE = bytes(256)


def damage_in(data: bytes, *, is_checked: bool = False) -> str:
    """In the words of a reason; empty if there is none. This takes about half as long as decoding.

    It takes next to no time if the data `is_checked`: it was decoded as it stands, without an error.
    """
    if is_checked and not _PADDED_END.search(data):
        return ""
    coded = data[: coded_end(data)]
    # Zeros after the last row are padding. If the picture needs them, they fill a part that was lost.
    errors = (_error_in(coded.rstrip(b"\0\xff") + tail + END) for tail in (b"", b"\0"))
    if (first := next(errors)) and next(errors):
        return "a part of it is missing" if "remature end" in first else "its data has errors"
    return ""


def quick_damage(file: BinaryIO, is_suspect: bool) -> str:
    """Like `damage_in`, but only for a suspect file, or one with a run of zeros, as a half-recovered one has."""
    if file.seek(0, io.SEEK_END) > READ_WHOLE_BYTES:
        return ""
    file.seek(0)
    data = file.read()
    is_in_last_scan = (hole := data.rfind(_HOLE)) >= 0 and data.find(b"\xff\xda", hole) < 0
    return damage_in(data) if is_suspect or is_in_last_scan else ""


def _error_in(data: bytes) -> str:
    try:
        simplejpeg.decode_jpeg(data, colorspace="GRAY", min_height=1, min_width=1, strict=True)
    except ValueError as error:
        return str(error) if _ERROR.search(str(error)) else ""
    return ""
