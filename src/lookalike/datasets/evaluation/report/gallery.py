"""The best and worst queries, as thumbnails."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from lookalike.datasets.evaluation.labelled import LabelledFolder
from lookalike.datasets.evaluation.measures import Measures
from lookalike.datasets.evaluation.report.markup import Html, join, note, tag
from lookalike.datasets.evaluation.trial import Trial
from lookalike.drawing.jpeg import as_data_url
from lookalike.errors import PictureError
from lookalike.media import decode

_QUERIES = 3
_SIDE = 144


def gallery(folder: LabelledFolder, trial: Trial) -> Html:
    order = np.argsort(Measures(*trial.per_query.T).anmrr, kind="stable")
    order = order[folder.sizes[folder.labels[order]] > 1]  # A picture alone in its class is always perfect.
    if not len(order):
        return note("There are none, since no class has two pictures.")
    parts = []
    for heading, candidates in (("Best", order), ("Worst", order[::-1])):
        queries = _of_distinct_classes(folder, candidates)
        parts += [tag("h3", heading), *(_strip(folder, trial, query) for query in queries)]
    return join(*parts)


def _of_distinct_classes(folder: LabelledFolder, pictures: Iterable[int]) -> list[int]:
    first_of_class: dict[int, int] = {}
    for picture in pictures:
        first_of_class.setdefault(folder.labels[picture], picture)
    return list(first_of_class.values())[:_QUERIES]


def _strip(folder: LabelledFolder, trial: Trial, query: int) -> Html:
    measures = Measures(*trial.per_query[query])
    caption = tag("p", tag("b", folder.names[query]), f" ARR {measures.arr:.3f} · ANMRR {measures.anmrr:.3f}")
    figures = [_figure(folder, query, "query", "query")]
    for picture in trial.neighbours[query]:
        kind, mark = ("right", "✓") if folder.labels[picture] == folder.labels[query] else ("wrong", "✗")
        figures.append(_figure(folder, picture, kind, f"{mark} {folder.classes[folder.labels[picture]]}"))
    return tag("div", caption, tag("div", *figures), class_="strip")


def _figure(folder: LabelledFolder, picture: int, kind: str, caption: str) -> Html:
    source = ""
    with suppress(PictureError):  # A file that went away during the run is no reason to lose the figures.
        source = as_data_url(decode(folder.paths[picture], _SIDE).pixels, _SIDE)
    image = tag("img", src=source, alt=folder.names[picture])
    return tag("figure", image, tag("figcaption", caption), class_=kind, title=folder.names[picture])
