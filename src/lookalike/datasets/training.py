"""Training a vocabulary on a folder of pictures."""

import heapq
import os
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from lookalike.common.paths import as_path
from lookalike.common.threads import ordered_map
from lookalike.drawing.output import check_output, save_drawing, write_output
from lookalike.errors import ArgumentError, PictureError, VocabularyError
from lookalike.files.walk import find_pictures
from lookalike.media.decode import decode
from lookalike.media.picture import Pixels
from lookalike.methods.registry import DEFAULT_METHOD, load_method, method_class
from lookalike.methods.vocabulary import Vocabulary
from lookalike.results import Progress, ProgressCallback, ignore_progress

Result = TypeVar("Result")

_MOST_PICTURES = 20_000  # No method reads more, so a larger folder costs no more memory.


@dataclass(frozen=True)
class TrainReport:
    """What `train` wrote."""

    path: Path
    method: str
    digest: str
    seed: int
    statistics: dict[str, int | float]
    skipped: list[tuple[Path, str]]


def train(
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    method: str | None = None,
    seed: int = 0,
    sheet: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: ProgressCallback | None = None,
) -> TrainReport:
    """Learn a vocabulary from the pictures below `folder`, and write it to `out` as an `.npz` file.

    The same pictures and `seed` give the same vocabulary. `sheet` names a PNG file to draw the words on.
    """
    target = check_output(out)
    sheet_target = None if sheet is None else check_output(sheet, drawing=True)
    shuffle = random.Random(seed)
    paths = list(
        map(as_path, heapq.nsmallest(_MOST_PICTURES, find_pictures(folder)[1], key=lambda _: shuffle.random()))
    )
    vocabulary, skipped = train_vocabulary(method or DEFAULT_METHOD, paths, seed, workers, progress)
    write_output(target, vocabulary.to_bytes())
    if sheet_target:
        save_drawing(sheet_target, load_method(vocabulary.kind, vocabulary).draw_words())
    return TrainReport(target, vocabulary.kind, vocabulary.digest, seed, dict(vocabulary.statistics), skipped)


def train_vocabulary(
    method: str, paths: Sequence[Path], seed: int, workers: int | None = None, progress: ProgressCallback | None = None
) -> tuple[Vocabulary, list[tuple[Path, str]]]:
    """The vocabulary that `method` uses, trained on `paths` (already shuffled), and the files that were skipped."""
    if seed < 0:
        raise ArgumentError(f"the seed must not be negative, not {seed}")
    cls = method_class(method_class(method).vocabulary_kind or method)
    if not paths:
        raise VocabularyError("there are no pictures to train on")
    pictures = _Files(paths, seed, workers, progress or ignore_progress)
    return cls.train(pictures, seed), sorted(pictures.skipped.items())


class _Files:
    """Files as `TrainingPictures`."""

    def __init__(self, paths: Sequence[Path], seed: int, workers: int | None, progress: ProgressCallback) -> None:
        self._paths, self._seed, self._workers, self._progress = paths, seed, workers, progress
        self.skipped: dict[Path, str] = {}

    def __len__(self) -> int:
        return len(self._paths)

    def map(self, function: Callable[[Pixels, np.random.Generator], Result], limit: int) -> Iterator[Result]:
        def apply(number: int) -> list[Result]:
            try:
                pixels = decode(self._paths[number]).pixels
            except PictureError as error:
                self.skipped[self._paths[number]] = error.reason
                return []
            return [function(pixels, np.random.default_rng([self._seed, number]))]

        total = min(limit, len(self))
        for done, results in enumerate(ordered_map(apply, range(total), self._workers), 1):
            self._progress(Progress("training", done, total))
            yield from results
