"""Comparing rows that were made elsewhere, as a method, so that they are ranked by the same code as ours."""

from collections.abc import Sequence
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from lookalike.errors import ArgumentError
from lookalike.kernels.compiled import kernel
from lookalike.media.picture import Pixels
from lookalike.methods.protocol import Method, Weights
from lookalike.ranking.rows import Rows, Scores

Floats = NDArray[np.float32]

METRICS = ("cosine", "euclidean", "manhattan", "chi2", "hamming")
_COSINE, _EUCLIDEAN, _MANHATTAN, _CHI2, _ = range(len(METRICS))
_TINY = 1e-20


class Metric(Method[Floats]):
    def __init__(self, name: str) -> None:
        super().__init__()
        if name not in METRICS:
            raise ArgumentError(f"there is no metric {name!r}; choose one of {', '.join(METRICS)}")
        self._metric = METRICS.index(name)

    def prepare(self, descriptors: NDArray[np.generic]) -> Floats:
        """Finite descriptors as rows, scaled so that no distance overflows. Their order by distance is unchanged."""
        rows = descriptors.astype(np.result_type(descriptors, np.float32), order="C", copy=False)
        if self._metric == _CHI2 and rows.min() < 0:
            raise ArgumentError("the metric chi2 is for histograms, and these descriptors have negative numbers")
        axis = 1 if self._metric == _COSINE else None
        largest = np.maximum(rows.max(axis, keepdims=True), -rows.min(axis, keepdims=True))
        scaled: Floats = np.ldexp(rows, -np.frexp(largest)[1], out=rows).astype(np.float32, copy=False)
        if self._metric == _COSINE:
            scaled /= np.maximum(np.sqrt(np.einsum("ij,ij->i", scaled, scaled)), _TINY)[:, None]
        return scaled

    def describe(self, batch: Sequence[Pixels]) -> NoReturn:
        raise ArgumentError("a metric compares rows and cannot describe pictures")

    def unit_vectors(self, rows: Rows, weights: Weights | None) -> Floats | None:
        return rows if self._metric == _COSINE else None

    def combine(self, like: Rows, weights: Weights | None) -> Floats:
        query: Floats = like[0]
        return query

    def score(self, query: Floats, rows: Rows) -> Scores:
        scores = np.empty(len(rows), np.float32)
        _scores(query, rows, self._metric, scores)
        return scores


@kernel(fastmath=True)
def _scores(query: Floats, rows: Floats, metric: int, scores: Scores) -> None:
    for number in range(len(rows)):
        row = rows[number]
        distance = 0.0
        if metric == _COSINE:
            for place in range(len(row)):
                distance -= np.float64(query[place]) * row[place]
            distance = max(1 + distance, 0.0)
        elif metric == _EUCLIDEAN:
            for place in range(len(row)):
                distance += np.float64(query[place] - row[place]) ** 2
        elif metric == _MANHATTAN:
            for place in range(len(row)):
                distance += abs(query[place] - row[place])
        elif metric == _CHI2:
            for place in range(len(row)):
                distance += np.float64(query[place] - row[place]) ** 2 / (query[place] + row[place] + _TINY)
        else:
            for place in range(len(row)):
                distance += query[place] != row[place]
        # Scores close to 0 keep all their digits in a float32; scores close to 1 would tie.
        scores[number] = _TINY / (_TINY + distance)
