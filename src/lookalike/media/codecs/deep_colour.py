"""Colour of more than 8 bits, which Pillow cuts to its high byte or does not open."""

from contextlib import suppress
from typing import BinaryIO

import cv2
import numpy as np
from PIL.ExifTags import Base

from lookalike.errors import PictureError
from lookalike.files.errors import check_size, decoder_errors, unknown_format
from lookalike.files.reading import READ_WHOLE_BYTES
from lookalike.media import memory
from lookalike.media.codecs.pillow import Image
from lookalike.media.colour.depth import NEAR_BLACK, image_from_array

BYTES_PER_PIXEL = 24
"""The file, the decoder's strip and the samples, at 16 bits in four channels."""

_FLOAT_SAMPLES = 3


def is_deep_colour(image: Image.Image) -> bool:
    """To be asked before the image is loaded."""
    return (
        image.format in ("PNG", "TIFF")
        and image.mode in ("RGB", "RGBA")
        and any(";16" in str(tile[3]) for tile in getattr(image, "tile", ()))
    )


def with_low_bits(image: Image.Image, file: BinaryIO) -> Image.Image:
    """The loaded image, read anew if its high bytes hold little, as they do of 12-bit data."""
    if int(np.max(image.getextrema()[:3])) >= NEAR_BLACK * 256:
        return image
    pixels, image.im = image.width * image.height, Image.new("1", (0, 0)).im
    return _read_with_opencv(file, pixels * BYTES_PER_PIXEL)


def open_float_tiff(file: BinaryIO, max_pixels: int) -> Image.Image:
    size = None
    with suppress(Exception):  # Whatever fails here, the file is not one.
        file.seek(0)
        tags = Image.Exif()
        tags.load_from_fp(file)
        if _FLOAT_SAMPLES in np.atleast_1d(tags[Base.SampleFormat]):
            size = int(tags[Base.ImageWidth]), int(tags[Base.ImageLength])
    if size is None:
        raise unknown_format()
    check_size(size, max_pixels)
    with memory.reserve(cost := size[0] * size[1] * 2 * BYTES_PER_PIXEL):
        return _read_with_opencv(file, cost)


def _read_with_opencv(file: BinaryIO, most_bytes: int) -> Image.Image:
    """Like Pillow, this rotates a TIFF upright and leaves a PNG as it is stored."""
    if file.seek(0, 2) > max(most_bytes, READ_WHOLE_BYTES):
        raise PictureError("too large: the file holds far more than its first picture, which has deep colour")
    file.seek(0)
    with decoder_errors():
        samples = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None:
        raise unknown_format()
    return image_from_array(samples, blue_first=True)
