"""Pictures inside an HTML page."""

import base64

from lookalike.media.picture import Picture, Pixels


def as_data_url(pixels: Pixels, long_side: int) -> str:
    return data_url("image/jpeg", Picture(pixels, pixels.shape[1], pixels.shape[0]).as_jpeg(long_side))


def data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
