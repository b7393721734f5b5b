"""Which XMP or Takeout file surely describes a picture. `companion_names` is generous, to keep files together."""

import os
import re
from collections.abc import Iterable, Iterator

from lookalike.files.formats import is_raw_name, is_video_name

EDIT_SUFFIX = rb"[ _.~-]+(?:edit|edited|bearbeitet|modifi\xc3\xa9|editado|modificato|bewerkt|effects)"
"""As Google Photos and Lightroom name an edit."""

_TAKEOUT_NAME = re.compile(rb"(?s)(.*?)(?:%b)?(\(\d+\))?" % EDIT_SUFFIX)
_TAKEOUT_TAIL, _TAKEOUT_CUT = b".supplemental-metadata", 46


def is_xmp_name(name: bytes) -> bool:
    return name[-4:].lower() == b".xmp"


def is_json_name(name: bytes) -> bool:
    return name[-5:].lower() == b".json"


def new_xmp_name(picture: bytes) -> bytes:
    """Lightroom reads the sidecars of RAW files only, and wants them without the picture's extension."""
    return (os.path.splitext(picture)[0] if is_raw_name(picture) else picture) + b".xmp"


class SidecarNames:
    """Among the files of one folder."""

    def __init__(self, names: Iterable[bytes]) -> None:
        self._names = {name.lower(): name for name in names if is_xmp_name(name) or is_json_name(name)}

    def __bool__(self) -> bool:
        return bool(self._names)

    def of(self, picture: bytes) -> list[bytes]:
        """Its XMP files, the more specific first, and then its JSON file."""
        stem = os.path.splitext(picture := picture.lower())[0]
        xmp = (self._names.get(each + b".xmp") for each in dict.fromkeys((picture, stem)))
        json = next(filter(None, map(self._names.get, _json_names(picture))), None) if self else None
        return list(filter(None, (*xmp, json)))


def _json_names(picture: bytes) -> Iterator[bytes]:
    """Takeout writes `a.jpg(1).json` for `a(1).jpg`, cuts long names short, and gives a Live Photo one file."""
    stem, extension = os.path.splitext(picture)
    parts = _TAKEOUT_NAME.fullmatch(stem)
    for plain, number in dict.fromkeys([(stem, b""), (parts[1], parts[2] or b"") if parts else (stem, b"")]):
        for ending in (extension, b".heic", b".jpg") if is_video_name(picture) else (extension,):
            whole = plain + ending + _TAKEOUT_TAIL
            lengths = range(len(whole), min(len(plain + ending), _TAKEOUT_CUT) - 1, -1)
            yield from (whole[:length] + number + b".json" for length in lengths)
        yield plain + number + b".json"
