"""Camera RAW files, read through the preview that the camera put in them."""

import io
from typing import BinaryIO

from PIL import Image, JpegImagePlugin

from lookalike.errors import PictureError
from lookalike.media.files import UnreachableError

NEEDS_EXTRA = "RAW files need the extra `raw`: pip install rawpy"

_ORIENTATION_BY_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)


def open_preview(file: BinaryIO) -> tuple[Image.Image, int]:
    """The preview, not yet decoded if it is a JPEG, and the EXIF orientation that makes it upright."""
    try:
        import rawpy
    except ImportError:
        raise UnreachableError(NEEDS_EXTRA) from None
    try:
        with rawpy.imread(file) as raw:
            preview, orientation = raw.extract_thumb(), _ORIENTATION_BY_FLIP[raw.sizes.flip]
    except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError) as error:
        raise PictureError("the RAW file has no preview that can be read") from error
    except rawpy.LibRawError as error:
        raise PictureError("damaged, or a RAW format that LibRaw does not know") from error
    if preview.format == rawpy.ThumbFormat.JPEG:
        return JpegImagePlugin.JpegImageFile(io.BytesIO(preview.data)), orientation
    return Image.fromarray(preview.data), orientation
