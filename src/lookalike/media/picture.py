"""A decoded picture."""

import io
import os
from dataclasses import dataclass
from typing import Any, BinaryIO, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]
"""Upright sRGB, shape (height, width, 3), C-contiguous and possibly read-only."""

Region = tuple[int, int, int, int]
"""x, y, width, height, in pixels of the upright original."""

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO | Image.Image | NDArray[Any]

ContentKind = Literal["still", "pages", "animation", "video"]

DECODE_SIDE = 448
"""Large pictures reach every method, and the keypoints, with a long side from this to twice this."""


@dataclass(frozen=True, eq=False)
class Picture:
    """Pixels at a reduced size, and the size of the upright original (or region) that they cover."""

    pixels: Pixels
    width: int
    height: int

    def as_jpeg(self, long_side: int, *, faithful: bool = False) -> bytes:
        """No larger than `long_side`. A faithful one adds no flaws of its own to those that someone compares."""
        buffer, options = io.BytesIO(), {"quality": 99, "subsampling": 0} if faithful else {"quality": 85}
        Image.fromarray(shrink(self.pixels, long_side)).save(buffer, "JPEG", **options)
        return buffer.getvalue()


class CheckedPicture(Picture):
    """One from a decoder that would have reported any error in the file."""


class SuspectPicture(Picture):
    """One from a JPEG that the strict decoder did not take. It may have errors."""


def shrink(pixels: Pixels, long_side: int) -> Pixels:
    """Average `pixels` down to `long_side`, keeping the shape. A smaller picture is returned as it is."""
    height, width = pixels.shape[:2]
    scale = long_side / max(height, width)
    if scale >= 1:
        return pixels
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
