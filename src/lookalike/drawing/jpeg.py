"""Pictures in a form that every browser shows."""

import base64
import io

from PIL import Image

from lookalike.media.picture import Pixels, shrink


def as_jpeg(pixels: Pixels, long_side: int) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(shrink(pixels, long_side)).save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def as_data_url(pixels: Pixels, long_side: int) -> str:
    return data_url("image/jpeg", as_jpeg(pixels, long_side))


def data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
