"""`dino`: the plain model, as a baseline."""

from collections.abc import Sequence

import numpy as np

from lookalike.images import Pixels
from lookalike.methods.compact import CompactLayout, CompactQuery, Floats
from lookalike.methods.neural.embedder import DEFAULT_MODEL, Embedder
from lookalike.methods.protocol import Method, Model, Rows, Scores, Weights
from lookalike.methods.vocabulary import Vocabulary

_ONE_PART = (1.0,)


class Dino(Method[CompactQuery]):
    """DINOv2's class token in 8 bits, compared by cosine."""

    name = "dino"
    default_model = DEFAULT_MODEL
    row_dtype = np.dtype(np.int8)

    def __init__(self, vocabulary: Vocabulary | None = None, model: Model | None = None) -> None:
        assert model
        self._embedder = Embedder(model)
        super().__init__(vocabulary, self._embedder.model)
        self._layout = CompactLayout(self._embedder.width)
        self.row_width = self._layout.row_width

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        class_tokens, _ = self._embedder.embed(batch)
        return self._layout.pack(class_tokens)

    def as_floats(self, rows: Rows) -> Floats:
        return self._layout.as_floats(rows, _ONE_PART)

    def combine(self, like: Rows, unlike: Rows, weights: Weights | None) -> CompactQuery:
        return self._layout.query(like, unlike, _ONE_PART)

    def score(self, query: CompactQuery, rows: Rows) -> Scores:
        return self._layout.score(query, rows)
