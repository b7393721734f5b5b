"""Which labels are likely wrong, and which pictures are like no other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookalike.datasets.classification.model import Classifier, Labels, Neighbourhood, calibrated, softmax
from lookalike.ranking.compact import Floats

_USUAL_NOISE = 0.03
"""The share of labels that is taken to be wrong, before any picture is looked at."""
_LEAST_DOUBT = 0.05
_PRIOR_VOTES = 0.3
_FEWEST_FOR_OUTLIERS, _SHRINKAGE = 16, 1e-3
_ODD = 2.5
"""In robust standard deviations."""


class Doubt(NamedTuple):
    picture: int
    suggested: int
    score: float


def doubtful_labels(around: Neighbourhood, pictures: NDArray[np.intp], labels: Labels) -> list[Doubt]:
    """Of `pictures`, the most suspect first. Three judges that have not seen a picture's label give their odds."""
    sizes, own = np.bincount(labels), (np.arange(len(labels)), labels)
    ballots = np.zeros((len(around.centred), len(sizes)), np.float32)
    ballots[pictures, labels] = 1
    judges = [Classifier(vectors[pictures], labels).held_out() for vectors in (around.smoothed, around.centred)]
    logits = sum(np.log(each + 1e-9) for each in judges) + np.log(
        around.mean_of(ballots)[pictures] + _PRIOR_VOTES / len(sizes)
    )
    shares = softmax(logits * calibrated(logits, labels))
    if_wrong = _USUAL_NOISE * (1 - shares[own]) / (len(sizes) - 1)
    scores, best = if_wrong / (if_wrong + (1 - _USUAL_NOISE) * shares[own]), logits.argmax(axis=1)
    suspects = np.flatnonzero((scores >= _LEAST_DOUBT) & (best != labels) & (sizes[labels] > 1))
    suspects = suspects[np.argsort(shares[own][suspects], kind="stable")]
    return [Doubt(int(pictures[at]), int(best[at]), float(scores[at])) for at in suspects]


def outliers(vectors: Floats) -> NDArray[np.intp]:
    """The pictures whose Mahalanobis distance is unusually large, the oddest first."""
    if len(vectors) < _FEWEST_FOR_OUTLIERS:
        return np.empty(0, np.intp)
    moments = vectors.T @ vectors / len(vectors) + _SHRINKAGE * np.eye(vectors.shape[1])
    distances = np.einsum("ij,ij->i", vectors @ np.linalg.inv(moments).astype(np.float32), vectors)
    beyond = distances - np.median(distances)
    odd = np.flatnonzero(beyond > _ODD * 1.4826 * max(np.median(np.abs(beyond)), 0.01 * np.median(distances)))
    return odd[np.argsort(-distances[odd], kind="stable")]
