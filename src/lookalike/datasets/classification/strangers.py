"""The pictures that belong to none of the classes: they, and their neighbours, are far from every example."""

import numpy as np
from numpy.typing import NDArray

from lookalike.datasets.classification.model import Labels, Neighbourhood
from lookalike.ranking.compact import unit

_SMOOTHING, _ROUNDS = 0.7, 3
_SHARE = 0.6
"""Of how close the lower quartile of the examples is to others of their class. It costs under 1% of right labels."""
_CLOSE_ENOUGH, _UNCHECKED = 0.3, 0.35
"""Cosines: what no picture is turned away at, however alike the examples; and what a lone example counts as."""


def are_strangers(around: Neighbourhood, labels: Labels, guesses: Labels) -> NDArray[np.bool_]:
    """`around` has the examples, with these `labels`, and then the pictures, with the classes that were guessed."""
    vectors, every = unit(around.smoothed - around.smoothed.mean(axis=0)), np.concatenate([labels, guesses])
    own, is_alone = np.empty(len(every), np.float32), np.bincount(labels)[labels] == 1
    for label in range(labels.max() + 1):
        members, examples = np.flatnonzero(every == label), np.flatnonzero(labels == label)
        cosines = vectors[members] @ vectors[examples].T
        np.fill_diagonal(cosines, -1 if len(examples) > 1 else 1)  # The examples come first.
        own[members] = cosines.max(axis=1)
    closeness = own
    for _ in range(_ROUNDS):
        closeness = (1 - _SMOOTHING) * own + _SMOOTHING * around.mean_of(closeness[:, None])[:, 0]
    usual = np.quantile(np.where(is_alone, _UNCHECKED, closeness[: len(labels)]), 0.25)
    return np.asarray(closeness[len(labels) :] < min(_SHARE * usual, _CLOSE_ENOUGH))
