"""What EXIF says about a picture. Broken EXIF says nothing."""

import math
from contextlib import suppress
from typing import Any

from PIL import Image
from PIL.ExifTags import IFD, Base

from lookalike.media.picture import Origin

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""What makes a picture upright, by its EXIF orientation. From 5 up, the sides swap."""

_EXPOSURE_TAGS = (Base.ExposureTime, Base.FNumber, Base.ISOSpeedRatings, Base.ExposureBiasValue)


def read_exif(image: Image.Image) -> tuple[int, Origin]:
    """The orientation that is still to be applied, and the origin.

    The image must be loaded: loading turns TIFF and HEIF upright and clears their tag.
    """
    orientation = 1
    tags: dict[int, Any] = {}
    with suppress(Exception):  # Pillow's parser fails in many ways.
        exif = image.getexif()
        if exif.get(Base.Orientation) in TURNS:
            orientation = int(exif[Base.Orientation])
        if exif:
            tags[Base.Software] = exif.get(Base.Software)
            tags |= exif.get_ifd(IFD.Exif)
    captured = _text(tags.get(Base.DateTimeOriginal))
    if captured and (fraction := _text(tags.get(Base.SubsecTimeOriginal))):
        captured += f".{fraction}"
    table = getattr(image, "quantization", {}).get(0)
    return orientation, Origin(
        format=image.format,
        captured=captured if captured and captured.strip("0:. ") else None,
        exposure=tuple(_number(tags.get(tag)) for tag in _EXPOSURE_TAGS),
        software=_text(tags.get(Base.Software)),
        jpeg_step=sum(table) / len(table) if table else None,
    )


def _text(value: object) -> str | None:
    return (value.strip("\0 ")[:100] or None) if isinstance(value, str) else None


def _number(value: Any) -> float | None:
    if isinstance(value, tuple) and value:
        value = value[0]
    if value is not None:
        with suppress(TypeError, ValueError, ZeroDivisionError):
            return float(value) if math.isfinite(value) else None
    return None
