"""The best and worst queries, as thumbnails."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lookalike.datasets.evaluation.labelled import LabelledFolder
from lookalike.datasets.evaluation.measures import Measures
from lookalike.datasets.evaluation.trial import Trial
from lookalike.drawing.jpeg import as_data_url
from lookalike.errors import PictureError
from lookalike.media.decode import decode

_QUERIES = 3
_SIDE = 144


class Figure(NamedTuple):
    name: str
    kind: str
    caption: str
    source: str


Strip = tuple[Measures, list[Figure]]
"""A query, then its first results."""


def gallery(folder: LabelledFolder, trial: Trial) -> dict[str, list[Strip]]:
    order = np.argsort(Measures(*trial.per_query.T).anmrr, kind="stable")
    order = order[folder.sizes[folder.labels[order]] > 1]  # A picture alone in its class is always perfect.
    return {
        heading: [_strip(folder, trial, query) for query in _of_distinct_classes(folder, candidates)]
        for heading, candidates in (("Best", order), ("Worst", order[::-1]))
        if len(order)
    }


def _of_distinct_classes(folder: LabelledFolder, pictures: Iterable[int]) -> list[int]:
    first_of_class: dict[int, int] = {}
    for picture in pictures:
        first_of_class.setdefault(folder.labels[picture], picture)
    return list(first_of_class.values())[:_QUERIES]


def _strip(folder: LabelledFolder, trial: Trial, query: int) -> Strip:
    figures = [_figure(folder, query, "query", "query")]
    for picture in trial.neighbours[query]:
        kind, mark = ("right", "✓") if folder.labels[picture] == folder.labels[query] else ("wrong", "✗")
        figures.append(_figure(folder, picture, kind, f"{mark} {folder.classes[folder.labels[picture]]}"))
    return Measures(*trial.per_query[query]), figures


def _figure(folder: LabelledFolder, picture: int, kind: str, caption: str) -> Figure:
    source = ""
    with suppress(PictureError):  # A file that went away during the run is no reason to lose the figures.
        source = as_data_url(decode(folder.paths[picture], _SIDE).pixels, _SIDE)
    return Figure(folder.names[picture], kind, caption, source)
