"""What a file says about how its picture was made. Broken EXIF says nothing."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from PIL.ExifTags import IFD, Base

from lookalike.media.codecs.pillow import Image
from lookalike.media.picture import Region

Tags = dict[int, Any]

_EXPOSURE_TAGS = (Base.ExposureTime, Base.FNumber, Base.ISOSpeedRatings, Base.ExposureBiasValue)
_TAGS = (Base.Orientation, Base.Make, Base.Model, Base.Software, Base.DateTimeOriginal, Base.SubsecTimeOriginal)


@dataclass(frozen=True)
class Metadata:
    format: str | None = None
    """Pillow's name for the container, or "JXL", "RAW" or "VIDEO"."""
    captured: str | None = None
    """EXIF capture time, with fractions of a second where recorded."""
    camera: str | None = None
    exposure: tuple[float | None, ...] = (None, None, None, None)
    """EXIF exposure time, f-number, ISO speed and exposure bias."""
    software: str | None = None
    jpeg_step: float | None = None
    """The mean of a JPEG's luminance quantisation table: larger means more was thrown away."""
    seconds: float | None = None
    """A video's length."""
    area: Region | None = None
    """The part of a video's frames that is no black bar."""

    @property
    def taken(self) -> datetime | None:
        return capture_time(self.captured or "")


class SidecarDates(NamedTuple):
    xmp: datetime | None = None
    takeout: datetime | None = None

    def taken(self, own: datetime | None) -> datetime | None:
        """A sidecar corrects the file's own date. Takeout's is in UTC, so the camera's clock goes before it."""
        return self.xmp or own or self.takeout


def capture_time(text: str) -> datetime | None:
    """To the second, by the camera's clock."""
    try:  # Cameras and editors differ in what they put between the numbers.
        return datetime.fromisoformat(f"{text[:4]}-{text[5:7]}-{text[8:10]} {text[11:19] or '00:00'}")
    except ValueError:
        return None


def exif_tags(source: Image.Image | Image.Exif | bytes) -> Tags:
    """The tags that are of use, from an image, its EXIF, or the bytes of a TIFF structure."""
    tags: Tags = {}
    with suppress(Exception):  # Pillow's parser fails in many ways.
        if isinstance(source, bytes):
            exif = Image.Exif()
            exif.load(source)
        else:
            exif = source if isinstance(source, Image.Exif) else source.getexif()
        if exif:
            tags = _wanted(exif)
            tags = _wanted(exif.get_ifd(IFD.Exif)) | tags
    return tags


def metadata_of(image: Image.Image, tags: Tags) -> Metadata:
    captured = _text(tags.get(Base.DateTimeOriginal))
    if captured and (fraction := _text(tags.get(Base.SubsecTimeOriginal))):
        captured += f".{fraction}"
    table = getattr(image, "quantization", {}).get(0)
    return Metadata(
        format="JXL" if "repacked" in image.info else image.format,
        captured=captured if captured and captured.strip("0:. ") else None,
        camera=camera_name(tags.get(Base.Make), tags.get(Base.Model)),
        exposure=tuple(_number(tags.get(tag)) for tag in _EXPOSURE_TAGS),
        software=_text(tags.get(Base.Software)),
        jpeg_step=sum(table) / len(table) if table else None,
    )


def _wanted(tags: Mapping[int, Any]) -> Tags:
    return {tag: tags[tag] for tag in (*_TAGS, *_EXPOSURE_TAGS) if tag in tags}


def camera_name(maker: object, product: object) -> str | None:
    """Many models already start with their maker's name."""
    make, model = _text(maker), _text(product)
    if make and model and model.split()[0].casefold() != make.split()[0].casefold():
        return f"{make} {model}"
    return model or make


def _text(value: object) -> str | None:
    return (value.strip("\0").partition("\0")[0].strip()[:100] or None) if isinstance(value, str) else None


def _number(value: Any) -> float | None:
    if isinstance(value, tuple) and value:
        value = value[0]
    if value is not None:
        with suppress(TypeError, ValueError, ZeroDivisionError):
            return float(value) if math.isfinite(value) else None
    return None
