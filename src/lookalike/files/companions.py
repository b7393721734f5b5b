"""The files that belong to a picture by their names: its edits, its metadata, a Live Photo's video."""

import os
import re
from collections import defaultdict
from functools import cache

from lookalike.media.formats import is_picture_name, is_video_name

_VIDEOS = (b".mov", b".mp4")
_EXTENSIONS = (b".xmp", b".aae", b".json", b".pp3", b".dop", b".on1", b".wav", b".txt", *_VIDEOS)
# Takeout writes `a.jpg(1).json` for `a(1).jpg`, and cuts long names. Apple writes `IMG_O1.aae` for `IMG_1.heic`.
_TAKEOUT_NUMBER = re.compile(rb"^([^.]*)(\..*)(\(\d+\))(?=\.json$)")
_TAKEOUT_LENGTH = 46
_APPLE_ORIGINAL = re.compile(rb"^img_o(?=\d+\.aae$)")


class Sidecars:
    """Each folder is listed once."""

    def __init__(self) -> None:
        self._listing = cache(_by_start_of_name)

    def of(self, picture: bytes) -> list[bytes]:
        folder, name = os.path.split(picture)
        return [os.path.join(folder, other) for other in self._namesakes(picture) if _belongs_to(other, name)]

    def owners(self, sidecar: bytes) -> list[bytes]:
        """A RAW file and its JPEG share theirs."""
        folder, name = os.path.split(sidecar)
        pictures = filter(is_picture_name, self._namesakes(sidecar))
        return [os.path.join(folder, picture) for picture in pictures if _belongs_to(name, picture)]

    def _namesakes(self, path: bytes) -> list[bytes]:
        folder, name = os.path.split(path)
        return self._listing(folder).get(_start(name), [])


def kind_of(sidecar: bytes) -> str:
    return "a Live Photo's video" if sidecar.lower().endswith(_VIDEOS) else "a sidecar"


def _by_start_of_name(folder: bytes) -> dict[bytes, list[bytes]]:
    names = defaultdict(list)
    for name in sorted(os.listdir(folder)):
        names[_start(name)].append(name)
    return names


def _start(name: bytes) -> bytes:
    return _regular(name).partition(b".")[0][:_TAKEOUT_LENGTH]


def _regular(name: bytes) -> bytes:
    return _APPLE_ORIGINAL.sub(b"img_", _TAKEOUT_NUMBER.sub(rb"\1\3\2", name.lower()))


def _belongs_to(name: bytes, picture: bytes) -> bool:
    (stem, extension), picture = os.path.splitext(_regular(name)), picture.lower()
    if extension not in _EXTENSIONS or (extension in _VIDEOS and is_video_name(picture)):
        return False
    if extension == b".json" and (
        stem.startswith(picture + b".") or (len(stem) >= _TAKEOUT_LENGTH and picture.startswith(stem))
    ):
        return True
    return stem in (picture, os.path.splitext(picture)[0])
