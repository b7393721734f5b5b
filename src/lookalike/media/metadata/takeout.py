"""The JSON file that Google Takeout puts beside each picture."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from lookalike.files.formats import is_picture_name, is_video_name
from lookalike.media.metadata.annotations import Annotation
from lookalike.media.metadata.extra import Extra, opaque, shown

_SIGNS = {"photoTakenTime", "geoData", "creationTime"}
_BOOKKEEPING = {"imageViews", "creationTime", "modificationTime", "photoLastModifiedTime", "url"}
_BOOKKEEPING |= {"googlePhotosOrigin", "appSource"}
"""These tell of the upload, and not of the picture."""
_EPOCH = datetime.fromtimestamp(0, UTC)


def takeout_extras(data: bytes) -> list[Extra]:
    """Any other JSON is one thing that is not understood."""
    try:
        fields = json.loads(data)
        if fields.keys() & _SIGNS or _is_file_name(fields.get("title", "")):
            return [extra for name, value in fields.items() if value for extra in _extras(name, value)]
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
        pass
    return [opaque("JSON data", data)]


def _extras(name: str, value: Any) -> Iterator[Extra]:
    if name in _BOOKKEEPING or (name == "title" and _is_file_name(value)):
        return
    if (annotations := _annotations(name, value)) is None:
        yield opaque(f"the field {shown(name.encode())}", json.dumps([name, value], sort_keys=True).encode())
    yield from (Extra(each.kind, each) for each in annotations or () if each.value != "")


def _annotations(name: str, value: Any) -> list[Annotation] | None:
    """Takeout writes 0 for a date, place or altitude that it does not know."""
    match name:
        case "photoTakenTime":
            seconds = int(value["timestamp"])
            return [Annotation("date", _EPOCH + timedelta(seconds=seconds))] if seconds else []
        case "geoData" | "geoDataExif":
            north, east, altitude = (float(value.get(each, 0)) for each in ("latitude", "longitude", "altitude"))
            found = [Annotation("place", (north, east))] if north or east else []
            return [*found, Annotation("altitude", altitude)] if altitude else found
        case "description" | "title":
            return [Annotation("title" if name == "title" else "caption", value.replace("\r\n", "\n").strip())]
        case "people" if all(each.keys() == {"name"} for each in value):
            return [Annotation("person", each["name"].strip()) for each in value]
        case "favorited":
            return [Annotation("rating", "5")]
    return None


def _is_file_name(text: str) -> bool:
    return is_picture_name(text.encode()) or is_video_name(text.encode())
