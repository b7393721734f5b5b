"""The pixel check: two thumbnails laid over each other, and how far they agree once their tones are matched."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.common.lazy import lazy_property
from lookalike.kernels.compiled import kernel
from lookalike.matching.keypoints import Features
from lookalike.matching.pyramid import Floats
from lookalike.matching.ransac import Affine, inverse, zoom
from lookalike.matching.tones import Mask, equally_exposed, match_tones
from lookalike.media.picture import Pixels

CELL = 6
_SOFTENING = 0.9
_NOISE = 3.0**2
_TEXTURED = 4.0**2
_MOST_MISFIT = 0.16
_MOST_SHADE = 30


@dataclass(frozen=True, eq=False)
class Overlap:
    """What two pictures share, on the pixels of the coarser thumbnail."""

    pixels: tuple[Pixels, Pixels]
    """In YCrCb, slightly softened."""
    inside: Mask
    residual: Floats
    """The first's luma minus the second's, after one has taken the other's tones."""
    variances: Floats
    """Shape (3, rows, columns): for each cell, of the first's luma, the second's, and `residual`. NaN outside."""
    shades: Floats
    """The mean of `residual` in each cell."""

    @lazy_property
    def misfits(self) -> Floats:
        """For each cell: 0 if the two agree, about 1 if they are unrelated."""
        first, second, residual = self.variances
        return np.asarray(residual / (first + second + np.float32(_NOISE / _MOST_MISFIT)))

    @lazy_property
    def textured(self) -> NDArray[np.bool_]:
        return np.asarray(self.variances[0] + self.variances[1] > 2 * _TEXTURED)

    @lazy_property
    def changed(self) -> NDArray[np.bool_]:
        """The cells that differ by more than compression and resampling explain."""
        return (self.misfits > _MOST_MISFIT) | (np.abs(self.shades) > _MOST_SHADE)

    @lazy_property
    def changed_share(self) -> float:
        """Of the cells that have something to compare, so that a shared blank background counts for nothing."""
        return int(self.changed.sum()) / max(1, int((self.changed | self.textured).sum()))

    @lazy_property
    def difference(self) -> float:
        """The mean difference in levels, summed over the channels, before tones are matched."""
        return float(sum(cv2.mean(cv2.absdiff(*self.pixels), self.inside)))

    @lazy_property
    def colourfulness(self) -> list[float]:
        """For each picture, the spread of its chroma in levels."""
        return [float(cv2.meanStdDev(pixels, mask=self.inside)[1][1:].sum()) for pixels in self.pixels]

    @lazy_property
    def misfit(self) -> float:
        """The typical misfit of a cell that has something to compare, and no caption on it."""
        cells = self.textured & ~self.changed
        misfits = np.sort(self.misfits[cells if 2 * cells.sum() > self.textured.sum() else self.textured])
        return float(misfits[len(misfits) // 2]) if len(misfits) else 0.0


def lay_over(first: Features, second: Features, affine: Affine) -> Overlap | None:
    """None if too little is shared to compare."""
    to_second = between_thumbnails(first, second, affine)
    # Ties go to the second, and rounding must not break them.
    if swapped := zoom(to_second) > 1.005:
        first, second, to_second = second, first, inverse(to_second)
    height, width = second.thumbnail.shape[:2]
    surplus = max(0.0, zoom(to_second) ** -2 - 1)
    finer = cv2.GaussianBlur(first.thumbnail, (0, 0), 0.35 * math.sqrt(surplus)) if surplus > 0.5 else first.thumbnail
    warped = cv2.warpAffine(
        finer, to_second[:2], (width, height), flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    inside = covered(first.thumbnail, second.thumbnail, to_second)
    # The outermost pixels are mixed with whatever lay beyond them.
    rim = np.ones((5, 5) if min(height, width) > 8 * CELL else (1, 1), np.uint8)
    inside = np.asarray(cv2.erode(inside, rim, borderValue=(0,)), np.uint8)
    if not inside.any():
        return None
    ours, theirs = (np.asarray(cv2.GaussianBlur(p, (5, 5), _SOFTENING), np.uint8) for p in (warped, second.thumbnail))
    if swapped:
        ours, theirs = theirs, ours
    overlap = _compared((ours, theirs), (ours, theirs), inside)
    if overlap.changed_share > 0.01 and (exposed := equally_exposed(ours, theirs, inside)):
        return min(overlap, _compared((ours, theirs), exposed, inside), key=lambda each: each.changed_share)
    return overlap


def _compared(pixels: tuple[Pixels, Pixels], compared: tuple[Pixels, Pixels], inside: Mask) -> Overlap:
    toned = match_tones(np.stack([compared[0][..., 0], compared[1][..., 0]]), inside)
    return Overlap(pixels, inside, toned[0] - toned[1], *cell_statistics(toned, inside))


def between_thumbnails(first: Features, second: Features, affine: Affine) -> Affine:
    """`affine` as a map between pixel centres of the two thumbnails."""
    return np.asarray(to_thumbnail(second) @ affine @ inverse(to_thumbnail(first)), np.float64)


def covered(source: Pixels, target: Pixels, to_target: Affine) -> Mask:
    """1 at the pixels of `target` that `source` lands on."""
    ones = np.ones(source.shape[:2], np.uint8)
    return np.asarray(cv2.warpAffine(ones, to_target[:2], target.shape[1::-1], flags=cv2.INTER_NEAREST), np.uint8)


def to_thumbnail(features: Features) -> Affine:
    height, width = features.thumbnail.shape[:2]
    return np.array([[width / features.frame[0], 0, -0.5], [0, height / features.frame[1], -0.5], [0, 0, 1]])


@kernel(fastmath={"reassoc", "contract"})
def cell_statistics(toned: Floats, inside: Mask) -> tuple[Floats, Floats]:
    """`Overlap.variances` and `Overlap.shades`. A cell counts if a third of it is inside."""
    height, width = inside.shape
    rows, columns = (height + CELL - 1) // CELL, (width + CELL - 1) // CELL
    variances = np.full((3, rows, columns), np.nan, np.float32)
    shades = np.full((rows, columns), np.nan, np.float32)
    for row in range(rows):
        for column in range(columns):
            count = a = b = aa = bb = ab = 0.0
            for y in range(row * CELL, min(height, (row + 1) * CELL)):
                for x in range(column * CELL, min(width, (column + 1) * CELL)):
                    if inside[y, x]:
                        ours, theirs = toned[0, y, x], toned[1, y, x]
                        count, a, b = count + 1, a + ours, b + theirs
                        aa, bb, ab = aa + ours * ours, bb + theirs * theirs, ab + ours * theirs
            if 3 * count >= min(CELL, height) * min(CELL, width):
                a, b = a / count, b / count
                aa, bb, ab = aa / count - a * a, bb / count - b * b, ab / count - a * b
                variances[0, row, column], variances[1, row, column] = aa, bb
                variances[2, row, column], shades[row, column] = max(0.0, aa + bb - 2 * ab), a - b
    return variances, shades
