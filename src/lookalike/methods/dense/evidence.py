"""Tracing the two scores of a pair of pictures back to places in them."""

from collections.abc import Sequence

import cv2
import numpy as np

from lookalike.media.picture import Pixels
from lookalike.methods.dense.borders import inside_borders
from lookalike.methods.dense.cells import CELL, SPREAD, measure
from lookalike.methods.dense.part import Part, Wording
from lookalike.methods.dense.samples import macro_colours
from lookalike.methods.macro_micro import Evidence
from lookalike.ranking.compact import Floats, unit

_SMOOTH_SPREAD = 8  # Of lightness. It splits photos much as the paper's threshold does.


def trace(
    parts: Sequence[Part], area: int, pixels: Pixels, others: Sequence[Floats], scores: Sequence[float]
) -> Evidence:
    """The evidence in `pixels`, given each part's vector of the other picture and its score for the pair."""
    inside = inside_borders(pixels)
    measured = measure(pixels[inside], area)
    grid = measured.grids[0]
    margins = [_margins(span, side, cells) for span, side, cells in zip(inside, pixels.shape, grid, strict=False)]
    wordings = [part.codebook.word(measured) for part in parts]
    macro_shares, micro_shares = (
        np.pad(score * _share_map(wording, _word_gains(part, wording, other), grid), margins)
        for part, wording, other, score in zip(parts, wordings, others, scores, strict=True)
    )
    is_macro = measured.level(0)[:, :, SPREAD] <= _SMOOTH_SPREAD
    labels = wordings[0].labels[: is_macro.size].reshape(grid)
    redrawn = np.where(is_macro[..., None], macro_colours(parts[0].codebook.looks)[labels], np.uint8(255))
    redrawn = np.pad(redrawn, [*margins, (0, 0)], constant_values=255).repeat(CELL, axis=0).repeat(CELL, axis=1)
    return Evidence(np.pad(is_macro, margins, constant_values=True), redrawn, macro_shares, micro_shares)


def _margins(inside: slice, side: int, cells: int) -> tuple[int, int]:
    """How many cells would cover the borders before and after `inside`."""
    per_pixel = cells / (inside.stop - inside.start)
    return round(inside.start * per_pixel), round((side - inside.stop) * per_pixel)


def _word_gains(part: Part, wording: Wording, other: Floats) -> Floats:
    """Each word's term of the cosine. The projection is linear, so the terms add up to it exactly."""
    pull = unit(other) @ part.projection / np.linalg.norm(part.shorten([wording.profile]))
    terms = (wording.profile.ravel() - part.mean) * pull
    return np.asarray(terms.reshape(wording.profile.shape).sum(axis=1), np.float32)


def _share_map(wording: Wording, gains: Floats, grid: tuple[int, int]) -> Floats:
    """Shares that sum to 1: each word that speaks for the match divides its gain among its samples, by weight."""
    labels, weights = wording.labels, wording.samples.weights
    shares = np.maximum(gains, 1e-12)[labels] * weights / np.bincount(labels, weights)[labels]
    total, start = np.zeros(grid), 0
    for rows, columns in wording.samples.grids:
        level = shares[start : start + rows * columns].reshape(rows, columns)
        total += cv2.resize(level, grid[::-1], interpolation=cv2.INTER_LINEAR) * (level.size / total.size)
        start += level.size
    return np.asarray(total / total.sum(), np.float32)
