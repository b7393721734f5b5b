"""Any method's rows as unit vectors, whose cosines follow its scores."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from lookalike.common.threads import ordered_map
from lookalike.lookup.listing import Listing
from lookalike.methods.protocol import Method, Weights
from lookalike.ranking.blocks import take_rows
from lookalike.ranking.compact import Floats, unit
from lookalike.ranking.rows import Positions, Rows

_LANDMARKS, _DIMENSIONS = 512, 128
_QUANTILES = 1000
_MOST_NUMBERS, _AT_ONCE = 6_000_000, 5000


def embedding(method: Method[Any], rows: Rows, weights: Weights | None) -> Floats:
    own = _own_vectors(method, rows, weights)
    return own if own is not None else _by_landmarks(method, rows, weights)


def listed_vectors(listing: Listing, places: Sequence[int]) -> Floats:
    """Of some of a listing's pictures. Very many get shorter vectors, along their principal axes, to save memory."""
    method, positions = listing.method, listing.positions[list(places)]

    def vectors(some: Positions) -> Floats:
        return embedding(method, take_rows(listing.table.blocks, some), method.default_weights)

    width = max(_DIMENSIONS, _MOST_NUMBERS // max(1, len(places)))
    own = _own_vectors(method, take_rows(listing.table.blocks, positions[:1]), method.default_weights)
    if own is None or own.shape[1] <= width:
        return vectors(positions)
    sample = vectors(np.random.default_rng(0).permutation(positions)[:_AT_ONCE])
    axes = np.linalg.eigh(sample.T @ sample)[1][:, -width:].astype(np.float32)
    return np.concatenate(
        [unit(vectors(some) @ axes) for some in np.array_split(positions, 1 + len(places) // _AT_ONCE)]
    )


def _own_vectors(method: Method[Any], rows: Rows, weights: Weights | None) -> Floats | None:
    return getattr(method, "unit_vectors", lambda rows, weights: None)(rows, weights)


def _by_landmarks(method: Method[Any], rows: Rows, weights: Weights | None) -> Floats:
    """Landmark multidimensional scaling (de Silva and Tenenbaum, 2004).

    Scores are first put on a normal scale, since only their order means the same for every method.
    """
    if len(rows) < 2:
        return np.ones((len(rows), 1), np.float32)
    landmarks = np.random.default_rng(0).permutation(len(rows))[:_LANDMARKS]
    queries = (method.combine(rows[place : place + 1], weights) for place in landmarks)
    scores = np.array(list(ordered_map(lambda query: method.score(query, rows), queries)))
    shares = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    knots, normal = np.quantile(scores[:, landmarks], shares), list(map(NormalDist().inv_cdf, shares))
    for line in scores:
        line[:] = np.interp(line, knots, normal)
    scores -= scores.mean(axis=0)
    scores -= scores.mean(axis=1, keepdims=True)
    variances, axes = (each[..., -_DIMENSIONS:] for each in np.linalg.eigh(scores @ scores.T))
    # A score is a product of two vectors, so its spread along an axis is the square of theirs.
    return unit(scores.T @ (axes * np.maximum(variances, 1e-6 * variances[-1] + 1e-12) ** -0.25))
