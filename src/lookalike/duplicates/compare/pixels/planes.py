"""A picture's luma and chroma as Gaussian pyramids (Burt and Adelson, 1983), which can be sampled on another's grid."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.common.lazy import lazy_property
from lookalike.duplicates.compare.pixels.halving import BLUE, GREEN, RED, halved_chroma, halved_luma
from lookalike.matching.pyramid import Floats
from lookalike.matching.ransac import Affine, zoom
from lookalike.media.codecs.jpeg_coding import JpegCoding
from lookalike.media.picture import Picture

_NEAR_WHITE = 240
_LINEAR_VARIANCE = 1 / 6  # The blur that linear interpolation adds, on average.
_SMOOTH_VARIANCE = 0.8  # With less blur than this, interpolating between pixels leaves aliasing.


class Pyramid:
    """Pixel i of level k lies on pixel i·2ᵏ of the picture. Levels are made when they are first needed."""

    def __init__(self, level_1: Floats, base: NDArray[np.uint8] | None = None) -> None:
        self._levels, self._base = {1: level_1}, base

    def level(self, number: int) -> Floats:
        if number not in self._levels:
            self._levels[number] = np.asarray(cv2.pyrDown(self.level(number - 1)), np.float32)
        return self._levels[number]

    def softened(self, to_picture: Affine, level: int) -> tuple[Floats, Affine]:
        """A plane as blurred as `level` of another picture, and the map to it from the pixels of that level.

        `to_picture` takes the other picture's pixels to this one's.
        """
        wanted, number = _variance(level) * zoom(to_picture) ** 2, int(self._base is None)
        while wanted - _variance(number + 1) >= _SMOOTH_VARIANCE * 4 ** (number + 1):
            number += 1
        sigma = math.sqrt(max(0.01, (wanted - _variance(number)) / 4**number - _LINEAR_VARIANCE))
        taps = cv2.getGaussianKernel(2 * math.ceil(2.6 * sigma) + 1, sigma, cv2.CV_32F)
        sharp = self.level(number) if number or self._base is None else self._base
        plane = np.asarray(cv2.sepFilter2D(sharp, cv2.CV_32F, taps, taps), np.float32)
        return plane, scaling(2.0**-number) @ to_picture @ scaling(2**level)


class Planes:
    def __init__(self, picture: Picture, jpeg: JpegCoding | None = None) -> None:
        self.pixels = np.ascontiguousarray(picture.pixels).view()
        self.pixels.flags.writeable = False  # So that each kernel is compiled once.
        self.shape = self.pixels.shape[:2]
        self.size = picture.width, picture.height
        self.reduction = round(max(self.size) / max(self.pixels.shape[:2]))
        """Pixels of the original, for each of these."""
        self.jpeg = jpeg if self.reduction == 1 else None
        """If these very pixels came out of a JPEG."""

    @lazy_property
    def grey(self) -> NDArray[np.uint8]:
        return np.asarray(cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY), np.uint8)

    @lazy_property
    def luma(self) -> Pyramid:
        return Pyramid(halved_luma(self.grey), self.grey)

    @lazy_property
    def chroma(self) -> Pyramid:
        return Pyramid(halved_chroma(self.pixels))

    def from_unit(self) -> Affine:
        """From coordinates in which the long side runs from 0 to 1, to pixels."""
        side = max(self.size) / self.reduction
        return np.array([[side, 0, -0.5], [0, side, -0.5], [0, 0, 1]])


def is_clipped(luma: Floats, chroma: Floats) -> NDArray[np.bool_]:
    """Whether any of the three colours may have reached white."""
    red, blue = 1.402 * chroma[..., 0], 1.772 * chroma[..., 1]
    green = -(RED * red + BLUE * blue) / GREEN
    return np.asarray(luma + np.maximum(np.maximum(red, blue), green) > _NEAR_WHITE)


def scaling(factor: float) -> Affine:
    return np.diag([factor, factor, 1.0])


def warped(plane: Floats, to_plane: Affine, shape: tuple[int, ...]) -> Floats:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = shape[1], shape[0]
    return np.asarray(cv2.warpAffine(plane, to_plane[:2], size, flags=flags, borderMode=cv2.BORDER_REFLECT), np.float32)


def _variance(level: int) -> float:
    """Of a level's blur, in pixels of the picture."""
    return float(4**level - 1) / 3
