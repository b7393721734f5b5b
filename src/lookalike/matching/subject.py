"""Whether two pictures that lie on each other show one subject, or only share a template around other content.

A caption or a sticker is put on one of the two. In a template, each has something of its own in the same place.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from lookalike.matching.homography import Homography, common_part, jacobian, mapped, outline
from lookalike.matching.keypoints import Features
from lookalike.matching.marks import (
    BLANK_CONTRAST,
    LEAST_SHARE_IN_PRINT,
    contrast_of,
    marked_side,
    visible_differences,
)
from lookalike.matching.overlap import to_thumbnail
from lookalike.matching.pyramid import Floats
from lookalike.matching.ransac import inverse
from lookalike.matching.recolouring import is_recoloured
from lookalike.matching.tones import Mask, match_tones
from lookalike.media.picture import Pixels

_SOFTENINGS = (0.7, 0.7), (0.7, 0.9), (0.7, 1.3), (1.1, 0.7)
_FEWEST_PIXELS = 12
_BEST_SHARE = 0.3  # Of the detail. How well that much agrees is taken for the noise.
_FLAT_CONTRAST, _FLAT_SHARE = 3, 0.25  # Of what agrees. Of 97% of photos, less was flat; of every template, more.
_FLATTER_THAN_SKY = 0.4
_LARGE_PATCH = 0.1  # Of the picture. It is no caption, so a third of the next will do.
_OWN_SHARE = 0.12  # Of each picture's detail, that lies where the two differ.
_UNTOUCHED, _SAME_TONES, _SAME_EDGES = 0.3, 3, 4
"""One program fills a template in one way: this share agrees to so many levels, and the corners to so many pixels."""
_STANDS_OUT, _RIVAL_SLOPE = 1.8, 0.6
"""A thing's outline is so many times as steep as its surroundings, and this share of its rival's."""
_USUAL, _PLAINEST = 0.65, 0.15
"""Which of the surroundings that means. Two lines in one ink need less, since a caption over a skyline has none."""
_SAME_INK = 0.55  # How far the two patches' tones differ when sorted, against how far they do in place.
_RECOLOURED_AREA, _SAME_PATTERN = 0.03, 0.7
_CHROMA_BLUR = 2  # A stored thumbnail keeps little of it.
_NOISE = 4  # Squared levels.
_GAPS, _MARGIN = np.ones((9, 9), np.uint8), np.ones((5, 5), np.uint8)
_SLOPE = np.ones((3, 3), np.uint8)


class Laid(NamedTuple):
    """Two thumbnails in YCrCb, on the pixels of the coarser."""

    pixels: tuple[Pixels, Pixels]
    inside: Mask


def lay(first: Features, second: Features, homography: Homography) -> Laid:
    fine, coarse = first.thumbnail, second.thumbnail
    to_coarse = to_thumbnail(second) @ homography @ inverse(to_thumbnail(first))
    centre = common_part(
        mapped(outline(second), np.asarray(np.linalg.inv(homography), np.float64)), outline(first)
    ).mean(axis=0)
    zoom = math.sqrt(abs(np.linalg.det(jacobian(to_coarse, mapped(centre, to_thumbnail(first))[0]))))
    if zoom > 1:
        fine, coarse, to_coarse, zoom = coarse, fine, np.asarray(np.linalg.inv(to_coarse), np.float64), 1 / zoom
    size = coarse.shape[1], coarse.shape[0]
    inside = cv2.warpPerspective(np.ones(fine.shape[:2], np.uint8), to_coarse, size, flags=cv2.INTER_NEAREST)
    softened = cv2.GaussianBlur(fine, (0, 0), min(8.0, 0.1 + 0.4 * math.sqrt(max(zoom, 0.01) ** -2 - 1)))
    laid = np.asarray(cv2.warpPerspective(softened, to_coarse, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)
    return Laid((laid, coarse), np.asarray(cv2.erode(inside, _MARGIN, borderValue=(0,)), np.uint8))


def has_other_subject(first: Features, second: Features, homography: Homography) -> bool:
    """`homography` lays the first on the second."""
    pixels, inside = lay(first, second, homography)
    if not inside.any():
        return False
    softened = _equally_sharp(pixels, inside)
    lumas = match_tones(np.ascontiguousarray(softened[..., 0]), inside)
    contrast, difference = contrast_of(*lumas), np.abs(lumas[0] - lumas[1])
    is_textured = (contrast >= BLANK_CONTRAST) & (inside > 0)
    usual = float(np.quantile(difference[is_textured] / contrast[is_textured], _BEST_SHARE)) if is_textured.any() else 0
    marked = visible_differences(difference, contrast, usual, LEAST_SHARE_IN_PRINT) & inside
    solid = np.asarray(cv2.morphologyEx(marked, cv2.MORPH_CLOSE, _GAPS), np.uint8)
    changed = (cv2.dilate(solid, _MARGIN) > 0) & (inside > 0)
    agrees = (inside > 0) & ~changed
    if not agrees.any():
        return True
    has_same_tones = bool(np.quantile(cv2.absdiff(*softened)[..., 0][inside > 0], _UNTOUCHED) <= _SAME_TONES)
    if cv2.countNonZero(marked) >= _FEWEST_PIXELS:
        # On a page, a slide or a screen, whatever differs is content.
        least_flat = _FLAT_SHARE if first.graphic or second.graphic else _FLATTER_THAN_SKY
        if np.mean(contrast[agrees] <= _FLAT_CONTRAST) > least_flat and _both_have_detail(lumas, changed, inside):
            return True
        is_edge_to_edge = np.abs(mapped(outline(first), homography) - outline(second)).max() <= _SAME_EDGES
        if has_same_tones and is_edge_to_edge and _both_have_a_thing(lumas, marked, solid):
            return True
    halved = (cv2.pyrDown(each[..., 1:].astype(np.float32) - 128) for each in softened)
    chromas = [np.asarray(cv2.GaussianBlur(each, (0, 0), _CHROMA_BLUR), np.float32) for each in halved]
    return has_same_tones and is_recoloured(lumas[0], chromas, inside, _covered(lumas), _RECOLOURED_AREA)


def _equally_sharp(pixels: tuple[Pixels, Pixels], inside: Mask) -> Pixels:
    pairs = (
        [cv2.GaussianBlur(each, (0, 0), sigma) for each, sigma in zip(pixels, sigmas, strict=True)]
        for sigmas in _SOFTENINGS
    )
    return np.array(min(pairs, key=lambda pair: cv2.mean(cv2.absdiff(*pair), inside)[0]))


def _both_have_detail(lumas: Floats, changed: NDArray[np.bool_], inside: Mask) -> bool:
    details = ((contrast_of(luma, luma) >= BLANK_CONTRAST) & (inside > 0) for luma in lumas)
    least = _OWN_SHARE / 3 if changed.sum() > _LARGE_PATCH * cv2.countNonZero(inside) else _OWN_SHARE
    return all(np.count_nonzero(each[changed]) > least * np.count_nonzero(each) for each in details)


def _both_have_a_thing(lumas: Floats, marked: Mask, solid: Mask) -> bool:
    """Some patch has an outline in both pictures, as two photos in one slot or two lines of writing have."""
    slopes = np.array([cv2.morphologyEx(luma, cv2.MORPH_GRADIENT, _SLOPE) for luma in lumas])
    for contour in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        patch = np.asarray(cv2.drawContours(np.zeros_like(solid), [contour], 0, (1,), cv2.FILLED), np.uint8)
        if cv2.countNonZero(marked & patch) < _FEWEST_PIXELS:
            continue
        rim, own = cv2.morphologyEx(patch, cv2.MORPH_GRADIENT, _SLOPE) > 0, marked & patch
        around, steepness = cv2.dilate(patch, _GAPS) > cv2.dilate(patch, _SLOPE), slopes[:, rim].mean(axis=1)
        if not around.any() or steepness.min() < _RIVAL_SLOPE * steepness.max():
            continue
        ours, theirs = lumas[:, own > 0]
        has_same_ink = np.abs(np.sort(ours) - np.sort(theirs)).mean() < _SAME_INK * np.abs(ours - theirs).mean()
        ground = np.quantile(slopes[:, around], _PLAINEST if has_same_ink else _USUAL, axis=1) + BLANK_CONTRAST / 2
        stands_out = (steepness > _STANDS_OUT * ground).all()
        if stands_out and (has_same_ink or not marked_side(lumas[0], lumas[1], own, False, is_a_word=True)):
            return True
    return False


def _covered(lumas: Floats) -> Mask:
    """Where the pattern differs. A thing in another colour keeps its pattern, and a sticker hides it."""
    ours, theirs = (luma - cv2.blur(luma, (7, 7)) for luma in lumas)
    both, first, second = (cv2.blur(each, (7, 7)) + _NOISE for each in (ours * theirs, ours * ours, theirs * theirs))
    differs = (both < _SAME_PATTERN * np.sqrt(first * second)).view(np.uint8)
    return np.asarray(cv2.morphologyEx(differs, cv2.MORPH_CLOSE, _GAPS), np.uint8)
