"""Asking with every picture in turn, and scoring each ranking as it comes, so that no distance matrix is kept."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lookalike.common.threads import ordered_map
from lookalike.datasets.evaluation.describing import Described
from lookalike.datasets.evaluation.labelled import LabelledFolder
from lookalike.datasets.evaluation.measures import RECALL_STEPS, Measures, measure, precision_curve
from lookalike.datasets.evaluation.results import ClassScores, MethodScores
from lookalike.methods.protocol import Positions, Weights
from lookalike.methods.ranking import rank

NEIGHBOURS = 8
CONFUSED_CLASSES = 60
_QUERIES_PER_TASK = 32


@dataclass(frozen=True)
class Entrant:
    """Rows to score, under the name that they get in the results."""

    name: str
    described: Described
    vocabulary_source: str | None = None


@dataclass(frozen=True)
class Trial:
    """How one method did at one weighting."""

    entrant: Entrant
    scores: MethodScores
    per_query: NDArray[np.float64]
    """One row of `Measures` for each picture."""
    neighbours: Positions
    """Each picture's first results after itself."""
    precision: NDArray[np.float64]
    """The mean of `precision_curve`."""
    confusion: NDArray[np.float64]
    """Among `largest_classes`: the share of a class's first NG results that each class takes. Its diagonal is ARR."""

    @property
    def title(self) -> str:
        return self.scores.title


def largest_classes(folder: LabelledFolder) -> Positions:
    return np.sort(np.argsort(-folder.sizes, kind="stable")[:CONFUSED_CLASSES])


def ranking(described: Described, picture: int, weights: Weights | None) -> Positions:
    """Every picture as a search orders them: the query, its byte-for-byte copies, then by score, and ties by path."""
    method, rows, row_of_picture = described.method, described.rows, described.row_of_picture
    own = int(row_of_picture[picture])
    query = method.combine(rows[own : own + 1], weights)
    order, scores = rank(method, query, [rows], len(rows), first=own, workers=1)
    if len(rows) == len(row_of_picture):
        return order
    keys = np.empty_like(scores)
    keys[order] = -scores
    keys[own] = -2
    keys = keys[row_of_picture]
    keys[picture] = -3
    return np.argsort(keys, kind="stable")


def run_trial(
    entrant: Entrant, weights: Weights | None, folder: LabelledFolder, workers: int, advance: Callable[[int], object]
) -> Trial:
    """`advance` is told how many more queries are done."""
    labels, sizes, count = folder.labels, folder.sizes, len(folder.paths)
    largest, shown = int(sizes.max()), largest_classes(folder)
    cell_of_class = np.full(len(sizes), len(shown))
    cell_of_class[shown] = np.arange(len(shown))
    cells = cell_of_class[labels]
    per_query = np.empty((count, len(Measures._fields)))
    neighbours = np.empty((count, min(NEIGHBOURS, count - 1)), np.intp)
    curves = np.zeros((count, RECALL_STEPS))
    found = np.empty((count, len(shown) + 1), np.int32)

    def ask(start: int) -> int:
        pictures = range(start, min(start + _QUERIES_PER_TASK, count))
        for picture in pictures:
            order = ranking(entrant.described, picture, weights)
            ranks = np.flatnonzero(labels[order] == labels[picture]) + 1
            per_query[picture] = measure(ranks, largest)
            neighbours[picture] = order[1 : 1 + NEIGHBOURS]
            found[picture] = np.bincount(cells[order[: len(ranks)]], minlength=len(shown) + 1)
            if len(ranks) > 1:
                curves[picture] = precision_curve(ranks)
        return len(pictures)

    for done in ordered_map(ask, range(0, count, _QUERIES_PER_TASK), workers):
        advance(done)
    precision = curves.sum(axis=0) / max(sizes[sizes > 1].sum(), 1)
    confusion = np.array([found[labels == label, :-1].mean(axis=0) / sizes[label] for label in shown])
    return Trial(entrant, _summary(entrant, weights, folder, per_query), per_query, neighbours, precision, confusion)


def _summary(
    entrant: Entrant, weights: Weights | None, folder: LabelledFolder, per_query: NDArray[np.float64]
) -> MethodScores:
    by_class = np.split(per_query[np.argsort(folder.labels, kind="stable")], np.cumsum(folder.sizes)[:-1])
    classes = {name: ClassScores(len(rows), *_means(rows)) for name, rows in zip(folder.classes, by_class, strict=True)}
    vocabulary = entrant.described.method.vocabulary
    digest = vocabulary.digest if vocabulary else None
    return MethodScores(entrant.name, weights, *_means(per_query), classes, digest, entrant.vocabulary_source)


def _means(per_query: NDArray[np.float64]) -> tuple[float, float, float | None, float | None]:
    means = Measures(*per_query.mean(axis=0).tolist())
    with_others = per_query[~np.isnan(per_query).any(axis=1)]
    if not len(with_others):
        return means.arr, means.anmrr, None, None
    without_lone = Measures(*with_others.mean(axis=0).tolist())
    return means.arr, means.anmrr, without_lone.map, without_lone.p10
