"""How well a method sorts a folder, given a few examples of each class."""

import numpy as np

from lookalike.datasets.classification.embedding import embedding
from lookalike.datasets.classification.model import Classifier, Neighbourhood
from lookalike.datasets.evaluation.describing import Described
from lookalike.datasets.evaluation.labelled import LabelledFolder
from lookalike.errors import ArgumentError
from lookalike.methods.protocol import Weights

_DRAWS = 5


def check_sizes(folder: LabelledFolder, examples: int) -> None:
    if len(folder.classes) < 2:
        raise ArgumentError(f"sorting needs at least two classes, but there is only {folder.classes[0]!r}")
    if folder.sizes.max() <= examples:
        raise ArgumentError(f"with {examples:,} examples of each class, no picture is left to be sorted")


def accuracy(described: Described, weights: Weights | None, folder: LabelledFolder, examples: int, seed: int) -> float:
    """The mean over seeded draws, which are the same for every method, on the pictures that were not drawn."""
    vectors = Neighbourhood(embedding(described.method, described.rows, weights)).smoothed[described.row_of_picture]
    labels, rng, shares = folder.labels, np.random.default_rng(seed), []
    members = np.split(np.argsort(labels, kind="stable"), np.cumsum(folder.sizes)[:-1])
    for _ in range(_DRAWS):
        drawn = np.concatenate([rng.permutation(each)[:examples] for each in members])
        is_right = Classifier(vectors[drawn], labels[drawn]).probabilities(vectors).argmax(axis=1) == labels
        shares.append(np.delete(is_right, drawn).mean())
    return float(np.mean(shares))
