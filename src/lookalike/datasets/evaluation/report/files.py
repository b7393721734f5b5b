"""Writing a report's files."""

import codecs
import json
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lookalike.common.paths import absolute
from lookalike.common.spreadsheet import to_csv
from lookalike.common.text import os_reason
from lookalike.datasets.evaluation.measures import Measures
from lookalike.datasets.evaluation.report.page import render_page
from lookalike.datasets.evaluation.report.record import Run, record
from lookalike.datasets.evaluation.results import ratio
from lookalike.datasets.evaluation.trial import Trial
from lookalike.drawing.output import write_output
from lookalike.errors import ArgumentError

Cell = str | float | None

_PAGE = "report.html"
_ALL_CLASSES = "(all)"


def make_report_folder(folder: str | os.PathLike[str]) -> Path:
    path = absolute(folder)
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArgumentError(f"cannot make the report's folder {path}: {os_reason(error)}") from error
    return path


def write_report(folder: Path, run: Run) -> Path:
    """Returns the page's path."""
    files = {
        _PAGE: render_page(run).encode(errors="backslashreplace"),
        "table1.csv": _csv(_class_rows(run, run.table_1)),
        "table2.csv": _csv(_class_rows(run, run.table_2)),
        "queries.csv": _csv(_query_rows(run)),
        "run.json": json.dumps(record(run), indent=2).encode() + b"\n",
    }
    for name, data in files.items():
        write_output(folder / name, data)
    return folder / _PAGE


def _class_rows(run: Run, trials: Sequence[Trial]) -> Iterator[Sequence[Cell]]:
    yield "method", "weights", "class", "pictures", *Measures._fields, "reranked", "accuracy"
    for scores in (trial.scores for trial in trials):
        lead, way = (scores.method, ratio(scores.weights)), "yes" if scores.reranked else "no"
        for name, each in scores.classes.items():
            yield *lead, name, each.pictures, each.arr, each.anmrr, each.map, each.p10, way, None
        figures = scores.arr, scores.anmrr, scores.map, scores.p10
        yield *lead, _ALL_CLASSES, len(run.protocol.queries), *figures, way, scores.accuracy


def _query_rows(run: Run) -> Iterator[Sequence[Cell]]:
    yield "method", "weights", "class", "path", *Measures._fields, "reranked"
    folder = run.folder
    for trial in run.table_2:
        lead, way = (trial.scores.method, ratio(trial.scores.weights)), "yes" if trial.scores.reranked else "no"
        for query, measures in zip(run.protocol.queries, trial.per_query.tolist(), strict=True):
            yield *lead, folder.classes[folder.labels[query]], folder.names[query], *measures, way


def _csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    """Plain ASCII needs no byte order mark, and scripts that read these tables may not expect one."""
    data = b"".join(to_csv([_rounded(cell) for cell in row] for row in rows))
    return plain if (plain := data.removeprefix(codecs.BOM_UTF8)).isascii() else data


def _rounded(value: Cell) -> Cell:
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, 6)
    return value
