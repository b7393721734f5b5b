"""Any method with re-ranking, or without, so that a table can compare like with like."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lookalike.datasets.classification.embedding import embedding
from lookalike.datasets.evaluation.describing import Described
from lookalike.media.picture import Pixels
from lookalike.methods.dense.method import Dense
from lookalike.methods.protocol import Method, Weights
from lookalike.ranking.compact import Floats
from lookalike.ranking.diffusion import rescore
from lookalike.ranking.rows import Rows, Scores


def ranked_as(described: Described, weights: Weights | None, reranked: bool) -> Described:
    method = described.method
    if reranked == bool(method.shortlist):
        return described
    return replace(described, method=_Diffused(method, described.rows, weights) if reranked else _Plain(method))


class _Query(NamedTuple):
    own: Any
    row: bytes


class _Plain(Method[_Query]):
    def __init__(self, method: Method[Any]) -> None:
        super().__init__(method.vocabulary, method.model)
        self._method = method

    def describe(self, batch: Sequence[Pixels]) -> Rows:
        return self._method.describe(batch)

    def combine(self, like: Rows, weights: Weights | None) -> _Query:
        return _Query(self._method.combine(like, weights), like[0].tobytes())

    def score(self, query: _Query, rows: Rows) -> Scores:
        return self._method.score(query.own, rows)


class _Diffused(_Plain):
    """Its best rows go through the diffusion of `dense`, with the same settings."""

    shortlist = Dense.shortlist

    def __init__(self, method: Method[Any], rows: Rows, weights: Weights | None) -> None:
        super().__init__(method)
        self._vectors = embedding(method, rows, weights)
        self._places = {hash(row.tobytes()): place for place, row in enumerate(rows)}

    def rerank(self, query: _Query, rows: Rows, scores: Scores) -> Scores:
        vectors: Floats = self._vectors[[self._places[hash(row.tobytes())] for row in rows]]
        asked = self._vectors[self._places[hash(query.row)]]
        # The method's own order, on the scale that the diffusion expects.
        return rescore(asked, vectors, np.clip(np.sort((1 + vectors @ asked) / 2)[::-1], 1e-3, 1), Dense.diffusion)
