"""The tags of a TIFF structure, which is a TIFF file or the EXIF of another format.

Pillow's reader passes over what it cannot make sense of, and here that must count.
"""

import math
import struct
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from PIL.ExifTags import IFD, TAGS, Base

from lookalike.media.metadata import extra
from lookalike.media.metadata.extra import Extra, Tag, appended, opaque, unique
from lookalike.media.metadata.photoshop import iptc_extras, resource_extras
from lookalike.media.metadata.xmp import xmp_extras

_TYPES = {1: "B", 2: "B", 3: "H", 4: "I", 5: "II", 6: "b", 7: "B", 8: "h", 9: "i", 10: "ii", 11: "f", 12: "d"}
_TYPES |= {13: "I", 16: "Q", 17: "q", 18: "Q", 129: "B"}
_MOST_ENTRIES = 200_000
_SLACK = 8  # Bytes. Writers leave a few unused, such as a second header before each page.
_PHOTOSHOP_LAYERS, _PHOTOSHOP_RESOURCES, _IPTC, _PADDING = 37724, 34377, 33723, (0xEA1C, 0xEA1D)
_STORED_DATA = ((273, 279), (324, 325), (513, 514))  # Where strips, tiles and a thumbnail start, and their lengths.
_BOOKKEEPING = {
    *(254, 255, 256, 257, 258, 259, 262, 266, 273, 274, 277, 278, 279, 280, 281, 284, 292, 293, 297),  # Layout.
    *(317, 320, 322, 323, 324, 325, 338, 339, 347, 512, 513, 514, 529, 530, 531, 532),  # Encoding.
    *(Base.XResolution, Base.YResolution, Base.ResolutionUnit, 0x5110, 0x5111, 0x5112),
    *(Base.Software, Base.ProcessingSoftware, Base.DateTime, Base.SubsecTime, *_PADDING),
    *(Base.ExifImageWidth, Base.ExifImageHeight, Base.RelatedImageWidth, Base.RelatedImageLength),
    *(Base.ExifVersion, Base.FlashPixVersion, Base.ComponentsConfiguration, Base.CompressedBitsPerPixel),
}
_DEFAULTS: dict[int, list[Hashable]] = {
    Base.ColorSpace: [(1,), (0xFFFF,)],
    Base.UserComment: [b"ASCII", b"UNICODE"],  # Only the name of its encoding.
    Base.InteropIndex: [b"R98"],
}
_VERSIONS = ((IFD.GPSInfo, 0), (IFD.Interop, 2))
_KINDS: dict[int, str] = {
    **dict.fromkeys((Base.DateTimeOriginal, Base.DateTimeDigitized, Base.SubsecTimeOriginal), extra.DATE),
    **dict.fromkeys((Base.ImageDescription, Base.UserComment, Base.XPTitle, Base.XPComment), extra.CAPTION),
    **dict.fromkeys((Base.Make, Base.Model, Base.ExposureTime, Base.FNumber, Base.ISOSpeedRatings), extra.CAMERA),
    **dict.fromkeys((Base.Rating, Base.RatingPercent), extra.RATING),
    Base.MakerNote: "the camera maker's notes",
    _PHOTOSHOP_LAYERS: extra.LAYERS,
}


def tiff_extras(data: bytes) -> list[Extra]:
    """Of a TIFF file."""
    return _read(data, has_pages=True)


def exif_extras(data: bytes) -> list[Extra]:
    return _read(data.removeprefix(b"Exif\0\0"), has_pages=False)


def _read(data: bytes, has_pages: bool) -> list[Extra]:
    try:
        return list(_Reader(data).extras(has_pages)) if data.strip(b"\0") else []
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError, struct.error):
        return [opaque(extra.UNREAD, data)]


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._order = data, {b"II": "<", b"MM": ">"}[data[:2]]
        self._is_big = b"+" in data[2:4]
        self._offset = "Q" if self._is_big else "I"
        self._used = [(0, 16 if self._is_big else 8)]
        self._entries_left, self._bytes_left = _MOST_ENTRIES, 4 * len(data)  # Directories may form a loop.

    def extras(self, has_pages: bool) -> Iterator[Extra]:
        page, (at,) = 0, self._unpack(self._offset, 8 if self._is_big else 4)
        while at:
            tags, at = self._directory(at)
            if has_pages:
                yield from _in_samples(tags)
                tags.pop(Base.InterColorProfile, None)  # It is read with the pixels.
            if not (page and (not has_pages or _is_thumbnail(tags))):
                yield from self._in_directory(tags, page, 0)
            page += 1
        end = 0
        for start, stop in sorted(self._used):
            if len(self._data[end:start].strip(b"\0\xff ")) > _SLACK:
                yield from appended(self._data[end:start], "data that no tag points to")
            end = max(end, stop)
        yield from appended(self._data[end:])

    def _in_directory(self, tags: dict[int, Any], page: int, directory: int) -> Iterator[Extra]:
        if Base.Model in tags and IFD.Exif not in tags and Base.DateTime in tags:  # An early camera's only date.
            yield Extra(extra.DATE, _comparable(tags[Base.DateTime]))
        for tag, value in tags.items():
            if tag in (IFD.Exif, IFD.GPSInfo, IFD.Interop):
                yield from self._in_directory(self._directory(int(value[0]))[0] if value[0] else {}, page, tag)
            elif tag == Base.SubIFDs:
                below = [self._directory(int(at))[0] for at in value]
                yield from (unique(extra.PICTURES) for each in below if not _is_thumbnail(each))
            elif read := {Base.XMLPacket: xmp_extras, _IPTC: iptc_extras, _PHOTOSHOP_RESOURCES: resource_extras}.get(
                tag
            ):
                yield from read(value.tobytes())
            elif (directory == IFD.GPSInfo or tag not in _BOOKKEEPING) and (directory, tag) not in _VERSIONS:
                is_place, comparable = directory == IFD.GPSInfo, _comparable(value)
                kind = extra.PLACE if is_place else _KINDS.get(tag) or f"the tag {TAGS.get(tag, tag)}"
                if comparable and comparable not in _DEFAULTS.get(tag, ()):
                    yield Extra(kind, Tag(page, is_place, tag, comparable))

    def _directory(self, at: int) -> tuple[dict[int, Any], int]:
        """Its values as arrays, by their tags; and where the next directory is."""
        count_format, width = ("Q", 8) if self._is_big else ("H", 4)
        (count,), first, size = self._unpack(count_format, at), at + struct.calcsize(count_format), 4 + 2 * width
        self._entries_left -= count + 1
        tags, end = {}, first + count * size
        for entry in range(first, end, size):
            tag, kind, number, offset = self._unpack("HH" + 2 * self._offset, entry)
            item = np.dtype((self._order + _TYPES[kind][0], (len(_TYPES[kind]),)))
            start = offset if number * item.itemsize > width else entry + 4 + width
            values = np.frombuffer(self._data, item, number, start)
            self._bytes_left -= values.nbytes
            if tag in tags or self._bytes_left < 0:
                raise ValueError("the same data is listed again")
            tags[tag] = values if values.shape[1] > 1 else values[:, 0]
            self._used.append((start, start + values.nbytes))
        if self._entries_left < 0:
            raise ValueError("the directories do not end")
        for starts, lengths in _STORED_DATA:
            self._used += [
                (int(a), int(a) + int(b)) for a, b in zip(tags.get(starts, ()), tags.get(lengths, ()), strict=False)
            ]
        self._used.append((at, end + width))
        return tags, int.from_bytes(self._data[end : end + width], "little" if self._order == "<" else "big")

    def _unpack(self, fields: str, at: int) -> tuple[int, ...]:
        return struct.unpack_from(self._order + fields, self._data, at)


def _in_samples(tags: dict[int, Any]) -> Iterator[Extra]:
    """What the decoded 8-bit colours of a page leave out."""
    bits, colours = tags.get(Base.BitsPerSample, [1]), tags.get(Base.PhotometricInterpretation, [1])[0]
    if max(bits) > 8:
        yield unique(extra.DEPTH)
    if colours > 3 and colours != 6:  # Neither grey, RGB, a palette nor YCbCr.
        yield unique(extra.CMYK if colours == 5 else "another colour model")
    if len(further := tags.get(Base.ExtraSamples, ())) > 1 or 0 in further:
        yield unique("further channels")


def _is_thumbnail(tags: dict[int, Any]) -> bool:
    return bool(tags.get(Base.NewSubfileType, [0])[0] & 1)


def _comparable(values: Any) -> Hashable:
    """Writers differ in byte order, in the width of numbers, in padding, and in how far they reduce a fraction."""
    if values.ndim > 1:
        return tuple(f"{top / bottom if bottom else math.nan:.9g}" for top, bottom in values.tolist())
    return values.tobytes().rstrip(b"\0 ") if values.itemsize == 1 else tuple(values.tolist())
