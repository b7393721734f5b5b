"""`lookalike evaluate`."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import lookalike
from lookalike import printable
from lookalike.cli import options
from lookalike.cli.progress import progress_bar
from lookalike.cli.terminal import check_one_format, print_csv, print_json, say, warn, warn_of_skips

if TYPE_CHECKING:
    from lookalike import ClassScores, EvaluationReport, MethodScores

_MEASURES = ("ARR", "ANMRR", "mAP", "P@10")


class Rerank(StrEnum):
    ON = "on"
    OFF = "off"
    BOTH = "both"


def evaluate(
    folder: Annotated[str, Argument(metavar="FOLDER", help="Holds one subfolder of pictures for each class.")],
    methods: Annotated[
        list[str] | None,
        Option(
            "--method",
            metavar="NAME",
            help=f"One of {options.METHODS}. Repeatable. Default: paper and its four baselines.",
        ),
    ] = None,
    weights: Annotated[
        list[str] | None, Option("--weights", metavar="MACRO:MICRO", help="For methods with both parts. Repeatable.")
    ] = None,
    vocabulary: options.VocabularyOption = None,
    train: Annotated[bool, Option("--train", help="Learn the vocabularies from a sample of each class.")] = False,
    seed: options.SeedOption = 0,
    model: options.ModelOption = None,
    descriptors: Annotated[
        list[str] | None,
        Option("--descriptors", metavar="FILE.npz", help="Also score your own `paths` and `descriptors`. Repeatable."),
    ] = None,
    metric: Annotated[
        list[str] | None,
        Option("--metric", metavar="NAME", help="For those: cosine (default), euclidean, manhattan, chi2 or hamming."),
    ] = None,
    truth: Annotated[
        str | None,
        Option("--truth", metavar="FILE", help="Queries and their answers, as JSON or CSV. No classes needed."),
    ] = None,
    queries: Annotated[
        int | None, Option("--queries", metavar="N", min=1, help="Score only this many queries, drawn with --seed.")
    ] = None,
    classify: Annotated[
        int | None, Option("--classify", metavar="K", min=1, help="Also the accuracy from K examples of each class.")
    ] = None,
    rerank: Annotated[
        Rerank | None,
        Option(
            "--rerank", metavar="on|off|both", help="Whether to re-rank. Default: on if every method's search does."
        ),
    ] = None,
    report: Annotated[str | None, Option("--report", metavar="DIR", help="Also write a page and CSV files.")] = None,
    per_class: Annotated[bool, Option("--per-class", help="Also print each class's figures.")] = False,
    workers: options.WorkersOption = None,
    as_json: options.JsonOption = False,
    as_csv: options.CsvOption = False,
) -> None:
    """Measure how well methods search, on labelled pictures.

    \b
    Example:
      lookalike evaluate corel1k --report results
      lookalike evaluate corel1k --method paper --weights 0.7:0.3 --weights 0.3:0.7
    """
    check_one_format(as_json, as_csv)
    with progress_bar() as progress:
        result = lookalike.evaluate(
            folder,
            methods=methods,
            weights=[options.parse_weights(text) for text in weights] if weights else None,
            vocabulary=vocabulary,
            train=train,
            seed=seed,
            model=model,
            descriptors=descriptors,
            metric=metric,
            report=report,
            truth=truth,
            queries=queries,
            classify=classify,
            rerank=rerank.value if rerank else None,
            workers=workers,
            progress=progress,
        )
    warn_of_skips(result.skipped)
    if as_json:
        print_json(result.scores)
    elif as_csv:
        print_csv(_csv_rows(result, per_class))
    else:
        _print_tables(result, per_class)
    if result.page:
        warn(f"wrote {result.page}")


def _print_tables(result: "EvaluationReport", per_class: bool) -> None:
    for scores in result.scores if per_class else ():
        rows = [(name, *_figures(each), f"{each.pictures:,}") for name, each in scores.classes.items()]
        _print_table([(scores.title, *_MEASURES, "pictures"), *rows])
        say()
    rows = [
        (each.title, *_figures(each), *_accuracy(each), "yes" if each.reranked else "no", _vocabulary(each))
        for each in result.scores
    ]
    _print_table(
        [("method", *_MEASURES, *["accuracy"] * len(_accuracy(result.scores[0])), "re-ranked", "vocabulary"), *rows]
    )
    counts = {"pictures": result.pictures, "classes": len(result.scores[0].classes)}
    if result.queries != result.pictures:
        counts = {"pictures": result.pictures, "queries": result.queries, "classes with a query": counts["classes"]}
    say("; ".join(f"{name}: {count:,}" for name, count in counts.items() if count))


def _csv_rows(result: "EvaluationReport", per_class: bool) -> Iterator[Sequence[object]]:
    yield "method", "class", "pictures", "arr", "anmrr", "map", "p10", "reranked", "accuracy"
    for scores in result.scores:
        title, way = printable(scores.title), "yes" if scores.reranked else "no"
        for name, each in scores.classes.items() if per_class else ():
            yield title, printable(name), each.pictures, each.arr, each.anmrr, each.map, each.p10, way, None
        yield title, "(all)", result.queries, scores.arr, scores.anmrr, scores.map, scores.p10, way, scores.accuracy


def _accuracy(scores: "MethodScores") -> list[str]:
    return [] if scores.accuracy is None else [f"{scores.accuracy:.3f}"]


def _figures(scores: "ClassScores | MethodScores") -> list[str]:
    return ["-" if value is None else f"{value:.3f}" for value in (scores.arr, scores.anmrr, scores.map, scores.p10)]


def _vocabulary(scores: "MethodScores") -> str:
    return f"{scores.vocabulary_source}, {scores.vocabulary[:8]}" if scores.vocabulary else "-"


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(map(str.ljust, row, widths)).rstrip())
