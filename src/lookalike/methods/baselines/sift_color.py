"""The baseline `sift-color`: the paper's micro histogram alone."""

from collections.abc import Sequence

import numpy as np

from lookalike.media.picture import Pixels
from lookalike.methods.paper.arrays import Floats
from lookalike.methods.paper.blocks import split, working_pixels
from lookalike.methods.paper.examples import PairwiseMethod
from lookalike.methods.paper.labels import histogram, label
from lookalike.methods.paper.points import POINT_NUMBERS, micro_samples
from lookalike.methods.paper.similarity import similarities
from lookalike.methods.paper.vocabulary import KIND, MICRO_WORDS
from lookalike.methods.protocol import Model, Weights
from lookalike.methods.vocabulary import Vocabulary
from lookalike.ranking.rows import Rows, Scores


class SiftColor(PairwiseMethod):
    """A row is the shares of the paper's 256 micro words; rows compare by Eq. 22."""

    name = "sift-color"
    vocabulary_kind = KIND
    row_width = MICRO_WORDS

    def __init__(self, vocabulary: Vocabulary, model: Model | None = None) -> None:
        super().__init__(vocabulary, model)
        self._words = vocabulary.array("micro", (MICRO_WORDS, POINT_NUMBERS))

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        samples = (micro_samples(pixels, split(pixels))[1] for pixels in map(working_pixels, batch))
        return np.stack([histogram(label(each, self._words), MICRO_WORDS) for each in samples])

    def compare(self, example: Floats, rows: Rows, weights: Weights | None) -> Scores:
        return similarities(example, rows)
