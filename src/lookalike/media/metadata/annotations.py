"""What people record about a picture: its date, place, caption, keywords, people and rating.

EXIF, IPTC, XMP and Google Takeout each write these in their own way. Here they get one form, so that they compare.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import Any, NamedTuple

from PIL.ExifTags import GPS, Base

from lookalike.media.metadata.extra import CAPTION, Extra, IptcRecord, Tag, XmpProperty

NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
}
TEXT_PROPERTIES = {
    "caption": "dc:description",
    "title": "dc:title",
    "keyword": "dc:subject",
    "person": "Iptc4xmpExt:PersonInImage",
    "rating": "xmp:Rating",
    "colour label": "xmp:Label",
    "location": "Iptc4xmpCore:Location",
    "city": "photoshop:City",
    "state": "photoshop:State",
    "country": "photoshop:Country",
}
DATE_PROPERTIES = {
    "date": ("exif:DateTimeOriginal", "photoshop:DateCreated"),
    "creation date": ("xmp:CreateDate",),
    "digitising date": ("exif:DateTimeDigitized",),
}
LISTS = "keyword", "person"
"""A picture may have several of these, and one of each other kind."""

_IPTC_TEXTS = {120: "caption", 5: "title", 25: "keyword", 92: "location", 90: "city", 95: "state", 101: "country"}
_SAME_DEGREES, _SAME_METRES = 1e-4, 1  # Takeout rounds a place to as few as four decimals, which is 11 m.
_ZONE_STEP, _FARTHEST_ZONE = timedelta(minutes=15), timedelta(hours=14)


class Annotation(NamedTuple):
    kind: str
    value: Any
    """A `datetime` for a date, degrees north and east for "place", metres for "altitude", and otherwise text."""

    def covers(self, other: "Annotation") -> bool:
        """Whether it says all that the other does."""
        if self.kind in DATE_PROPERTIES and other.kind in DATE_PROPERTIES:
            return (self.kind == "date" or other.kind != "date") and _covers_date(self.value, other.value)
        if self.kind != other.kind:
            return False
        if self.kind == "place":
            return all(abs(a - b) <= _SAME_DEGREES for a, b in zip(self.value, other.value, strict=True))
        return bool(abs(self.value - other.value) <= _SAME_METRES if self.kind == "altitude" else self == other)

    def contradicts(self, other: "Annotation") -> bool:
        # A sidecar's creation date would take the place of the picture's date.
        is_rival = self.kind == other.kind or {self.kind, other.kind} == {"date", "creation date"}
        return is_rival and self.kind not in LISTS and not (self.covers(other) or other.covers(self))


def uncovered(wanted: Iterable[Annotation], known: Collection[Annotation]) -> set[Annotation]:
    return {each for each in wanted if not any(other.covers(each) for other in known)}


def annotations_in(extras: Iterable[Extra]) -> dict[Extra, Annotation]:
    """Those of the extras that are understood, each with the annotation that it is, or is a part of."""
    found, parts = dict[Extra, Annotation](), dict[Hashable, list[tuple[Extra, Any]]]()
    for extra in extras:
        if isinstance(extra.value, Annotation):
            found[extra] = extra.value
        for key, value in _keyed(extra):
            parts.setdefault(key, []).append((extra, value))
    for kind, read, (main, *others) in _SPELLINGS:
        further = [parts.get(key, [(None, None)]) for key in others]
        for extra, value in parts.get(main, ()) if all(len(each) == 1 for each in further) else ():
            with suppress(ValueError, TypeError, AttributeError, ArithmeticError):
                annotation = Annotation(kind, read(value, *(each[0][1] for each in further)))
                found |= dict.fromkeys(filter(None, (extra, *(each[0][0] for each in further))), annotation)
    return found


def _keyed(extra: Extra) -> Iterator[tuple[Hashable, Any]]:
    match extra.value:
        case Tag(0, is_gps, number, value):
            yield ("gps" if is_gps else "exif", number), value
        case IptcRecord(2, number, value):
            yield ("iptc", number), value
        case XmpProperty(name, value):
            yield name, value
        case bytes(comment) if extra.kind == CAPTION:
            yield "comment", comment


def _text(value: bytes | str) -> str:
    """Bytes in another encoding than UTF-8 are not understood."""
    return (value.decode() if isinstance(value, bytes) else value).replace("\r\n", "\n").strip()


def _windows_text(value: bytes) -> str:
    return _text((value + b"\0" * (len(value) % 2)).decode("utf-16-le"))


def _user_comment(value: bytes) -> str:
    if value[:8] not in (b"ASCII\0\0\0", bytes(8)):
        raise ValueError
    return _text(value[8:])


def _date(main: bytes | str, fraction: bytes | None = None, zone: bytes | None = None) -> datetime:
    text = re.sub(r"^(\d{4}):(\d\d):", r"\1-\2-", _text(main))
    return datetime.fromisoformat(text + (f".{_text(fraction)}" if fraction else "") + _text(zone or ""))


def _iptc_date(day: bytes, time: bytes | None) -> datetime:
    return datetime.fromisoformat(f"{_text(day)}T{_text(time or '00')}")


def _degrees(numbers: Iterable[str], side: str) -> float:
    value = sum(float(each) / 60**place for place, each in enumerate(numbers))
    if side not in ("N", "S", "E", "W") or not 0 <= value <= 180:
        raise ValueError
    return -value if side in "SW" else value


def _exif_place(north: tuple[str], north_side: bytes, east: tuple[str], east_side: bytes) -> tuple[float, float]:
    return _degrees(north, _text(north_side)), _degrees(east, _text(east_side))


def _xmp_place(*both: str) -> tuple[float, ...]:
    return tuple(_degrees(each[:-1].split(","), each[-1]) for each in both)


def _altitude(metres: tuple[str] | str, below_the_sea: bytes | str | None) -> float:
    value = float(Fraction(metres if isinstance(metres, str) else metres[0]))
    return -value if below_the_sea in (b"\1", "1") else value


def _covers_date(known: datetime, wanted: datetime) -> bool:
    """Takeout gives a moment in UTC, and a camera its own clock, whose time zone is seldom recorded."""
    if wanted.microsecond not in (0, known.microsecond):
        return False
    known, wanted = known.replace(microsecond=0), wanted.replace(microsecond=0)
    gap = known.replace(tzinfo=None) - wanted.replace(tzinfo=None)
    if wanted.tzinfo != UTC:
        return not gap and wanted.tzinfo in (None, known.tzinfo)
    return known == wanted if known.tzinfo else abs(gap) <= _FARTHEST_ZONE and not gap % _ZONE_STEP


def _xmp(*names: str) -> list[Hashable]:
    return [f"{{{NAMESPACES[prefix]}}}{name}" for prefix, name in (each.split(":") for each in names)]


def _tags(directory: str, *numbers: int) -> list[Hashable]:
    return [(directory, number) for number in numbers]


# Each way to write an annotation: its kind, what reads it, and the parts that this is given. The first must be there.
_SPELLINGS: list[tuple[str, Callable[..., Any], list[Hashable]]] = [
    *((kind, _date, _xmp(name)) for kind, names in DATE_PROPERTIES.items() for name in names),
    *((kind, _text, _xmp(name)) for kind, name in TEXT_PROPERTIES.items()),
    ("place", _xmp_place, _xmp("exif:GPSLatitude", "exif:GPSLongitude")),
    ("altitude", _altitude, _xmp("exif:GPSAltitude", "exif:GPSAltitudeRef")),
    ("date", _date, _tags("exif", Base.DateTimeOriginal, Base.SubsecTimeOriginal, Base.OffsetTimeOriginal)),
    (
        "digitising date",
        _date,
        _tags("exif", Base.DateTimeDigitized, Base.SubsecTimeDigitized, Base.OffsetTimeDigitized),
    ),
    ("place", _exif_place, _tags("gps", GPS.GPSLatitude, GPS.GPSLatitudeRef, GPS.GPSLongitude, GPS.GPSLongitudeRef)),
    ("altitude", _altitude, _tags("gps", GPS.GPSAltitude, GPS.GPSAltitudeRef)),
    ("caption", _text, _tags("exif", Base.ImageDescription)),
    ("caption", _user_comment, _tags("exif", Base.UserComment)),
    ("caption", _windows_text, _tags("exif", Base.XPComment)),
    ("title", _windows_text, _tags("exif", Base.XPTitle)),
    ("rating", lambda stars: str(int(*stars)), _tags("exif", Base.Rating)),
    ("date", _iptc_date, _tags("iptc", 55, 60)),
    *((kind, _text, _tags("iptc", number)) for number, kind in _IPTC_TEXTS.items()),
    ("caption", _text, ["comment"]),
]
