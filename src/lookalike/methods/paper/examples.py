"""Queries of several pictures, for methods whose similarity is defined between two."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import reduce

import numpy as np

from lookalike.methods.paper.arrays import Floats
from lookalike.methods.protocol import Method, Weights
from lookalike.ranking.rows import Rows, Scores


@dataclass(frozen=True)
class Examples:
    like: Rows
    weights: Weights | None


class PairwiseMethod(Method[Examples]):
    """Scores a row by its mean similarity to the examples."""

    @abstractmethod
    def compare(self, example: Floats, rows: Rows, weights: Weights | None) -> Scores:
        """The similarity, from 0 to 1, of one row to each of `rows`."""

    def combine(self, like: Rows, weights: Weights | None) -> Examples:
        return Examples(like, weights)

    def score(self, query: Examples, rows: Rows) -> Scores:
        scores: Scores = reduce(np.add, (self.compare(row, rows, query.weights) for row in query.like))
        scores /= len(query.like)
        return scores
