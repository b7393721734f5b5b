"""The report's page: one file, with no script, that loads nothing."""

from lookalike.datasets.evaluation.report.curves import precision_curves
from lookalike.datasets.evaluation.report.gallery import gallery
from lookalike.datasets.evaluation.report.record import Run, versions
from lookalike.datasets.evaluation.report.tables import class_rows, figure_cells
from lookalike.datasets.evaluation.results import ratio
from lookalike.datasets.evaluation.trial import Trial, largest_classes
from lookalike.drawing.templates import render


def render_page(run: Run) -> str:
    folder, cells = run.folder, figure_cells([trial.scores for trial in run.table_2], ("arr", "anmrr", "map", "p10"))
    weightings: dict[str, dict[str, Trial]] = {}
    for trial in run.table_1:
        weightings.setdefault(trial.entrant.name, {})[ratio(trial.scores.weights)] = trial
    return render(
        __package__,
        "page.html",
        run=run,
        folder=folder,
        summary=zip(run.table_2, cells, strict=True),
        slowest=max(entrant.described.seconds or 0 for entrant in run.entrants),
        best=max(run.table_2, key=lambda trial: trial.scores.arr),
        weightings=weightings,
        class_rows=class_rows,
        curves=precision_curves(run.table_2),
        confused=[folder.classes[label] for label in largest_classes(folder)],
        gallery=gallery,
        facts=_facts(run),
        left_out={path.relative_to(folder.root).as_posix(): why for path, why in sorted(folder.skipped.items())},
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
