"""The finer of two pictures, laid on the pixels of the coarser."""

import cv2
import numpy as np

from lookalike.common.lazy import lazy_property
from lookalike.duplicates.compare.pixels.planes import Planes, Pyramid, is_clipped, scaling, warped
from lookalike.duplicates.compare.pixels.registration import register
from lookalike.matching.pyramid import Floats
from lookalike.matching.ransac import Affine, inverse
from lookalike.matching.tones import Mask

_OTHER_EXPOSURE = 4  # Levels.
_COARSE_SIDE = 300  # At this size, stored keypoints place a picture to within a pixel.
_EXACT = 0.25  # Pixels. A correction this small to a plain resize is noise.
_MOST_BLUR = 0.2  # Beyond this the Laplacian no longer describes a blur, and the next level is taken.
_SMALLEST_SIDE = 48


class Overlay:
    """`to_fine` takes the pixels of `coarse` roughly to those of `fine`. None means edge to edge.

    If that `is_exact`, they need no registration.
    """

    def __init__(self, fine: Planes, coarse: Planes, to_fine: Affine | None, *, is_exact: bool = False) -> None:
        self.fine, self.coarse = fine, coarse
        resize = edge_to_edge(fine, coarse)
        self.to_fine = resize if to_fine is None else to_fine
        self.level, self.blur = 1, 0.0
        """The level of the coarse picture's pyramid that is compared, and how much softer it is there."""
        self.curvature = 0.0
        if not is_exact:
            self._align(resize, may_be_exact=to_fine is None)
        self.shift = _largest_move(inverse(resize) @ self.to_fine, coarse.shape)
        """How far the two are from lying edge to edge, in coarse pixels."""
        self.is_same_grid = not self.shift and fine.size == coarse.size
        self.lumas = self._lay_lumas()
        """Of the fine picture with the other's blur, and of the coarse one."""

    @property
    def softening(self) -> float:
        """The variance of the blur that the coarse picture has beyond the fine one's, in its pixels."""
        return float(2 * self.blur * 4**self.level)

    @lazy_property
    def brightening(self) -> float:
        """By how many levels the coarse picture is typically the brighter."""
        ours, theirs = (luma[::8, ::8][self.inside[::8, ::8] > 0] for luma in self.lumas)
        return float(np.median(theirs - ours)) if len(ours) else 0

    @property
    def is_exposed_anew(self) -> bool:
        return abs(self.brightening) >= _OTHER_EXPOSURE

    @lazy_property
    def unclipped(self) -> Mask:
        """Brightening clips each colour by itself, which bleaches it, and which no curve of luma can undo."""
        if not self.is_exposed_anew:
            return np.ones_like(self.inside)
        brighter = int(self.brightening > 0)
        luma, chroma = self.lumas[brighter], self.chromas[brighter]
        clipped = cv2.dilate(is_clipped(luma[::2, ::2], chroma).view(np.uint8), np.ones((3, 3), np.uint8))
        return np.asarray(1 - cv2.resize(clipped, luma.shape[::-1], interpolation=cv2.INTER_NEAREST), np.uint8)

    @lazy_property
    def chromas(self) -> tuple[Floats, Floats]:
        """One level above the lumas, since files keep half as much of them."""
        target = self.coarse.chroma.level(self.level + 1)
        return warped(*self._source(self.fine.chroma, self.level + 1), target.shape), target

    @lazy_property
    def inside(self) -> Mask:
        """Where the lumas can be compared. Their outermost pixels are mixed with whatever lay beyond them."""
        shape = self.lumas[1].shape
        inside = np.ones(shape, np.uint8)
        if self.shift > 1:
            to_level = scaling(2.0**-self.level) @ inverse(self.to_fine)
            outline = _corners(self.fine.shape) @ to_level[:2].T
            inside = np.zeros(shape, np.uint8)
            cv2.fillConvexPoly(inside, np.rint(outline * 16).astype(np.int32), (1,), shift=4)
        if self.is_same_grid or min(shape) < _SMALLEST_SIDE // 4:
            return inside
        rim = np.ones((7, 7) if self.shift > 1 else (3, 3), np.uint8)
        return np.asarray(cv2.erode(inside, rim, borderType=cv2.BORDER_CONSTANT, borderValue=(0,)), np.uint8)

    def _align(self, resize: Affine, may_be_exact: bool) -> None:
        top = max(1, (max(self.coarse.shape) // _COARSE_SIDE).bit_length())
        for level in sorted({top, (top + 1) // 2}, reverse=True):
            source, to_source = self.fine.luma.softened(self.to_fine, level)
            fit = register(source, to_source, self.coarse.luma.level(level))
            self.to_fine = self.to_fine @ scaling(2**level) @ fit.correction @ scaling(2.0**-level)
            move = _largest_move(inverse(resize) @ self.to_fine, self.coarse.shape)
            if may_be_exact and move < _EXACT * 2 ** (level - 1):
                self.to_fine = resize
                break
            if abs(fit.blur) > _MOST_BLUR:
                break

    def _lay_lumas(self) -> tuple[Floats, Floats]:
        while True:
            target = self.coarse.luma.level(self.level)
            source, to_source = self._source(self.fine.luma, self.level)
            _, self.blur, self.curvature = register(source, to_source, target, may_move=False)
            if abs(self.blur) <= _MOST_BLUR or min(target.shape) < _SMALLEST_SIDE:
                break
            self.level += 1
        laid = source if self.is_same_grid else warped(source, to_source, target.shape)
        blurring = np.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]]) * self.blur + np.pad([[1]], 1)
        return np.asarray(cv2.filter2D(laid, -1, blurring), np.float32), target

    def _source(self, pyramid: Pyramid, level: int) -> tuple[Floats, Affine]:
        return (pyramid.level(level), np.eye(3)) if self.is_same_grid else pyramid.softened(self.to_fine, level)


def edge_to_edge(fine: Planes, coarse: Planes) -> Affine:
    across, down = np.divide(fine.size, coarse.size) * coarse.reduction / fine.reduction
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def _corners(shape: tuple[int, ...]) -> Affine:
    right, bottom = shape[1] - 1, shape[0] - 1
    return np.array([[0, 0, 1], [right, 0, 1], [right, bottom, 1], [0, bottom, 1]], np.float64)


def _largest_move(affine: Affine, shape: tuple[int, ...]) -> float:
    return round(float(np.abs(_corners(shape) @ (affine - np.eye(3)).T).max()), 6)
