"""Sheets that show a vocabulary's words."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lookalike.methods.paper.arrays import Floats
from lookalike.methods.paper.blocks import BLOCK
from lookalike.methods.paper.points import COLOUR_BINS, DIRECTIONS

_TILE = 56
_GAP = 4
_COLUMNS = 16
_MARGIN = 20
_HEADING = 56
_OVERSAMPLING = 3  # Pillow does not smooth the edges of lines and polygons.
_CANVAS = _TILE * _OVERSAMPLING
_SIFT_CELLS = 4


def draw_paper_words(macro: Floats, micro: Floats) -> Image.Image:
    return _sheet(
        (f"{len(macro)} macro words", "Smooth blocks of 4 x 4 pixels, the most used first.", [*map(_block, macro)]),
        (
            f"{len(micro)} micro words",
            "The mean colour of a point's main direction, and its eight direction bins, the main one to the right.",
            [*map(_point, micro)],
        ),
    )


def draw_sift_words(words: Floats) -> Image.Image:
    note = "The gradient directions in each of a descriptor's 4 x 4 cells."
    return _sheet((f"{len(words)} SIFT words", note, [*map(_sift, words)]))


def _sheet(*sections: tuple[str, str, Sequence[Image.Image]]) -> Image.Image:
    step = _TILE + _GAP
    heights = [_HEADING + step * math.ceil(len(tiles) / _COLUMNS) + _MARGIN for _, _, tiles in sections]
    sheet = Image.new("RGB", (2 * _MARGIN + _COLUMNS * step - _GAP, _MARGIN + sum(heights)), "#eceef1")
    draw, top = ImageDraw.Draw(sheet), _MARGIN
    for (title, note, tiles), height in zip(sections, heights, strict=True):
        draw.text((_MARGIN, top), title, "#14171c", ImageFont.load_default(22))
        draw.text((_MARGIN, top + 29), note, "#4b5360", ImageFont.load_default(15))
        for number, tile in enumerate(tiles):
            row, column = divmod(number, _COLUMNS)
            sheet.paste(tile, (_MARGIN + column * step, top + _HEADING + row * step))
        top += height
    return sheet


def _block(word: Floats) -> Image.Image:
    pixels = word.reshape(BLOCK, BLOCK, 3).round().astype(np.uint8)
    return Image.fromarray(pixels).resize((_TILE, _TILE), Image.Resampling.NEAREST)


def _point(word: Floats) -> Image.Image:
    bin_centres = (np.arange(COLOUR_BINS) + 0.5) * 256 / COLOUR_BINS
    red, green, blue = (int(value) for value in word[DIRECTIONS:].reshape(3, COLOUR_BINS) @ bin_centres)
    tile = Image.new("RGB", (_CANVAS, _CANVAS), (red, green, blue))
    ink = "black" if 0.3 * red + 0.6 * green + 0.1 * blue > 128 else "white"
    draw, centre, angle = ImageDraw.Draw(tile), _CANVAS / 2, 360 / DIRECTIONS
    for direction, share in enumerate(word[:DIRECTIONS]):
        radius = 0.95 * centre * math.sqrt(abs(share))
        box = (centre - radius, centre - radius, centre + radius, centre + radius)
        draw.pieslice(box, (direction - 0.42) * angle, (direction + 0.42) * angle, ink)
    return tile.reduce(_OVERSAMPLING)


def _sift(word: Floats) -> Image.Image:
    tile = Image.new("RGB", (_CANVAS, _CANVAS), "white")
    draw, cell = ImageDraw.Draw(tile), _CANVAS / _SIFT_CELLS
    lengths = (word / max(word.max(), 1)).reshape(_SIFT_CELLS, _SIFT_CELLS, DIRECTIONS) * cell / 2
    for (row, column, direction), length in np.ndenumerate(lengths):
        x, y, angle = (column + 0.5) * cell, (row + 0.5) * cell, direction * math.tau / DIRECTIONS
        draw.line((x, y, x + length * math.cos(angle), y - length * math.sin(angle)), "#14171c", _OVERSAMPLING)
    return tile.reduce(_OVERSAMPLING)
