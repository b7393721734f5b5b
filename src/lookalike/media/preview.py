"""The thumbnail that a camera puts inside a file, which decodes some twenty times as fast as its picture."""

import io
from contextlib import suppress
from typing import BinaryIO

from PIL.ExifTags import IFD, Base

from lookalike.errors import PictureError
from lookalike.files.errors import decoder_errors
from lookalike.files.formats import Name
from lookalike.media.codecs.containers import open_image
from lookalike.media.codecs.heif import HeifFile
from lookalike.media.codecs.pillow import Image
from lookalike.media.codecs.raw import container_tiff, is_raw, open_raw
from lookalike.media.decode import orientation_of, upright
from lookalike.media.metadata.facts import Metadata, exif_tags, metadata_of
from lookalike.media.picture import DECODE_SIDE, Picture

_MOST_PIXELS = 2**20
_SMALLEST_SIDE = 64


def read_preview(file: BinaryIO, name: Name, max_pixels: int) -> tuple[Picture, Metadata]:
    """Like `read_picture`, with the same size and facts, but with the thumbnail's pixels, which may be stale."""
    if is_raw(file, name):
        raw = open_raw(file, max_pixels, name)
        small = _in_tiff(start := container_tiff(file)) or _in_exif(raw.preview) or _first_picture(io.BytesIO(start))
        return _as_picture(small, raw.preview, raw.size, raw.orientation), raw.metadata
    with open_image(file, max_pixels) as image:
        with decoder_errors():
            small = image.embedded_thumbnail() if isinstance(image, HeifFile) else _in_exif(image)
        tags = exif_tags(image)
        return _as_picture(small, image, image.size, orientation_of(tags)), metadata_of(image, tags)


def _in_exif(image: Image.Image) -> Image.Image | None:
    return _in_tiff(image.info.get("exif", b"").removeprefix(b"Exif\0\0"), image)


def _in_tiff(structure: bytes, owner: Image.Image | None = None) -> Image.Image | None:
    """The JPEG that its second directory points to. Its `owner` has parsed the first already."""
    with suppress(Exception):  # Pillow's parser fails in many ways.
        exif = owner.getexif() if owner else Image.Exif()
        if not owner:
            exif.load(structure)
        tags = exif.get_ifd(IFD.IFD1)
        return _first_picture(io.BytesIO(structure[tags[Base.JpegIFOffset] :][: tags[Base.JpegIFByteCount]]))
    return None


def _first_picture(file: BinaryIO) -> Image.Image | None:
    """If it is small. NEF and DNG files start with their thumbnail."""
    with suppress(PictureError), open_image(file, _MOST_PIXELS) as image, decoder_errors():
        image.load()
        return image
    return None


def _as_picture(small: Image.Image | None, whole: Image.Image, size: tuple[int, int], orientation: int) -> Picture:
    """EXIF's thumbnails are 4:3 whatever the picture is, with bars to fill them."""
    if small and (small.width - small.height) * (size[0] - size[1]) >= 0:
        scale = max(size[0] / small.width, size[1] / small.height)
        left, top = (round((own - length / scale) / 2) for own, length in zip(small.size, size, strict=True))
        if min((inside := small.crop((left, top, small.width - left, small.height - top))).size) >= _SMALLEST_SIDE:
            return upright(inside, whole.info, size, scale, orientation, DECODE_SIDE, None)
    raise PictureError("it has no thumbnail")
