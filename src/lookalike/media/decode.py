"""The one road from a file, bytes, a PIL image or an array to a `Picture`."""

import math
import operator
import os
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from numbers import Real
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image
from PIL.ExifTags import Base

from lookalike.errors import ArgumentError, PictureError
from lookalike.files.errors import UnreachableError, check_size, decoder_errors
from lookalike.files.formats import Name, is_video
from lookalike.files.reading import is_encoded, open_source
from lookalike.media import memory
from lookalike.media.codecs import deep_colour
from lookalike.media.codecs.containers import open_image, sniff
from lookalike.media.codecs.jpeg import sound_pixels, with_end_marker
from lookalike.media.codecs.pillow import Image, adopted
from lookalike.media.codecs.raw import Raw, is_raw, open_raw
from lookalike.media.colour.depth import image_from_array
from lookalike.media.colour.srgb import SRGB, colour_space_of, srgb_pixels, with_plain_mode
from lookalike.media.metadata.facts import Metadata, Tags, exif_tags, metadata_of
from lookalike.media.picture import DECODE_SIDE, CheckedPicture, Picture, Pixels, Region, Source, SuspectPicture
from lookalike.media.video.reader import open_video, reduced

DEFAULT_MAX_PIXELS = 256_000_000

_BYTES_PER_PIXEL = 12  # The decoded picture, the codec's own buffer, and one rotated or converted copy.
_COEFFICIENT_BYTES_PER_PIXEL = 6  # A progressive JPEG holds all its coefficients, at any scale.
_NO_PIXELS = Image.new("1", (0, 0)).im
_ROTATIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""What makes a picture upright, by its EXIF orientation. From 5 up, the sides swap."""


def decode(
    picture: Source,
    side: int = DECODE_SIDE,
    *,
    region: Region | None = None,
    page: int | None = None,
    time: float | None = None,
) -> Picture:
    """Upright sRGB pixels of a picture, or of a region of it, as a method gets them.

    Large pictures are reduced by an integer factor, to a long side from `side` to twice that. `page` chooses a page or
    an animation's frame, from 0. `time` chooses a video's frame, in seconds; by default it is the first.
    """
    if not hasattr(side, "__index__") or side < 1:
        raise ArgumentError(f"side must be an integer of at least 1, not {side!r}")
    if page is not None and not (hasattr(page, "__index__") and page >= 0):
        raise ArgumentError(f"page must be an integer that is not negative, not {page!r}")
    if time is not None and not (isinstance(time, Real) and 0 <= time < 1e9):
        raise ArgumentError(f"time must be a number of seconds that is not negative, not {time!r}")
    if time is None and isinstance(picture, str | os.PathLike) and is_video(picture):
        time = 0
    if page or time is not None:
        if not is_encoded(picture):
            raise ArgumentError("page and time are for a file, not for pixels")
        with open_source(picture, whole=time is None) as (file, _):
            if time is not None:
                return read_frame(file, time, side, region)
            with open_image(file, DEFAULT_MAX_PIXELS) as opened:
                return read_page(opened, page or 0, DEFAULT_MAX_PIXELS, side, region)
    if isinstance(picture, np.ndarray):
        image, tags = image_from_array(picture), {}
    elif isinstance(picture, PIL.Image.Image):
        check_size(picture.size, DEFAULT_MAX_PIXELS)
        with decoder_errors():
            image = adopted(picture)
        tags = exif_tags(picture)
    elif is_encoded(picture):
        with open_source(picture) as (file, name):
            return read_picture(file, name, side, region=region)[0]
    else:
        kinds = "a path, bytes, an open file, a PIL image or an array"
        raise ArgumentError(f"a picture must be {kinds}, not {type(picture).__name__}")
    if not image.width or not image.height:
        raise PictureError("the picture has no pixels")
    with memory.reserve(image.width * image.height * _BYTES_PER_PIXEL):
        return upright(image, image.info, image.size, 1, orientation_of(tags), side, _checked_region(region))


def read_picture(
    file: BinaryIO,
    name: Name,
    side: int = DECODE_SIDE,
    *,
    region: Region | None = None,
    max_pixels: int = DEFAULT_MAX_PIXELS,
    keep_colours: bool = False,
) -> tuple[Picture, Metadata]:
    """Like `decode`, for an open file. Its name only tells whether it is RAW. `keep_colours` ignores its profile."""
    region = _checked_region(region)
    if is_raw(file, name):
        raw = open_raw(file, max_pixels)
        return _develop(raw.preview, file, side, region, raw)[0], raw.metadata
    with open_image(file, max_pixels) as image:
        try:
            return _develop(image, file, side, region, keep_colours=keep_colours)
        except UnreachableError:
            raise
        except PictureError:
            if sniff(file) != "JPEG" or not (mended := with_end_marker(file)):
                raise
    with open_image(mended, max_pixels) as image:
        return _develop(image, mended, side, region, keep_colours=keep_colours)


def read_page(
    image: Image.Image, page: int, max_pixels: int, side: int = DECODE_SIDE, region: Region | None = None
) -> Picture:
    """The image stays open, for its later pages."""
    with decoder_errors():
        try:
            image.seek(page)
        except EOFError:
            raise PictureError(f"it has no page {page}") from None
    check_size(image.size, max_pixels)
    with memory.reserve(image.width * image.height * _BYTES_PER_PIXEL):
        with decoder_errors():
            image.load()
        return upright(
            image, image.info, image.size, 1, orientation_of(exif_tags(image)), side, _checked_region(region)
        )


def read_frame(file: BinaryIO, time: float, side: int = DECODE_SIDE, region: Region | None = None) -> Picture:
    """What a video shows at `time`, with its bars."""
    with open_video(file, DEFAULT_MAX_PIXELS) as video:
        size = video.size_of(frame := video.frame_at(time))
        factor = 1 if region else max(1, max(size) // side)
        image = Image.fromarray(video.pixels(frame, reduced(size, factor)))
    return upright(image, {}, size, factor, 1, side, _checked_region(region))


def read_metadata(file: BinaryIO, name: Name, max_pixels: int) -> tuple[Metadata, tuple[int, int] | None]:
    """Without decoding, where the format allows. Also the upright size of a RAW file, which is not its preview's."""
    if is_raw(file, name):
        raw = open_raw(file, max_pixels)
        return raw.metadata, (raw.size[1], raw.size[0]) if raw.orientation >= 5 else raw.size
    with open_image(file, max_pixels) as image:
        # A PNG may have its EXIF behind its pixels.
        cost = image.width * image.height * _BYTES_PER_PIXEL if image.format == "PNG" else 0
        with memory.reserve(cost):
            return metadata_of(image, exif_tags(image)), None


@cache
def decoder_versions() -> str:
    """While this stays the same, so does the answer to whether a file can be read."""
    versions = []
    for package in ("lookalike", "pillow", "pillow-heif", "pillow-jxl-plugin", "rawpy", "av"):
        try:
            versions.append(f"{package} {version(package)}")
        except PackageNotFoundError:
            continue
    return ", ".join(versions)


def _develop(
    opened: Image.Image,
    file: BinaryIO,
    side: int,
    region: Region | None,
    raw: Raw | None = None,
    keep_colours: bool = False,
) -> tuple[Picture, Metadata]:
    stored = opened.size
    zoom = raw.size[0] / stored[0] if raw else 1
    draft = _draft(opened, int(max(region[2:]) / zoom if region else max(stored)) // side)
    is_deep = deep_colour.is_deep_colour(opened)
    cost = opened.width * opened.height * (deep_colour.BYTES_PER_PIXEL if is_deep else _BYTES_PER_PIXEL)
    if opened.info.get("progressive"):
        cost += math.prod(stored) * _COEFFICIENT_BYTES_PER_PIXEL
    with memory.reserve(cost):
        try:
            # Loading a TIFF closes its EXIF to us, and rotates it upright, which clears its orientation.
            tags = exif_tags(opened) if opened.format == "TIFF" else {}
            tags.pop(Base.Orientation, None)
            if (pixels := sound_pixels(opened)) is None:
                with decoder_errors():
                    opened.load()
            tags |= exif_tags(opened)
            size = raw.size if raw else opened.size if draft == 1 else stored
            orientation, info = raw.orientation if raw else orientation_of(tags), {} if keep_colours else opened.info
            if pixels is None:
                image = deep_colour.with_low_bits(opened, file) if is_deep else opened
                picture = upright(image, info, size, draft * zoom, orientation, side, region)
                picture = SuspectPicture(**vars(picture)) if opened.format == "JPEG" else picture
            elif region or max(opened.size) >= 2 * side or colour_space_of(info, opened.mode) != SRGB:
                image = Image.fromarray(pixels if opened.mode == "RGB" else pixels[..., 0])
                picture = upright(image, info, size, draft * zoom, orientation, side, region)
            else:
                picture = CheckedPicture(_rotated(pixels, orientation), *(size[::-1] if orientation >= 5 else size))
            image = pixels = None  # type: ignore[assignment]
        finally:
            opened.im = _NO_PIXELS  # Free the full-size pixels before their share of the budget.
    return picture, metadata_of(opened, tags)


def upright(
    image: Image.Image,
    info: dict[str | tuple[int, int], object],
    size: tuple[int, int],
    scale: float,
    orientation: int,
    side: int,
    region: Region | None,
) -> Picture:
    """`image` is the original, of `size`, reduced by `scale`. It stays as it is."""
    width, height = size[::-1] if orientation >= 5 else size
    image = with_plain_mode(image)
    if orientation in _ROTATIONS:
        image = image.transpose(_ROTATIONS[orientation])
    if region:
        image, width, height = _cropped(image, region, width, height, scale)
    if (factor := max(image.size) // side) > 1:
        image = image.reduce(factor)
    return Picture(srgb_pixels(image, colour_space_of(info, image.mode)), width, height)


def _rotated(pixels: Pixels, orientation: int) -> Pixels:
    """As `_ROTATIONS` has it."""
    if orientation >= 5:
        pixels = np.asarray(cv2.transpose(pixels), np.uint8)
    if axes := (orientation - 1) % 4:
        pixels = np.asarray(cv2.flip(pixels, {1: 1, 2: -1, 3: 0}[axes]), np.uint8)
    pixels.flags.writeable = False
    return pixels


def orientation_of(tags: Tags) -> int:
    orientation = tags.get(Base.Orientation)
    return int(orientation) if orientation in list(_ROTATIONS) else 1


def _draft(image: Image.Image, factor: int) -> int:
    """Have a JPEG decoded at 1/2, 1/4 or 1/8 of its size, reduced by no more than `factor`. Returns the divisor."""
    factor = min(factor, *image.size)
    if image.format != "JPEG" or factor < 2:
        return 1
    width = image.width
    drafted = image.draft(None, (width // factor, image.height // factor))
    return round(width / drafted[1][2]) if drafted else 1


def _checked_region(region: Region | None) -> Region | None:
    if region is None:
        return None
    try:
        x, y, width, height = map(operator.index, region)
    except (TypeError, ValueError):
        raise ArgumentError(f"a region is four integers (x, y, width, height), not {region!r}") from None
    if width < 1 or height < 1:
        raise ArgumentError(f"the region {x},{y},{width},{height} is empty")
    return x, y, width, height


def _cropped(image: Image.Image, region: Region, width: int, height: int, scale: float) -> tuple[Image.Image, int, int]:
    """The part of the region that lies on the picture, and its size in the original."""
    left, top = max(region[0], 0), max(region[1], 0)
    right, bottom = min(region[0] + region[2], width), min(region[1] + region[3], height)
    if right <= left or bottom <= top:
        raise ArgumentError(
            f"the region {','.join(map(str, region))} lies outside the picture, which is {width}×{height}"
        )
    start = min(int(left / scale), image.width - 1), min(int(top / scale), image.height - 1)
    end = min(math.ceil(right / scale), image.width), min(math.ceil(bottom / scale), image.height)
    return image.crop((*start, *end)), right - left, bottom - top
