"""The best and worst queries, as thumbnails."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lookalike.datasets.evaluation.labelled import LabelledFolder
from lookalike.datasets.evaluation.measures import Measures
from lookalike.datasets.evaluation.protocol import Protocol
from lookalike.datasets.evaluation.trial import Trial
from lookalike.drawing.data_urls import as_data_url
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


def gallery(protocol: Protocol, trial: Trial) -> dict[str, list[Strip]]:
    measures = Measures(*trial.per_query.T)
    order = np.argsort(measures.anmrr, kind="stable")
    order = order[~np.isnan(trial.per_query[order]).any(axis=1)]  # A query with no other answer is always perfect.
    return {
        heading: [_strip(protocol, trial, number) for number in _of_distinct_classes(protocol, candidates)]
        for heading, candidates in (("Best", order), ("Worst", order[::-1]))
        if len(order)
    }


def _of_distinct_classes(protocol: Protocol, numbers: Iterable[int]) -> list[int]:
    folder, first_of_class = protocol.folder, dict[int, int]()
    for number in numbers:
        first_of_class.setdefault(folder.labels[protocol.queries[number]] if folder.has_classes else number, number)
    return list(first_of_class.values())[:_QUERIES]


def _strip(protocol: Protocol, trial: Trial, number: int) -> Strip:
    folder, query, firsts = protocol.folder, int(protocol.queries[number]), trial.neighbours[number]
    figures = [_figure(folder, query, "query", "query")]
    for picture, is_answer in zip(*protocol.judged(query, firsts[firsts >= 0]), strict=True):
        kind, mark = ("right", "✓") if is_answer else ("wrong", "✗")
        caption = folder.classes[folder.labels[picture]] or folder.paths[picture].name
        figures.append(_figure(folder, picture, kind, f"{mark} {caption}"))
    return Measures(*trial.per_query[number]), figures


def _figure(folder: LabelledFolder, picture: int, kind: str, caption: str) -> Figure:
    source = ""
    with suppress(PictureError):  # A file that went away during the run is no reason to lose the figures.
        source = as_data_url(decode(folder.paths[picture], _SIDE).pixels, _SIDE)
    return Figure(folder.names[picture], kind, caption, source)
