"""The thumbnail inside a phone's HEIF file, which decodes some twenty times as fast as its picture."""

from typing import BinaryIO

from lookalike.errors import PictureError
from lookalike.files.errors import decoder_errors
from lookalike.media.codecs.containers import open_image
from lookalike.media.codecs.heif import HeifFile
from lookalike.media.decode import orientation_of, upright
from lookalike.media.metadata.facts import Metadata, exif_tags, metadata_of
from lookalike.media.picture import DECODE_SIDE, Picture


def read_preview(file: BinaryIO, max_pixels: int) -> tuple[Picture, Metadata]:
    """Like `read_picture`, with the same size and facts, but with the thumbnail's pixels."""
    with open_image(file, max_pixels) as image:
        with decoder_errors():
            small = image.embedded_thumbnail() if isinstance(image, HeifFile) else None
        if not small:
            raise PictureError("it has no thumbnail")
        tags, scale = exif_tags(image), image.width / small.width
        picture = upright(small, image.info, image.size, scale, orientation_of(tags), DECODE_SIDE, None)
        return picture, metadata_of(image, tags)
