"""The report's page: one file, with no script, that loads nothing."""

from collections.abc import Callable
from importlib import resources
from itertools import groupby

from lookalike.datasets.evaluation.labelled import LabelledFolder
from lookalike.datasets.evaluation.report.curves import precision_curves
from lookalike.datasets.evaluation.report.gallery import gallery
from lookalike.datasets.evaluation.report.markup import Html, join, note, table, tag
from lookalike.datasets.evaluation.report.record import Run, versions
from lookalike.datasets.evaluation.report.tables import class_table, confusion_map, summary_table
from lookalike.datasets.evaluation.trial import CONFUSED_CLASSES, Trial, ratio

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render_page(run: Run) -> str:
    folder = run.folder
    sections = {
        "Summary": _summary(run),
        "Table 1: weightings": _table_1(run),
        "Table 2: methods": join(
            note("Each class's mean over its queries. The best of each row is in bold."),
            class_table(folder, run.table_2, [trial.title for trial in run.table_2]),
        ),
        "Precision and recall": precision_curves(run.table_2),
        "Class confusion": _confusion(run),
        "Best and worst queries": join(
            note("By ANMRR, one query to a class, each with its first results."), _per_method(run, gallery)
        ),
        "Repeating this run": _repeating(run),
    }
    if folder.skipped:
        sections["Left out"] = _left_out(folder)
    title = f"Retrieval on {folder.root.name}"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", content=_POLICY, **{"http-equiv": "Content-Security-Policy"}),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", Html((resources.files(__package__) / "page.css").read_text("utf-8"))),
    )
    header = tag(
        "header",
        tag("h1", title),
        note(f"Pictures: {len(folder.paths):,} · Classes: {len(folder.classes):,} · Left out: {len(folder.skipped):,}"),
        tag("nav", *(tag("a", heading, href=f"#part-{number}") for number, heading in enumerate(sections))),
    )
    parts = (
        tag("section", tag("h2", heading), content, id=f"part-{number}")
        for number, (heading, content) in enumerate(sections.items())
    )
    return f"<!doctype html>\n{tag('html', head, tag('body', header, tag('main', *parts)), lang='en')}\n"


def _summary(run: Run) -> Html:
    return join(
        summary_table(run),
        note(
            "Every picture is a query, and the NG pictures of its class are its answers. ARR is the share of them "
            "among the first NG results; ANMRR is MPEG-7's rank measure, where 0 is perfect. Both count the query "
            "itself; mAP and P@10 leave it out. The time is that of describing a decoded picture on one worker."
        ),
    )


def _table_1(run: Run) -> Html:
    if not run.table_1:
        return note("None of these methods has macro and micro parts to weigh.")
    parts = [note("The weights are macro : micro. The best of each row is in bold.")]
    for name, group in groupby(run.table_1, lambda trial: trial.entrant.name):
        trials = list(group)
        parts += [tag("h3", name), class_table(run.folder, trials, [ratio(each.scores.weights) for each in trials])]
    return join(*parts)


def _confusion(run: Run) -> Html:
    text = "Each row shows, in percent, which classes make up the first NG results of one class's queries."
    if len(run.folder.classes) > CONFUSED_CLASSES:
        text += f" Only the {CONFUSED_CLASSES} largest classes are shown."
    return join(note(text), _per_method(run, confusion_map))


def _per_method(run: Run, render: Callable[[LabelledFolder, Trial], Html]) -> Html:
    """One fold for each method, with that of the highest ARR open."""
    best = max(run.table_2, key=lambda trial: trial.scores.arr)
    folds = (
        tag("details", tag("summary", trial.title), render(run.folder, trial), open="" if trial is best else None)
        for trial in run.table_2
    )
    return join(*folds)


def _repeating(run: Run) -> Html:
    facts = {"Folder": str(run.folder.root), "Seed": str(run.settings["seed"])}
    for entrant in run.entrants:
        method = entrant.described.method
        if method.vocabulary:
            facts[f"Vocabulary of {entrant.name}"] = f"{method.vocabulary.digest} ({entrant.vocabulary_source})"
        if method.model:
            facts[f"Model of {entrant.name}"] = f"{method.model.name}, {method.model.digest}"
    facts["Versions"] = ", ".join(f"{name} {version}" for name, version in versions().items())
    beside = "Beside this page: run.json with all the settings, table1.csv, table2.csv and queries.csv."
    return join(_facts(facts), note(beside))


def _left_out(folder: LabelledFolder) -> Html:
    return _facts({path.relative_to(folder.root).as_posix(): why for path, why in sorted(folder.skipped.items())})


def _facts(facts: dict[str, str]) -> Html:
    rows = [tag("tr", tag("th", name, scope="row"), tag("td", fact, class_="text")) for name, fact in facts.items()]
    return table([], rows, kind="facts")
