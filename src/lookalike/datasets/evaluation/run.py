"""`evaluate`: choosing the methods, their vocabularies and their weightings, and running each."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lookalike.common.paths import absolute
from lookalike.common.threads import worker_count
from lookalike.datasets.evaluation.describing import describe_all
from lookalike.datasets.evaluation.descriptor_file import read_descriptors
from lookalike.datasets.evaluation.labelled import LabelledFolder, find_classes
from lookalike.datasets.evaluation.metrics import METRICS, Metric
from lookalike.datasets.evaluation.report import TABLE_1_WEIGHTS, Run, make_report_folder, write_report
from lookalike.datasets.evaluation.results import EvaluationReport
from lookalike.datasets.evaluation.trial import Entrant, Trial, run_trial
from lookalike.datasets.training import train_vocabulary
from lookalike.errors import ArgumentError, VocabularyError
from lookalike.methods.protocol import Method, Model, Weights
from lookalike.methods.ranking import checked_weights
from lookalike.methods.registry import PAPER_COMPARISON, load_method, method_class
from lookalike.methods.vocabulary import Vocabulary
from lookalike.results import Progress, ProgressCallback, ignore_progress

TRAINING_PICTURES_PER_CLASS = 50


def evaluate(
    folder: str | os.PathLike[str],
    *,
    methods: str | Sequence[str] | None = None,
    weights: Sequence[Sequence[float]] | None = None,
    vocabulary: str | os.PathLike[str] | None = None,
    train: bool = False,
    seed: int = 0,
    model: str | os.PathLike[str] | None = None,
    descriptors: str | os.PathLike[str] | None = None,
    metric: str | None = None,
    report: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: ProgressCallback | None = None,
) -> EvaluationReport:
    """Score methods on a folder of class folders: every picture is a query, and its class holds its answers.

    `methods` defaults to the paper's and its four baselines. Those with macro and micro parts are scored at each
    (macro, micro) pair in `weights`. `vocabulary` and `model` go to the methods that they fit; `train` learns the
    vocabularies from a sample of each class, drawn with `seed`. `descriptors` names an `.npz` file of `paths` and
    `descriptors` made elsewhere, to be compared by `metric` (cosine unless given). `report` names a folder to write
    an HTML page and CSV files to.
    """
    workers, progress = worker_count(workers), progress or ignore_progress
    names = list(dict.fromkeys([methods] if isinstance(methods, str) else methods or PAPER_COMPARISON))
    if metric and descriptors is None:
        raise ArgumentError("a metric is only for a file of descriptors; give that too")
    if train and vocabulary is not None:
        raise ArgumentError("give a vocabulary or train one, not both")
    labelled = find_classes(folder)
    metric = metric or METRICS[0]
    outside = None if descriptors is None else read_descriptors(descriptors, Metric(metric), labelled)
    vocabularies = {} if vocabulary is None else _read_vocabulary(absolute(vocabulary), names)
    loaded = _load(names, vocabularies, model)
    asked = _weightings(loaded, weights)
    report_folder = None if report is None else make_report_folder(report)
    if train:
        vocabularies = _train(names, labelled, seed, workers, progress)
        loaded = _load(names, vocabularies, model)

    described, unreadable = describe_all(loaded, labelled.paths, workers, progress)
    labelled = labelled.without(unreadable)
    sources = {None: None, **dict.fromkeys(vocabularies, "trained" if train else "file")}
    entrants = [
        Entrant(each.method.name, each, sources.get(each.method.vocabulary_kind, "built-in")) for each in described
    ]
    if outside:
        entrants.append(Entrant(f"{outside.path.name} ({metric})", outside.described(labelled)))
        asked.append([None])

    table_2 = [(number, pair) for number, pairs in enumerate(asked) for pair in pairs]
    weighted = [number for number, method in enumerate(loaded) if method.default_weights and report_folder]
    table_1 = [(number, pair) for number in weighted for pair in TABLE_1_WEIGHTS]
    trials = _run(entrants, list(dict.fromkeys(table_2 + table_1)), labelled, workers, progress)
    page = None
    if report_folder:
        files = {"vocabulary": vocabulary, "descriptors": descriptors}
        settings = {
            "methods": names,
            "weights": None if weights is None else [[float(weight) for weight in pair] for pair in weights],
            "train": train,
            "seed": seed,
            "model": None if model is None else os.fspath(model),
            "metric": metric if outside else None,
            **{name: None if file is None else os.path.abspath(file) for name, file in files.items()},
        }
        run = Run(labelled, settings, [trials[key] for key in table_1], [trials[key] for key in table_2])
        page = write_report(report_folder, run)
    scores = [trials[key].scores for key in table_2]
    return EvaluationReport(labelled.root, len(labelled.paths), scores, sorted(labelled.skipped.items()), page)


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
    keys: Sequence[tuple[int, Weights | None]],
    folder: LabelledFolder,
    workers: int,
    progress: ProgressCallback,
) -> dict[tuple[int, Weights | None], Trial]:
    done = 0

    def advance(queries: int) -> None:
        nonlocal done
        done += queries
        progress(Progress("ranking", done, len(keys) * len(folder.paths)))

    return {(number, pair): run_trial(entrants[number], pair, folder, workers, advance) for number, pair in keys}
