"""Asking with each query in turn, and scoring each ranking as it comes, so that no distance matrix is kept."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookalike.common.threads import ordered_map
from lookalike.datasets.evaluation.describing import Described
from lookalike.datasets.evaluation.measures import RECALL_STEPS, Measures, measure, precision_curve
from lookalike.datasets.evaluation.protocol import Mask, Protocol
from lookalike.datasets.evaluation.reranking import ranked_as
from lookalike.datasets.evaluation.results import ClassScores, MethodScores
from lookalike.methods.protocol import Weights
from lookalike.ranking.rank import rank
from lookalike.ranking.rows import Positions

NEIGHBOURS = 8
CONFUSED_CLASSES = 60
_QUERIES_PER_TASK = 32


@dataclass(frozen=True)
class Entrant:
    """Rows to score, under the name that they get in the results."""

    name: str
    described: Described
    vocabulary_source: str | None = None


class Way(NamedTuple):
    weights: Weights | None
    is_reranked: bool


@dataclass(frozen=True)
class Trial:
    """How one method did at one weighting."""

    entrant: Entrant
    scores: MethodScores
    per_query: NDArray[np.float64]
    """One row of `Measures` for each query."""
    neighbours: Positions
    """Each query's first results after itself, and then -1."""
    precision: NDArray[np.float64]
    """The mean of `precision_curve`."""
    confusion: NDArray[np.float64]
    """Among `largest_classes`: the share of a class's first NG results that each class takes. Its diagonal is ARR."""

    @property
    def title(self) -> str:
        return self.scores.title


def largest_classes(protocol: Protocol) -> Positions:
    """Of those that have a query."""
    folder = protocol.folder
    asked = np.unique(folder.labels[protocol.queries if folder.has_classes else []])
    return np.sort(asked[np.argsort(-folder.sizes[asked], kind="stable")[:CONFUSED_CLASSES]])


def ranking(described: Described, picture: int, weights: Weights | None, gallery: Mask | None = None) -> Positions:
    """Every picture as a search orders them: the query, its byte-for-byte copies, then by score, and ties by path."""
    method, rows, row_of_picture = described.method, described.rows, described.row_of_picture
    own, allowed = int(row_of_picture[picture]), None
    if gallery is not None:
        allowed = np.zeros(len(rows), bool)
        allowed[row_of_picture[gallery]] = allowed[own] = True
    query = method.combine(rows[own : own + 1], weights)
    order, scores = rank(method, query, [rows], len(rows), allowed=allowed, first=own, workers=1)
    if len(rows) == len(row_of_picture):
        return order
    keys = np.ones(len(rows), np.float32)
    keys[order] = -scores
    keys[own] = -2
    keys = keys[row_of_picture]
    keys[picture] = -3
    return np.argsort(keys, kind="stable")


def run_trial(entrant: Entrant, way: Way, protocol: Protocol, workers: int, advance: Callable[[int], object]) -> Trial:
    """`advance` is told how many more queries are done."""
    folder, count, described = protocol.folder, len(protocol.queries), ranked_as(entrant.described, *way)
    shown = largest_classes(protocol)
    cell_of_class = np.full(len(folder.sizes), len(shown))
    cell_of_class[shown] = np.arange(len(shown))
    cells = cell_of_class[folder.labels]
    per_query, curves = np.empty((count, len(Measures._fields))), np.zeros((count, RECALL_STEPS))
    neighbours, found = np.full((count, NEIGHBOURS), -1, np.intp), np.empty((count, len(shown) + 1), np.int32)

    def ask(start: int) -> int:
        pictures = protocol.queries[start : start + _QUERIES_PER_TASK].tolist()
        for number, picture in enumerate(pictures, start):
            order, is_answer = protocol.judged(picture, ranking(described, picture, way.weights, protocol.gallery))
            ranks, firsts = np.flatnonzero(is_answer) + 1, order[1 : 1 + NEIGHBOURS]
            per_query[number], neighbours[number, : len(firsts)] = measure(ranks, protocol.most_answers), firsts
            found[number] = np.bincount(cells[order[: len(ranks)]], minlength=len(shown) + 1)
            if len(ranks) > 1:
                curves[number] = precision_curve(ranks)
        return len(pictures)

    for done in ordered_map(ask, range(0, count, _QUERIES_PER_TASK), workers):
        advance(done)
    labels, precision = folder.labels[protocol.queries], curves.sum(axis=0) / max(curves.any(axis=1).sum(), 1)
    confusion = np.array([found[labels == label, :-1].mean(axis=0) / folder.sizes[label] for label in shown])
    return Trial(entrant, _summary(entrant, way, protocol, per_query), per_query, neighbours, precision, confusion)


def _summary(entrant: Entrant, way: Way, protocol: Protocol, per_query: NDArray[np.float64]) -> MethodScores:
    folder, vocabulary = protocol.folder, entrant.described.method.vocabulary
    labels = folder.labels[protocol.queries]
    by_class = np.split(per_query[np.argsort(labels, kind="stable")], np.cumsum(np.bincount(labels))[:-1])
    asked = zip(folder.classes, by_class, strict=False) if folder.has_classes else ()
    classes = {name: ClassScores(len(rows), *_means(rows)) for name, rows in asked if len(rows)}
    digest, source = vocabulary.digest if vocabulary else None, entrant.vocabulary_source
    means = _means(per_query)
    return MethodScores(entrant.name, way.weights, *means, classes, digest, source, way.is_reranked, None, "")


def _means(per_query: NDArray[np.float64]) -> tuple[float, float, float | None, float | None]:
    means = Measures(*per_query.mean(axis=0).tolist())
    with_others = per_query[~np.isnan(per_query).any(axis=1)]
    if not len(with_others):
        return means.arr, means.anmrr, None, None
    without_lone = Measures(*with_others.mean(axis=0).tolist())
    return means.arr, means.anmrr, without_lone.map, without_lone.p10
