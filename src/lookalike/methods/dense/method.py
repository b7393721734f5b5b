"""The default method, put together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lookalike.media.picture import Pixels
from lookalike.methods.cosine import CosineMethod
from lookalike.methods.dense.borders import inside_borders
from lookalike.methods.dense.cells import measure
from lookalike.methods.dense.design import FIRST, KIND, NEWEST
from lookalike.methods.dense.part import Part
from lookalike.methods.macro_micro import Evidence, MacroMicroMethod
from lookalike.methods.protocol import Model, TrainingPictures, Weights
from lookalike.methods.vocabulary import Vocabulary
from lookalike.ranking.compact import CompactQuery, Floats
from lookalike.ranking.diffusion import Diffusion
from lookalike.ranking.rows import Rows, Signs
from lookalike.ranking.signs import agreement


class Dense(CosineMethod, MacroMicroMethod[CompactQuery]):
    """A macro part and a micro part."""

    name = "dense"
    recipe = NEWEST
    version = vocabulary_version = NEWEST.version
    vocabulary_kind = KIND
    default_weights = (0.5, 0.5)
    batch_size = 16
    uses_signs = True
    shortlist = 600
    diffusion = Diffusion(links=12, reach=0.07, rounds=10, strength=0.85)

    def __init__(self, vocabulary: Vocabulary, model: Model | None = None) -> None:
        super().__init__(vocabulary, model)
        self._parts = [Part.read(design, vocabulary) for design in self.recipe.designs]
        self._lay_out(*(design.row_numbers for design in self.recipe.designs))

    def _shares(self, weights: Weights | None) -> tuple[float, ...]:
        assert weights
        return weights

    def score_signs(self, query: CompactQuery, signs: Signs) -> NDArray[np.int16]:
        return agreement(query.planes, signs)

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        return self.layout.pack(*self.vectors(batch))

    def vectors(self, batch: Sequence[Pixels]) -> list[Floats]:
        """For each part, before they are cut to 8 bits."""
        measured = (measure(pixels[inside_borders(pixels)], self.recipe.area) for pixels in batch)
        profiles = [[part.codebook.word(cells).profile for part in self._parts] for cells in measured]
        return [part.shorten([each[number] for each in profiles]) for number, part in enumerate(self._parts)]

    @classmethod
    def train(cls, pictures: TrainingPictures, seed: int) -> Vocabulary:
        from lookalike.methods.dense.training import train_vocabulary

        return train_vocabulary(pictures, seed)

    def draw_words(self) -> Image.Image:
        from lookalike.methods.dense.sheet import draw_dense_words

        return draw_dense_words(*(part.codebook.looks for part in self._parts))

    def explain(self, first: Pixels, second: Pixels) -> tuple[Evidence, Evidence]:
        from lookalike.methods.dense.evidence import trace

        one, other = zip(*self.layout.unpack(self.describe([first, second])), strict=True)
        scores = [float(np.clip((1 + ours @ theirs) / 2, 0, 1)) for ours, theirs in zip(one, other, strict=True)]
        area = self.recipe.area
        return trace(self._parts, area, first, other, scores), trace(self._parts, area, second, one, scores)


class FirstDense(Dense):
    recipe = FIRST
    version = vocabulary_version = FIRST.version
    uses_signs = False
    shortlist = 400
    diffusion = Diffusion()
