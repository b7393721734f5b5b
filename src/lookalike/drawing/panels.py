"""One picture's side of an explanation, as five pictures of the same size."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from lookalike.media.picture import Pixels
from lookalike.methods.macro_micro import Evidence

MACRO_COLOUR, MICRO_COLOUR = "#ffb020", "#22d3ee"

_SIDE = 560
_LIT_SHARE = 0.5
_MOST_POINTS = 24
_POINT_REACH = _SIDE / 22
_OVERSAMPLING = 2  # Pillow does not smooth the edges of circles.


class Panels(NamedTuple):
    picture: Image.Image
    split: Image.Image
    """The smooth places painted white, as in the paper's Fig. 4."""
    redrawn: Image.Image
    areas: Image.Image
    points: Image.Image


class Peak(NamedTuple):
    x: float
    y: float
    share: float


def draw_panels(pixels: Pixels, evidence: Evidence) -> Panels:
    height, width = pixels.shape[:2]
    size = tuple(max(1, round(side * _SIDE / max(width, height))) for side in (width, height))
    picture = Image.fromarray(pixels).resize((size[0], size[1]), Image.Resampling.LANCZOS)
    is_macro = Image.fromarray(evidence.is_macro).resize(picture.size, Image.Resampling.NEAREST)
    return Panels(
        picture,
        Image.composite(Image.new("RGB", picture.size, "white"), picture, is_macro),
        Image.fromarray(evidence.redrawn).resize(picture.size, Image.Resampling.NEAREST),
        _with_areas(picture, evidence.macro_shares),
        _with_points(picture, evidence.micro_shares),
    )


def richest_area(shares: NDArray[np.float32], size: tuple[int, int]) -> NDArray[np.bool_]:
    """The smallest smooth-edged area that holds half of `shares`, as a mask of `size` (width, height)."""
    spread = cv2.GaussianBlur(cv2.resize(shares, size, interpolation=cv2.INTER_LINEAR), (0, 0), _SIDE / 70)
    falling = np.sort(spread, axis=None)[::-1]
    sums = np.cumsum(falling, dtype=np.float64)
    floor = falling[np.searchsorted(sums, _LIT_SHARE * sums[-1])]
    return np.asarray((spread >= floor * 0.999) & (spread > 0))  # The margin keeps an even area in one piece.


def richest_points(shares: NDArray[np.float32], size: tuple[int, int]) -> Iterator[Peak]:
    """The highest places of `shares`, in pixels of `size`. Each takes the shares around it, so they stay apart."""
    left = shares.copy()
    rows, columns = np.indices(left.shape)
    xs, ys = (columns + 0.5) * size[0] / left.shape[1], (rows + 0.5) * size[1] / left.shape[0]
    for _ in range(_MOST_POINTS):
        best = int(left.argmax())
        if left.flat[best] <= 0:
            return
        x, y = float(xs.flat[best]), float(ys.flat[best])
        near = np.hypot(xs - x, ys - y) <= 1.5 * _POINT_REACH
        yield Peak(x, y, float(left[near].sum()))
        left[near] = 0


def _with_areas(picture: Image.Image, shares: NDArray[np.float32]) -> Image.Image:
    area = richest_area(shares, picture.size).astype(np.uint8)
    pixels: NDArray[Any] = np.array(Image.composite(picture, _dimmed(picture), Image.fromarray(area * np.uint8(255))))
    outlines, _ = cv2.findContours(area, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    cv2.drawContours(pixels, outlines, -1, ImageColor.getrgb(MACRO_COLOUR), 2, cv2.LINE_AA)
    return Image.fromarray(pixels)


def _with_points(picture: Image.Image, shares: NDArray[np.float32]) -> Image.Image:
    peaks = list(richest_points(shares, picture.size))
    large = (picture.width * _OVERSAMPLING, picture.height * _OVERSAMPLING)
    discs, rings = Image.new("L", large), Image.new("L", large)
    for x, y, share in peaks:
        radius = _POINT_REACH * max(0.3, math.sqrt(share / max(peak.share for peak in peaks))) * _OVERSAMPLING
        centre = (x * _OVERSAMPLING, y * _OVERSAMPLING)
        ImageDraw.Draw(discs).circle(centre, radius, fill=255)
        ImageDraw.Draw(rings).circle(centre, radius, outline=255, width=3 * _OVERSAMPLING)
    lit = Image.composite(picture, _dimmed(picture), discs.reduce(_OVERSAMPLING))
    return Image.composite(Image.new("RGB", picture.size, MICRO_COLOUR), lit, rings.reduce(_OVERSAMPLING))


def _dimmed(picture: Image.Image) -> Image.Image:
    return picture.convert("L").point(lambda level: 14 + level * 0.38).convert("RGB")
