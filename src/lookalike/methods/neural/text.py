"""The model behind text search: pictures and phrases to vectors that compare."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lookalike.common.threads import worker_count
from lookalike.errors import MethodError
from lookalike.media.picture import Pixels
from lookalike.methods.neural.architecture import Checkpoint
from lookalike.methods.neural.embedder import Embedder
from lookalike.methods.neural.hadamard import rotated
from lookalike.methods.neural.siglip.architecture import Siglip
from lookalike.methods.protocol import Model
from lookalike.ranking.compact import CompactLayout, CompactQuery, Floats, unit
from lookalike.ranking.rank import scan
from lookalike.ranking.rows import Rows, Scores

if TYPE_CHECKING:
    from lookalike.methods.neural.graph import Graph
    from lookalike.methods.neural.siglip.text_tower import TextTower

_ONE_PART = (1.0,)
_TEMPERATURE = 4
"""The model's own odds are so low for a few words that nearly every score would read 0.000."""
_LIKE_WEIGHT, _UNLIKE_WEIGHT = 0.25, 0.2
"""Beside the text's 1. Cosines between pictures spread about three times as far as those between text and pictures."""
_SAME_KIND = 0.75
"""A usual cosine between two pictures of one kind of thing. An example adds to a score above it, and takes below."""


class TextQuery(NamedTuple):
    """A picture's cosine is its product with `vector`, less `offset`."""

    vector: Floats
    offset: float
    compact: CompactQuery


class TextModel:
    """SigLIP's vectors, `rotated` so that 8 bits hold them closely. Each tower is loaded when it is first needed."""

    version = 1
    """Covers all that decides a picture's row."""
    default_model = Siglip.family.example

    def __init__(self, model: Model | None = None) -> None:
        model = model or Model(self.default_model)
        self._embedder = Embedder(model, Siglip, build_graph)
        self.model = self._embedder.checkpoint.model
        self.layout = CompactLayout(self._embedder.checkpoint.architecture.pictures.width)
        self._text_tower: TextTower | None = None
        self._loading = threading.Lock()

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        if not np.isfinite(vectors := self._embedder.embed(batch)).all():
            raise MethodError(f"the model {self.model.name} gave numbers that are not finite")
        return self.layout.pack(rotated(vectors))

    def as_floats(self, rows: Rows) -> Floats:
        return self.layout.as_floats(rows, _ONE_PART)

    def embed_text(self, text: str) -> Floats:
        """A unit vector that compares with `as_floats`."""
        vector: Floats = unit(rotated(self._tower().embed(text)[None]))[0]
        return vector

    def ask(self, phrase: Floats, like: Rows | None = None) -> TextQuery:
        if like is None or not len(like):
            return self._query(phrase, 0)
        return self._query(phrase + _LIKE_WEIGHT * self.as_floats(like).mean(axis=0), _LIKE_WEIGHT * _SAME_KIND)

    def steer_away(self, query: TextQuery, unlike: Rows, best: Rows) -> TextQuery:
        """Rocchio's feedback. Only what sets `unlike` apart from the `best` results counts against a picture."""
        usual = self.as_floats(best).mean(axis=0)
        away = _UNLIKE_WEIGHT * (usual - self.as_floats(unlike).mean(axis=0))
        return self._query(query.vector + away, query.offset + float(away @ usual))

    def cosines(self, query: TextQuery, rows: Rows) -> Floats:
        scores = scan(self.layout.score, query.compact, [rows], worker_count())
        return (2 * scores - 1) * np.linalg.norm(query.vector) - np.float32(query.offset)

    def logits(self, cosines: Floats) -> Floats:
        return self._tower().logits(cosines)

    def as_scores(self, cosines: Floats) -> Scores:
        """0.5 where the model gives even odds that the text is the picture's caption."""
        return np.asarray(1 / (1 + np.exp(-self.logits(cosines) / _TEMPERATURE)), np.float32)

    def _query(self, vector: Floats, offset: float) -> TextQuery:
        return TextQuery(vector, offset, self.layout.query_along([vector[None]], _ONE_PART))

    def _tower(self) -> "TextTower":
        from lookalike.methods.neural.siglip.text_tower import TextTower

        with self._loading:
            self._text_tower = self._text_tower or TextTower(self._embedder.checked_anew())
        return self._text_tower


def build_graph(graph: "Graph", checkpoint: Checkpoint[Siglip]) -> str:
    from lookalike.methods.neural.siglip.graph import build_pictures

    return build_pictures(graph, checkpoint)
