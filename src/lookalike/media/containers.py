"""Opening a file of any supported format, and loading the samples that Pillow alone would lose."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, JpegImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base

from lookalike.common.process_wide import process_wide
from lookalike.errors import PictureError
from lookalike.media import memory
from lookalike.media.depth import NEAR_BLACK, image_from_array

# Pillow knows more, but some of those run outside programs or are seldom hardened.
_FORMATS = ("PNG", "WEBP", "GIF", "BMP", "TIFF", "PPM", "AVIF", "HEIF")
_TIFF_FLOAT_SAMPLES = 3
_UNKNOWN = "not a picture in a supported format, or its header is damaged"


@contextmanager
def open_image(file: BinaryIO, max_pixels: int) -> Iterator[Image.Image]:
    """The file's first picture, refused from its header if it is too large."""
    file.seek(0)
    is_jpeg = file.read(3) == b"\xff\xd8\xff"
    file.seek(0)
    with ExitStack() as stack:
        image: Image.Image
        if is_jpeg:  # Directly, as this skips MPO's table of further pictures and leaves Pillow's limit alone.
            image = JpegImagePlugin.JpegImageFile(file)
        else:
            stack.enter_context(_raised_pillow_limit())
            _register_heif()
            try:
                image = Image.open(file, formats=_FORMATS)
            except UnidentifiedImageError:
                image = _float_tiff(file, max_pixels)
        check_size(image.size, max_pixels)
        yield image


def check_size(size: tuple[int, int], max_pixels: int) -> None:
    if size[0] * size[1] > max_pixels:
        raise PictureError(f"too large: {size[0]}×{size[1]} is over the limit of {max_pixels:,} pixels (max_pixels)")


def load_samples(image: Image.Image, file: BinaryIO | None) -> Image.Image:
    """Decode `image`. Pillow keeps only the high byte of 16-bit colour, which leaves little of 12-bit data."""
    is_deep_colour = image.mode in ("RGB", "RGBA") and any(";16" in str(tile[3]) for tile in getattr(image, "tile", ()))
    image.load()
    if file and is_deep_colour and image.format in ("PNG", "TIFF"):
        brightest = int(np.max(image.getextrema()[:3]))
        if brightest < NEAR_BLACK * 256:
            return _read_with_opencv(file)
    return image


def _float_tiff(file: BinaryIO, max_pixels: int) -> Image.Image:
    """Pillow does not open colour TIFFs with float samples."""
    size = None
    with suppress(Exception):  # Whatever fails here, the file is not one.
        file.seek(0)
        tags = Image.Exif()
        tags.load_from_fp(file)
        if _TIFF_FLOAT_SAMPLES in np.atleast_1d(tags[Base.SampleFormat]):
            size = int(tags[Base.ImageWidth]), int(tags[Base.ImageLength])
    if size is None:
        raise PictureError(_UNKNOWN)
    check_size(size, max_pixels)
    with memory.reserve(size[0] * size[1] * 48):
        return _read_with_opencv(file)


def _read_with_opencv(file: BinaryIO) -> Image.Image:
    # Like Pillow, this turns a TIFF upright and leaves a PNG as it is stored.
    file.seek(0)
    samples = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None:
        raise PictureError(_UNKNOWN)
    return image_from_array(samples if samples.ndim == 2 else samples[..., [2, 1, 0, 3][: samples.shape[2]]])


@process_wide
def _raised_pillow_limit() -> Iterator[None]:
    """Pillow refuses over 179 megapixels, and has no limit but this global one. `max_pixels` stands in for it."""
    before, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, 2**30
    yield
    Image.MAX_IMAGE_PIXELS = before


@cache
def _register_heif() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()
