"""All that a file holds besides the 8-bit pixels of its frames, and that would be lost with it."""

import html
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, BinaryIO

from blake3 import blake3
from PIL.ExifTags import GPS, IFD, Base

from lookalike.media import pillow
from lookalike.media.deep_colour import is_deep_colour
from lookalike.media.metadata import exif_tags, metadata_of
from lookalike.media.pillow import Image
from lookalike.media.png import read_late_chunks
from lookalike.media.trailers import trailer_of

Extra = tuple[str, object]
"""Its kind, in the words of a reason, and its value. What cannot be compared has a value that equals no other."""

PLACE, DATE, CAPTION, CAMERA = "a place", "a date", "a caption", "camera details"
CLIP, GAIN_MAP, PICTURES, DEPTH = "a motion clip", "a gain map", "further pictures", "greater colour depth"
RAW, LAYERS, CMYK, APPENDED = "RAW data", "layers", "CMYK colours", "appended data"
RATING, TRANSPARENCY, TIMING, PROFILE = "a rating", "transparency", "its own timing", "a colour profile"

_WORDS_IN_EXIF = (
    *(Base.ImageDescription, Base.UserComment, Base.Artist, Base.Copyright),
    *(Base.XPTitle, Base.XPComment, Base.XPKeywords, Base.XPSubject, Base.XPAuthor),
)
_XMP_KINDS = {
    **dict.fromkeys(("description", "title", "subject", "creator", "rights", "Headline", "UserComment"), CAPTION),
    **dict.fromkeys(("hierarchicalSubject", "PersonInImage", "Name", "PersonDisplayName", "TagsList"), CAPTION),
    **dict.fromkeys(("GPSLatitude", "GPSLongitude", "City", "Location", "State", "Country"), PLACE),
    **dict.fromkeys(("DateTimeOriginal", "DateCreated", "CreateDate"), DATE),
    **dict.fromkeys(("Rating", "Label"), RATING),
}
_XMP_PROPERTY = re.compile(
    rf"""\w:({"|".join(_XMP_KINDS)})(?: \s*=\s* (?:"([^"]*)"|'([^']*)') | (?:\s[^<>]*)?>(.{{0,20000}}?)</\w+:\1> )""",
    re.DOTALL | re.VERBOSE,
)
_IPTC_KINDS = {55: DATE, 60: DATE, 90: PLACE, 92: PLACE, 95: PLACE, 101: PLACE}
_IPTC_BOOKKEEPING = (0, 62, 63, 65, 70)  # The record's version, when it was digitised, and the program.
_PNG_BOOKKEEPING = ("Software", "XML:com.adobe.xmp", "date:", "exif:", "Raw profile type")
_PHOTOSHOP_LAYERS = 37724
_GAIN_MAP_SIGNS = re.compile(rb"hdrgm|HDRGainMap|hdrgainmap|iso:ts:21496")
_GAIN_MAP_ITEM = re.compile(rb"infe.{8,10}tmap", re.DOTALL)
_CLIP_SIGNS = re.compile(rb"ftyp(?:mp4|iso|qt|M4V|avc|3gp)|moov")
_DECIMALS_OF_A_METRE = 5


def extras_of(file: BinaryIO, image: Image.Image) -> set[Extra]:
    """Of an image that is open, and not loaded yet."""
    found = set(_in_samples(image))
    if image.format == "PNG":
        read_late_chunks(file, image)
    found.update(_in_words(image))
    for read in (_in_exif, _in_iptc):
        with suppress(Exception):  # Pillow's parsers fail in many ways, and what they cannot read no viewer shows.
            found.update(read(image))
    if trailer := trailer_of(io.BytesIO(image.info["repacked"]) if "repacked" in image.info else file, image.format):
        found.add((_kind_of_trailer(trailer), blake3(trailer).digest()))
    if image.format in ("HEIF", "AVIF"):
        file.seek(0)
        if _GAIN_MAP_ITEM.search(file.read(2**16).partition(b"mdat")[0]):
            found.add(unique(GAIN_MAP))
    return found


def unique(kind: str) -> Extra:
    return kind, object()


def _in_samples(image: Image.Image) -> Iterator[Extra]:
    info = image.info
    if image.mode.startswith(("I", "F")) or is_deep_colour(image) or _has_wide_samples(image):
        yield unique(DEPTH)
    if image.mode == "CMYK":
        yield unique(CMYK)
    if _PHOTOSHOP_LAYERS in getattr(image, "tag_v2", {}):
        yield unique(LAYERS)
    for name in info.get("aux", ()):
        yield unique(GAIN_MAP if _GAIN_MAP_SIGNS.search(name.encode()) else PICTURES)
    if info.get("has_further_pictures"):
        yield unique(PICTURES)


def _has_wide_samples(image: Any) -> bool:
    """Pillow drops the low bits of these as it decodes them."""
    return image.info.get("bit_depth", 8) > 8 or any(";16" in str(tile.args) for tile in getattr(image, "tile", ()))


def _in_exif(image: Image.Image) -> Iterator[Extra]:
    exif = Image.Image.getexif(image)  # A PNG's own method would decode its pixels to reach the late chunks.
    metadata = metadata_of(image, exif_tags(exif))
    if metadata.captured:
        yield DATE, _digits(metadata.captured)
    elif _digits(changed := str(exif.get(Base.DateTime, ""))).strip("0"):
        yield DATE, _digits(changed)
    if metadata.camera:
        yield CAMERA, metadata.camera
    tags = {**exif, **exif.get_ifd(IFD.Exif)}
    for tag in _WORDS_IN_EXIF:
        value = tags.get(tag, "")
        if tag == Base.UserComment and isinstance(value, bytes):
            value = value[8:]  # After the name of its encoding.
        yield from _caption(value)
    if tags.get(Base.Rating):
        yield RATING, str(tags[Base.Rating])
    if GPS.GPSLatitude in (place := exif.get_ifd(IFD.GPSInfo)):
        yield PLACE, (_degrees(place, GPS.GPSLatitude), _degrees(place, GPS.GPSLongitude))


def _degrees(place: Mapping[int, Any], tag: int) -> str:
    parts = place.get(tag, ())
    angle = sum(float(part) / 60**rank for rank, part in enumerate(parts if isinstance(parts, tuple) else [parts]))
    return f"{angle:.{_DECIMALS_OF_A_METRE}f}{place.get(tag - 1)}"


def _in_iptc(image: Image.Image) -> Iterator[Extra]:
    if image.format in ("JPEG", "TIFF"):
        for (record, number), value in (pillow.module("IptcImagePlugin").getiptcinfo(image) or {}).items():
            if record == 2 and number not in _IPTC_BOOKKEEPING:
                for each in value if isinstance(value, list) else [value]:
                    yield from ((_IPTC_KINDS.get(number, kind), text) for kind, text in _caption(each))


def _in_words(image: Image.Image) -> Iterator[Extra]:
    yield from _caption(image.info.get("comment", ""))
    if image.format == "PNG":
        for name, value in image.info.items():
            if isinstance(value, str) and not str(name).startswith(_PNG_BOOKKEEPING):
                yield from _caption(value)
    for name, *values in _XMP_PROPERTY.findall(_as_text(image.info.get("xmp", ""))):
        for part in re.split("<[^>]*>", "".join(values)):
            if (text := html.unescape(part).strip()) not in ("", "0"):
                yield _XMP_KINDS[name], _digits(text) if _XMP_KINDS[name] == DATE else text


def _caption(value: object) -> Iterator[Extra]:
    if text := _as_text(value).replace("\0", "").strip():
        yield CAPTION, text


def _as_text(value: object) -> str:
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else str(value or "")


def _digits(moment: str) -> str:
    """To the second, however it is written."""
    return re.sub(r"\D", "", moment)[:14]


def _kind_of_trailer(trailer: bytes) -> str:
    if _CLIP_SIGNS.search(trailer):
        return CLIP
    if b"\xff\xd8\xff" in trailer:
        return GAIN_MAP if _GAIN_MAP_SIGNS.search(trailer) else PICTURES
    return APPENDED
