"""Queries of several pictures, for methods whose similarity is defined between two."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import reduce

import numpy as np

from lookalike.methods.paper.arrays import Floats
from lookalike.methods.protocol import Method, Rows, Scores, Weights

_UNLIKE_WEIGHT = 0.5


@dataclass(frozen=True)
class Examples:
    like: Rows
    unlike: Rows
    weights: Weights | None


class PairwiseMethod(Method[Examples]):
    """Scores a row by its mean similarity to the examples, less a part of that to the nearest counter-example."""

    @abstractmethod
    def compare(self, example: Floats, rows: Rows, weights: Weights | None) -> Scores:
        """The similarity, from 0 to 1, of one row to each of `rows`."""

    def combine(self, like: Rows, unlike: Rows, weights: Weights | None) -> Examples:
        return Examples(like, unlike, weights)

    def score(self, query: Examples, rows: Rows) -> Scores:
        scores: Scores = reduce(np.add, (self.compare(row, rows, query.weights) for row in query.like))
        scores /= len(query.like)
        if len(query.unlike):
            nearest = reduce(np.maximum, (self.compare(row, rows, query.weights) for row in query.unlike))
            scores += _UNLIKE_WEIGHT * (1 - nearest)
            scores /= 1 + _UNLIKE_WEIGHT
        return scores
