"""The figures in the page's tables."""

from collections.abc import Sequence
from typing import NamedTuple

from lookalike.datasets.evaluation.results import ClassScores, MethodScores
from lookalike.datasets.evaluation.trial import Trial

Scores = ClassScores | MethodScores


class Cell(NamedTuple):
    measure: str
    text: str
    is_best: bool


def class_rows(trials: Sequence[Trial]) -> list[tuple[str, int, list[Cell]]]:
    """ARR and ANMRR of each class and then of all, laid out as in the paper."""

    def row(name: str, pictures: int, scores: Sequence[Scores]) -> tuple[str, int, list[Cell]]:
        return name, pictures, [cell for pair in figure_cells(scores, ("arr", "anmrr")) for cell in pair]

    classes = trials[0].scores.classes.items()
    rows = [row(name, each.pictures, [trial.scores.classes[name] for trial in trials]) for name, each in classes]
    return [*rows, row("All queries", len(trials[0].per_query), [trial.scores for trial in trials])]


def figure_cells(scores: Sequence[Scores], measures: Sequence[str]) -> list[tuple[Cell, ...]]:
    """For each of `scores`, its measures."""
    return list(zip(*(_column(scores, measure) for measure in measures), strict=True))


def _column(scores: Sequence[Scores], measure: str) -> list[Cell]:
    values = [getattr(each, measure) for each in scores]
    if None in values:
        return [Cell(measure, "–", False) for _ in values]
    values = [round(value, 3) for value in values]
    best = (min if measure == "anmrr" else max)(values) if len(set(values)) > 1 else None
    return [Cell(measure, f"{value:.3f}", value == best) for value in values]
