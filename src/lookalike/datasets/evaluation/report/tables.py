"""The page's tables."""

from collections.abc import Sequence

from lookalike.datasets.evaluation.labelled import LabelledFolder
from lookalike.datasets.evaluation.report.markup import Html, table, tag
from lookalike.datasets.evaluation.report.record import Run
from lookalike.datasets.evaluation.results import ClassScores, MethodScores
from lookalike.datasets.evaluation.trial import Trial, largest_classes

_HEADINGS = {"arr": "ARR", "anmrr": "ANMRR", "map": "mAP", "p10": "P@10"}
_MOST_CLASSES_WITH_NUMBERS = 20


def summary_table(run: Run) -> Html:
    scores = [trial.scores for trial in run.table_2]
    columns = [_cells(scores, measure) for measure in _HEADINGS]
    slowest = max(entrant.described.seconds or 0 for entrant in run.entrants)
    head = tag(
        "tr",
        tag("th", "Method"),
        *(tag("th", f"{text} {'↓' if measure == 'anmrr' else '↑'}") for measure, text in _HEADINGS.items()),
        tag("th", "Time per picture", colspan=2, class_="text"),
        tag("th", "Vocabulary", class_="text"),
    )
    rows = [
        tag(
            "tr",
            tag("th", trial.title, scope="row"),
            *cells,
            *_time_cells(trial.entrant.described.seconds, slowest),
            tag("td", trial.scores.vocabulary_source or "–", class_="text"),
        )
        for trial, *cells in zip(run.table_2, *columns, strict=True)
    ]
    return table([head], rows)


def class_table(folder: LabelledFolder, trials: Sequence[Trial], titles: Sequence[str]) -> Html:
    """ARR and ANMRR of each class, laid out as in the paper."""

    def row(name: str, pictures: int, scores: Sequence[ClassScores | MethodScores]) -> Html:
        pairs = zip(_cells(scores, "arr"), _cells(scores, "anmrr"), strict=True)
        cells = (cell for pair in pairs for cell in pair)
        return tag("tr", tag("th", name, scope="row"), tag("td", f"{pictures:,}"), *cells)

    groups = (tag("th", title, colspan=2, class_="group") for title in titles)
    head = [
        tag("tr", tag("th", "Class", rowspan=2), tag("th", "Pictures", rowspan=2), *groups),
        tag("tr", *[tag("th", "ARR", class_="arr"), tag("th", "ANMRR", class_="anmrr")] * len(trials)),
    ]
    rows = [
        row(name, size, [trial.scores.classes[name] for trial in trials])
        for name, size in zip(folder.classes, folder.sizes.tolist(), strict=True)
    ]
    return table(head, rows, row("All pictures", len(folder.paths), [trial.scores for trial in trials]), "classes")


def confusion_map(folder: LabelledFolder, trial: Trial) -> Html:
    names = [folder.classes[label] for label in largest_classes(folder)]
    has_numbers = len(names) <= _MOST_CLASSES_WITH_NUMBERS

    def cell(asked: str, found: str, share: float) -> Html:
        return tag(
            "td",
            f"{100 * share:.0f}" if has_numbers and share >= 0.005 else "",
            style=f"--share:{share**0.6:.0%}",  # The power lets small confusions show.
            title=f"{asked} finds {found}: {share:.1%}",
            class_="full" if share > 0.5 else None,
        )

    head = tag("tr", tag("td"), *(tag("th", tag("span", name), scope="col") for name in names))
    rows = [
        tag("tr", tag("th", asked, scope="row"), *(cell(asked, *each) for each in zip(names, shares, strict=True)))
        for asked, shares in zip(names, trial.confusion.tolist(), strict=True)
    ]
    return table([head], rows, kind="confusion" if has_numbers else "confusion fine")


def _cells(scores: Sequence[ClassScores | MethodScores], measure: str) -> list[Html]:
    """One measure of each, with the best marked."""
    values = [getattr(each, measure) for each in scores]
    if None in values:
        return [tag("td", "–") for _ in values]
    values = [round(value, 3) for value in values]
    best = (min if measure == "anmrr" else max)(values) if len(set(values)) > 1 else None
    return [
        tag("td", tag("b", f"{value:.3f}") if value == best else f"{value:.3f}", class_=measure) for value in values
    ]


def _time_cells(seconds: float | None, slowest: float) -> tuple[Html, Html]:
    if seconds is None:
        return tag("td", "–"), tag("td")
    bar = tag("span", class_="bar", style=f"width:{seconds / slowest:.0%}")
    return tag("td", f"{1000 * seconds:.1f} ms"), tag("td", bar, class_="track")
