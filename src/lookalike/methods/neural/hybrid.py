"""`hybrid`: the model knows what a thing is, and the visual words how it looks."""

from collections.abc import Sequence

import numpy as np

from lookalike.media.picture import Pixels
from lookalike.methods.cosine import CosineMethod
from lookalike.methods.dense.method import Dense, FirstDense
from lookalike.methods.neural.dino import Dino
from lookalike.methods.protocol import Model, Weights
from lookalike.methods.vocabulary import Vocabulary
from lookalike.ranking.rows import Rows

_DENSE_SHARE = 0.45


class Hybrid(CosineMethod):
    """A row of `dino` beside a row of `dense`, in the version of the vocabulary. Weights divide the latter's share."""

    name = "hybrid"
    vocabulary_kind = Dense.vocabulary_kind
    default_model = Dino.default_model
    parts = Dense.parts
    default_weights = Dense.default_weights
    shortlist = FirstDense.shortlist

    def __init__(self, vocabulary: Vocabulary, model: Model | None = None) -> None:
        words = FirstDense if vocabulary.version == FirstDense.version else Dense
        self._halves = Dino(None, model), words(vocabulary)
        super().__init__(vocabulary, self._halves[0].model)
        self._lay_out(*(size for half in self._halves for size in half.layout.sizes))

    def _shares(self, weights: Weights | None) -> tuple[float, ...]:
        assert weights
        return 1 - _DENSE_SHARE, *(_DENSE_SHARE * weight for weight in weights)

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        return np.hstack([half.describe(batch) for half in self._halves])
