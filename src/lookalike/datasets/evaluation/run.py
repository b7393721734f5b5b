"""`evaluate`: choosing the methods, their vocabularies and their weightings, and running each."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any, Literal

from lookalike.common.paths import UserPath, absolute
from lookalike.common.threads import worker_count
from lookalike.datasets.evaluation import few_shot
from lookalike.datasets.evaluation.describing import describe_all
from lookalike.datasets.evaluation.descriptor_file import read_descriptors
from lookalike.datasets.evaluation.labelled import LabelledFolder, find_classes
from lookalike.datasets.evaluation.metrics import METRICS, Metric
from lookalike.datasets.evaluation.protocol import Protocol
from lookalike.datasets.evaluation.report import TABLE_1_WEIGHTS, Run, make_report_folder, write_report
from lookalike.datasets.evaluation.results import EvaluationReport
from lookalike.datasets.evaluation.trial import Entrant, Trial, Way, run_trial
from lookalike.datasets.evaluation.truth import read_truth
from lookalike.datasets.training import train_vocabulary
from lookalike.errors import ArgumentError, VocabularyError
from lookalike.methods.protocol import Method, Model, Weights, checked_weights
from lookalike.methods.registry import PAPER_COMPARISON, load_method, method_class
from lookalike.methods.vocabulary import Vocabulary
from lookalike.results import Progress, ProgressCallback, ignore_progress

TRAINING_PICTURES_PER_CLASS = 50
_RERANKING = {"on": [True], "off": [False], "both": [False, True]}


def evaluate(
    folder: str | os.PathLike[str],
    *,
    methods: str | Sequence[str] | None = None,
    weights: Sequence[Sequence[float]] | None = None,
    vocabulary: str | os.PathLike[str] | None = None,
    train: bool = False,
    seed: int = 0,
    model: str | os.PathLike[str] | None = None,
    descriptors: UserPath | Sequence[UserPath] | None = None,
    metric: str | Sequence[str] | None = None,
    report: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: ProgressCallback | None = None,
    truth: UserPath | None = None,
    queries: int | None = None,
    classify: int | None = None,
    rerank: Literal["on", "off", "both"] | None = None,
) -> EvaluationReport:
    """Score methods on a folder of class folders: every picture is a query, and its class holds its answers.

    `methods` defaults to the paper's and its four baselines. Those with macro and micro parts are scored at each
    (macro, micro) pair in `weights`. `vocabulary` and `model` go to the methods that they fit; `train` learns the
    vocabularies from a sample of each class, drawn with `seed`. `descriptors` names `.npz` files of `paths` and
    `descriptors` made elsewhere, to be compared by `metric` (cosine unless given). `report` names a folder to write
    an HTML page and CSV files to.

    `truth` names a file of queries and their answers, in place of the classes. `queries` asks with a sample.
    `classify` adds the accuracy of sorting from so many examples of each class. All rows are ranked alike:
    as `rerank` says, or else with re-ranking only if every one of them has it in its own search.
    """
    workers, progress = worker_count(workers), progress or ignore_progress
    names = list(dict.fromkeys([methods] if isinstance(methods, str) else methods or PAPER_COMPARISON))
    files = _descriptor_files(descriptors, metric)
    _check_protocol(truth, queries, classify, rerank)
    if train and vocabulary is not None:
        raise ArgumentError("give a vocabulary or train one, not both")
    labelled = find_classes(folder, has_classes=truth is None)
    answers = None if truth is None else read_truth(truth, labelled.root, labelled.paths)
    labelled = labelled.with_queries(answers or ())
    if classify:
        few_shot.check_sizes(labelled, classify)
    outside = {name: read_descriptors(file, Metric(own), labelled) for name, (file, own) in files.items()}
    vocabularies = {} if vocabulary is None else _read_vocabulary(absolute(vocabulary), names)
    loaded = _load(names, vocabularies, model)
    asked = _weightings(loaded, weights) + [[None]] * len(outside)
    report_folder = None if report is None else make_report_folder(report)
    if train:
        vocabularies = _train(names, labelled, seed, workers, progress)
        loaded = _load(names, vocabularies, model)

    described, unreadable = describe_all(loaded, labelled.paths, workers, progress)
    labelled = labelled.without(unreadable)
    protocol = Protocol.of(labelled, answers, queries, seed)
    sources = {None: None, **dict.fromkeys(vocabularies, "trained" if train else "file")}
    entrants = [
        Entrant(each.method.name, each, sources.get(each.method.vocabulary_kind, "built-in")) for each in described
    ]
    entrants += [Entrant(name, file.described(labelled)) for name, file in outside.items()]

    ways = _RERANKING[rerank] if rerank else [all(each.described.method.shortlist for each in entrants)]
    table_2 = [(at, Way(pair, way)) for at, pairs in enumerate(asked) for pair in pairs for way in ways]
    weighted = [at for at, method in enumerate(loaded) if method.default_weights and report_folder]
    table_1 = [(at, Way(pair, ways[0])) for at in weighted for pair in TABLE_1_WEIGHTS]
    trials = _run(entrants, list(dict.fromkeys(table_2 + table_1)), protocol, workers, progress)
    shown = _with_accuracy([trials[key] for key in table_2], labelled, classify, seed, progress)
    if rerank == "both":
        shown = [_with(each, variant="re-ranked" if each.scores.reranked else "plain") for each in shown]
    page = None
    if report_folder:
        settings = {
            "methods": names,
            "weights": None if weights is None else [[float(weight) for weight in pair] for pair in weights],
            "train": train,
            "seed": seed,
            "model": None if model is None else os.fspath(model),
            "metric": _one_or_all([own for _, own in files.values()]),
            "descriptors": _one_or_all([os.path.abspath(file) for file, _ in files.values()]),
            "vocabulary": vocabulary and os.path.abspath(vocabulary),
            "truth": truth and os.path.abspath(truth),
            "queries": queries and int(queries),
            "classify": classify and int(classify),
            "rerank": rerank,
        }
        page = write_report(report_folder, Run(protocol, settings, [trials[key] for key in table_1], shown))
    scores, skipped = [each.scores for each in shown], sorted(labelled.skipped.items())
    return EvaluationReport(labelled.root, len(labelled.paths), scores, skipped, page, len(protocol.queries))


def _check_protocol(truth: UserPath | None, queries: int | None, classify: int | None, rerank: str | None) -> None:
    for name, count in {"queries": queries, "classify": classify}.items():
        if count is not None and not (hasattr(count, "__index__") and count >= 1):
            raise ArgumentError(f"{name} must be an integer of at least 1, not {count!r}")
    if classify and truth is not None:
        raise ArgumentError("sorting is measured on class folders, and not on a truth file")
    if rerank not in (None, *_RERANKING):
        raise ArgumentError(f"rerank is one of {', '.join(_RERANKING)}, not {rerank!r}")


def _descriptor_files(
    descriptors: UserPath | Sequence[UserPath] | None, metric: str | Sequence[str] | None
) -> dict[str, tuple[UserPath, str]]:
    """Each with its metric, by the name that it gets in the results."""
    files = [descriptors] if isinstance(descriptors, str | os.PathLike) else list(descriptors or ())
    if metric and not files:
        raise ArgumentError("a metric is only for a file of descriptors; give that too")
    metrics = list(([metric] if isinstance(metric, str) else metric) if metric else METRICS[:1])
    if len(metrics) not in (1, len(files)):
        raise ArgumentError(f"give one metric for all {len(files)} files of descriptors, or one for each")
    paths = set(map(absolute, files))
    are_distinct = len({path.name for path in paths}) == len(paths)
    return {
        f"{absolute(file).name if are_distinct else os.fspath(file)} ({own})": (file, own)
        for file, own in zip(files, cycle(metrics))
    }


def _one_or_all(values: list[str]) -> str | list[str] | None:
    return values[0] if len(values) == 1 else values or None


def _with(trial: Trial, **fields: Any) -> Trial:
    return replace(trial, scores=replace(trial.scores, **fields))


def _with_accuracy(
    trials: list[Trial], folder: LabelledFolder, examples: int | None, seed: int, progress: ProgressCallback
) -> list[Trial]:
    if not examples:
        return trials
    few_shot.check_sizes(folder, examples)
    found: dict[object, float] = {}
    for done, trial in enumerate(trials):
        progress(Progress("sorting", done, len(trials)))
        if (key := (trial.entrant.name, trial.scores.weights)) not in found:
            found[key] = few_shot.accuracy(trial.entrant.described, trial.scores.weights, folder, examples, seed)
    return [_with(trial, accuracy=found[trial.entrant.name, trial.scores.weights]) for trial in trials]


def _read_vocabulary(path: Path, names: Sequence[str]) -> dict[str | None, Vocabulary]:
    vocabulary = Vocabulary.read(path)
    if all(method_class(name).vocabulary_kind != vocabulary.kind for name in names):
        raise VocabularyError(f"that vocabulary is for the method {vocabulary.kind}, not {' or '.join(names)}")
    return {vocabulary.kind: vocabulary}


def _train(
    names: Sequence[str], folder: LabelledFolder, seed: int, workers: int, progress: ProgressCallback
) -> dict[str | None, Vocabulary]:
    kinds = dict.fromkeys(kind for name in names if (kind := method_class(name).vocabulary_kind))
    if not kinds:
        raise ArgumentError(f"there is no vocabulary to train for {' or '.join(names)}")
    sample = folder.sample(TRAINING_PICTURES_PER_CLASS, seed)
    return {kind: train_vocabulary(kind, sample, seed, workers, progress)[0] for kind in kinds}


def _load(
    names: Sequence[str], vocabularies: dict[str | None, Vocabulary], model: str | os.PathLike[str] | None
) -> list[Method[Any]]:
    classes = [method_class(name) for name in names]
    # Where no method takes the model, all get it, and the first says why it cannot.
    takers = [cls for cls in classes if cls.default_model] or classes
    chosen = None if model is None else Model(os.fspath(model))
    return [
        load_method(cls.name, vocabularies.get(cls.vocabulary_kind), chosen if cls in takers else None)
        for cls in classes
    ]


def _weightings(
    methods: Sequence[Method[Any]], weights: Sequence[Sequence[float]] | None
) -> list[list[Weights | None]]:
    """The weightings at which to score each method."""
    takers = [method for method in methods if method.default_weights] or methods
    return [
        list(dict.fromkeys(checked_weights(method, pair) for pair in weights))
        if weights and method in takers
        else [method.default_weights]
        for method in methods
    ]


def _run(
    entrants: Sequence[Entrant],
    keys: Sequence[tuple[int, Way]],
    protocol: Protocol,
    workers: int,
    progress: ProgressCallback,
) -> dict[tuple[int, Way], Trial]:
    done = 0

    def advance(queries: int) -> None:
        nonlocal done
        done += queries
        progress(Progress("ranking", done, len(keys) * len(protocol.queries)))

    return {(number, way): run_trial(entrants[number], way, protocol, workers, advance) for number, way in keys}
