"""Pictures in a form that every browser shows."""

import base64
import io

from PIL import Image

from lookalike.media.picture import Pixels, shrink


def as_jpeg(pixels: Pixels, long_side: int, *, is_faithful: bool = False) -> bytes:
    """A faithful one adds no flaws of its own to those that someone wants to compare."""
    buffer, options = io.BytesIO(), {"quality": 99, "subsampling": 0} if is_faithful else {"quality": 85}
    Image.fromarray(shrink(pixels, long_side)).save(buffer, "JPEG", **options)
    return buffer.getvalue()


def as_data_url(pixels: Pixels, long_side: int) -> str:
    return data_url("image/jpeg", as_jpeg(pixels, long_side))


def data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
