"""One thing that a file holds besides its pixels, in a form that compares across formats."""

import re
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from blake3 import blake3

# The words for the kinds that have a name of their own. They only explain, and decide nothing.
PLACE, DATE, CAPTION, CAMERA, RATING = "a place", "a date", "a caption", "camera details", "a rating"
CLIP, GAIN_MAP, PICTURES, APPENDED = "a motion clip", "a gain map", "further pictures", "appended data"
RAW, DEPTH, LAYERS, CMYK = "RAW data", "greater colour depth", "layers", "CMYK colours"
TRANSPARENCY, HIDDEN, TIMING = "transparency", "colours hidden by transparency", "its own timing"
PROFILE, UNREAD = "a colour profile", "data that could not be read"

_GAIN_MAP_SIGNS = re.compile(rb"hdrgm|HDRGainMap|hdrgainmap|iso:ts:21496")
_CLIP_SIGNS = re.compile(rb"ftyp(?:mp4|iso|qt|M4V|avc|3gp)|moov")
_ENCODER = re.compile(
    rb"""(?x) CREATOR:\ gd-jpeg\ v[\d.]+\ \(using\ IJG\ JPEG\ v\d+\),\ (default\ quality|quality\ =\ \d+)
    | Lavc[\d.]+ | Created\ (with|by)\ (The\ )?GIMP | AppleMark | Optimized\ by\ JPEGmini\ [\w.\ ]+"""
)


class Extra(NamedTuple):
    kind: str
    """In the words of a reason."""
    value: Hashable


class Tag(NamedTuple):
    page: int
    is_gps: bool
    number: int
    value: Hashable


class IptcRecord(NamedTuple):
    record: int
    number: int
    value: bytes


class XmpProperty(NamedTuple):
    name: str
    """With its namespace, as in `{http://purl.org/dc/elements/1.1/}title`."""
    value: Hashable


def unique(kind: str) -> Extra:
    """For what cannot be compared: it equals no other."""
    return Extra(kind, object())


def opaque(kind: str, *parts: bytes) -> Extra:
    """For what is compared byte for byte."""
    return Extra(kind, tuple(blake3(part).digest(16) for part in parts))


def shown(name: bytes) -> str:
    """A name from inside a file, fit to stand in a reason."""
    return re.sub(r"[^\w:./-]+", " ", name[:40].decode("ascii", "ignore")).strip() or "without a name"


def comment(text: bytes) -> Iterator[Extra]:
    """Some encoders sign their work in one."""
    if (text := text.strip(b"\0 \r\n\t")) and not _ENCODER.fullmatch(text):
        yield Extra(CAPTION, text)


def appended(data: bytes, kind: str = APPENDED) -> Iterator[Extra]:
    """What lies outside the structure of a file. Phones put motion clips, gain maps and depth maps there."""
    if not (data := data.rstrip(b"\0\xff\r\n ")):
        return
    if _CLIP_SIGNS.search(data):
        kind = CLIP
    elif b"\xff\xd8\xff" in data:
        kind = picture_kind(data)
    yield opaque(kind, data)


def picture_kind(data: bytes) -> str:
    return GAIN_MAP if _GAIN_MAP_SIGNS.search(data) else PICTURES


def kinds_of(extras: Iterable[Extra]) -> tuple[str, ...]:
    """Those with a name of their own come first."""
    return tuple(sorted({extra.kind for extra in extras}, key=lambda kind: (kind.startswith("the "), kind)))
