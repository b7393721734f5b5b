"""A picture's luma and chroma as Gaussian pyramids (Burt and Adelson, 1983), which can be sampled on another's grid."""

import math
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.matching.detector import Floats
from lookalike.matching.ransac import Affine, zoom
from lookalike.media.picture import Picture

_TO_CHROMA = np.array([[0.5, -0.4187, -0.0813], [-0.1687, -0.3313, 0.5]], np.float32)
_NEAR_WHITE = 240
_LINEAR_VARIANCE = 1 / 6  # The blur that linear interpolation adds, on average.
_SMOOTH_VARIANCE = 0.8  # With less blur than this, interpolating between pixels leaves aliasing.


class Pyramid:
    """Pixel i of level k lies on pixel i·2ᵏ of the picture. Levels are made when they are first needed."""

    def __init__(self, base: NDArray[np.generic], first: int = 0) -> None:
        self._levels, self._first = {first: np.asarray(base, np.float32)}, first

    def level(self, number: int) -> Floats:
        if number not in self._levels:
            self._levels[number] = np.asarray(cv2.pyrDown(self.level(number - 1)), np.float32)
        return self._levels[number]

    def softened(self, to_picture: Affine, level: int) -> tuple[Floats, Affine]:
        """A plane as blurred as `level` of another picture, and the map to it from the pixels of that level.

        `to_picture` takes the other picture's pixels to this one's.
        """
        wanted, number = _variance(level) * zoom(to_picture) ** 2, self._first
        while wanted - _variance(number + 1) >= _SMOOTH_VARIANCE * 4 ** (number + 1):
            number += 1
        sigma = math.sqrt(max(0.01, (wanted - _variance(number)) / 4**number - _LINEAR_VARIANCE))
        taps = 2 * math.ceil(2.6 * sigma) + 1
        plane = np.asarray(cv2.GaussianBlur(self.level(number), (taps, taps), sigma), np.float32)
        return plane, scaling(2.0**-number) @ to_picture @ scaling(2**level)


class Planes:
    def __init__(self, picture: Picture) -> None:
        self.pixels = picture.pixels
        self.size = picture.width, picture.height
        self.reduction = round(max(self.size) / max(self.pixels.shape[:2]))
        """Pixels of the original, for each of these."""

    @cached_property
    def grey(self) -> NDArray[np.uint8]:
        return np.asarray(cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY), np.uint8)

    @cached_property
    def luma(self) -> Pyramid:
        return Pyramid(self.grey)

    @cached_property
    def chroma(self) -> Pyramid:
        """Cr and Cb, about zero, from level 1."""
        return Pyramid(cv2.transform(cv2.pyrDown(self.pixels).astype(np.float32), _TO_CHROMA), 1)

    def from_unit(self) -> Affine:
        """From coordinates in which the long side runs from 0 to 1, to pixels."""
        side = max(self.size) / self.reduction
        return np.array([[side, 0, -0.5], [0, side, -0.5], [0, 0, 1]])


def is_clipped(luma: Floats, chroma: Floats) -> NDArray[np.bool_]:
    """Whether red or blue, or all three colours, may have reached white."""
    return np.asarray(luma + np.maximum(np.maximum(1.402 * chroma[..., 0], 1.772 * chroma[..., 1]), 0) > _NEAR_WHITE)


def scaling(factor: float) -> Affine:
    return np.diag([factor, factor, 1.0])


def warped(plane: Floats, to_plane: Affine, shape: tuple[int, ...]) -> Floats:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = shape[1], shape[0]
    return np.asarray(cv2.warpAffine(plane, to_plane[:2], size, flags=flags, borderMode=cv2.BORDER_REFLECT), np.float32)


def _variance(level: int) -> float:
    """Of a level's blur, in pixels of the picture."""
    return float(4**level - 1) / 3
