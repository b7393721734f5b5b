"""Describing every picture by several methods, in one reading of the files."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.common.threads import ordered_map
from lookalike.errors import PictureError
from lookalike.files.reading import content_hash, open_file
from lookalike.media.decode import read_picture
from lookalike.media.picture import Pixels
from lookalike.methods.protocol import Method, checked_rows
from lookalike.ranking.rows import Rows
from lookalike.results import Progress, ProgressCallback


@dataclass(frozen=True)
class Described:
    """One method's rows for the readable pictures. As in an index, byte-for-byte copies share a row."""

    method: Method[Any]
    rows: Rows
    row_of_picture: NDArray[np.intp]
    seconds: float | None = None
    """What one worker takes to describe a decoded picture: the median over the batches, which leaves out compiling."""


@dataclass
class _Batch:
    hashes: list[bytes] = field(default_factory=list)
    unreadable: dict[Path, str] = field(default_factory=dict)
    rows: list[Rows] = field(default_factory=list)
    """One matrix per method; none if no picture was readable."""
    seconds: list[float] = field(default_factory=list)


def describe_all(
    methods: Sequence[Method[Any]], paths: Sequence[Path], workers: int, progress: ProgressCallback
) -> tuple[list[Described], dict[Path, str]]:
    """Each method's rows, and the files that could not be read, with the reason."""
    size = max(method.batch_size for method in methods)
    shares = (paths[start : start + size] for start in range(0, len(paths), size))
    matrices = [np.empty((len(paths), method.row_width), method.row_dtype) for method in methods]
    row_of_hash: dict[bytes, int] = {}
    unreadable: dict[Path, str] = {}
    row_of_picture, seconds = [], []
    for batch in ordered_map(lambda share: _describe(methods, share), shares, workers):
        places = [row_of_hash.setdefault(digest, len(row_of_hash)) for digest in batch.hashes]
        if places:
            for matrix, rows in zip(matrices, batch.rows, strict=True):
                matrix[places] = rows
            seconds.append(batch.seconds)
        row_of_picture += places
        unreadable |= batch.unreadable
        progress(Progress("describing", len(row_of_picture) + len(unreadable), len(paths)))
    described = [
        Described(method, matrix[: len(row_of_hash)], np.array(row_of_picture, np.intp), statistics.median(times))
        for method, matrix, *times in zip(methods, matrices, *seconds, strict=True)
        if times
    ]
    return described, unreadable


def _describe(methods: Sequence[Method[Any]], paths: Sequence[Path]) -> _Batch:
    batch = _Batch()
    pictures: list[Pixels] = []
    for path in paths:
        try:
            with open_file(path) as file:
                digest = content_hash(file)
                pictures.append(read_picture(file, path)[0].pixels)
            batch.hashes.append(digest)
        except PictureError as error:
            batch.unreadable[path] = error.reason
    for method in methods if pictures else ():
        start = time.perf_counter()
        batch.rows.append(checked_rows(method, pictures))
        batch.seconds.append((time.perf_counter() - start) / len(pictures))
    return batch
