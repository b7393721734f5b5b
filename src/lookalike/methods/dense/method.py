"""The default method, put together."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from lookalike.images import Pixels
from lookalike.methods.compact import CompactLayout, CompactQuery, Floats
from lookalike.methods.dense.borders import inside_borders
from lookalike.methods.dense.part import DESIGNS, KIND, Part
from lookalike.methods.dense.samples import measure
from lookalike.methods.neighbours import Reranking
from lookalike.methods.protocol import Evidence, Method, Model, Rows, Scores, TrainingPictures, Weights
from lookalike.methods.vocabulary import Vocabulary

_LAYOUT = CompactLayout(*(design.row_numbers for design in DESIGNS))
_WEIGHTS = (0.4, 0.6)
_RERANKING = Reranking()


class Dense(Method[CompactQuery]):
    """A row is a macro and a micro unit vector in 8 bits. A score is the weighted sum of their (1 + cosine) / 2."""

    name = "dense"
    vocabulary_kind = KIND
    default_weights = _WEIGHTS
    shortlist = 400
    row_dtype = np.dtype(np.int8)
    row_width = _LAYOUT.row_width

    def __init__(self, vocabulary: Vocabulary, model: Model | None = None) -> None:
        super().__init__(vocabulary, model)
        self._parts = [Part.read(design, vocabulary) for design in DESIGNS]

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        vectors = [np.empty((len(batch), design.row_numbers), np.float32) for design in DESIGNS]
        for number, pixels in enumerate(batch):
            levels = measure(pixels[inside_borders(pixels)])
            for part, vector in zip(self._parts, vectors, strict=True):
                vector[number] = part.shorten(part.codebook.word(levels))
        return _LAYOUT.pack(*vectors)

    def as_floats(self, rows: Rows) -> Floats:
        return _LAYOUT.as_floats(rows, _WEIGHTS)

    def combine(self, like: Rows, unlike: Rows, weights: Weights | None) -> CompactQuery:
        return _LAYOUT.query(like, unlike, weights or _WEIGHTS)

    def score(self, query: CompactQuery, rows: Rows) -> Scores:
        return _LAYOUT.score(query, rows)

    def rerank(self, query: CompactQuery, rows: Rows, scores: Scores) -> Scores:
        return _RERANKING.rescore(query.vector, _LAYOUT.as_floats(rows, query.weights), scores)

    @classmethod
    def train(cls, pictures: TrainingPictures, seed: int) -> Vocabulary:
        from lookalike.methods.dense.training import train_vocabulary

        return train_vocabulary(pictures, seed)

    def draw_words(self) -> Image.Image:
        from lookalike.methods.dense.sheet import draw_dense_words

        return draw_dense_words(*(part.codebook.looks for part in self._parts))

    def explain(self, first: Pixels, second: Pixels) -> tuple[Evidence, Evidence]:
        from lookalike.methods.dense.evidence import trace

        one, other = zip(*_LAYOUT.unpack(self.describe([first, second])), strict=True)
        scores = [float(np.clip((1 + ours @ theirs) / 2, 0, 1)) for ours, theirs in zip(one, other, strict=True)]
        return trace(self._parts, first, other, scores), trace(self._parts, second, one, scores)
