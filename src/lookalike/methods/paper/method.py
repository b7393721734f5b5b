"""The paper's method, put together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image

from lookalike.media.picture import Pixels
from lookalike.methods.macro_micro import Evidence, MacroMicroMethod
from lookalike.methods.paper.arrays import Floats, Labels, Mask
from lookalike.methods.paper.blocks import BLOCK, BLOCK_NUMBERS, as_blocks, macro_samples, split, working_pixels
from lookalike.methods.paper.examples import Examples, PairwiseMethod
from lookalike.methods.paper.labels import histogram, label
from lookalike.methods.paper.points import POINT_NUMBERS, Points, micro_samples
from lookalike.methods.paper.similarity import similarities, word_similarities
from lookalike.methods.paper.vocabulary import KIND, MACRO_WORDS, MICRO_WORDS, build_vocabulary
from lookalike.methods.protocol import Model, TrainingPictures, Weights
from lookalike.methods.vocabulary import Vocabulary
from lookalike.ranking.rows import Rows, Scores


@dataclass(frozen=True)
class _Labelled:
    """A picture as words. Micro words are numbered after the macro words, as in a row."""

    is_macro: Mask
    block_words: Labels
    points: Points
    point_words: Labels

    def row(self) -> Floats:
        """§3.4: the macro histogram, then the micro histogram."""
        return histogram(self.block_words, Paper.row_width) + histogram(self.point_words, Paper.row_width)


class Paper(PairwiseMethod, MacroMicroMethod[Examples]):
    """A row is 64 shares of macro words, then 256 shares of micro words."""

    name = "paper"
    vocabulary_kind = KIND
    default_weights = (0.7, 0.3)
    row_width = MACRO_WORDS + MICRO_WORDS

    def __init__(self, vocabulary: Vocabulary, model: Model | None = None) -> None:
        super().__init__(vocabulary, model)
        self._macro_words = vocabulary.array("macro", (MACRO_WORDS, BLOCK_NUMBERS))
        self._micro_words = vocabulary.array("micro", (MICRO_WORDS, POINT_NUMBERS))

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        return np.stack([self._label(pixels).row() for pixels in batch])

    def compare(self, example: Floats, rows: Rows, weights: Weights | None) -> Scores:
        return similarities(example, rows, _word_weights(weights))

    @classmethod
    def train(cls, pictures: TrainingPictures, seed: int) -> Vocabulary:
        return build_vocabulary(pictures, seed)

    def draw_words(self) -> Image.Image:
        from lookalike.methods.paper.sheet import draw_paper_words

        return draw_paper_words(self._macro_words, self._micro_words)

    def explain(self, first: Pixels, second: Pixels) -> tuple[Evidence, Evidence]:
        one, other = self._label(first), self._label(second)
        terms = word_similarities(one.row(), other.row())
        return self._evidence(one, terms), self._evidence(other, terms)

    def _label(self, pixels: Pixels) -> _Labelled:
        """Fig. 8."""
        pixels = working_pixels(pixels)
        is_macro = split(pixels)
        points, descriptors = micro_samples(pixels, is_macro)
        block_words = label(macro_samples(pixels, is_macro), self._macro_words)
        return _Labelled(is_macro, block_words, points, MACRO_WORDS + label(descriptors, self._micro_words))

    def _evidence(self, picture: _Labelled, terms: Floats) -> Evidence:
        """Each word's term of Eq. 22, shared equally among the blocks or points that it labels."""

        def shares(words: Labels) -> Floats:
            return (terms[words] / np.bincount(words)[words]).astype(np.float32)

        # A picture too thin to hold a block is shown as one block with nothing in it.
        is_macro = picture.is_macro if picture.is_macro.size else np.zeros((1, 1), np.bool_)
        macro_shares, micro_shares = np.zeros((2, *is_macro.shape), np.float32)
        macro_shares[is_macro] = shares(picture.block_words)
        column, row = picture.points.T // BLOCK
        np.add.at(micro_shares, (row, column), shares(picture.point_words))
        redrawn = np.full((BLOCK * is_macro.shape[0], BLOCK * is_macro.shape[1], 3), 255, np.uint8)
        as_blocks(redrawn)[is_macro] = self._macro_words[picture.block_words].round().reshape(-1, BLOCK, BLOCK, 3)
        return Evidence(is_macro, redrawn, macro_shares, micro_shares)


@lru_cache(maxsize=16)
def _word_weights(weights: Weights) -> Floats:
    """The w₁ and w₂ of Eq. 23, one for each number of a row."""
    return np.repeat(np.array(weights, np.float32), (MACRO_WORDS, MICRO_WORDS))
