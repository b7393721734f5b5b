"""The report's page: one file, with no script, that loads nothing."""

from lookalike.datasets.evaluation.labelled import name_within
from lookalike.datasets.evaluation.report.curves import precision_curves
from lookalike.datasets.evaluation.report.gallery import gallery
from lookalike.datasets.evaluation.report.record import Run, versions
from lookalike.datasets.evaluation.report.tables import class_rows, figure_cells
from lookalike.datasets.evaluation.results import ratio
from lookalike.datasets.evaluation.trial import Trial, largest_classes
from lookalike.drawing.templates import render


def render_page(run: Run) -> str:
    measures = ["arr", "anmrr", "map", "p10", *["accuracy"] * bool(run.settings["classify"])]
    folder, cells = run.folder, figure_cells([trial.scores for trial in run.table_2], measures)
    weightings: dict[str, dict[str, Trial]] = {}
    for trial in run.table_1:
        weightings.setdefault(trial.entrant.name, {})[ratio(trial.scores.weights)] = trial
    return render(
        "lookalike.datasets",
        "evaluation/report/page.html",
        run=run,
        folder=folder,
        summary=zip(run.table_2, cells, strict=True),
        slowest=max(entrant.described.seconds or 0 for entrant in run.entrants),
        best=max(run.table_2, key=lambda trial: trial.scores.arr),
        weightings=weightings,
        class_rows=class_rows,
        curves=precision_curves(run.table_2),
        confused=[folder.classes[label] for label in largest_classes(run.protocol)],
        gallery=gallery,
        facts=_facts(run),
        left_out={name_within(folder.root, path): why for path, why in sorted(folder.skipped.items())},
    ).lstrip()


def _facts(run: Run) -> dict[str, str]:
    facts = {"Folder": str(run.folder.root), "Seed": str(run.settings["seed"])}
    for entrant in run.entrants:
        method = entrant.described.method
        if method.vocabulary:
            facts[f"Vocabulary of {entrant.name}"] = f"{method.vocabulary.digest} ({entrant.vocabulary_source})"
        if method.model:
            facts[f"Model of {entrant.name}"] = f"{method.model.name}, {method.model.digest}"
    return facts | {"Versions": ", ".join(f"{name} {version}" for name, version in versions().items())}
