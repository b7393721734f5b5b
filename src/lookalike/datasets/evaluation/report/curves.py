"""Precision–recall curves, which need the `plots` extra."""

import io
from collections.abc import Sequence
from itertools import cycle, product
from typing import NamedTuple

import numpy as np

from lookalike.datasets.evaluation.measures import RECALL_STEPS
from lookalike.datasets.evaluation.trial import Trial
from lookalike.drawing.data_urls import data_url

# The picture is transparent, so these read on both a light and a dark page.
_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#3d6fe0", "#d55e00", "#8c8c8c")
_INK = "#7b8494"
_DASHES = ("solid", "dashed", "dotted")


class Curves(NamedTuple):
    source: str
    legend: list[tuple[str, str, str]]
    """Each line's title, dashes and colour."""


def precision_curves(trials: Sequence[Trial]) -> Curves | None:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        return None
    if trials[0].scores.map is None:
        return None
    figure = Figure(figsize=(7.2, 4.2), layout="constrained")
    axes = figure.add_subplot()
    recall = np.arange(1, RECALL_STEPS + 1) / RECALL_STEPS
    legend = []
    for trial, (dashes, colour) in zip(trials, cycle(product(_DASHES, _COLOURS))):
        axes.plot(recall, trial.precision, color=colour, linestyle=dashes, linewidth=2)
        legend.append((trial.title, dashes, colour))
    axes.set(xlim=(0, 1), ylim=(0, 1.01))
    axes.set_xlabel("Recall", color=_INK)
    axes.set_ylabel("Precision", color=_INK)
    axes.tick_params(colors=_INK, length=0, pad=6)
    axes.grid(color=_INK, alpha=0.25)
    axes.spines[:].set_visible(False)
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Curves(data_url("image/svg+xml", svg.getvalue()), legend)
