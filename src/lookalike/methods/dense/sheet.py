"""A sheet that shows the words."""

import numpy as np
from PIL import Image

from lookalike.methods.dense.samples import TEXTURE_CHANNELS, TEXTURE_NUMBERS, macro_colours, micro_colours
from lookalike.methods.word_sheet import TILE, rose_tile, word_sheet
from lookalike.ranking.compact import Floats

_DIRECTIONS = 8


def draw_dense_words(macro: Floats, micro: Floats) -> Image.Image:
    """From each word's mean sample."""
    shades = np.stack([macro_colours(macro, spreads) for spreads in (-1, 0, 1)], axis=1)
    stripes = [Image.fromarray(word[None]).resize((TILE, TILE), Image.Resampling.NEAREST) for word in shades]
    slopes = micro[:, :TEXTURE_NUMBERS].reshape(-1, 2, 2, TEXTURE_CHANNELS)[..., :_DIRECTIONS]
    roses = [
        rose_tile(colour, [(0.25 + x / 2, 0.25 + y / 2, lengths[y, x]) for y, x in np.ndindex(2, 2)])
        for colour, lengths in zip(micro_colours(micro), slopes / (4 * slopes.max()), strict=True)
    ]
    return word_sheet(
        (f"{len(macro)} macro words", "A cell's dark, mean and light colour, the most used word first.", stripes),
        (f"{len(micro)} micro words", "The directions in which each of 2 x 2 cells grows lighter.", roses),
    )
