"""Learning classes from examples, with the help of the unlabelled pictures around them.

Vectors are smoothed over their nearest-neighbour graph, and then fitted by ridge regression, after Wu et al.,
"Simplifying Graph Convolutional Networks" (2019). Leave-one-out predictions, which ridge regression gives at no
cost, set the temperature that makes its outputs probabilities.
"""

import numpy as np
from numpy.typing import NDArray

from lookalike.common.lazy import lazy_property
from lookalike.ranking.compact import Floats, unit
from lookalike.ranking.diffusion import smoothed
from lookalike.ranking.neighbours import nearest_vectors

Labels = NDArray[np.intp]
"""Numbers from 0, each of which occurs."""

_LINKS, _PICTURES_A_LINK = 20, 8
_ONE_WAY = 0.2
"""What a link counts for if only one of its ends chose it."""
_SMOOTHING, _ROUNDS = 0.6, 3
_RIDGE = 0.2
_TEMPERATURES = np.geomspace(1 / 16, 256, 97, dtype=np.float32)
_MOST_CALIBRATING = 5000
_UNCHECKED_SHARPNESS, _UNCHECKED_TRUST = 1.5, 0.75
"""Where no class has a second example to check on: logits for a standard deviation, and how far they count."""


class Neighbourhood:
    """Some pictures' vectors, and the graph of their nearest others. A few pictures have no graph."""

    def __init__(self, vectors: Floats) -> None:
        self.vectors, self.centred = vectors, unit(vectors - vectors.mean(axis=0))
        links = min(_LINKS, len(vectors) // _PICTURES_A_LINK)
        self.graph = _graph(nearest_vectors(self.centred, links)) if links > 1 else None

    def mean_of(self, values: Floats) -> Floats:
        """For each picture, that of the others that it is linked to."""
        return smoothed(values, *self.graph, 1) if self.graph else values.copy()

    @lazy_property
    def smoothed(self) -> Floats:
        """Not centred, which would wipe out a class that most of the pictures belong to."""
        moved = self.vectors
        for _ in range(_ROUNDS):
            moved = self.mean_of(moved)
            moved *= _SMOOTHING
            moved += (1 - _SMOOTHING) * self.vectors
        return unit(moved)


class Classifier:
    """Each class counts alike, however many examples it has."""

    def __init__(self, examples: Floats, labels: Labels) -> None:
        sizes = np.bincount(labels)
        roots = np.sqrt(sizes.mean() / sizes[labels], dtype=np.float32)[:, None]
        weighted, targets = _with_constant(examples) * roots, np.full((len(labels), len(sizes)), -1 / len(sizes), "f")
        targets[np.arange(len(labels)), labels] += 1
        ridge = _RIDGE * max(1, len(labels) / 1000) * np.eye(weighted.shape[1])
        solved = weighted @ np.linalg.inv(weighted.T @ weighted + ridge).astype(np.float32)
        self._weights = solved.T @ (targets * roots)
        leverage = np.einsum("ij,ij->i", solved, weighted)[:, None]
        self._held_out = (_with_constant(examples) @ self._weights - leverage * targets) / (1 - leverage)
        checkable = np.flatnonzero(sizes[labels] > 1)
        self._temperature = calibrated(self._held_out[checkable], labels[checkable]) if len(checkable) else None

    def probabilities(self, vectors: Floats) -> Floats:
        outputs = _with_constant(vectors) @ self._weights
        if self._temperature:
            return softmax(outputs * self._temperature)
        shares = softmax(outputs * (_UNCHECKED_SHARPNESS / max(float(outputs.std()), 0.05)))
        return np.asarray(_UNCHECKED_TRUST * shares + (1 - _UNCHECKED_TRUST) / shares.shape[1], np.float32)

    def held_out(self) -> Floats:
        """The probabilities for each example, had it not been one."""
        return softmax(self._held_out * (self._temperature or 0))


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True), np.float32)


def _with_constant(vectors: Floats) -> Floats:
    return np.pad(vectors, [(0, 0), (0, 1)], constant_values=1)


def calibrated(outputs: Floats, labels: Labels) -> float:
    """Temperature scaling, with Platt's soft targets: a few examples that are all right prove no certainty."""
    sample = np.random.default_rng(0).permutation(len(labels))[:_MOST_CALIBRATING]
    outputs, labels = outputs[sample], labels[sample]
    doubt, own = 1 / (len(labels) + 2), outputs[np.arange(len(labels)), labels]
    others = np.where(np.arange(outputs.shape[1]) == labels[:, None], -np.inf, outputs).max(axis=1)
    expected, peaks = ((1 - doubt) * own + doubt * others).mean(), outputs.max(axis=1, keepdims=True)

    def loss(temperature: float) -> float:
        normalisers = np.log(np.exp(temperature * (outputs - peaks)).sum(axis=1))
        return float(normalisers.mean() + temperature * (peaks.mean() - expected))

    return float(min(_TEMPERATURES, key=loss))


def _graph(nearest: NDArray[np.int32]) -> tuple[NDArray[np.uint32], NDArray[np.uint32], Floats]:
    """Where each picture's links start, where they lead, and their shares. A nearer neighbour weighs more."""
    count, links = nearest.shape
    ours, theirs = np.arange(count).repeat(links), nearest.ravel().astype(np.int64)
    pairs, places = np.unique(np.concatenate([ours * count + theirs, theirs * count + ours]), return_inverse=True)
    forth, back = np.zeros((2, len(pairs)))
    forth[places[: len(ours)]] = back[places[len(ours) :]] = np.tile((1 + np.arange(links)) ** -0.5, count)
    shares, (origins, ends) = np.sqrt(forth * back) + _ONE_WAY * (forth + back) / 2, np.divmod(pairs, count)
    shares /= np.bincount(origins, shares)[origins]
    return np.searchsorted(origins, np.arange(count + 1)).astype(np.uint32), ends.astype(np.uint32), shares.astype("f")
