"""Sheets that show a vocabulary's words."""

import math

import numpy as np
from PIL import Image, ImageDraw

from lookalike.methods.paper.arrays import Floats
from lookalike.methods.paper.blocks import BLOCK
from lookalike.methods.paper.points import COLOUR_BINS, DIRECTIONS
from lookalike.methods.word_sheet import CANVAS, OVERSAMPLING, TILE, rose_tile, word_sheet

_SIFT_CELLS = 4


def draw_paper_words(macro: Floats, micro: Floats) -> Image.Image:
    return word_sheet(
        (f"{len(macro)} macro words", "Smooth blocks of 4 x 4 pixels, the most used first.", [*map(_block, macro)]),
        (
            f"{len(micro)} micro words",
            "The mean colour of a point's main direction, and its eight direction bins, the main one to the right.",
            [*map(_point, micro)],
        ),
    )


def draw_sift_words(words: Floats) -> Image.Image:
    note = "The gradient directions in each of a descriptor's 4 x 4 cells."
    return word_sheet((f"{len(words)} SIFT words", note, [*map(_sift, words)]))


def _block(word: Floats) -> Image.Image:
    pixels = word.reshape(BLOCK, BLOCK, 3).round().astype(np.uint8)
    return Image.fromarray(pixels).resize((TILE, TILE), Image.Resampling.NEAREST)


def _point(word: Floats) -> Image.Image:
    bin_centres = (np.arange(COLOUR_BINS) + 0.5) * 256 / COLOUR_BINS
    colour = word[DIRECTIONS:].reshape(3, COLOUR_BINS) @ bin_centres
    return rose_tile(colour.tolist(), [(0.5, 0.5, (0.475 * np.sqrt(np.abs(word[:DIRECTIONS]))).tolist())])


def _sift(word: Floats) -> Image.Image:
    tile = Image.new("RGB", (CANVAS, CANVAS), "white")
    draw, cell = ImageDraw.Draw(tile), CANVAS / _SIFT_CELLS
    lengths = (word / max(word.max(), 1)).reshape(_SIFT_CELLS, _SIFT_CELLS, DIRECTIONS) * cell / 2
    for (row, column, direction), length in np.ndenumerate(lengths):
        x, y, angle = (column + 0.5) * cell, (row + 0.5) * cell, direction * math.tau / DIRECTIONS
        draw.line((x, y, x + length * math.cos(angle), y - length * math.sin(angle)), "#14171c", OVERSAMPLING)
    return tile.reduce(OVERSAMPLING)
