"""Precision–recall curves, which need the `plots` extra."""

import io
from collections.abc import Sequence
from itertools import cycle, product

import numpy as np

from lookalike.datasets.evaluation.measures import RECALL_STEPS
from lookalike.datasets.evaluation.report.markup import Html, note, tag
from lookalike.datasets.evaluation.trial import Trial
from lookalike.drawing.jpeg import data_url

# The picture is transparent, so these read on both a light and a dark page.
_COLOURS = ("#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#3d6fe0", "#d55e00", "#8c8c8c")
_INK = "#7b8494"
_DASHES = ("solid", "dashed", "dotted")


def precision_curves(trials: Sequence[Trial]) -> Html:
    if trials[0].scores.map is None:
        return note("There are no curves, since no class has two pictures.")
    try:
        from matplotlib.figure import Figure
    except ImportError:
        return note("The curves need Matplotlib. Run ", tag("code", "pip install 'lookalike[plots]'"), " and repeat.")
    figure = Figure(figsize=(7.2, 4.2), layout="constrained")
    axes = figure.add_subplot()
    recall = np.arange(1, RECALL_STEPS + 1) / RECALL_STEPS
    keys = []
    for trial, (dashes, colour) in zip(trials, cycle(product(_DASHES, _COLOURS))):
        axes.plot(recall, trial.precision, color=colour, linestyle=dashes, linewidth=2)
        keys.append(tag("li", tag("span", style=f"border-top:3px {dashes} {colour}"), trial.title))
    axes.set(xlim=(0, 1), ylim=(0, 1.01))
    axes.set_xlabel("Recall", color=_INK)
    axes.set_ylabel("Precision", color=_INK)
    axes.tick_params(colors=_INK, length=0, pad=6)
    axes.grid(color=_INK, alpha=0.25)
    axes.spines[:].set_visible(False)
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    picture = tag("img", src=data_url("image/svg+xml", svg.getvalue()), alt="Precision against recall, per method")
    return tag("div", picture, tag("ul", *keys), class_="curves")
