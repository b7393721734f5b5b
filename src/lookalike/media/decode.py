"""The one road from a file, a PIL image or an array to a `Picture`."""

import math
import operator
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL import Image

from lookalike.errors import ArgumentError, LookalikeError, PictureError
from lookalike.media import memory
from lookalike.media.colour import to_srgb, with_plain_mode
from lookalike.media.containers import check_size, load_samples, open_image
from lookalike.media.depth import image_from_array
from lookalike.media.exif import TURNS, read_exif
from lookalike.media.files import UnreachableError, open_file
from lookalike.media.formats import is_raw_name
from lookalike.media.picture import Picture, Region, Source
from lookalike.media.raw import open_preview

DEFAULT_MAX_PIXELS = 256_000_000

_BYTES_PER_PIXEL = 12  # The decoded picture, the codec's own buffer, and one turned or converted copy.
_COEFFICIENT_BYTES_PER_PIXEL = 6  # A progressive JPEG holds all its coefficients, at any scale.


def decode(source: Source, side: int = 448, *, region: Region | None = None, max_pixels: int | None = None) -> Picture:
    """Upright sRGB pixels of `source` or of a region of it.

    Large pictures are reduced by a whole factor, to a long side from `side` to twice that.
    """
    if isinstance(source, str | os.PathLike):
        path = os.path.expanduser(source)
        with open_file(path) as file:
            return decode_file(file, side, is_raw=is_raw_name(path), region=region, max_pixels=max_pixels)
    if isinstance(source, np.ndarray):
        source = image_from_array(source)
    if not isinstance(source, Image.Image):
        raise ArgumentError(f"a picture must be a path, a PIL image or an array, not {type(source).__name__}")
    check_size(source.size, max_pixels or DEFAULT_MAX_PIXELS)
    with _failures_as_picture_errors():
        return _develop(source, None, side, region)


def decode_file(
    file: BinaryIO,
    side: int = 448,
    *,
    is_raw: bool = False,
    region: Region | None = None,
    max_pixels: int | None = None,
) -> Picture:
    """Like `decode`, for an open file."""
    limit = max_pixels or DEFAULT_MAX_PIXELS
    with _failures_as_picture_errors():
        if is_raw:
            preview, orientation = open_preview(file)
            check_size(preview.size, limit)
            picture = _develop(preview, file, side, region, orientation)
            return replace(picture, origin=replace(picture.origin, format="RAW"))
        with open_image(file, limit) as image:
            return _develop(image, file, side, region)


def _develop(
    opened: Image.Image, file: BinaryIO | None, side: int, region: Region | None, orientation: int | None = None
) -> Picture:
    """`file` is None for a caller's own image, which must stay as it is."""
    region = None if region is None else _whole_numbers(region)
    width, height = opened.size
    if not width or not height:
        raise PictureError("the picture has no pixels")
    scale = _draft(opened, max(region[2:] if region else opened.size) // side) if file else 1
    cost = opened.width * opened.height * _BYTES_PER_PIXEL
    if opened.info.get("progressive"):
        cost += width * height * _COEFFICIENT_BYTES_PER_PIXEL
    with memory.reserve(cost):
        image = load_samples(opened, file)
        if scale == 1:
            width, height = image.size
        stored_orientation, origin = read_exif(opened)
        orientation = orientation or stored_orientation
        profile = opened.info.get("icc_profile")
        image = with_plain_mode(image)
        if orientation in TURNS:
            image = image.transpose(TURNS[orientation])
            if orientation >= 5:
                width, height = height, width
        if region:
            image, width, height = _cropped(image, region, width, height, scale)
        if (factor := max(image.size) // side) > 1:
            image = image.reduce(factor)
        pixels = np.asarray(to_srgb(image, profile))
        del image
        if file:
            opened.im = Image.new("1", (0, 0)).im  # Free the full-size pixels before their share of the budget.
    return Picture(pixels, width, height, origin)


def _draft(image: Image.Image, factor: int) -> int:
    """Have a JPEG decoded at 1/2, 1/4 or 1/8 of its size, reduced by no more than `factor`. Returns the divisor."""
    factor = min(factor, *image.size)
    if image.format != "JPEG" or factor < 2:
        return 1
    width = image.width
    drafted = image.draft(None, (width // factor, image.height // factor))
    return round(width / drafted[1][2]) if drafted else 1


def _whole_numbers(region: Region) -> Region:
    try:
        x, y, width, height = map(operator.index, region)
    except (TypeError, ValueError):
        raise ArgumentError(f"a region is four whole numbers (x, y, width, height), not {region!r}") from None
    if width < 1 or height < 1:
        raise ArgumentError(f"the region {x},{y},{width},{height} is empty")
    return x, y, width, height


def _cropped(image: Image.Image, region: Region, width: int, height: int, scale: int) -> tuple[Image.Image, int, int]:
    """The part of the region that lies on the picture, and its size in the original."""
    left, top = max(region[0], 0), max(region[1], 0)
    right, bottom = min(region[0] + region[2], width), min(region[1] + region[3], height)
    if right <= left or bottom <= top:
        raise ArgumentError(
            f"the region {','.join(map(str, region))} lies outside the picture, which is {width}×{height}"
        )
    box = (left // scale, top // scale, math.ceil(right / scale), math.ceil(bottom / scale))
    return image.crop(box), right - left, bottom - top


@contextmanager
def _failures_as_picture_errors() -> Iterator[None]:
    try:
        yield
    except LookalikeError:
        raise
    except MemoryError as error:
        raise UnreachableError("too large for the memory that is free") from error
    except Image.DecompressionBombError as error:
        raise PictureError("too large: it has more pixels than Pillow will decode") from error
    except Exception as error:  # Decoders raise nearly every type on damaged input.
        raise PictureError(f"damaged or cut off ({' '.join(str(error).split()) or type(error).__name__})") from error
