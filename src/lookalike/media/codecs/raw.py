"""Camera RAW files, read through the preview that the camera put in them."""

import io
import math
import os
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO, NamedTuple

from PIL.ExifTags import Base

from lookalike.errors import PictureError
from lookalike.files.errors import UnreachableError, check_size, decoder_errors
from lookalike.files.formats import Name, is_picture_name, is_raw_name
from lookalike.media.codecs.containers import open_image, sniff
from lookalike.media.codecs.pillow import Image
from lookalike.media.metadata.facts import Metadata, Tags, exif_tags, metadata_of

NEEDS_EXTRA = "RAW files need the extra `raw`: pip install rawpy"

_ORIENTATION_BY_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
_HEADER_BYTES = 2**20
_SAME_SHAPE = 0.02
_REDUCED_PICTURE = 1


class Raw(NamedTuple):
    preview: Image.Image
    """Not yet decoded, if it is a JPEG."""
    orientation: int
    size: tuple[int, int]
    """Of the developed picture, before it is rotated."""
    metadata: Metadata


def is_raw(file: BinaryIO, name: Name) -> bool:
    """By its name, or else by its bytes."""
    if is_picture_name(encoded := os.fsencode(name)):
        return is_raw_name(encoded)
    if (kind := sniff(file)) != "TIFF":
        return kind == "RAW"
    with suppress(Exception):  # Pillow's parser fails in many ways.
        file.seek(0)
        tags = Image.Exif()
        tags.load_from_fp(file)
        return Base.DNGVersion in tags or (Base.SubIFDs in tags and tags.get(Base.NewSubfileType) == _REDUCED_PICTURE)
    return False


def open_raw(file: BinaryIO, max_pixels: int, path: Name | None = None) -> Raw:
    """With its `path`, only the parts that are needed are read, though the file may change meanwhile."""
    try:
        import rawpy
    except ImportError:
        raise UnreachableError(NEEDS_EXTRA) from None
    file.seek(0)
    with decoder_errors():
        try:
            with rawpy.imread(file if path is None else os.fsdecode(path)) as raw:
                thumbnail, sizes = raw.extract_thumb(), raw.sizes
        except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError) as error:
            raise PictureError("the RAW file has no preview that can be read") from error
        except rawpy.LibRawError as error:
            raise PictureError("damaged, or a RAW format that LibRaw does not know") from error
    if thumbnail.format == rawpy.ThumbFormat.JPEG:
        with open_image(io.BytesIO(thumbnail.data), max_pixels) as opened:
            preview = opened
    else:
        preview = Image.fromarray(thumbnail.data)
    metadata = replace(metadata_of(preview, exif_tags(preview) | _container_tags(file)), format="RAW")
    size = _developed_size((sizes.width, sizes.height), preview.size)
    check_size(size, max_pixels)
    return Raw(preview, _ORIENTATION_BY_FLIP[sizes.flip & 7], size, metadata)


def container_tiff(file: BinaryIO) -> bytes:
    """The start of the file. Most formats are TIFF under another signature, and get the usual one."""
    file.seek(0)
    header = file.read(_HEADER_BYTES)
    return {b"II": b"II*\0", b"MM": b"MM\0*"}.get(header[:2], header[:4]) + header[4:]


def _container_tags(file: BinaryIO) -> Tags:
    """CR3 has its TIFF structures in two boxes."""
    if (header := container_tiff(file))[:2] in (b"II", b"MM"):
        return exif_tags(header)
    return exif_tags(header.partition(b"CMT2")[2]) | exif_tags(header.partition(b"CMT1")[2])


def _developed_size(sensor: tuple[int, int], preview: tuple[int, int]) -> tuple[int, int]:
    """The sensor's, unless the camera was set to another shape, which only the preview shows."""
    across, down = sensor[0] / preview[0], sensor[1] / preview[1]
    if math.isclose(across, down, rel_tol=_SAME_SHAPE):
        return sensor
    scale = max(1, min(across, down))
    return round(preview[0] * scale), round(preview[1] * scale)
