"""How a JPEG was saved, which is enough to save another picture in the same way."""

import io
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lookalike.media.codecs import pillow
from lookalike.media.codecs.jpeg import open_jpeg
from lookalike.media.picture import Pixels

_MIRRORED_ACROSS, _MIRRORED_DOWN, _TRANSPOSED = (2, 3, 6, 7), (3, 4, 7, 8), (5, 6, 7, 8)  # EXIF orientations.


@dataclass(frozen=True)
class JpegCoding:
    tables: list[list[int]]
    """The quantisation steps of each component, luma first."""
    subsampling: int
    orientation: int

    @classmethod
    def of(cls, image: Any, orientation: int) -> Self | None:
        """None for CMYK, and for a lossless JPEG."""
        tables = [list(image.quantization.get(component[3], ())) for component in image.layer]
        if len(tables) not in (1, 3) or any(len(table) != 64 or not all(table) for table in tables):
            return None
        return cls(tables, pillow.module("JpegImagePlugin").get_sampling(image), orientation)

    @property
    def is_grey(self) -> bool:
        return len(self.tables) == 1

    @property
    def upright_steps(self) -> NDArray[np.float32]:
        """Of the luma, 8×8."""
        steps = np.reshape(self.tables[0], (8, 8)).astype(np.float32)
        return steps.T.copy() if self.orientation in _TRANSPOSED else steps

    def grid_origin(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """The row and column of the upright picture at which its first whole block starts."""
        down, across = self.orientation in _MIRRORED_DOWN, self.orientation in _MIRRORED_ACROSS
        return shape[0] % 8 * down, shape[1] % 8 * across

    def as_stored(self, upright: Pixels) -> Pixels:
        down, across = (-1 if self.orientation in each else 1 for each in (_MIRRORED_DOWN, _MIRRORED_ACROSS))
        return (
            upright[::down, ::across].swapaxes(0, 1) if self.orientation in _TRANSPOSED else upright[::down, ::across]
        )

    def saved(self, pixels: Pixels) -> Pixels:
        """What they look like after being saved so."""
        image, file = pillow.Image.fromarray(pixels), io.BytesIO()
        (image.convert("L") if self.is_grey else image).save(
            file, "JPEG", qtables=self.tables, subsampling=self.subsampling
        )
        file.seek(0)
        decoded = open_jpeg(file)
        return np.asarray(decoded.convert("RGB") if self.is_grey else decoded)
