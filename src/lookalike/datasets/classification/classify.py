"""Giving every picture a class, from examples or from the classes' names."""

import os
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from lookalike.common.paths import Folders, UserPath
from lookalike.datasets.classification.copying import copy_into_classes
from lookalike.datasets.classification.embedding import embedding
from lookalike.datasets.classification.examples import (
    Example,
    Examples,
    checked_classes,
    describe_examples,
    list_examples,
)
from lookalike.datasets.classification.model import Classifier, Neighbourhood, softmax
from lookalike.datasets.classification.strangers import are_strangers
from lookalike.errors import ArgumentError
from lookalike.files.moving import writable_folder
from lookalike.filters import Filter
from lookalike.indexing.open_index import OpenIndex
from lookalike.lookup.facts import facts_of
from lookalike.lookup.selection import Selection, select
from lookalike.methods.downloads import reporting_downloads
from lookalike.ranking.blocks import take_rows
from lookalike.ranking.compact import Floats
from lookalike.ranking.rows import Ids
from lookalike.results import Label, Progress, ProgressCallback
from lookalike.store.records import TEXT_ROLE
from lookalike.store.tables.entries import entry_order

Parts = Iterator[tuple[Ids, Floats, NDArray[np.bool_]]]
"""Some pictures at a time, with each one's probability for each class, and whether it belongs to none."""

_PICTURES_AT_ONCE = 25_000
"""A graph's cost grows with the square of its size, and so many pictures give it neighbours enough."""
_FEWEST_PICTURES = 1000
"""Fewer are joined by others from the index. A few of one kind would draw every example towards themselves."""
_CAPTION = "a photo of {}"
_NO_CAPTION = -8
"""A logit. No picture of twelve `caltech` classes had less for its own name, and most had less for every other."""


def classify(
    index: OpenIndex,
    examples: Examples | Sequence[str],
    within: Folders | None,
    where: Filter | None,
    min_confidence: float,
    always_label: bool,
    copy_to: UserPath | None,
    progress: ProgressCallback,
) -> list[Label]:
    if not (isinstance(min_confidence, int | float) and 0 <= min_confidence <= 1):
        raise ArgumentError(f"min_confidence must be a number from 0 to 1, not {min_confidence!r}")
    target = None if copy_to is None else writable_folder(copy_to)
    with index.store.read() as view:
        selection = select(view, within, where)
    if isinstance(examples, Sequence) and not isinstance(examples, str | bytes | os.PathLike):
        classes = checked_classes(examples)
        parts = _by_text(index, selection, classes, progress)
    else:
        classes, given = list_examples(examples)
        parts = _by_examples(index, selection, describe_examples(index, classes, given, progress), progress)
    found: dict[int, tuple[int | None, float]] = {}
    for ids, shares, are_strange in parts:
        for picture_id, own, is_strange in zip(ids.tolist(), shares, are_strange, strict=True):
            found[picture_id] = None if is_strange and not always_label else int(own.argmax()), float(own.max())
    labels = []
    with index.store.read() as view:
        files = view.entries.files(selection.scope) + ([] if selection.scope else view.entries.items())
        for file in sorted(filter(selection.passes, files), key=entry_order):
            best, confidence = found.get(file.picture_id, (None, 0.0))
            label = classes[best] if best is not None and confidence >= min_confidence else None
            labels.append(Label(label=label, confidence=confidence, **facts_of(file)))
    if target:
        copy_into_classes(labels, classes, target, progress)
    return labels


def _by_examples(
    index: OpenIndex, selection: Selection, examples: Sequence[Example], progress: ProgressCallback
) -> Parts:
    with index.store.read() as view:
        method, table = index.method(view.sets.search), index.store.table(view)
        ids, allowed = np.concatenate(table.ids), selection.allowed(index.store, view, table)
    rows, labels = np.array([each.row for each in examples]), np.array([each.label for each in examples])
    known = {each.picture_id: each.label for each in examples if each.picture_id}
    is_example, shuffled = np.isin(ids, list(known)), np.random.default_rng(0).permutation
    positions = shuffled(np.flatnonzero(~is_example & (True if allowed is None else allowed)))
    company = shuffled(np.flatnonzero(~is_example & (False if allowed is None else ~allowed)))
    company = company[: max(0, _FEWEST_PICTURES - len(rows) - len(positions))]
    for start, part in enumerate(parts := np.array_split(positions, 1 + len(positions) // _PICTURES_AT_ONCE)):
        progress(Progress("sorting", sum(map(len, parts[:start])), len(positions)))
        if len(part):
            part = np.union1d(part, company)
            every = np.concatenate([rows, take_rows(table.blocks, part)])
            around = Neighbourhood(embedding(method, every, method.default_weights))
            shares = Classifier(around.smoothed[: len(rows)], labels).probabilities(around.smoothed[len(rows) :])
            yield ids[part], shares, are_strangers(around, labels, shares.argmax(axis=1))
    progress(Progress("sorting", len(positions), len(positions)))
    certain = np.eye(labels.max() + 1, dtype=np.float32)[list(known.values())]
    yield np.array(list(known), np.int64), certain, np.zeros(len(known), np.bool_)


def _by_text(index: OpenIndex, selection: Selection, classes: Sequence[str], progress: ProgressCallback) -> Parts:
    """The model looks at every picture that it has not seen."""
    from lookalike.lookup.text_budget import TextBudget
    from lookalike.lookup.text_rows import DescribedRows

    with index.store.read() as view, reporting_downloads(progress):
        cheap, method = index.method(view.sets.search), index.text_extractor(view.sets.find(TEXT_ROLE)).model
        seen = DescribedRows(index.store, view, selection, method)
    queries = [method.ask(method.embed_text(_CAPTION.format(name.replace("_", " ")))) for name in classes]
    cosines = seen.cosines(queries[0])
    TextBudget(index.store, cheap, seen, queries[0], cosines, len(seen.pictures)).spend(progress)
    ids = np.flatnonzero(~np.isnan(cosines))
    logits = method.logits(np.column_stack([seen.cosines(query)[ids] for query in queries]))
    yield ids, softmax(logits), logits.max(axis=1) < _NO_CAPTION
