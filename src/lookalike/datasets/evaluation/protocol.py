"""Which pictures are asked with, and which are their answers."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lookalike.datasets.evaluation.labelled import LabelledFolder
from lookalike.datasets.evaluation.truth import Truth
from lookalike.errors import ArgumentError
from lookalike.ranking.rows import Positions

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Protocol:
    folder: LabelledFolder
    queries: Positions
    truth: dict[int, tuple[Positions, Positions]] | None
    """For each query, the relevant pictures and those to ignore. Without it, its class holds its answers."""

    @classmethod
    def of(cls, folder: LabelledFolder, truth: Truth | None, sample: int | None, seed: int) -> Self:
        """Pictures that could not be read are left out of the truth."""
        places = {path: place for place, path in enumerate(folder.paths)}
        by_place = None
        if truth is not None:
            by_place = {
                places[query]: (_among(relevant - ignore - {query}, places), _among(ignore - {query}, places))
                for query, (relevant, ignore) in truth.items()
                if query in places
            }
        if not len(queries := np.array(sorted(places.values() if by_place is None else by_place), np.intp)):
            raise ArgumentError("none of the queries can be read")
        return cls(folder, np.sort(np.random.default_rng(seed).permutation(queries)[:sample]), by_place)

    @cached_property
    def gallery(self) -> Mask | None:
        """The pictures that can be results; None for all. A query from outside the folder is none."""
        inside = np.array([path.is_relative_to(self.folder.root) for path in self.folder.paths])
        return None if inside.all() else inside

    @cached_property
    def most_answers(self) -> int:
        if self.truth is None:
            return int(self.folder.sizes.max())
        return 1 + max(len(relevant) for relevant, _ in self.truth.values())

    def judged(self, query: int, order: Positions) -> tuple[Positions, Mask]:
        """The results that count, and which of them are answers. The query is the first of both."""
        if self.truth is None:
            return order, self.folder.labels[order] == self.folder.labels[query]
        relevant, ignored = self.truth[query]
        counts = ~np.isin(order, ignored) & (True if self.gallery is None else self.gallery[order] | (order == query))
        return order[counts], np.isin(order[counts], [query, *relevant])


def _among(paths: set[Path], places: dict[Path, int]) -> Positions:
    return np.array([places[path] for path in paths if path in places], np.intp)
