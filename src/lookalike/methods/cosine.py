"""What the methods with compact rows share: their queries, scores and re-ranking."""

from abc import abstractmethod

import numpy as np

from lookalike.methods.protocol import Method, Weights
from lookalike.ranking.compact import CompactLayout, CompactQuery, Floats
from lookalike.ranking.diffusion import Diffusion, rescore
from lookalike.ranking.rows import Rows, Scores


class CosineMethod(Method[CompactQuery]):
    """A row is a unit vector for each part, in 8 bits. A score is the weighted sum of the parts' (1 + cosine) / 2."""

    row_dtype = np.dtype(np.int8)
    diffusion = Diffusion()

    def _lay_out(self, *sizes: int) -> None:
        self.layout = CompactLayout(*sizes)
        self.row_width = self.layout.row_width

    @abstractmethod
    def _shares(self, weights: Weights | None) -> tuple[float, ...]:
        """How much each part counts. They sum to 1."""

    def as_floats(self, rows: Rows) -> Floats:
        return self.unit_vectors(rows, self.default_weights)

    def unit_vectors(self, rows: Rows, weights: Weights | None) -> Floats:
        """Their cosines give the scores at these weights."""
        return self.layout.as_floats(rows, self._shares(weights))

    def combine(self, like: Rows, weights: Weights | None) -> CompactQuery:
        return self.layout.query(like, self._shares(weights))

    def score(self, query: CompactQuery, rows: Rows) -> Scores:
        return self.layout.score(query, rows)

    def rerank(self, query: CompactQuery, rows: Rows, scores: Scores) -> Scores:
        return rescore(query.vector, self.layout.as_floats(rows, query.weights), scores, self.diffusion)
